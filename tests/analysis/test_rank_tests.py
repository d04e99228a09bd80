import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from qseg_bench.analysis import rank_tests

FEW_LEVELS = st.sampled_from([-np.inf, -1.5, 0.0, 1.0, 2.0, np.inf])


@given(arrays(float, array_shapes(max_dims=2, max_side=12), elements=FEW_LEVELS))
def test_ranks_are_those_of_scipy(values):
    assert np.array_equal(rank_tests.mean_ranks(values), stats.rankdata(values, axis=-1))


@pytest.mark.parametrize("pairs", [2, 5, 9, 14, 30, 50, 51, 400])
@pytest.mark.parametrize("levels", [4, 10**9])
def test_the_signed_rank_test_is_that_of_scipy(pairs, levels):
    rng = np.random.default_rng(pairs)
    for chance in (0.5, 0.8, 1):
        gains = rng.integers(1, levels, pairs) * np.where(rng.random(pairs) < chance, 1, -1)
        ours = rank_tests.signed_rank_p(stats.rankdata(abs(gains)) * np.sign(gains))
        assert ours == pytest.approx(stats.wilcoxon(gains).pvalue, rel=1e-9, abs=0)


def test_thirteen_tied_pairs_are_still_tested_exactly():
    assert rank_tests.signed_rank_p(np.full(13, 7.0)) == 2 / 2**13


@pytest.mark.parametrize(
    ("size", "other"), [(1, 1), (1, 6), (3, 3), (8, 8), (40, 8), (8, 300), (9, 9), (30, 30)]
)
@pytest.mark.parametrize("levels", [5, 10**9])
def test_the_rank_sum_test_is_that_of_scipy(size, other, levels):
    scores = np.random.default_rng(size).integers(0, levels, (12, size + other))
    scores[:, :size] += np.arange(12)[:, None] * levels // 10
    for row, u, p in zip(scores, *rank_tests.rank_sum_test(scores, size), strict=True):
        theirs = stats.mannwhitneyu(row[:size], row[size:])
        assert u == theirs.statistic
        assert p == pytest.approx(np.nan_to_num(theirs.pvalue, nan=1), rel=1e-9, abs=0)


def test_equal_scores_give_no_evidence():
    assert rank_tests.rank_sum_test(np.zeros((1, 20)), 10)[1] == [1]
    assert rank_tests.friedman(np.full((5, 3), 2.0)) == (0, 1)


@pytest.mark.parametrize("levels", [3, 10**9])
def test_friedmans_test_is_that_of_scipy(levels):
    table = np.random.default_rng(0).integers(0, levels, (15, 6))
    ours = rank_tests.friedman(stats.rankdata(table, axis=1))
    assert ours == pytest.approx(tuple(stats.friedmanchisquare(*table.T)))
