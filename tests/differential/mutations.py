"""The ways in which submitters get a package wrong. Each takes the result to change, and the number of a run."""

import codecs
import gzip
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.differential.submissions import TOKEN, event_of, new_event, run_events, text_of, write_events, write_result

PARAMS = "package_checker_params"
MIB = 1024 * 1024
ABSENT = object()
CLOSED = {"division": "closed"}


@dataclass(frozen=True)
class Mutation:
    apply: Callable
    needs: dict
    """What the result must be like, for the mutation to matter."""


MUTATIONS = {}


def add(group, changes, **needs):
    MUTATIONS.update({f"{group}/{name}": Mutation(change, needs) for name, change in changes.items()})


def both(*changes):
    return lambda filed, n: [change(filed, n) for change in changes]


def in_two(change):
    return lambda filed, n: [change(filed, n + step) for step in range(2)]


def in_all(change):
    return lambda filed, n: [change(filed, number) for number in range(filed.count)]


# A place is a function that gives a path.
def root(name=""):
    return lambda filed, n: filed.root / name


def system(name=""):
    return lambda filed, n: filed.system_folder / name


def result(name=""):
    return lambda filed, n: filed.folder / name


def power(name=""):
    return lambda filed, n: filed.folder / "power" / filed.log(n).stem / name


def log(filed, n):
    return filed.log(n)


def description(filed, n):
    return filed.description


def beside(place, pattern):
    """`pattern` may hold the {name} and the {stem} of the place."""
    return lambda filed, n: (path := place(filed, n)).parent / pattern.format(name=path.name, stem=path.stem)


def put(place, content=b"generated\n"):
    def change(filed, n):
        place(filed, n).parent.mkdir(parents=True, exist_ok=True)
        place(filed, n).write_bytes(content)

    return change


def rewrite(place, edit):
    return lambda filed, n: place(filed, n).write_bytes(edit(place(filed, n).read_bytes()))


def folder(place):
    return lambda filed, n: place(filed, n).mkdir(parents=True)


def remove(place):
    return lambda filed, n: shutil.rmtree(path) if (path := place(filed, n)).is_dir() else path.unlink()


def move(place, to):
    def change(filed, n):
        to(filed, n).parent.mkdir(parents=True, exist_ok=True)
        place(filed, n).rename(to(filed, n))

    return change


def rename(place, pattern):
    return move(place, beside(place, pattern))


def copy(place, pattern):
    def change(filed, n):
        (shutil.copytree if place(filed, n).is_dir() else shutil.copy)(
            place(filed, n), beside(place, pattern)(filed, n)
        )

    return change


def link(place, target):
    return lambda filed, n: place(filed, n).symlink_to(target)


def linked_from_outside(place):
    def change(filed, n):
        path = place(filed, n)
        path.rename(filed.root.parent / "elsewhere")
        path.symlink_to("../" * len(path.relative_to(filed.root).parts) + "elsewhere")

    return change


def sparse(place, size):
    def change(filed, n):
        with place(filed, n).open("ab") as stream:
            stream.truncate(size)

    return change


def with_mark(data):
    return codecs.BOM_UTF8 + data


def in_utf16(data):
    return data.decode().encode("utf-16")


# Events


def events(edit, place=log):
    """`edit` changes the list of a log's events. It may put text among them."""

    def change(filed, n):
        found = [event_of(text) for text in place(filed, n).read_text().splitlines()]
        edit(found)
        write_events(place(filed, n), found)

    return change


def indices(found, key):
    keys = (key, "eval_error") if key == "eval_accuracy" else (key,)  # oc20 logs its quality as an error.
    return [index for index, each in enumerate(found) if isinstance(each, dict) and each["key"] in keys]


def last(found, key):
    return max(indices(found, key))


def alter(key, edit, place=log):
    """The last event of the key gives way to the list that `edit` makes of it."""

    def change(found):
        index = last(found, key)
        found[index : index + 1] = edit(found[index])

    return events(change, place)


def drop(key, place=log):
    return alter(key, lambda event: [], place)


def value(key, new, place=log):
    return alter(key, lambda event: [event | {"value": new(event["value"]) if callable(new) else new}], place)


def metadata(key, edit):
    return alter(key, lambda event: [event | {"metadata": edit(event["metadata"])}])


def omitting(fields, *names):
    return {name: each for name, each in fields.items() if name not in names}


