"""One case at each count of thresholds: every method's segmented image, and the histogram."""

from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from qseg_bench.analysis import roles
from qseg_bench.analysis.scores import at_point, grid_points
from qseg_bench.experiment.storage.columns import LEVELS
from qseg_bench.experiment.storage.pictured import COUNTS, PREVIEW, Previews, evenly
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run
from qseg_bench.report.figures.canvas import Plate, legend_below, name_axes, panels
from qseg_bench.report.figures.mosaic import mosaic
from qseg_bench.report.figures.segmented import MOST_METHODS, input_picture
from qseg_bench.report.labels import labels_of, method_text, point_text

_MOST_COUNTS = 6
_CHANNELS = ("red", "green", "blue")
_FOUND: dict[str, Any] = {"color": "#0072B2", "lw": 0.8}
_OPTIMAL: dict[str, Any] = {"color": "black", "marker": "v", "ls": "", "clip_on": False}


def _split(point: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The count of thresholds or clusters, and the rest of a grid point."""
    counts = {name: value for name, value in point.items() if name in COUNTS}
    return counts, {name: value for name, value in point.items() if name not in COUNTS}


def _each_count(run: Run, first: dict[str, Any]) -> list[dict[str, Any]]:
    """The grid points that differ from `first` only in their count."""
    points = grid_points(run.rows, run.grid)
    return evenly([p for p in points if _split(first)[1].items() <= p.items()], _MOST_COUNTS)


def _painted(labels: np.ndarray | None, grey: np.ndarray | None) -> np.ndarray | None:
    """Each class in its mean grey. A colour result is painted already, and a mask is white."""
    if labels is None or grey is None or labels.shape != grey.shape or labels.dtype == bool:
        return labels
    means = np.bincount(labels.ravel(), grey.ravel()) / np.bincount(labels.ravel()).clip(1)
    return (means.round()[labels] * (labels > 0)).astype(np.uint8)


def thresholded(run: Run, previews: Previews, first: dict[str, Any]) -> Plate | None:
    if run.record["stages"] is None or len(points := _each_count(run, first)) < 2:
        return None
    case, methods = run.record["stages"]["case"], run.methods[:MOST_METHODS]
    grey, labels = previews.read(case, "image.jpg"), labels_of(run)
    lines = [
        [
            _painted(previews.read(case, f"{run.variant_at(m, point)}/{PREVIEW}.png"), grey)
            for m in methods
        ]
        for point in points
    ]
    if all(picture is None for picture in lines[-1]):
        return None
    figure = mosaic(
        [[input_picture(previews, case), *line] for line in lines],
        [["Original", *(method_text(run, method) for method in methods)]],
        [point_text(_split(point)[0], labels) for point in points],
    )
    at = f" ({point_text(rest, labels)})" if (rest := _split(first)[1]) else ""
    caption = (
        f"The case {case} as each method segments it{at}, in the first repeat. Each class is drawn "
        "in its mean level, and a mask is white."
    )
    caption += f" The first {MOST_METHODS} methods are shown." * bool(run.methods[MOST_METHODS:])
    return Plate("thresholded", "Segmented at each count", caption, figure)


def _levels(run: Run, case: str, method: str, point: dict[str, Any], channel: int) -> list[float]:
    """The first repeat's thresholds or centres. Of a 2-D threshold, the grey level is given."""
    rows = run.rows[(run.rows["case"] == case) & (run.rows["method"] == method)]
    texts = at_point(rows[rows["repeat"] == 0], point)[LEVELS].dropna().head(1)
    of_channel = (part for text in texts for part in text.split("/")[channel : channel + 1])
    return [float(level.partition(":")[0]) for part in of_channel for level in part.split()]


def _has_same_problem(run: Run, method: str, other: str, point: dict[str, Any]) -> bool:
    """Whether both have one objective, on an image that the same steps have prepared."""
    steps = (run.record["methods"][each]["variants"][0]["steps"] for each in (method, other))
    differing = sum(ours != theirs for ours, theirs in zip_longest(*steps))
    return differing == 1 and run.objective_of(method, point) == run.objective_of(other, point)


def histogram(run: Run, previews: Previews) -> Plate | None:
    if run.record["stages"] is None or not run.record["has_levels"]:
        return None
    case, method = run.record["stages"]["case"], run.record["stages"]["method"]
    first = run.record["methods"][method]["variants"][0]["point"]
    if (stored := previews.histogram(case, run.variant_at(method, first))) is None:
        return None
    own = [variant["point"] for variant in run.record["methods"][method]["variants"]]
    points = evenly([p for p in own if _split(p)[1] == _split(first)[1]], _MOST_COUNTS)
    is_colour, labels = len(stored["channels"]) > 1, labels_of(run)
    cells = [(point, n) for point in points for n in range(len(stored["channels"]))]
    figure, every_axes = panels(len(cells), 1.2 if is_colour else 1.5, across=3)
    entries: dict[str, Artist] = {method_text(run, method): Line2D([], [], **_FOUND)}
    for axes, (point, channel) in zip(every_axes, cells, strict=True):
        bars = stored["channels"][channel]
        axes.stairs(bars["pixels"], bars["edges"], fill=True, color="#bbbbbb", lw=0)
        along = axes.get_xaxis_transform()
        axes.vlines(_levels(run, case, method, point, channel), 0, 1, transform=along, **_FOUND)
        for exact in (m for m in run.methods if roles.is_optimum(run, m, OBJECTIVE)):
            if exact != method and _has_same_problem(run, exact, method, point):
                optimal = _levels(run, case, exact, point, channel)
                axes.plot(optimal, np.ones(len(optimal)), transform=along, **_OPTIMAL)
                entries["Optimum"] = Line2D([], [], **_OPTIMAL)
        names = [point_text(_split(point)[0], labels), _CHANNELS[channel] * is_colour]
        axes.set_title(", ".join(filter(None, names)))
        axes.yaxis.set_major_locator(MaxNLocator(3))
    name_axes(every_axes, "Grey level", "Pixels")
    legend_below(figure, entries)
    at = f" ({point_text(rest, labels)})" if (rest := _split(first)[1]) else ""
    caption = (
        f"The histogram that was segmented in the case {case}, with the {stored['kind']} of "
        f"{method_text(run, method)}'s first repeat{at}."
    )
    return Plate("histogram", f"The histogram and its {stored['kind']}", caption, figure)
