"""The k-means cost of grey-level centres, in O(clusters) from the histogram's running sums."""

from functools import partial
from typing import NamedTuple

import numpy as np

from qseg_bench.core.compiled import helper, kernel
from qseg_bench.core.components import cost
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.machine_code.lanes import DOUBLES, column, load, pairs_at, store, zeros
from qseg_bench.core.settings import Clusters
from qseg_bench.objectives.exact_kmeans import optimal_centres
from qseg_bench.objectives.objective import Objective, over_centres
from qseg_bench.objectives.ordering import sort_into

_LARGEST_GRID = 65_536


@helper
def levels_up_to(values: np.ndarray, level: float) -> int:
    """Count the grey levels that are at most `level`, by binary search.

    Parameters
    ----------
    values
        Grey levels in ascending order.
    level
        The highest level to count.

    Returns
    -------
    int
        The same as `np.searchsorted(values, level, side="right")`.
    """
    low, high = 0, values.size
    while low < high:
        middle = (low + high) // 2
        if values[middle] <= level:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _grid_row(cost: "SquaredError", level: float) -> float:
    """For levels on a grid: a number whose whole part is the row that `_rows_up_to` gives."""
    return min(max(level - cost.lowest + 1, 0.0), len(cost.running) - 1)


@helper
def _rows_up_to(cost: "SquaredError", level: float) -> int:
    """The row of `running` that sums all grey levels up to `level`, measured from the origin."""
    return int(_grid_row(cost, level)) if cost.on_grid else levels_up_to(cost.values, level)


@helper
def _centre_terms(centre: float, count: float, total: float) -> float:
    """The terms of a cluster's squared error that depend on its centre c.

    For n pixels x, sum((x - c)^2) = sum(x^2) + c (n c - 2 sum(x)).
    """
    return centre * (count * centre - 2 * total)


@helper
def _sort_eight_points(target: np.ndarray, points: np.ndarray, first: int) -> None:
    """`sort_into` for eight rows from `first` on. Vector k of `target` gets their k-th centres."""
    for i in range(points.shape[1]):
        value = column(points, first, i)
        for j in range(i):
            held = load(target, j * DOUBLES)
            store(target, j * DOUBLES, min(held, value))
            value = max(held, value)
        store(target, i * DOUBLES, value)


@kernel
def _score_in_lanes(cost: "SquaredError", points: np.ndarray, errors: np.ndarray) -> None:
    """`SquaredError.value` with SIMD vectors, each of which holds one number of eight points."""
    ordered, running = cost.ordered, cost.running
    for first in range(0, len(points), DOUBLES):
        _sort_eight_points(ordered, points, first)
        counts = sums = zeros(ordered)
        error, centre = sums + cost.squares, load(ordered, 0) - cost.origin
        for k in range(1, points.shape[1]):
            following = load(ordered, k * DOUBLES) - cost.origin
            count, total = pairs_at(running, _grid_row(cost, (centre + following) * 0.5))
            error = error + _centre_terms(centre, count - counts, total - sums)
            centre, counts, sums = following, count, total
        error = error + _centre_terms(centre, running[-1, 0] - counts, running[-1, 1] - sums)
        store(ordered, 0, error)
        for lane in range(min(DOUBLES, len(points) - first)):
            errors[first + lane] = ordered[lane]


class SquaredError(NamedTuple):
    """The k-means cost of one histogram, for a fixed number of centres.

    A cluster holds the grey levels between the midpoints to its two neighbouring centres. So its
    pixel count and its sum are differences of two rows of cumulative sums.

    Parameters
    ----------
    values
        The distinct grey levels in ascending order, measured from `origin`.
    running
        Cumulative sums in two columns: the number of pixels, and the sum of their levels. The
        first row is zero.
    squares
        The sum of all pixels' squared levels, measured from `origin`.
    origin
        The median grey level. Measuring from it keeps the sums small, so that few digits are lost.
    lowest
        The lowest grey level, measured from `origin`.
    on_grid
        Whether `running` has a row for each whole number from `lowest` on. A level's row is then
        found without a search. Otherwise it has a row for each of `values`.
    ordered
        Working space for the sorted centres of eight points.
    """

    values: np.ndarray
    running: np.ndarray
    squares: float
    origin: float
    lowest: float
    on_grid: bool
    ordered: np.ndarray

    def value(self, x: np.ndarray) -> float:
        """The sum over all pixels of the squared distance to the nearest of the centres `x`."""
        ordered, running = self.ordered, self.running
        sort_into(ordered, x)
        error, counts, sums = self.squares, 0.0, 0.0
        centre = ordered[0] - self.origin
        for k in range(1, x.size):
            following = ordered[k] - self.origin
            row = np.uint64(_rows_up_to(self, (centre + following) * 0.5))
            error += _centre_terms(centre, running[row, 0] - counts, running[row, 1] - sums)
            centre, counts, sums = following, running[row, 0], running[row, 1]
        return error + _centre_terms(centre, running[-1, 0] - counts, running[-1, 1] - sums)

    def score_together(self, points: np.ndarray, errors: np.ndarray) -> bool:
        """Score a population eight points at a time, with exactly the results of `value`.

        It uses SIMD instructions. Without them, a PSO search takes 1.2 to 1.8 times as long, and
        cannot stay five times as fast as the fastest peer (docs/low-level-code.md).

        Parameters
        ----------
        points
            One set of centres in each row.
        errors
            Receives the cost of each row.

        Returns
        -------
        bool
            False if nothing was scored, because the levels are not on a grid or the points have
            too many centres for the working space.
        """
        possible = self.on_grid and points.shape[1] * DOUBLES <= self.ordered.size
        if possible:
            _score_in_lanes(self, points, errors)
        return possible

    def descend(self, x: np.ndarray) -> bool:
        """Do one iteration of Lloyd's algorithm. A centre without pixels stays where it is.

        Parameters
        ----------
        x
            The centres. They are replaced by the means of their clusters, in ascending order.

        Returns
        -------
        bool
            Whether any centre moved.
        """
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


@cost("lower")
def squared_error(histogram: Histogram, clusters: Clusters) -> Objective:
    """The k-means cost: the sum of the pixels' squared distances to their nearest centres.

    A point holds the centres. The exact solver is dynamic programming.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    clusters
        The number of clusters.

    References
    ----------
    Wang and Song 2011, doi:10.32614/RJ-2011-015.
    """

    def build() -> Objective:
        solve = partial(optimal_centres, histogram, clusters)
        cost = _build(histogram, clusters)
        return over_centres(histogram, clusters, cost, solve=solve, is_kmeans=True)

    return histogram.once((SquaredError, clusters), build)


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
    ordered = np.empty(clusters * DOUBLES)
    return SquaredError(values, running.cumsum(0), squares, origin, values[0], on_grid, ordered)