def after(key, new_key, new_value=None, **fields):
    return alter(key, lambda event: [event, new_event(new_key, new_value, event["time_ms"], **fields)])


def text_after(key, text):
    return alter(key, lambda event: [event, text])


def positions(edit):
    units = ("epoch_num", "samples_count")
    return lambda fields: {name: edit(each) if name in units else each for name, each in fields.items()}


def echo_of_eval(key, factor=1):
    """Another event with the last eval's fields, and its position times `factor`."""
    moved = positions(lambda each: each * factor)
    return alter("eval_accuracy", lambda event: [event, event | {"key": key, "metadata": moved(event["metadata"])}])


def joined(key):
    """The event and the next one share a line."""

    def change(found):
        index = last(found, key)
        found[index : index + 2] = ["".join(map(text_of, found[index : index + 2]))]

    return events(change)


def eval_after_stop(found):
    event = found.pop(last(found, "eval_accuracy"))
    found.append(event | {"time_ms": found[-1]["time_ms"] + 5})


def cut_after(key):
    return events(lambda found: found.__delitem__(slice(last(found, key) + 1, None)))


def requeued(key):
    """A first attempt got as far as the key, and the job then began again in the same file."""

    def change(found):
        first = found[: last(found, key) + 1]
        found[:0] = [each | {"time_ms": each["time_ms"] - 1_800_000} for each in first]

    return events(change)


def extra_run(filed, n):
    write_events(filed.folder / f"result_{filed.count}.txt", run_events(filed, filed.count))


def dead_launch(name):
    def change(filed, n):
        found = run_events(filed, filed.count + 1 + len(list(filed.folder.iterdir())) % 5)
        write_events(filed.folder / name, [*found[: last(found, "init_stop")], "srun: error: task 3 was killed"])

    return change


def never_converged(found):
    poor = found[min(indices(found, "eval_accuracy"))]["value"]
    found[last(found, "eval_accuracy")]["value"] = poor
    found[last(found, "run_stop")]["metadata"]["status"] = "aborted"


def status(word):
    return metadata("run_stop", lambda fields: fields | {"status": word})


not_compliant = drop("submission_org")
same_seed = in_two(value("seed", 7))
cut_event = text_after("run_start", TOKEN + '{"namespace": "", "time_ms": 17')

