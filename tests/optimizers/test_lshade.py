"""L-SHADE against its paper's algorithm in NumPy, and against minionpy's."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from transcribed_search import DIMENSIONS, LOWER, UPPER, compare

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.lshade import lshade
from qseg_bench.optimizers.problem import minimize, new_problem, uniform


def rounded(number):
    return int(number + 0.5)


def trial(search, x, archive, i, u, memory, p):
    rng, (mean_f, mean_cr) = search.rng, memory[search.random_index(len(memory))]
    cr, f = np.clip((mean_cr or 0) + 0.1 * rng.standard_normal(), 0, 1) * (mean_cr is not None), 0
    while f <= 0:
        f = min(mean_f + 0.1 * np.tan(np.pi * (rng.random() - 0.5)), 1)
    pbest = x[search.random_index(max(rounded(p * len(x)), 2))]
    others = [*np.delete(x, i, axis=0)]
    first = others.pop(search.random_index(len(others)))
    second = [*others, *archive][search.random_index(len(others) + len(archive))]
    v = x[i] + f * (pbest - x[i]) + f * (first - second)
    v = np.select([v < LOWER, v > UPPER], [(LOWER + x[i]) / 2, (UPPER + x[i]) / 2], v)
    crossed = (u < cr) | (np.arange(DIMENSIONS) == search.random_index(DIMENSIONS))
    return np.where(crossed, v, x[i]), f, cr


def transcription(search, per_dimension, entries, p, archive_rate):
    x = search.random_points(first := per_dimension * DIMENSIONS)
    costs, size = search.evaluate_all(x), first
    memory, k, archive = [(0.5, 0.5)] * entries, 0, []
    while True:
        kept = costs.argsort(kind="stable")[:size]
        x, costs, room = x[kept], costs[kept], rounded(archive_rate * size)
        while len(archive) > room:
            archive[search.random_index(len(archive))] = archive[-1]
            archive.pop()
            search.branches.add("archive shrinks")
        draws = enumerate(uniform(search.rng, x.shape))
        made = [trial(search, x, archive, i, u, memory, p) for i, u in draws]
        trials, f, cr = map(np.array, zip(*made, strict=True))
        new_costs = search.evaluate_all(trials)
        won = new_costs < costs
        for parent in x[won]:
            if len(archive) < room:
                archive.append(parent)
            else:
                archive[search.random_index(room)] = parent
        if won.any():
            w, f, cr = (costs - new_costs)[won], f[won], cr[won]
            has_ended = memory[k][1] is None or not cr.any()
            memory[k] = w @ f**2 / (w @ f), None if has_ended else w @ cr**2 / (w @ cr)
            k = (k + 1) % entries
        x = np.where((new_costs <= costs)[:, None], trials, x)
        costs = np.minimum(costs, new_costs)
        size = rounded(first + (4 - first) * search.progress)


def test_lshade_follows_its_algorithm():
    assert compare(lshade, transcription, 5, 3, 0.3, 1.4, budget=300) == {"archive shrinks"}


def test_lshade_does_as_well_as_minionpy_s():
    minionpy = pytest.importorskip("minionpy")
    function, bound, ours, theirs = minionpy.CEC2022Functions(1, 10), np.full(10, 100.0), [], []
    cost = PythonCost(lambda x: function([x.tolist()])[0], lambda x: function(x.tolist()))
    for seed in range(8):
        minimize(lshade, problem := new_problem(cost, -bound, bound, 4000), generator(seed), 9)
        ours.append(problem.trace[-1])
        options = {"population_size": 90}
        rival = minionpy.LSHADE(
            function, function.bounds, maxevals=4000, seed=seed, options=options
        )
        theirs.append(rival.optimize().fun)
    assert mannwhitneyu(ours, theirs, alternative="greater").pvalue > 0.01
