"""All the figures of a run, in the order in which they are shown."""

import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from qseg_bench.analysis import roles
from qseg_bench.core.runtime.processes import results_of
from qseg_bench.experiment.storage.pictured import opened_previews
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.contents import Contents
from qseg_bench.report.figures.canvas import STYLE, Plate
from qseg_bench.report.figures.case_convergence import case_convergence
from qseg_bench.report.figures.claims import claims_figure
from qseg_bench.report.figures.convergence import convergence
from qseg_bench.report.figures.detection import confusion_matrices, roc_curves
from qseg_bench.report.figures.distributions import distributions, repeats
from qseg_bench.report.figures.ecdf import ecdf
from qseg_bench.report.figures.font import font_families
from qseg_bench.report.figures.gallery import gallery
from qseg_bench.report.figures.ranking import critical_difference
from qseg_bench.report.figures.readings import readings
from qseg_bench.report.figures.saving import as_pdf, saved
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


Maker = Callable[[], Iterable[Plate | None]]


def _one(make: Callable[..., Plate | None], *arguments: Any) -> Maker:
    return lambda: [make(*arguments)]


def _from_previews(make: Callable[..., Plate | None], run: Run, *arguments: Any) -> Maker:
    def plates() -> list[Plate | None]:
        with opened_previews(run.folder) as previews:
            return [make(run, previews, *arguments)] if previews else []

    return plates


def _of_cases(run: Run, point: dict[str, Any]) -> Iterator[Maker]:
    if not run.classifies:
        # A case is best by a metric that reads the truth, if there is one with a direction.
        metric = min(
            run.metrics,
            key=lambda name: (not run.has_direction(name), not run.about(name)["reads_truth"]),
        )
        yield _from_previews(thresholded, run, point)
        yield _from_previews(gallery, run, roles.lead(run), metric, point)
        yield _from_previews(segmented, run, point)
        yield _from_previews(histogram, run)
    yield _from_previews(stages, run)


def _of_stored_arrays(run: Run, points: list[dict[str, Any]]) -> Iterator[Maker]:
    if run.classifies:
        found = list(detections(run))
        yield _one(roc_curves, run, found, points)
        yield _one(confusion_matrices, run, found, points[-1])
    elif run.record["config"].get("targets"):
        yield _one(ecdf, run)
    else:
        yield partial(case_convergence, run, traces := read_traces(run))
        yield _one(convergence, run, traces)


def _makers(contents: Contents) -> Iterator[Maker]:
    run, pool, points = contents.run, contents.pool, contents.shown_points
    if run.record["claims"]:
        yield _one(claims_figure, run, contents.tables["claims"].frame)
    if contents.under_each is not None:
        yield _one(readings, run, contents.under_each)
    if not run.from_table:
        yield from _of_cases(run, points[0])
        yield from _of_stored_arrays(run, points)
    yield _one(distributions, pool, points)
    if not run.classifies:
        yield partial(repeats, pool)
    yield _one(against_settings, pool)
    yield lambda: [critical_difference(run, contents.comparisons())]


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


def _drawn(run: Run, make: Maker, for_paper: bool) -> list[Drawn]:
    drawn = []
    with (
        matplotlib.style.context(["default", STYLE, {"font.family": font_families()}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, title, caption, figure in filter(None, make()):
            bare = as_pdf(figure) if for_paper else b""
            _add_title(run, figure)
            drawn.append(Drawn(name, title, caption, figure.get_figwidth(), saved(figure), bare))
    return drawn


def draw_figures(contents: Contents, for_paper: bool, jobs: int | None = None) -> list[Drawn]:
    """Draw and save the figures, in up to `jobs` processes."""
    calls = [partial(_drawn, contents.run, make, for_paper) for make in _makers(contents)]
    font_families()  # once, and not in each process
    # The slowest figures are shown last, and so are started first.
    drawn = list(results_of(calls[::-1], "Drawing the figures", jobs))
    return [figure for figures in reversed(drawn) for figure in figures]