add(
    "log",
    {
        "one-not-compliant": not_compliant,
        "two-not-compliant": in_two(not_compliant),
        "one-aborted": events(never_converged),
        "two-aborted": in_two(events(never_converged)),
        "aborted-and-not-compliant": both(events(never_converged), lambda filed, n: not_compliant(filed, n + 1)),
        "aborted-at-the-target": status("aborted"),
        "two-aborted-at-the-target": in_two(status("aborted")),
        "success-in-capitals": in_all(status("SUCCESS")),
        "success-without-target": both(events(never_converged), status("success")),
        "no-status": metadata("run_stop", lambda fields: omitting(fields, "status")),
        "no-run-stop": drop("run_stop"),
        "no-run-start": drop("run_start"),
        "two-run-stops": alter("run_stop", lambda event: [event, event | {"time_ms": event["time_ms"] + 60_000}]),
        "two-run-starts": alter("run_start", lambda event: [event, event | {"time_ms": event["time_ms"] + 60_000}]),
        "aborted-after-success": after("run_stop", "run_stop", status="aborted"),
        "no-evals": both(drop("eval_accuracy"), drop("eval_accuracy")),
        "no-batch-size": drop("global_batch_size"),
        "no-batch-size-at-all": in_all(drop("global_batch_size")),
        "other-batch-size": value("global_batch_size", lambda size: 2 * size),
        "batch-size-in-quotes": in_all(value("global_batch_size", str)),
        "batch-size-with-a-point": in_all(value("global_batch_size", float)),
        "batch-size-past-the-rcps": in_all(value("global_batch_size", lambda size: 512 * size)),
        "no-benchmark": drop("submission_benchmark"),
        "benchmark-misspelt": value("submission_benchmark", str.upper),
        "division-in-capitals": value("submission_division", str.title),
        "open-log": value("submission_division", "open"),
        "setting-twice": in_all(alter("global_batch_size", lambda event: [event, event])),
        "no-cache-clear": in_all(drop("cache_clear")),
        "slow-init": in_two(alter("init_start", lambda event: [event | {"time_ms": event["time_ms"] - 3_000_000}])),
        "empty": put(log, b""),
        "only-a-traceback": put(log, b"Traceback (most recent call last):\nRuntimeError: generated\n"),
        "died-in-init": cut_after("global_batch_size"),
        "died-before-run-start": cut_after("init_stop"),
        "died-in-training": cut_after("eval_start"),
        "last-line-cut": rewrite(log, lambda data: data[:-30]),
        "no-last-newline": in_all(rewrite(log, bytes.rstrip)),
        "event-cut": cut_event,
        "text-after-an-event": alter("eval_stop", lambda event: [text_of(event) + " done"]),
        "event-without-time": alter("eval_stop", lambda event: [omitting(event, "time_ms")]),
        "event-without-metadata": alter("tracked_stats", lambda event: [omitting(event, "metadata")]),
        "event-without-value": alter("tracked_stats", lambda event: [omitting(event, "value")]),
        "time-is-null": alter("tracked_stats", lambda event: [event | {"time_ms": None}]),
        "time-in-quotes": in_all(alter("run_stop", lambda event: [event | {"time_ms": str(event["time_ms"])}])),
        "event-is-a-list": text_after("run_start", TOKEN + "[1, 2]"),
        "token-in-a-command": text_after("init_start", f"+ grep '{TOKEN}' out.log"),
        "loss-is-nan": in_all(after("run_start", "train_loss", float("nan"))),
        "quality-is-nan": value("eval_accuracy", float("nan")),
        "quality-in-quotes": value("eval_accuracy", str),
        "quality-is-null": value("eval_accuracy", None),
        "requeued-in-init": requeued("init_stop"),
        "requeued-in-training": requeued("eval_start"),
        "requeued-after-the-end": requeued("run_stop"),
        "every-line-twice": rewrite(log, lambda data: b"".join(2 * each for each in data.splitlines(True))),
        "rank-prefix": in_all(rewrite(log, lambda data: data.replace(b":::MLLOG", b" 0: :::MLLOG"))),
        "crlf": in_all(rewrite(log, lambda data: data.replace(b"\n", b"\r\n"))),
        "carriage-returns": in_all(rewrite(log, lambda data: data.replace(b"\n", b"\r"))),
        "progress-bar": in_all(rewrite(log, lambda data: data.replace(b"\n", b"\r 50%|##  |\n"))),
        "colours": rewrite(log, lambda data: data.replace(b"\n", b"\x1b[0m\n")),
        "bad-bytes": in_all(rewrite(log, lambda data: b"\xff\xc3\x00 noise\n" + data)),
        "bad-bytes-in-an-event": in_all(rewrite(log, lambda data: data.replace(b'"Org"', b'"Org\xe9"'))),
        "byte-order-mark": in_all(rewrite(log, with_mark)),
        "utf-16": rewrite(log, in_utf16),
        "compressed-in-place": rewrite(log, lambda data: gzip.compress(data, mtime=0)),
        "eval-after-run-stop": events(eval_after_stop),
        "evals-after-run-stop": in_all(events(eval_after_stop)),
        "eval-without-position": metadata("eval_accuracy", lambda each: omitting(each, "epoch_num", "samples_count")),
        "position-in-quotes": metadata("eval_accuracy", positions(str)),
        "positions-in-quotes": in_all(metadata("eval_accuracy", positions(str))),
        "position-is-null": metadata("eval_accuracy", positions(lambda each: None)),
        "target-eval-accuracy": in_all(after("global_batch_size", "target_eval_accuracy", 0.5)),
        "best-eval-accuracy": in_all(echo_of_eval("best_eval_accuracy")),
        "earlier-eval-error": in_all(echo_of_eval("eval_error_mean", 0.5)),
        "later-eval-accuracy": in_all(echo_of_eval("ema_eval_accuracy", 2)),
        "eval-accuracy-in-stats": after("eval_stop", "tracked_stats", {"eval_accuracy": 0.5}, step=2),
        "eval-accuracy-after-the-end": in_all(after("run_stop", "final_eval_accuracy", 0.5)),
        "eval-accuracy-in-a-file-name": after("run_start", "note", 1, file="eval_accuracy.py"),
        "batch-size-in-stats": in_all(after("run_start", "tracked_stats", {"global_batch_size": 8}, step=0)),
        "batch-size-in-one-stats": after("run_start", "tracked_stats", {"global_batch_size": 8}, step=0),
        "eval-batch-size-after": in_all(after("global_batch_size", "eval_global_batch_size", 10**7)),
        "eval-batch-size-before": in_all(after("init_start", "eval_global_batch_size", 10**7)),
        "small-batch-size-after": in_all(after("global_batch_size", "global_batch_size_per_rank", 1)),
        "benchmark-in-another-key": in_all(after("run_start", "submission_benchmark_version", "v2")),
        "run-stop-in-another-key": in_all(after("run_start", "run_stop_requested", False)),
        "run-stop-shares-a-line": joined("eval_stop"),
        "eval-shares-a-line": joined("eval_accuracy"),
        "evals-share-a-line": in_all(joined("eval_accuracy")),
        "stats-share-a-line": in_all(joined("tracked_stats")),
        "batch-size-shares-a-line": joined("global_batch_size"),
    },
    **CLOSED,
)
add(
    "open",
    {
        "event-cut": cut_event,
        "two-aborted": in_two(events(never_converged)),
        "empty-log": put(log, b""),
        "no-seeds": in_all(drop("seed")),
        "target-eval-accuracy": in_all(after("global_batch_size", "target_eval_accuracy", 0.5)),
        "closed-logs": in_all(value("submission_division", "closed")),
        "event-without-time": alter("eval_stop", lambda event: [omitting(event, "time_ms")]),
    },
    division="open",
)
add(
    "seed",
    {
        "none": drop("seed"),
        "none-at-all": in_all(drop("seed")),
        "repeated": same_seed,
        "repeated-on-another-line": both(same_seed, metadata("seed", lambda fields: fields | {"lineno": 2})),
        "repeated-in-one-log": alter("seed", lambda event: [event, event]),
        "repeated-in-quotes": both(same_seed, value("seed", "7")),
        "repeated-as-a-fraction": both(same_seed, value("seed", 7.5)),
        "two-in-each": in_all(alter("seed", lambda event: [event, event | {"value": event["value"] + 1000}])),
        "in-quotes": in_all(value("seed", str)),
        "a-word": value("seed", "random"),
        "null": value("seed", None),
        "a-list": value("seed", [1, 2]),
        "without-its-line": metadata("seed", lambda fields: omitting(fields, "lineno")),
        "file-in-a-list": metadata("seed", lambda fields: fields | {"file": ["train.py"]}),
        "shares-a-line": joined("seed"),
        "bypassed": both(same_seed, put(result(PARAMS), b"seed-checker-bypass")),
        "bypassed-event-cut": both(cut_event, put(system(PARAMS), b"seed-checker-bypass")),
        "bypassed-requeued": both(requeued("init_stop"), put(result(PARAMS), b"seed-checker-bypass")),
        "bypassed-for-all": both(same_seed, put(root(PARAMS), b"seed-checker-bypass\n")),
        "bypass-with-a-newline": both(same_seed, put(result(PARAMS), b"seed-checker-bypass\n")),
    },
    **CLOSED,
)
add(
    "files",
    {
        "one-run-short": remove(log),
        "one-run-more": extra_run,
        "one-dead-launch-more": dead_launch("result_90.txt"),
        "two-dead-launches-more": both(dead_launch("result_90.txt"), dead_launch("result_91.txt")),
        "one-empty-log-more": put(result("result_90.txt"), b""),
        "dead-launch-by-another-name": dead_launch("slurm-1.out"),
        "copied-log": copy(log, "{stem}_copy.txt"),
        "backup": copy(log, "{name}.bak"),
        "log-suffix": rename(log, "{stem}.log"),
        "capital-name": rename(log, "R{name}"),
        "name-without-a-number": rename(log, "result_final.txt"),
        "name-with-a-dot": rename(log, "{stem}.1.txt"),
        "name-with-brackets": rename(log, "{stem}[a].txt"),
        "compressed": both(rewrite(log, lambda data: gzip.compress(data, mtime=0)), rename(log, "{name}.gz")),
        "log-is-a-folder": both(remove(log), folder(log)),
        "log-is-a-link": linked_from_outside(log),
        "log-is-a-broken-link": both(remove(log), link(log, "gone.txt")),
        "logs-one-folder-down": in_all(rename(log, "logs/{name}")),
        "old-logs-inside": both(folder(result("old")), copy(log, "old/{name}")),
        "notes": put(result("README.md")),
    },
)

