"""The k-means cost of grey-level centres, in O(clusters) from the histogram's running sums."""

from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import helper
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.settings import Clusters

__all__ = ["squared_error"]

_LARGEST_GRID = 65_536


@helper
def _in_order(a: float, b: float) -> tuple[float, float]:
    return (a if a < b else b), (a if a > b else b)


@helper
def sort_into(target: np.ndarray, source: np.ndarray) -> None:
    """An insertion sort without branches: a swarm's centres come in no predictable order.

    After the odd ones, four values go in at a time, and stay in registers on their way.
    """
    odd = source.size % 4
    for i in range(odd):
        value = source[i]
        for j in range(i):
            target[j], value = _in_order(target[j], value)
        target[i] = value
    for i in range(odd, source.size, 4):
        p, q, r, s = np.uint64(i), np.uint64(i + 1), np.uint64(i + 2), np.uint64(i + 3)
        a, b, c, d = source[p], source[q], source[r], source[s]
        for j in range(i):
            least, a = _in_order(target[j], a)
            least, b = _in_order(least, b)
            least, c = _in_order(least, c)
            target[j], d = _in_order(least, d)
        (a, b), (c, d) = _in_order(a, b), _in_order(c, d)
        (a, c), (b, d) = _in_order(a, c), _in_order(b, d)
        target[p], (target[q], target[r]), target[s] = a, _in_order(b, c), d


@helper
def levels_up_to(values: np.ndarray, level: float) -> int:
    """How many of the ascending `values` are at most `level`."""
    low, high = 0, values.size
    while low < high:
        middle = (low + high) // 2
        if values[middle] <= level:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _rows_up_to(cost: "SquaredError", level: float) -> int:
    """The row of `running` that sums all grey levels up to `level`, counted from the origin."""
    if cost.on_grid:
        return int(min(max(level - cost.lowest + 1, 0.0), len(cost.running) - 1))
    return levels_up_to(cost.values, level)


class SquaredError(NamedTuple):
    """Levels are counted from `origin`, their median, so that the sums lose few digits."""

    values: np.ndarray
    running: np.ndarray  # (rows, 2): the count and the sum of the levels so far
    squares: float
    origin: float
    lowest: float
    on_grid: bool  # whole-number levels have a row each, found without a search
    ordered: np.ndarray  # scratch space for the sorted centres

    def value(self, x: np.ndarray) -> float:
        ordered, running = self.ordered, self.running
        sort_into(ordered, x)
        error, count_so_far, sum_so_far = self.squares, 0.0, 0.0
        centre = ordered[0] - self.origin
        for k in range(1, x.size):
            following = ordered[k] - self.origin
            row = np.uint64(_rows_up_to(self, (centre + following) / 2))
            count, total = running[row, 0] - count_so_far, running[row, 1] - sum_so_far
            error += centre * (count * centre - 2 * total)
            centre, count_so_far, sum_so_far = following, running[row, 0], running[row, 1]
        count, total = running[-1, 0] - count_so_far, running[-1, 1] - sum_so_far
        return error + centre * (count * centre - 2 * total)

    def descend(self, x: np.ndarray) -> bool:
        """One step of Lloyd's algorithm. A centre without pixels stays where it is."""
        ordered, running = self.ordered, self.running
        sort_into(ordered, x)
        moved, first = False, 0
        for k in range(x.size):
            last = len(running) - 1
            if k + 1 < x.size:
                last = _rows_up_to(self, (ordered[k] + ordered[k + 1]) / 2 - self.origin)
            count, total = (
                running[last, 0] - running[first, 0],
                running[last, 1] - running[first, 1],
            )
            x[k] = self.origin + total / count if count > 0 else ordered[k]
            moved |= x[k] != ordered[k]
            first = last
        return moved


def squared_error(histogram: Histogram, clusters: Clusters) -> SquaredError:
    """The sum over pixels of the squared distance to the nearest centre: the k-means cost."""
    return histogram.once((SquaredError, clusters), lambda: _build(histogram, clusters))


def _build(histogram: Histogram, clusters: int) -> SquaredError:
    weights = histogram.weights
    origin = float(histogram.values[np.searchsorted(np.cumsum(weights), histogram.pixels / 2)])
    values = histogram.values - origin
    steps = values - values[0]
    on_grid = bool(steps[-1] < _LARGEST_GRID and np.array_equal(steps, np.rint(steps)))
    rows = steps.astype(np.int64) if on_grid else np.arange(values.size)
    running = np.zeros((rows[-1] + 2, 2))
    running[rows + 1] = np.column_stack([weights, weights * values])
    squares = float(np.sum(weights * values**2))
    return SquaredError(
        values, running.cumsum(axis=0), squares, origin, values[0], on_grid, np.empty(clusters)
    )
