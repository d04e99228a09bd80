import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from transcribed_search import DIMENSIONS, clipped, compare

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import new_problem
from qseg_bench.optimizers.water_cycle import (
    _assign_streams,
    _evaporate_and_rain,
    _initial_raindrops,
    _Raindrops,
    sine_cosine_flow,
    wca,
    wsca,
)

LOWER, UPPER = np.full(5, -4.0), np.full(5, 4.0)
BRANCHES = {
    "stream takes a river's place",
    "stream takes the sea's place",
    "river takes the sea's place",
    "rain by chance",
    "river evaporates",
    "rain around the sea",
}


def sphere(x):
    return float(np.sum((x - 1) ** 2))


def solve_both_moves(sea, q, k, r3):
    """Solve x' = x + q (sea - x) and x' = x + k (r3 sea - x) for x' and x, and return x'."""
    return np.linalg.solve([[1, q - 1], [1, k - 1]], [q * sea, k * r3 * sea])[0]


def transcribed_water_cycle(search, population, rivers, dmax, *others):
    """WSCA if `others` are the amplitude and the rain; WCA if only the rain. Row 0 is the sea."""
    amplitude, rain = (None, *others)[-2:]
    rng, took, n_sr = search.rng, search.branches.add, rivers + 1
    x = search.random_points(population)
    costs = search.evaluate_all(x)

    def exchange_if_better(i, j):
        is_better = costs[i] < costs[j]
        if is_better:
            x[[i, j]], costs[[i, j]] = x[[j, i]], costs[[j, i]]
        return is_better

    def flow(i, j):
        return x[i] + rng.random(DIMENSIONS) * 2 * (x[j] - x[i])

    def move(i, new_position):
        x[i] = clipped(new_position)
        costs[i] = search.evaluate(x[i])

    for rank in range(n_sr + 1):
        for other in range(rank + 1, population):
            exchange_if_better(other, rank)
    intensity, streams = costs[n_sr] - costs[:n_sr], np.arange(n_sr, population)
    if not intensity.any():
        intensity[0] = 1
    ends = np.floor(np.cumsum(intensity) * streams.size / intensity.sum() + 0.5).astype(int)
    destinations = np.repeat(np.arange(n_sr), np.diff(ends, prepend=0))

    while True:
        for stream, destination in zip(streams, destinations, strict=True):
            move(stream, flow(stream, destination))
            if exchange_if_better(stream, destination):
                took(f"stream takes {'a river' if destination else 'the sea'}'s place")
            exchange_if_better(destination, 0)
        remaining = 1 - search.progress
        for river in range(1, n_sr):
            if amplitude is None:
                move(river, flow(river, 0))
            else:
                u = rng.random((DIMENSIONS, 3)).T
                k = amplitude * remaining * np.sin(np.pi * u[1] - np.pi / 2)
                move(river, list(map(solve_both_moves, x[0], 2 * u[0], k, 2 * u[2])))
            if exchange_if_better(river, 0):
                took("river takes the sea's place")

        at_sea = np.linalg.norm(x - x[0], axis=1) < dmax
        for river in range(1, n_sr):
            by_chance, own = rng.random() < rain, streams[destinations == river]
            if own.size and (by_chance or at_sea[river]):
                took("rain by chance" if by_chance else "river evaporates")
                x[own] = search.random_points(own.size)
        for stream in streams[(destinations == 0) & at_sea[streams]]:
            took("rain around the sea")
            x[stream] = clipped(x[0] + np.sqrt(0.1) * rng.standard_normal(DIMENSIONS))
        dmax -= dmax / (search.budget / population)


def test_wca_follows_its_equations():
    assert compare(wca, transcribed_water_cycle, 10, 3, 1.5, 0.1, budget=150) == BRANCHES


def test_wsca_follows_its_equations():
    assert compare(wsca, transcribed_water_cycle, 10, 3, 1.5, 1.7, 0.1, budget=150) == BRANCHES


def test_without_rain_by_chance_only_the_distance_makes_a_river_evaporate():
    taken = compare(wsca, transcribed_water_cycle, 10, 3, 1.5, 1.7, 0.0, budget=150)
    assert "river evaporates" in taken and "rain by chance" not in taken


@given(st.floats(-9, 9), st.floats(0, 2), st.floats(-2, 2), st.floats(0, 2))
def test_the_river_move_solves_both_parent_moves(sea, q, k, r3):
    assume(abs(q - k) > 0.01)
    expected = solve_both_moves(sea, q, k, r3)
    assert sine_cosine_flow(sea, q, k, r3) == pytest.approx(expected, abs=1e-8)


def test_the_singular_move_ends_in_the_sea():
    assert sine_cosine_flow(3.0, 0.5, 0.5, 1.7) == 3.0


def test_streams_are_shared_by_flow_intensity():
    # The sea and the two rivers are better than the best stream by 3, 2 and 1.
    cost = np.array([1.0, 2, 3, 4, 9, 9, 9, 9, 9])
    drops = _Raindrops(np.zeros((9, 1)), cost, 3, np.empty(9, np.int64))
    _assign_streams(drops)
    assert drops.destination[3:].tolist() == [0, 0, 0, 1, 1, 2]


@pytest.mark.parametrize(("population", "n_sr"), [(2, 1), (4, 3), (10, 4)])
def test_the_best_raindrops_become_the_sea_and_the_rivers(population, n_sr):
    problem = new_problem(PythonCost(sphere), LOWER, UPPER, 99)
    drops = _initial_raindrops(problem, generator(1), population, 3)
    assert drops.n_sr == n_sr
    assert drops.cost[:n_sr].tolist() == sorted(map(sphere, drops.position))[:n_sr]


def test_rain_redraws_the_streams_of_a_river_at_sea():
    drops = _Raindrops(np.ones((4, 5)), np.zeros(4), 2, np.array([0, 0, 1, 0]))
    drops.position[3] = 2  # a stream of the sea, too far from it to be redrawn
    problem = new_problem(PythonCost(sphere), LOWER, UPPER, 40)
    _evaporate_and_rain(problem, generator(0), drops, dmax=0.1, rain=0.0)
    assert (drops.position[2] != 1).all()
    assert drops.position[[0, 1, 3], 0].tolist() == [1, 1, 2]