# Folders


def rename_system(name):
    return both(rename(system(), name), rename(description, name + ".json"))


def rename_organisation(name):
    def change(filed, n):
        filed.root = filed.root.rename(filed.root.with_name(name))

    return change


def second_system(change):
    return lambda filed, n: change(write_result(replace(filed, system="spare", first_run=60)), n)


add(
    "folder",
    {
        "summary-in-a-system": put(system("result_summary.txt")),
        "summary-in-results": put(root("results/result_summary.txt")),
        "raw-logs-inside": put(result("raw/result_0.log")),
        "log-deep-inside": lambda filed, n: put(result("a/b/c/result_0.txt"), filed.log(n).read_bytes())(filed, n),
        "all-logs-empty": in_all(put(log, b"")),
        "all-logs-of-another-ending": in_all(rename(log, "{stem}.log")),
        "stray-in-a-system": put(system("plots/loss.csv")),
        "stray-and-empty": folder(beside(result(), "old")),
        "stray-with-logs": copy(result(), "{name}_old"),
        "stray-in-results": put(root("results/notes/todo.txt")),
        "stray-file-in-results": both(put(root("results/summary.csv")), put(system("README.md"))),
        "stray-in-the-root": put(root("scripts/run.sh")),
        "stray-log-in-a-system": copy(log, "../{name}"),
        "empty-system": folder(root("results/spare")),
        "empty-described-system": both(folder(root("results/spare")), copy(description, "spare.json")),
        "empty-benchmark": second_system(in_all(remove(log))),
        "benchmark-in-capitals": lambda filed, n: filed.folder.rename(filed.folder.with_name(filed.benchmark.upper())),
        "benchmark-of-another-round": copy(result(), "transformer"),
        "benchmark-one-folder-down": move(result(), beside(result(), "final/{name}")),
        "benchmark-is-a-link": linked_from_outside(result()),
        "system-is-a-link": both(link(root("results/twin"), "box"), copy(description, "twin.json")),
        "system-misnamed": rename(system(), "Box"),
        "system-with-brackets": rename_system("box[8]"),
        "system-with-a-star": rename_system("box*8"),
        "system-with-a-space": rename_system("big box"),
        "system-with-an-accent": rename_system("boîte"),
        "no-systems": remove(root("systems")),
        "no-results": rename(root("results"), "Results"),
        "no-code": remove(root("benchmarks")),
        "organisation-with-a-space": rename_organisation("Our Org"),
        "organisation-with-brackets": rename_organisation("Org[2]"),
        "organisation-with-braces": rename_organisation("Org{2}"),
    },
)
add(
    "folder",
    {
        "named-as-another-benchmark": rename(result(), "maskrcnn"),
        "strong-in-training": move(result(), beside(result(), "strong/{name}")),
    },
    usage="training",
)
add(
    "hpc",
    {
        "no-scaling-folder": move(result(), beside(result(), "../{name}")),
        "scaling-misnamed": move(result(), beside(result(), "../Strong/{name}")),
        "empty-scaling-folders": lambda filed, n: [
            (filed.system_folder / name).mkdir(exist_ok=True) for name in ("strong", "weak", "other")
        ],
    },
    usage="hpc",
)
add(
    "weak",
    {
        "one-model-more": extra_run,
        "one-not-compliant": not_compliant,
        "one-more-and-one-not-compliant": both(extra_run, not_compliant),
        "one-more-and-two-not-compliant": both(extra_run, in_two(not_compliant)),
        "other-scale": value("number_of_nodes", 64),
        "scale-in-quotes": in_all(value("number_of_nodes", str)),
        "scale-of-nothing": value("number_of_nodes", 0),
        "scale-in-a-list": value("number_of_nodes", [1]),
        "no-scale": in_all(drop("accelerators_per_node")),
        "bad-scaling-file": put(result("scaling.json"), b"{"),
        "stray-folder": put(beside(result(), "plots/loss.csv")),
    },
    usage="hpc",
    weak=True,
)
add(
    "repository",
    {
        "ds-store": put(result(".DS_Store")),
        "gitignore": put(root("benchmarks/.gitignore")),
        "git-folder": put(root(".git/HEAD")),
        "empty-hidden-folder": folder(root("systems/.cache")),
        "hidden-folder-in-a-system": folder(system(".ipynb_checkpoints")),
        "hidden-folder-in-results": folder(root("results/.snapshot")),
        "apple-double": put(beside(description, "._{name}"), b"\x00\x05\x16\x07\xff"),
        "space-in-a-file": put(root("benchmarks/read me.txt")),
        "space-in-a-folder": folder(root("benchmarks/old code")),
        "space-in-a-log": rename(log, "{stem} (1).txt"),
        "tab-in-a-file": put(root("benchmarks/read\tme.txt")),
        "big-file": sparse(root("benchmarks/model.bin"), 50 * MIB + 1),
        "file-at-the-limit": sparse(root("benchmarks/model.bin"), 50 * MIB),
        "link-to-a-big-file": both(sparse(root("../big"), 51 * MIB), link(root("benchmarks/data"), "../../big")),
        "broken-link": link(root("benchmarks/data"), "../gone"),
        "broken-link-in-results": link(root("results/latest"), "gone"),
        "link-to-itself": link(root("benchmarks/loop"), "loop"),
        "good-link": both(put(root("benchmarks/run.sh")), link(root("benchmarks/start.sh"), "run.sh")),
        "hidden-link-to-a-folder": link(root("benchmarks/.systems"), "../systems"),
        "hidden-file-behind-a-link": both(put(root("../code/.env")), link(root("benchmarks/code"), "../../code")),
    },
)

