"""The one-file HTML report."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup
from matplotlib.axes import Axes

from rcp_checker.base.version import __version__
from rcp_checker.base.words import counted, figure, fixed, printable, signed_percent
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Facts
from rcp_checker.report.plot import runs
from rcp_checker.report.plot.curve import HOW_TO_READ, draw_curve
from rcp_checker.report.plot.figures import marks_by_curve
from rcp_checker.report.plot.inline import inline_svg
from rcp_checker.report.views.evidence import explanation_blocks
from rcp_checker.report.views.phrases import basis, below, common_root, status_label, tone_of, totals
from rcp_checker.report.views.result import next_step, result_facts, runs_table

MOST_PLOTTED = 8
"""Results with plots of their own. Each takes half a second, so those that need attention come first."""


@dataclass(frozen=True)
class Plot:
    svg: Markup
    caption: str


@dataclass(frozen=True)
class Entry:
    """A result with what the page shows of it."""

    anchor: str
    name: str
    result: Result
    blocks: list[Block]
    plots: list[Plot]


def to_html(shown: Results) -> str:
    root = common_root(shown)
    measured = [index for index, result in enumerate(shown) if result.curve]
    ranked = sorted(measured, key=lambda index: -shown[index].exit_code())
    plotted = [i for i in ranked if len(measured) <= MOST_PLOTTED or shown[i].needs_attention][:MOST_PLOTTED]
    entries = [
        Entry(
            f"result-{i}", below(result.path, root), result, _blocks(result), _plots(result, i) if i in plotted else []
        )
        for i, result in enumerate(shown)
    ]
    return _template().render(
        root=root,
        totals=totals(shown),
        basis=basis(shown.checked),
        entries=entries,
        attention=sorted((e for e in entries if e.result.needs_attention), key=lambda e: -e.result.exit_code()),
        curves=list(_curves(entries)),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else "" if value is None else value,
    )
    environment.filters.update(figure=figure, fixed=fixed, percent=signed_percent, label=status_label, tone=tone_of)
    environment.filters.update(kind=lambda block: type(block).__name__, next_step=next_step)
    return environment.get_template("report.html", globals={"version": __version__})


def _blocks(result: Result) -> list[Block]:
    facts = [*result_facts(result), *basis([result])]
    blocks: list[Block] = [Facts(facts)] if facts else []
    blocks += explanation_blocks(result, result.explanation) if result.explanation else []
    return [*blocks, runs_table(result)] if result.runs else blocks


def _curves(entries: Sequence[Entry]) -> Iterator[Plot]:
    links = {f"mark-{index}": (f"#{entry.anchor}", _mark_name(entry)) for index, entry in enumerate(entries)}
    for index, (curve, marks) in enumerate(marks_by_curve([entry.result for entry in entries], keyed=True).items()):
        title = f"{curve.benchmark.name}: {counted(len(marks), 'result')}"
        svg = inline_svg(functools.partial(draw_curve, curve=curve, marks=marks), f"curve-{index}", title, links)
        yield Plot(Markup(svg), f"{title}. {HOW_TO_READ}")


def _mark_name(entry: Entry) -> str:
    result = entry.result
    return printable(
        f"{entry.name}: {status_label(result)}, mean {figure(result.mean)} at batch size {figure(result.batch_size)}"
    )


def _plots(result: Result, number: int) -> list[Plot]:
    curve = result.curve
    assert curve is not None
    drawings: list[tuple[Callable[[Axes], None], str]] = [
        (functools.partial(runs.draw_runs, result=result, curve=curve), runs.RUNS_HOW_TO_READ),
        *(
            (functools.partial(runs.draw_quality, result=result, curve=curve, index=index), runs.QUALITY_HOW_TO_READ)
            for index in range(len(curve.benchmark.reading.targets))
        ),
    ]
    return [
        Plot(Markup(inline_svg(draw, f"plot-{number}-{i}", text, {})), text) for i, (draw, text) in enumerate(drawings)
    ]
