"""Generated logs that comply with the installed rule files, for any benchmark and ruleset."""

import ast
import functools
import json

from rcp_checker.compliance.log_check import LogCheck
from rcp_checker.compliance.rules import load_rules
from rcp_checker.compliance.settings_check import check_settings
from rcp_checker.reference.catalog import Catalog

START_MS = 1_700_000_000_000
HOUR_MS = 3_600_000
BATCH_SIZES = {"llama31_8b": 32, "gpt_oss_20b": 32, "llama31_405b": 1152, "deepseekv3_671b": 16384, "dlrmv4": 8192}
USUAL_VALUES = (1, 0.0004, 1e-6, 0.02, 0.0001, 16, 1000, 2, 0.5, 0, [0.9, 0.999], [16, 20], "generated")


def line(key, value=None, time_ms=START_MS, **metadata):
    body = {"namespace": "", "time_ms": time_ms, "event_type": "POINT_IN_TIME", "key": key, "value": value}
    return ":::MLLOG " + json.dumps(body | {"metadata": {"file": "generated.py", "lineno": 1} | metadata})


def compliance_of(lines, ruleset="5.1.0", usage="training", checkout=None):
    check = LogCheck(load_rules(usage, ruleset, checkout))
    check.feed(lines if isinstance(lines, bytes) else "".join(each + "\n" for each in lines).encode())
    return check.result()


def problems(lines, ruleset="5.1.0", **options):
    return [breach.problem for breach in compliance_of(lines, ruleset, **options).breaches]


def without(lines, *keys):
    return [each for each in lines if not any(f'"key": "{key}"' in each for key in keys)]


def place_of(lines, key):
    return next(place for place, each in enumerate(lines) if f'"key": "{key}"' in each)


def benchmarks_of(ruleset, usage="training"):
    """Those with a rule file in the closed division. A file such as closed_resnet_lars.yaml is a part of another."""
    rules = load_rules(usage, ruleset)
    names = rules.choices(*rules.file(rules.name_of("closed_common")).enqueuing) - {rules.name_of("closed_common")}
    parts = {_benchmark_in(part) for name in names for part in rules.choices(*rules.file(name).enqueuing)}
    return sorted(set(map(_benchmark_in, names)) - parts)


def _benchmark_in(name):
    return name.partition("/closed_")[2].removesuffix(".yaml")


def _files(rules, benchmark, division):
    names = ("common", f"{division}_common", f"{division}_{benchmark}")
    return [file for name in names if not (file := rules.file(rules.name_of(name))).fault]


def _constants(snippets):
    nodes = (node for snippet in snippets for node in ast.walk(snippet.tree) if isinstance(node, ast.Constant))
    return [node.value for node in nodes if node.value not in ("value", "metadata")]


def _passes(rule, value):
    """As far as can be told without the rules' state."""
    try:
        return all(check.run({}, {"value": value}) for check in rule.checks if not check.reads)
    except (TypeError, ValueError, IndexError):
        return False


def _choose(rules, benchmark, key, settings):
    files = _files(rules, benchmark, "closed")
    files += map(rules.file, sorted(rules.choices(*files[-1].enqueuing)))
    own = [file.rules[key] for file in files if key in file.rules][-1:]
    for value in (*USUAL_VALUES, *_constants(own[0].checks)):
        if _passes(own[0], value) and not check_settings(rules, benchmark, settings | {key: value})[key].problem:
            return value
    raise AssertionError(f"no value for {key} of {benchmark}")


def _open_keys(rules, benchmark, settings):
    outcomes = check_settings(rules, benchmark, settings) if rules.covers(benchmark) else {}
    return [
        key for key, each in outcomes.items() if each.must_be_logged and not each.fixed and settings.get(key) is None
    ]