# System descriptions


def field(name, new):
    def edit(data):
        fields = json.loads(data) | {name: new}
        return json.dumps(omitting(fields, name) if new is ABSENT else fields).encode()

    return rewrite(description, edit)


FIELDS = {
    "division": {"absent": ABSENT, "capital": "Closed", "null": None, "other": "open", "list": ["closed"]},
    "status": {"old": "onprem", "lower": "available cloud", "null": None, "absent": ABSENT},
    "submitter": {"null": None, "other": "Someone"},
    "system_name": {"number": 8, "blank": "", "tpu": "tpu-v3"},
    "number_of_nodes": {"number": 2, "float": 2.5, "words": "2 nodes", "blank": "", "null": None, "point": "2.0"},
    "host_processors_per_node": {"number": 2, "unknown": "N/A", "padded": " 2 ", "list": [2]},
    "host_processor_core_count": {"number": 64},
    "host_processor_model_name": {"list": ["one", "two"]},
    "accelerators_per_node": {"number": 8, "unknown": "N/A", "zero": "0", "huge": "1" + "0" * 30},
    "accelerator_model_name": {"null": None},
    "framework": {"object": {"name": "generated"}},
    "hw_notes": {"null": None, "list": ["one"], "empty-list": [], "absent": ABSENT},
    "sw_notes": {"number": 1, "zero": 0, "object": {"a": "b"}},
    "cooling": {"absent": ABSENT, "number": 1},
}
add("system", {f"{name}-{kind}": field(name, new) for name, kinds in FIELDS.items() for kind, new in kinds.items()})
add(
    "system",
    {
        "absent": remove(description),
        "empty": put(description, b""),
        "a-list": rewrite(description, lambda data: b"[" + data + b"]"),
        "trailing-comma": rewrite(description, lambda data: data.replace(b"}", b",}")),
        "byte-order-mark": rewrite(description, with_mark),
        "utf-16": rewrite(description, in_utf16),
        "latin-1": rewrite(description, lambda data: data.replace(b"generated", b"Xeon\xae")),
        "utf-8": rewrite(description, lambda data: data.replace(b"generated", "Xeon®".encode())),
        "nan": field("cooling", float("nan")),
    },
)
add(
    "systems",
    {
        "unused": copy(description, "spare.json"),
        "unused-and-incomplete": put(root("systems/spare.json"), b"{}"),
        "unused-and-malformed": put(root("systems/spare.json"), b"{"),
        "unused-with-words": both(second_system(field("number_of_nodes", "two")), remove(root("results/spare"))),
        "unused-with-a-number": both(second_system(field("framework", 2)), remove(root("results/spare"))),
        "another-with-words": second_system(field("number_of_nodes", "two")),
        "another-with-a-null-division": second_system(field("division", None)),
        "another-with-a-list-for-division": second_system(field("division", ["open"])),
        "folder-named-json": folder(root("systems/old.json")),
        "one-folder-down": put(root("systems/old/spare.json"), b"{"),
    },
)
PRIVATE_IDS = {
    "good": b'{"private_id": "blue-fish"}',
    "without-the-key": b"{}",
    "number": b'{"private_id": 5}',
    "empty": b"",
    "list": b"[]",
    "text": b'"blue-fish"',
    "byte-order-mark": with_mark(b'{"private_id": "blue-fish"}'),
}
add("private-id", {name: put(system("privateid.json"), content) for name, content in PRIVATE_IDS.items()})

