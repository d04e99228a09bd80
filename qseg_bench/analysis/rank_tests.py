"""Ranks, and the p-values of the tests that are built on them.

They are those of `scipy.stats`, with its default choice between an exact and a normal test. That
module is slow to import: with it, `qseg compare` takes 1.7 times as long (docs/low-level-code.md).
"""

import math

import numpy as np
from scipy import special

_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13  # pairs, in the signed-rank test
_MOST_EXACT_RANK_SUM = 8  # scores in the smaller sample


def mean_ranks(values: np.ndarray) -> np.ndarray:
    """Along the last axis, 1 for the lowest value. Equal values share their mean rank."""
    order = np.argsort(values, axis=-1)
    ascending, places = np.take_along_axis(values, order, -1), np.arange(1, values.shape[-1] + 1)
    starts, ends = np.ones((2, *values.shape), bool)
    starts[..., 1:] = ends[..., :-1] = ascending[..., 1:] != ascending[..., :-1]
    first = np.maximum.accumulate(places * starts, -1)
    last = np.minimum.accumulate(np.where(ends, places, places.size)[..., ::-1], -1)[..., ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (first + last) / 2, -1)
    return ranks


def _two_sided(z: np.ndarray) -> np.ndarray:
    return np.minimum(2 * special.ndtr(-z), 1)


def signed_rank_p(signed_ranks: np.ndarray) -> float:
    """The two-sided p-value of Wilcoxon's signed-rank test.

    Each signed rank is the rank of a difference's absolute value, times the difference's sign.
    """
    ranks, total = np.abs(signed_ranks), abs(signed_ranks.sum())
    has_ties = len(set(ranks.tolist())) < ranks.size
    if ranks.size > (_MOST_EXACT_WITH_TIES if has_ties else _MOST_EXACT):
        return float(_two_sided(total / np.sqrt((ranks**2).sum())))
    # Each rank is positive with a chance of a half. Doubled, all ranks are whole numbers.
    chances = np.zeros(int(2 * ranks.sum()) + 1)  # of each doubled sum of the positive ranks
    chances[0] = 1
    for doubled in (2 * ranks).astype(int):
        chances[doubled:] += chances[:-doubled].copy()
        chances /= 2
    return float(chances[np.abs(np.arange(chances.size) - ranks.sum()) >= total].sum())


def rank_sum_test(scores: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The Mann-Whitney test on each row: its U statistic, and its two-sided p-value.

    The first `size` scores of a row are one sample, and the remaining scores are the other.
    """
    ranks, both = mean_ranks(scores), scores.shape[1]
    pairs = size * (both - size)
    u = ranks[:, :size].sum(axis=1) - size * (size + 1) / 2
    variance = ranks.var(axis=1) * pairs / (both - 1)  # ties make it smaller
    with np.errstate(divide="ignore"):
        p = _two_sided((np.abs(u - pairs / 2) - 0.5) / np.sqrt(variance))
    if min(size, both - size) <= _MOST_EXACT_RANK_SUM:
        untied = (np.diff(np.sort(scores), axis=1) != 0).all(axis=1)
        at_most = np.cumsum(_chances_of_u(size, both - size))
        p[untied] = np.minimum(2 * at_most[np.minimum(u, pairs - u)[untied].astype(int)], 1)
    return u, p


def _chances_of_u(first: int, second: int) -> np.ndarray:
    """For two samples of these sizes and without ties, the chance of each U up to the middle one.

    The orders that give each U are counted by the coefficients of a polynomial in q: the product of
    (1 - q^(many + i)) / (1 - q^i), for i from 1 to `few`.
    """
    few, many = sorted((first, second))
    orders = np.zeros(few * many // 2 + 1)
    orders[0] = 1
    for i in range(1, few + 1):
        orders[many + i :] -= orders[: -(many + i)].copy()
        for start in range(i):
            orders[start::i] = orders[start::i].cumsum()
    return orders / float(math.comb(few + many, few))


def friedman(unit_ranks: np.ndarray) -> tuple[float, float]:
    """Chi-squared and p, from the ranks of three or more methods in each row."""
    freedom, deviations = unit_ranks.shape[1] - 1, unit_ranks - unit_ranks.mean()
    if not deviations.any():
        return 0.0, 1.0
    statistic = freedom * (deviations.sum(axis=0) ** 2).sum() / (deviations**2).sum()
    return float(statistic), float(special.chdtrc(freedom, statistic))
