"""Paired statistics on a table of scores with one row a unit and one column a method.

Units are patients, which are independent, or splits of one cohort, which overlap. For those,
`overlap` is the test set's size over the training set's.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from qseg_bench.analysis.rank_tests import mean_ranks, rank_sum_test, signed_rank_p
from qseg_bench.analysis.scores import HUGE, tied

ALPHA = 0.05
ROUNDING = 1e-12  # relative; the same sum, taken in another order, differs by less
RESAMPLES = 2000
_MOST_RESAMPLED = 5000  # with more units, resampled means are normal to within their noise


def _resampling_weights(units: int) -> np.ndarray:
    """How often each unit is drawn in each bootstrap sample; the same on every call."""
    draws = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), RESAMPLES)
    return draws.astype(np.float64)


def _finite(values: np.ndarray) -> np.ndarray:
    return values.clip(-HUGE, HUGE)


def _restored(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) > HUGE**0.9, np.copysign(np.inf, values), values)


def mean(values: np.ndarray) -> np.ndarray:
    return _restored(_finite(values).mean(axis=0))


def spread(values: np.ndarray) -> np.ndarray:
    """The sample standard deviation; 0 for one unit."""
    return _restored(_finite(values).std(axis=0, ddof=min(len(values) - 1, 1)))


def _resampled_means(values: np.ndarray, overlap: float = 0.0) -> np.ndarray:
    units, values = len(values), _finite(values)
    if units <= _MOST_RESAMPLED and not overlap:
        return _resampling_weights(units) @ values / units
    centre = values.mean(axis=0)
    scale = np.sqrt((1 / units + overlap) / max(units - 1, 1))
    root = np.linalg.qr((values - centre) * scale, mode="r")
    return centre + np.random.default_rng(0).standard_normal((RESAMPLES, len(root))) @ root


def standard_error(values: np.ndarray, overlap: float) -> np.ndarray:
    """Of the mean, with Nadeau and Bengio's correction for splits that overlap."""
    return spread(values) * np.sqrt(1 / len(values) + overlap)


def ranks(losses: np.ndarray) -> np.ndarray:
    """1 for the lowest loss in each row; tied values share their mean rank."""
    return mean_ranks(_levels(losses, tied))


def first_place_shares(losses: np.ndarray, overlap: float = 0.0) -> np.ndarray:
    """How often each method has the best mean under resampling; ties share the place."""
    means = _resampled_means(losses, overlap)
    leading = tied(means, means.min(axis=1, keepdims=True))
    return (leading / leading.sum(axis=1, keepdims=True)).mean(axis=0)


def differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`first - second`, with exactly 0 for a tie."""
    return np.where(tied(first, second), 0.0, _finite(first) - _finite(second))


class PairedTest(NamedTuple):
    wins: int
    ties: int
    losses: int
    effect: float  # rank-biserial: 1 if the first method always wins, -1 if it always loses
    p: float


def paired_test(gains: np.ndarray, overlap: float = 0.0) -> PairedTest:
    """Wilcoxon's signed-rank test or, for splits, Nadeau and Bengio's corrected t-test."""
    untied = gains[gains != 0]
    wins = int(np.count_nonzero(untied > 0))
    counts = (wins, gains.size - untied.size, untied.size - wins)
    if not untied.size:
        return PairedTest(*counts, 0.0, 1.0)
    if gains.size < 2:
        return PairedTest(*counts, float(np.sign(untied[0])), 1.0)
    signed_ranks = mean_ranks(np.abs(untied)) * np.sign(untied)
    effect = float(signed_ranks.sum() / np.abs(signed_ranks).sum())
    if not overlap:
        return PairedTest(*counts, effect, signed_rank_p(signed_ranks))
    error = float(standard_error(gains, overlap))
    p = 2 * special.stdtr(gains.size - 1, -abs(gains.mean()) / error) if error else 0.0
    return PairedTest(*counts, effect, float(p))


def _levels(values: np.ndarray, are_tied: Callable[..., Any]) -> np.ndarray:
    """In each row, 0 for the lowest value, and one more for each that is not tied with the last."""
    order = np.argsort(values, axis=1)
    ascending = np.take_along_axis(values, order, axis=1)
    steps, levels = np.zeros(values.shape, int), np.empty(values.shape, int)
    steps[:, 1:] = ~are_tied(ascending[:, 1:], ascending[:, :-1])
    np.put_along_axis(levels, order, steps.cumsum(axis=1), axis=1)
    return levels


def rank_sum(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilcoxon's two-sided rank-sum test on each row, whose missing scores come last.

    Gives p, and the share of pairs in which `first` is the greater, less a half. Both are NaN for a
    row in which either has no score. Scores that differ only by rounding are tied.
    """
    p, lead = np.full((2, len(first)), np.nan)
    sizes = np.column_stack([(~np.isnan(each)).sum(axis=1) for each in (first, second)])
    for size, other_size in np.unique(sizes[sizes.all(axis=1)], axis=0):
        rows = np.flatnonzero((sizes == (size, other_size)).all(axis=1))
        joined = np.hstack([first[rows, :size], second[rows, :other_size]])
        levels = _levels(joined, partial(np.isclose, rtol=ROUNDING, atol=0))
        u, p[rows] = rank_sum_test(levels, size)
        lead[rows] = u / (size * other_size) - 0.5
    return p, lead


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values after Holm's correction for multiple tests."""
    order = np.argsort(p_values)
    adjusted = np.empty(p_values.size)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(p_values.size, 0, -1))
    return np.minimum(adjusted, 1)
