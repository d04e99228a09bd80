"""The best, median and worst cases, with the truth and each method's prediction outlined."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qseg_bench.analysis.scores import at_point
from qseg_bench.experiment.storage.pictured import PREVIEW, Previews
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.figures.canvas import COLUMN, PAGE, Plate
from qseg_bench.report.labels import labels_of, method_text, metric_text, point_text
from qseg_bench.report.overlay import PREDICTION, TINTS, TRUTH, outlined
from qseg_bench.report.tables.numbers import display

_MOST_METHODS = 8
_TILE = 1.3  # inches, at most
_FILLED = 0.97  # of a tile's side
_TITLE, _SIDE, _LEGEND = 0.27, 0.3, 0.22  # inches


def _overlay(previews: Previews, case: str, variant: str) -> tuple[np.ndarray | None, list[str]]:
    """The picture, and which of the legend's entries it has."""
    names = ("image.jpg", "truth.png", f"{variant}/{PREVIEW}.png")
    image, truth, labels = (previews.read(case, name) for name in names)
    if image is None or labels is None:
        return None, []
    if labels.ndim == 3:  # a colour result is shown as it is
        return labels, []
    marks = ["Truth"] * (truth is not None) + ["Prediction" if labels.dtype == bool else "Clusters"]
    return outlined(image, labels, truth), marks


def _show(axes: Axes, picture: np.ndarray, x: float, y: float, side: float) -> None:
    """Fit the picture into the square around (x, y)."""
    dy, dx = np.divide(picture.shape[:2], max(picture.shape[:2])) * side / 2
    axes.imshow(picture, extent=(x - dx, x + dx, y - dy, y + dy), interpolation="none")


def _add_legend(figure: Figure, marks: set[str]) -> None:
    handles = [
        Patch(fc="#555555", ec=np.divide(TRUTH, 255), lw=1.5, label="Truth"),
        Patch(fc="#6b8494", ec=np.divide(PREDICTION, 255), lw=1.5, label="Prediction"),
    ]
    handles = [each for each in handles if each.get_label() in marks]
    if "Clusters" in marks:
        names = ["Darkest cluster", "Next", "And so on"]
        handles += [
            Patch(fc=tint / 255, label=name) for tint, name in zip(TINTS, names, strict=False)
        ]
    figure.legend(handles=handles, loc="lower center", ncols=5, borderaxespad=0, handlelength=1.5)


def gallery(
    run: Run, previews: Previews, lead: str, metric: str, point: dict[str, Any]
) -> Plate | None:
    """Cases are ranked by the `lead` method's `metric`, on the repeat that is pictured."""
    first = at_point(run.rows[run.rows["repeat"] == 0], point)
    scores: pd.DataFrame = first.pivot(index="case", columns="method", values=metric)
    if lead not in scores or scores[lead].isna().all():
        return None
    ascending = not run.higher_is_better(metric, point, lead)
    ranked = scores[lead].dropna().sort_values(ascending=ascending).index
    top, bottom = ("best", "worst") if run.has_direction(metric) else ("highest", "lowest")
    chosen = {top: ranked[0], "median": ranked[len(ranked) // 2], bottom: ranked[-1]}
    others = [method for method in run.methods if method != lead and method in scores]
    methods = [lead, *others[: _MOST_METHODS - 1]]
    tile = min(_TILE, (PAGE - _SIDE) / len(methods))

    width, height = max(tile * len(methods) + _SIDE, COLUMN), (tile + _TITLE) * 3 + _LEGEND
    figure, marks = Figure(figsize=(width, height)), set()
    axes = figure.add_subplot()  # one for all the pictures, measured in inches, since each is slow
    figure.subplots_adjust(0, 0, 1, 1)
    axes.set_axis_off()
    pitch = (width - _SIDE) / len(methods)
    for row, (standing, case) in enumerate(chosen.items()):
        middle = height - (row + 1) * (tile + _TITLE) + tile / 2
        for place, method in enumerate(methods):
            centre = _SIDE + (place + 0.5) * pitch
            picture, own_marks = _overlay(previews, case, run.variant_at(method, point))
            marks.update(own_marks)
            if picture is not None:
                _show(axes, picture, centre, middle, _FILLED * tile)
            name = method_text(run, method)
            title = f"{name}\n{display(scores.loc[case, method])}"
            size = 7 * min(17 * tile / len(name), 1)
            axes.text(centre, middle + tile / 2, title, ha="center", va="bottom", size=size)
        name = case[-int(26 * tile) :]
        side, size = f"{standing}\n{name}", 6 * min(20 * tile / len(name), 1)
        where = {"ha": "right", "va": "center", "ma": "center"}
        axes.text(_SIDE + (pitch - tile) / 2, middle, side, where, rotation=90, size=size)
    axes.set(xlim=(0, width), ylim=(0, height))
    _add_legend(figure, marks)
    at = f" ({point_text(point, labels_of(run))})" * bool(point)
    caption = (
        f"The {top}, median and {bottom} case by the {metric_text(run, metric)} of "
        f"{method_text(run, lead)}{at}, in the first repeat, drawn on the scan before any "
        "preprocessing. Of a volume, the slice with the most truth is shown."
    )
    caption += f" The first {len(methods)} methods are shown." * (len(methods) <= len(others))
    return Plate("gallery", f"{top.capitalize()}, median and {bottom} cases", caption, figure)
