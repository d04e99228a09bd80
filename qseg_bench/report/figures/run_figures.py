"""All the figures of a run, in the order in which they are shown."""

import textwrap
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from qseg_bench.analysis import roles
from qseg_bench.experiment.storage.pictured import opened_previews
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.contents import Contents
from qseg_bench.report.figures.canvas import STYLE, Plate, as_pdf, saved
from qseg_bench.report.figures.case_convergence import case_convergence
from qseg_bench.report.figures.claims import claims_figure
from qseg_bench.report.figures.convergence import convergence
from qseg_bench.report.figures.detection import confusion_matrices, roc_curves
from qseg_bench.report.figures.distributions import distributions, repeats
from qseg_bench.report.figures.ecdf import ecdf
from qseg_bench.report.figures.gallery import gallery
from qseg_bench.report.figures.ranking import critical_difference
from qseg_bench.report.figures.readings import readings
from qseg_bench.report.figures.segmented import segmented
from qseg_bench.report.figures.settings import against_settings
from qseg_bench.report.figures.stages import stages
from qseg_bench.report.figures.thresholds import histogram, thresholded
from qseg_bench.report.figures.traces import read_traces
from qseg_bench.report.tables.roc import detections

_LETTERS_AN_INCH, _LINE_HEIGHT = 17, 0.12  # of a figure's title


class Drawn(NamedTuple):
    """A figure that has been saved."""

    name: str
    title: str
    caption: str
    inches: float  # its width
    files: dict[str, bytes]  # by suffix
    for_paper: bytes  # a PDF without the line that names the data, if that was asked for


def _of_cases(run: Run, point: dict[str, Any]) -> Iterator[Plate | None]:
    with opened_previews(run.folder) as previews:
        if previews and not run.classifies:
            # A case is best by a metric that reads the truth, if there is one with a direction.
            metric = min(
                run.metrics,
                key=lambda name: (not run.has_direction(name), not run.about(name)["reads_truth"]),
            )
            yield thresholded(run, previews, point)
            yield gallery(run, previews, roles.lead(run), metric, point)
            yield segmented(run, previews, point)
            yield histogram(run, previews)
        if previews:
            yield stages(run, previews)


def _of_stored_arrays(run: Run, points: list[dict[str, Any]]) -> Iterator[Plate | None]:
    if run.classifies:
        found = list(detections(run))
        yield roc_curves(run, found, points)
        yield confusion_matrices(run, found, points[-1])
    elif run.record["config"].get("targets"):
        yield ecdf(run)
    else:
        yield from case_convergence(run, traces := read_traces(run))
        yield convergence(run, traces)


def _plates(contents: Contents) -> Iterator[Plate | None]:
    run, pool, points = contents.run, contents.pool, contents.shown_points
    if run.record["claims"]:
        yield claims_figure(run, contents.tables["claims"].frame)
    if contents.under_each is not None:
        yield readings(run, contents.under_each)
    if not run.from_table:
        yield from _of_cases(run, points[0])
        yield from _of_stored_arrays(run, points)
    yield distributions(pool, points)
    yield from () if run.classifies else repeats(pool)
    yield against_settings(pool)
    yield critical_difference(run, contents.comparisons())


def _add_title(run: Run, figure: Figure) -> None:
    """A figure may be used on its own, so it says which data it shows."""
    title = f"{run.name}: {run.data['coverage']}"
    title += " of a stand-in, not the official data" * bool(run.data["stand_in"])
    width = int(figure.get_figwidth() * _LETTERS_AN_INCH)
    lines = [line for text in (title, run.data["note"]) for line in textwrap.wrap(text, width)]
    # The figure grows by the title's lines, and one that places its own axes keeps their size.
    before = figure.get_figheight()
    figure.set_figheight(after := before + _LINE_HEIGHT * len(lines) + 0.05)
    top = None
    if not figure.get_layout_engine():
        bottom, upper = figure.subplotpars.bottom, figure.subplotpars.top
        figure.subplots_adjust(bottom=bottom * before / after, top=upper * before / after)
        top = 1 - 0.03 / after
    figure.suptitle("\n".join(lines), y=top, size=6.5, color="#555555")


def draw_figures(contents: Contents, for_paper: bool) -> list[Drawn]:
    drawn = []
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, title, caption, figure in filter(None, _plates(contents)):
            bare = as_pdf(figure) if for_paper else b""
            _add_title(contents.run, figure)
            drawn.append(Drawn(name, title, caption, figure.get_figwidth(), saved(figure), bare))
    return drawn
