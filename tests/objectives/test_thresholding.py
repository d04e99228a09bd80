"""The thresholding criteria and their exact solvers, against their definitions and brute force."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.data import camera
from skimage.filters import threshold_multiotsu
from skimage.restoration import denoise_nl_means
from support import chest
from thresholding_definitions import MINIMISED, block_entropies, brute_force, value

from qseg_bench import DataError
from qseg_bench.core import registry
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.registry import Choice
from qseg_bench.core.seeds import generator
from qseg_bench.metrics.fidelity import mse
from qseg_bench.metrics.optimality import gap
from qseg_bench.objectives.exact_kmeans import least_squared_error
from qseg_bench.objectives.thresholding import class_sums
from qseg_bench.objectives.thresholding.blocks import Blocks, best_point, best_totals, corner_sums
from qseg_bench.objectives.thresholding.criteria import kapur, otsu
from qseg_bench.optimizers.cost_calls import cost_of
from qseg_bench.steps.clustering.cluster import certified_optimum, cluster

IMAGE = chest(0, 64)[0]
HISTOGRAM = Histogram.of(IMAGE)
ONE_DIMENSIONAL = ["otsu", "kapur", "renyi", "tsallis", "masi", "cross_entropy", "kittler"]
CRITERIA = [
    *((name, {}) for name in ONE_DIMENSIONAL),
    *(("renyi", {"alpha": alpha}) for alpha in (0.1, 2, 5)),
    *(("tsallis", {"q": q}) for q in (0.2, 1.1, 1.5, 2, 4)),
    *(("masi", {"r": r}) for r in (1.2, 2.5)),
    ("kittler", {"min_sigma": 9}),
]
COUNTS = st.lists(st.integers(1, 9) | st.integers(1, 20_000), min_size=2, max_size=9)


def optimum(name, histogram, number, **settings):
    return certified_optimum(histogram, clusters=number + 1, cost=Choice("cost", name, settings))


def search(name, histogram=HISTOGRAM, optimizer="restarted_lloyd", **settings):
    own = registry.resolve("optimizer", optimizer).settings
    choice = Choice("optimizer", optimizer, {key: each.default for key, each in own.items()})
    cost = Choice("cost", name, {})
    return cluster(histogram, generator(0), 0, optimizer=choice, cost=cost, **settings)


@pytest.mark.parametrize(("name", "settings"), CRITERIA, ids=str)
@given(counts=COUNTS, number=st.integers(1, 4), seed=st.integers(0, 99))
def test_the_optimum_equals_brute_force(name, settings, counts, number, seed):
    counts, number = np.array(counts), min(number, len(counts) - 1)
    levels = np.sort(generator(seed).choice(256, counts.size, replace=False))
    histogram = Histogram.of(levels.repeat(counts).astype(np.uint8))
    expected = brute_force(name, levels, counts, number, **settings)
    if np.isnan(expected):
        with pytest.raises(DataError, match="undefined at every point"):
            optimum(name, histogram, number, **settings)
        return
    found = optimum(name, histogram, number, **settings)
    assert found.objective_value == pytest.approx(expected, rel=1e-8, abs=1e-8)
    at_thresholds = value(name, levels, counts, found.thresholds, **settings)
    assert at_thresholds == pytest.approx(expected, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("q", [0.5, 0.95, 1.05, 1.3, 2])
def test_tsallis_s_hull_loses_nothing_on_a_longer_histogram(q):
    counts = generator(1).integers(1, 400, 40)
    histogram = Histogram.of(np.arange(40, dtype=np.uint8).repeat(counts))
    entropy = np.zeros((41, 41))
    for first, last in combinations(range(41), 2):
        p = counts[first:last] / counts[first:last].sum()
        entropy[first, last] = (1 - np.sum(p**q)) / (q - 1)
    edges = np.array([(0, *cuts, 40) for cuts in combinations(range(1, 40), 5)])
    s = entropy[edges[:, :-1], edges[:, 1:]]
    expected = np.max(s.sum(axis=1) + (1 - q) * s.prod(axis=1))
    assert optimum("tsallis", histogram, 5, q=q).objective_value == pytest.approx(expected, 1e-10)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (1, (4648.994034, 8.684189, 9.127256, 3.416356)),
        (2, (5187.820006, 12.253830, 12.610837, 1.722942)),
        (4, (5313.812862, 18.533305, 18.990288, 0.646911)),
        (10, (5396.530050, 33.411269, 33.856049, 0.165083)),
    ],
)
def test_the_optima_of_the_camera_picture_are_those_of_an_independent_script(number, expected):
    histogram, names = Histogram.of(camera()), ("otsu", "kapur", "renyi", "cross_entropy")
    found = [optimum(name, histogram, number).objective_value for name in names]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_otsu_s_optimum_is_scikit_image_s(number):
    image = generator(0).normal([[40], [110], [150], [210]], 18, (4, 900)).clip(0, 255)
    found = optimum("otsu", Histogram.of(image := image.astype(np.uint8)), number)
    assert found.thresholds.tolist() == threshold_multiotsu(image, number + 1).tolist()


@pytest.mark.parametrize("classes", [1, 3, 16])
def test_otsu_s_optimum_is_that_of_kmeans(classes):
    expected = least_squared_error(HISTOGRAM, classes)
    assert otsu(HISTOGRAM, classes).optimum == pytest.approx(expected)


@pytest.mark.parametrize("name", ONE_DIMENSIONAL)
def test_running_sums_give_what_the_table_gives(name, monkeypatch):
    tabled = optimum(name, Histogram.of(IMAGE), 5)
    monkeypatch.setattr(class_sums, "MOST_TABLED_LEVELS", 0)
    monkeypatch.setattr(class_sums, "_CLASSES_AT_ONCE", 1000)
    computed = optimum(name, Histogram.of(IMAGE), 5)
    assert computed.objective_value == pytest.approx(tabled.objective_value, rel=1e-12)


@pytest.mark.parametrize("name", ["otsu", "kapur", "tsallis", "kapur_2d"])
def test_an_image_with_thousands_of_levels_is_solved_and_searched(name):
    image = generator(0).normal([[9000], [30000], [41000]], 2500, (3, 2200)).astype(np.uint16)
    histogram = Histogram.of(image.reshape(66, 100))
    assert histogram.values.size > 5000
    best, found = optimum(name, histogram, 2), search(name, histogram, "de", budget=3000)
    assert 0 <= gap(found) < 0.02
    for each in [best, found] * (name != "kapur_2d"):
        expected = value(name, histogram.values, histogram.weights, each.thresholds)
        assert each.objective_value == pytest.approx(expected, rel=1e-9)


def test_beyond_the_limit_on_levels_only_quick_problems_are_solved():
    histogram = Histogram.of(np.arange(90_000.0))
    assert optimum("otsu", histogram, 2).levels == "29999 59999"
    assert optimum("kapur", histogram, 1).levels == "44999"
    with pytest.raises(DataError, match="up to 65,536 grey levels"):
        optimum("kapur", histogram, 2)


def test_coinciding_thresholds_move_apart_and_pixels_take_their_class_s_mean():
    objective = kapur(Histogram.of(np.array([[0, 1, 2, 9, 10, 30]], np.uint8)), 4)
    clustering = objective.decode(np.array([3.7, 0.2, 3.1]))
    assert clustering.levels == "0 9 10"
    assert clustering.partition.labels().tolist() == [[1, 2, 2, 2, 3, 4]]
    assert clustering.painted().tolist() == [[0, 4, 4, 4, 10, 30]]
    assert mse(clustering) == pytest.approx((9 + 4 + 25) / 6)
    assert objective.decode(np.full(3, 5.0)).levels == "2 9 10"


def test_lloyd_s_step_puts_a_threshold_between_the_means():
    cost, x = otsu(Histogram.of(np.array([0, 1, 2, 9, 10, 30.0])), 2).cost, np.array([0.5])
    assert cost.descend(x)  # the means are 0 and 10.4
    assert x == [2]
    assert not cost.descend(x)  # 1 and 16.3


@pytest.mark.parametrize("name", ONE_DIMENSIONAL)
@pytest.mark.parametrize("levels", [5, 7, 200])
@pytest.mark.parametrize("start", ["random", "kmeans"])
def test_a_search_reports_the_value_of_its_thresholds_and_never_beats_the_optimum(
    name, levels, start
):
    histogram = Histogram.of(generator(1).integers(0, levels, (9, 9)).astype(np.uint8))
    found = search(name, histogram, clusters=5, budget=300, start=start)
    expected = value(name, histogram.values, histogram.weights, found.thresholds)
    assert found.objective_value == pytest.approx(expected, abs=1e-9)
    behind = optimum(name, histogram, 4).objective_value - expected
    assert (-behind if name in MINIMISED else behind) > -1e-9


def test_the_gap_is_in_the_cost_that_was_minimised():
    found, best = search("kapur", clusters=6, budget=3), optimum("kapur", HISTOGRAM, 5)
    assert 0 < gap(found) == pytest.approx(1 - found.objective_value / best.objective_value)


@pytest.mark.parametrize("alpha", [1.0, 0.5, 2.0])
@given(
    shape=st.tuples(st.integers(2, 7), st.integers(2, 7)),
    number=st.integers(1, 3),
    filled=st.sampled_from([0.15, 0.5, 1]),
    seed=st.integers(0, 999),
)
def test_the_optimum_on_a_joint_histogram_equals_brute_force(alpha, shape, number, filled, seed):
    rng, number = generator(seed), min(number, min(shape) - 1)
    counts = rng.integers(1, 6, shape) ** 3.0 * (rng.random(shape) < filled)
    cuts = product(*(combinations(range(1, size), number) for size in shape))
    expected = max(block_entropies(counts, rows, columns, alpha) for rows, columns in cuts)
    sums = corner_sums(counts, alpha)
    point = best_point(sums, alpha, best_totals(sums, alpha, 3), number)
    blocks = Blocks(sums, alpha, np.empty(number), np.empty(number))
    assert -cost_of(blocks, point) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("name", "alpha"), [("kapur_2d", 1), ("renyi_2d", 0.5)])
@pytest.mark.parametrize("start", ["random", "kmeans"])
def test_a_two_dimensional_value_is_that_of_its_pairs_of_thresholds(name, alpha, start):
    means = np.rint(denoise_nl_means(IMAGE * 1.0, patch_size=5, patch_distance=5, h=10))
    counts = np.histogram2d(IMAGE.ravel(), means.ravel(), [np.arange(257)] * 2)[0]
    best, found = (
        optimum(name, HISTOGRAM, 3),
        search(name, HISTOGRAM, "de", clusters=4, start=start),
    )
    assert best.objective_value >= found.objective_value > 0.8 * best.objective_value
    for each in (best, found):
        pairs = np.array([pair.split(":") for pair in each.levels.split()], int)
        expected = block_entropies(counts, *(pairs.T + 1), alpha)
        assert each.objective_value == pytest.approx(expected)
        assert np.array_equal(each.partition.labels(), np.searchsorted(pairs[:, 0], IMAGE) + 1)
        assert all((low < high).all() for low, high in pairwise(pairs))


def test_what_cannot_be_done_is_said():
    with pytest.raises(DataError, match=r"has 3 grey levels, .* at most 2, and not 3"):
        optimum("kapur", Histogram.of(np.arange(3.0)), 3)
    with pytest.raises(DataError, match="undefined for negative grey levels"):
        optimum("cross_entropy", Histogram.of(np.arange(-5.0, 5)), 1)
    with pytest.raises(ValueError, match="no threshold"):
        search("otsu", clusters=1)
    with pytest.raises(ValueError, match="no certified optimum"):
        certified_optimum(HISTOGRAM, cost=Choice("cost", "mape", {}))