# Scaling files. The RCP step replaces one where it finds an RCP, and leaves the others to the summarizer.

SCALINGS = {
    "stale": b'{"scaling_factor": 1.25}',
    "under-one": b'{"scaling_factor": 0.5}',
    "in-quotes": b'{"scaling_factor": "1.25"}',
    "null": b'{"scaling_factor": null}',
    "other-key": b'{"factor": 1.25}',
    "bare-number": b"1.25",
    "empty": b"",
    "byte-order-mark": with_mark(b'{"scaling_factor": 1.25}'),
}
scalings = {name: put(result("scaling.json"), content) for name, content in SCALINGS.items()}
add("scaling", scalings | {"a-folder": folder(result("scaling.json"))}, **CLOSED)
add("scaling", {"missing": lambda filed, n: None, "stale-and-due": scalings["stale"]}, pace="factor", **CLOSED)
add("scaling-open", scalings | {"a-folder": folder(result("scaling.json"))}, division="open")
bypass = put(result(PARAMS), b"rcp-bypass")
past_the_rcps = MUTATIONS["log/batch-size-past-the-rcps"].apply
add(
    "scaling-bypassed",
    {
        "stale": both(bypass, scalings["stale"]),
        "empty": both(bypass, scalings["empty"]),
        "stale-without-an-rcp": both(bypass, past_the_rcps, scalings["stale"]),
        "empty-without-an-rcp": both(bypass, past_the_rcps, scalings["empty"]),
    },
    pace="fast",
    **CLOSED,
)