@functools.cache
def _required(benchmark, ruleset, usage, batch_size, given):
    rules = load_rules(usage, ruleset)
    settings = {"global_batch_size": batch_size} | json.loads(given)
    if benchmark == "qwen35_397b_grpo":
        settings.setdefault("num_prompts_per_step", batch_size // 16)
    while open_keys := _open_keys(rules, benchmark, settings):
        settings[open_keys[0]] = _choose(rules, benchmark, open_keys[0], settings)
    for tie in entry.usual.tied_settings if (entry := Catalog().table.get(benchmark)) else ():
        if tie.key not in json.loads(given) and isinstance(base := settings.get(tie.of), int | float):
            settings[tie.key] = float(f"{tie.times * base:.12g}")
    fixed = {key: each.value for key, each in check_settings(rules, benchmark, settings).items() if each.fixed}
    order = ["global_batch_size", *(key for file in _files(rules, benchmark, "closed")[::-1] for key in file.rules)]
    merged = fixed | settings
    return {key: merged[key] for key in (*order, *merged) if key in merged} | {"cache_clear": True}


def required_settings(benchmark="llama31_8b", ruleset="5.1.0", batch_size=None, usage="training", **settings):
    """Each setting that the rules ask for, in an order that they accept. Others follow the ones given if they can."""
    batch_size = batch_size or BATCH_SIZES.get(benchmark, 256)
    numbers = {key: value for key, value in settings.items() if value is not None}
    found = _required(benchmark, ruleset, usage, batch_size, json.dumps(numbers)) | settings
    return {key: value for key, value in found.items() if value is not None}


def required_lines(benchmark="llama31_8b", ruleset="5.1.0", batch_size=None, time_ms=START_MS, **settings):
    """Just the settings that the rules ask for. One that is given as None is left out."""
    found = required_settings(benchmark, ruleset, batch_size, **settings)
    return [line(key, value, time_ms) for key, value in found.items()]


def _eval_positions(benchmark, batch_size, count):
    """Where the strictest rule file of the benchmark wants them."""
    dlrm_step = -(-2290835.423 // batch_size) * batch_size
    first, step = {
        "deepseekv3_671b": (batch_size * int(42 + 24576 / batch_size), batch_size),
        "qwen35_397b_grpo": (batch_size * -(-(2.5 * batch_size + 3840) // batch_size), batch_size),
        "dlrmv4": (-(-((4480 * batch_size + 135331840) // 3) // dlrm_step) * dlrm_step, dlrm_step),
    }.get(benchmark, (12288, 12288))
    return [int(first + index * step) for index in range(count)]


def _target(rules, benchmark):
    """The key of the quality, a value that meets the target, and one that does not."""
    file = _files(rules, benchmark, "closed")[-1]
    rule = next(rule for rule in file.rules.values() if rule.target)
    state = {}
    if file.begin:
        file.begin.run(state)
    bounds = [value for value in (*_constants([rule.target]), state.get("target_accuracy")) if type(value) is float]
    values = [round(bound * factor, 6) for factor in (1.01, 0.99) for bound in bounds if bound]
    good = next(value for value in values if rule.target.run(state, {"value": value}))
    return rule.key, good, next(value for value in values if not rule.target.run(state, {"value": value}))


def _eval_lines(rules, benchmark, last, time_ms, where):
    if benchmark == "stable_diffusion":
        qualities = {"FID": 85.0 if last else 95.0, "CLIP": 0.16}
        return [line("eval_accuracy", value, time_ms, metric=name, **where) for name, value in qualities.items()]
    key, good, poor = _target(rules, benchmark)
    return [line(key, good if last else poor, time_ms, **where)]


def compliant_lines(
    benchmark="llama31_8b",
    ruleset="5.1.0",
    *,
    division="closed",
    usage="training",
    number=0,
    batch_size=None,
    evals=3,
    minutes=10,
    **settings,
):
    """The whole log of run `number`, whose last eval meets the target. A setting given as None is left out."""
    rules = load_rules(usage, ruleset)
    start = START_MS + number * HOUR_MS
    names = {"benchmark": benchmark, "division": division, "org": "Org", "platform": "box", "status": "onprem"}
    identity = {f"submission_{name}": value for name, value in names.items()} | {"seed": 100 + number}
    identity = {key: settings.pop(key, value) for key, value in identity.items()}
    found = identity | required_settings(benchmark, ruleset, batch_size, usage, **settings)
    lines = [line("init_start", None, start - 3000)]
    lines += [line(key, value, start - 2000) for key, value in found.items() if value is not None]
    lines += [line("init_stop", None, start), line("run_start", None, start)]
    if any("staging_start" in file.keys for file in _files(rules, benchmark, "closed")):
        lines += [line("staging_start", None, start), line("staging_stop", None, start)]
    gap, done = round(minutes * 60_000 / evals), 0
    size = batch_size or BATCH_SIZES.get(benchmark, 256)
    for index, position in enumerate(_eval_positions(benchmark, size, evals), 1):
        where, now = {"samples_count": position}, start + index * gap
        if benchmark not in (*BATCH_SIZES, "flux1", "llama2_70b_lora", "qwen35_397b_grpo", "stable_diffusion"):
            where["epoch_num"] = index
        spans = ("epoch",) if usage == "hpc" else ("block",)
        lines += [line(f"{span}_start", None, now - gap, **where | {"samples_count": done}) for span in spans]
        lines += [line("tracked_stats", {"throughput": 100.5}, now - 1, step=index)]
        lines += [line(f"{span}_stop", None, now, **where) for span in spans]
        lines += [line("eval_start", None, now, **where), *_eval_lines(rules, benchmark, index == evals, now, where)]
        lines += [line("eval_stop", None, now, **where)]
        done = position
    return [*lines, line("run_stop", None, start + round(minutes * 60_000), status="success")]
