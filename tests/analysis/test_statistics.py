import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from qseg_bench.analysis import rank_tests, statistics
from qseg_bench.analysis.comparison import compare_pairs
from qseg_bench.analysis.scores import grid_points

RNG = np.random.default_rng(5)
TABLE = pd.DataFrame(RNG.normal([0, 0.3, 0.5, 1.2], 0.7, (25, 4)), columns=list("abcd"))
PAIRS = [(a, b) for a in "abcd" for b in "abcd" if a < b]


def test_wilcoxon_with_holm_equals_scikit_posthocs():
    long = TABLE.melt()
    expected = scikit_posthocs.posthoc_wilcoxon(long, "value", "variable", p_adjust="holm")
    ours = compare_pairs(TABLE, PAIRS, 1, 0)
    assert ours["p_holm"].tolist() == pytest.approx([expected.loc[pair] for pair in PAIRS])
    assert ours["p"].tolist() == pytest.approx(
        [stats.wilcoxon(TABLE[a], TABLE[b]).pvalue for a, b in PAIRS]
    )


def test_friedman_and_ranks_equal_scipy_with_ties_too():
    table = TABLE.round(0).to_numpy()
    ranks = statistics.ranks(table + RNG.uniform(0, 1e-9, table.shape))
    assert np.array_equal(ranks, stats.rankdata(table, axis=1))
    assert rank_tests.friedman(ranks) == pytest.approx(tuple(stats.friedmanchisquare(*table.T)))


def test_the_effect_size_of_a_hand_worked_case():
    # Ranks 1, 2, 3, 4 with signs +, -, +, +: (8 - 2) / 10.
    test = statistics.paired_test(np.array([0.1, -0.2, 0.0, 0.3, 0.4]))
    assert test[:4] == (3, 1, 1, pytest.approx(0.6))


def test_the_corrected_t_test_of_a_hand_worked_case():
    # Mean 2 and variance 1, so t = 2 / sqrt(1/3 + 2/3) = 2.
    # With 2 degrees of freedom, p = 1 - t / sqrt(2 + t^2).
    test = statistics.paired_test(np.array([1.0, 2.0, 3.0]), overlap=2 / 3)
    assert test.p == pytest.approx(1 - 2 / np.sqrt(6))


def test_equal_methods_are_called_different_at_most_5_percent_of_the_time():
    rng, false_alarms, friedman_alarms = np.random.default_rng(0), 0, 0
    for _ in range(1000):
        scores = rng.normal(size=(20, 1)) + rng.gamma(2, 0.3, (20, 3))
        p = [
            statistics.paired_test(scores[:, a] - scores[:, b]).p
            for a, b in [(0, 1), (0, 2), (1, 2)]
        ]
        false_alarms += (statistics.holm(np.array(p)) < statistics.ALPHA).any()
        friedman_alarms += rank_tests.friedman(statistics.ranks(scores))[1] < statistics.ALPHA
    print(f"significant: {false_alarms} by Wilcoxon and Holm, {friedman_alarms} by Friedman")
    assert 20 < false_alarms <= 60
    assert 20 < friedman_alarms <= 65


@pytest.mark.parametrize("overlap", [0, 0.25])
@pytest.mark.parametrize("value", [0.0, 556.0, np.inf])
def test_identical_methods_show_no_difference_and_no_nan(value, overlap):
    units = pd.DataFrame({"a": [value, 1, 2], "b": [value * (1 + 1e-9), 1 + 1e-9, 2]})
    pair = compare_pairs(units, [("a", "b")], 1, overlap)
    assert pair.loc[0, ["verdict", "p_holm", "ties", "difference"]].tolist() == [
        "no difference",
        1,
        3,
        0,
    ]
    assert pair.notna().all(axis=None)
    assert statistics.first_place_shares(units.to_numpy(), overlap) == pytest.approx([0.5, 0.5])


def test_many_small_wins_and_one_great_loss_are_mixed():
    units = pd.DataFrame({"a": [*np.arange(1, 30) / 100, -100], "b": 0.0})
    assert compare_pairs(units, [("a", "b")], 1, 0)["verdict"][0] == "mixed"


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_lies_between_no_correction_and_bonferroni(p):
    p = np.array(p)
    assert ((p <= statistics.holm(p)) & (statistics.holm(p) <= np.minimum(p * p.size, 1))).all()


def test_methods_on_different_grids_meet_at_each_combination():
    labels = pd.DataFrame({"k": [3, 5, None, None, None], "w": [None, None, "x", "y", None]})
    points = grid_points(labels, ["k", "w"])
    assert sorted((p["k"], p["w"]) for p in points) == [(3, "x"), (3, "y"), (5, "x"), (5, "y")]
    assert grid_points(labels, []) == [{}]


@pytest.mark.parametrize("gains", [[1, 1, -2, 3, 3, 3, 4], [1, -1], [0.5, 2, 3, -1, 7], [2] * 6])
def test_a_small_samples_p_equals_scipy_with_equal_ranks_too(gains):
    ours = statistics.paired_test(np.array(gains, float))
    assert ours.p == pytest.approx(stats.wilcoxon(gains).pvalue)