# Parameters

PARAMETERS = {
    "newline": b"rcp-bypass\n",
    "no-newline": b"rcp-bypass",
    "crlf": b"rcp-bypass\r\n",
    "underscore": b"rcp_bypass\n",
    "dashes": b"--rcp-bypass\n",
    "two-lines": b"seed-checker-bypass\nrcp-bypass",
    "first-of-two-lines": b"rcp-bypass\nseed-checker-bypass",
    "trailing-space": b"rcp-bypass \n",
    "byte-order-mark": with_mark(b"rcp-bypass"),
    "bad-bytes": b"\xff\xfe\nrcp-bypass",
}
for level, place in {"root": root, "system": system, "result": result}.items():
    changes = {name: put(place(PARAMS), content) for name, content in PARAMETERS.items()}
    add(f"params-{level}", changes, pace="fast", **CLOSED)
    add(f"params-{level}", {"a-folder": folder(place(PARAMS)), "utf-16": put(place(PARAMS), in_utf16(b"quiet\n"))})
FLAGS = {
    "empty": b"",
    "only-a-blank-line": b"\n",
    "blank-line-after": b"rcp-bypass\n\n",
    "blank-line-before": b"\nrcp-bypass\n",
    "comment": b"# granted\nrcp-bypass\n",
    "unknown-and-lost": b"rcp_bypass",
    "unknown": b"rcp_bypass\n",
    "ambiguous": b"rcp-b\n",
    "with-a-value": b"rcp-bypass=true\n",
    "leading-space": b" rcp-bypass\n",
    "quiet": b"quiet\n",
    "werror": b"werror\n",
    "help": b"help\n",
    "log-output": b"log_output=checker.log\n",
    "log-output-without-a-value": b"log_output\n",
}
add("flags", {name: put(root(PARAMS), content) for name, content in FLAGS.items()}, rulesets="2")
add(
    "flags",
    {
        "none-and-too-fast": lambda filed, n: None,
        "abbreviated": put(root(PARAMS), b"rcp-by\n"),
        "two-on-a-line": put(root(PARAMS), b"quiet --rcp-bypass\n"),
        "bypass-and-two-aborted": both(put(root(PARAMS), b"rcp-bypass\n"), in_two(status("aborted"))),
        "bypass-in-results": put(root(f"results/{PARAMS}"), b"rcp-bypass\n"),
    },
    pace="fast",
    **CLOSED,
)
werror, twice = put(root(PARAMS), b"werror\n"), alter("global_batch_size", lambda event: [event, event])
add(
    "flags",
    {
        "abbreviated-seed-bypass": both(same_seed, put(root(PARAMS), b"seed\n")),
        "werror-and-one-warning": both(werror, twice),
        "werror-and-two-warnings": both(werror, in_two(twice)),
        "werror-and-one-not-compliant": both(werror, not_compliant),
        "werror-and-notes": both(werror, put(result("README.md"))),
    },
    rulesets="2",
    **CLOSED,
)
train_samples = put(root(PARAMS), b"rcp-bert-train-samples\n")
add(
    "bert",
    {
        "train-samples": both(train_samples, in_all(value("train_samples", 3_000_000))),
        "too-few-train-samples": train_samples,
        "flag-in-the-result": put(result(PARAMS), b"rcp-bert-train-samples"),
    },
    benchmark="bert",
    **CLOSED,
)

