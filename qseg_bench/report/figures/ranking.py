"""The critical-difference diagram."""

import textwrap
from itertools import combinations

from matplotlib.axes import Axes

from qseg_bench.analysis.comparison import Comparison
from qseg_bench.analysis.statistics import ALPHA
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.figures.canvas import Plate, colour, panels
from qseg_bench.report.labels import labels_of, method_text, metric_text, point_text


def cliques(comparison: Comparison) -> list[tuple[int, int]]:
    """The longest ranges of the ranking in which no two methods differ significantly."""
    order, pairs = list(comparison.methods["method"]), comparison.pairs
    apart = pairs[pairs["p_holm"] < ALPHA]
    differing = set(zip(apart["method"], apart["against"], strict=True))
    found: list[tuple[int, int]] = []
    for first in range(len(order)):
        last = first
        while last + 1 < len(order) and differing.isdisjoint(
            combinations(order[first : last + 2], 2)
        ):
            last += 1
        if last > first and not (found and found[-1][1] >= last):
            found.append((first, last))
    return found


def _draw(axes: Axes, run: Run, comparison: Comparison) -> None:
    methods, ranks = list(comparison.methods["method"]), list(comparison.methods["mean_rank"])
    count, bars = len(methods), cliques(comparison)
    for level, (first, last) in enumerate(bars, 1):
        axes.plot([ranks[first], ranks[last]], [0.4 * level] * 2, color="black", lw=2, zorder=3)
    margin, half = 0.08 * count, (count + 1) // 2
    for place, (method, rank) in enumerate(zip(methods, ranks, strict=True)):
        is_left = place < half
        depth = 0.4 * len(bars) + 0.8 + (place if is_left else count - 1 - place)
        end = 1 - margin if is_left else count + margin
        axes.plot([rank, rank, end], [0, depth, depth], color=colour(run, method), clip_on=False)
        label = f" {method_text(run, method)[:22]} ({rank:.2f}) "
        axes.text(end, depth, label, ha="right" if is_left else "left", va="center", size=6)
    axes.set(xlim=(1, count), ylim=(0.4 * len(bars) + half + 0.3, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, count // 7 + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    subject = [metric_text(run, comparison.metric), point_text(comparison.point, labels_of(run))]
    axes.set_title(
        textwrap.fill(f"Mean rank by {', '.join(filter(None, subject))}", 44), size=7, pad=18
    )


def critical_difference(run: Run, comparisons: list[Comparison]) -> Plate | None:
    if not (comparisons := [each for each in comparisons if len(each.methods) > 1]):
        return None
    height = 0.6 + 0.11 * max(len(each.methods) for each in comparisons)
    figure, every_axes = panels(len(comparisons), height, across=2)
    for axes, comparison in zip(every_axes, comparisons, strict=True):
        _draw(axes, run, comparison)
    caption = (
        "Rank 1 is best. A black bar joins methods among which no paired test is significant "
        "at 5%, after Holm's correction."
    )
    return Plate("critical_difference", "Critical difference", caption, figure)