# Power


def started_again(found):
    found.append(found[last(found, "power_measurement_start")] | {"time_ms": found[-1]["time_ms"] + 5000})


def at_the_start(found):
    start = found[last(found, "power_measurement_start")]
    found[:] = [start, start | {"key": "power_reading", "value": 100}]


node, switch = power("node_1.txt"), power("sw_0.txt")
add(
    "power",
    {
        "as-it-should-be": lambda filed, n: None,
        "one-run-without": remove(power()),
        "two-runs-without": in_two(remove(power())),
        "failed-run-without": both(remove(power()), not_compliant),
        "one-not-compliant": not_compliant,
        "empty-folder": in_all(remove(power())),
        "empty-run": both(remove(power()), folder(power())),
        "a-file": both(remove(result("power")), put(result("power"))),
        "run-is-a-file": both(remove(power()), put(power())),
        "failed-run-is-a-file": both(remove(power()), put(power()), not_compliant),
        "capital-folder": rename(result("power"), "Power"),
        "one-node-short": remove(node),
        "two-runs-a-node-short": in_two(remove(node)),
        "no-switches": in_all(remove(switch)),
        "one-switch-short": remove(switch),
        "only-switches": in_all(both(remove(node), remove(power("node_0.txt")))),
        "nodes-from-one": in_all(rename(power("node_0.txt"), "node_2.txt")),
        "node-by-host-name": rename(node, "node_gpu.txt"),
        "node-without-underscore": rename(node, "node1.txt"),
        "node-with-log-suffix": in_all(rename(node, "node_1.log")),
        "node-backup": copy(node, "{name}.bak"),
        "switch-by-its-full-name": in_all(rename(switch, "switch_0.txt")),
        "notes": put(power("README.md")),
        "log-name-with-a-dot": both(rename(power(), "{name}.a"), rename(log, "{stem}.a.txt")),
        "empty-node": put(node, b""),
        "no-start": drop("power_measurement_start", node),
        "no-stop": drop("power_measurement_stop", node),
        "no-readings": both(*[drop("power_reading", node)] * 4),
        "only-a-start": both(*[drop("power_reading", node)] * 4, drop("power_measurement_stop", node)),
        "stop-at-the-start": events(lambda found: found[-1].update(time_ms=found[0]["time_ms"]), node),
        "started-again": in_all(alter("power_reading", lambda e: [e | {"key": "power_measurement_start"}, e], node)),
        "started-after-the-stop": in_all(events(started_again, node)),
        "started-after-the-last-reading": in_all(
            both(events(started_again, node), drop("power_measurement_stop", node))
        ),
        "ends-with-a-reading-at-the-start": events(at_the_start, node),
        "efficiency-null-at-first": in_all(alter("conversion_eff", lambda e: [e | {"value": None}, e], node)),
        "out-of-order": in_all(events(list.reverse, node)),
        "reading-in-quotes": value("power_reading", str, node),
        "reading-is-null": value("power_reading", None, node),
        "reading-is-nan": in_all(value("power_reading", float("nan"), node)),
        "reading-without-metadata": alter("power_reading", lambda event: [omitting(event, "metadata")], node),
        "reading-cut": in_all(alter("power_reading", lambda event: [text_of(event)[:60]], node)),
        "efficiency-in-percent": in_all(value("conversion_eff", 94, node)),
        "efficiency-in-quotes": value("conversion_eff", "0.94", node),
        "switch-in-quotes": value("interconnect_power_est", "100", switch),
        "empty-switch": in_all(put(switch, b"")),
        "switch-efficiency-last": in_all(events(lambda found: found.append(new_event("conversion_eff", 0.5)), switch)),
    },
    power=True,
)
