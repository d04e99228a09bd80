"""CMA-ES against its tutorial's equations in NumPy, and against pycma."""

import numpy as np
import pytest
from transcribed_search import LOWER, RANGE, compare

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cmaes import _rates, cmaes
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem

cma = pytest.importorskip("cma")


@pytest.mark.parametrize(("n", "size"), [(2, 6), (10, 10), (20, 25)])
def test_the_weights_and_the_covariance_s_rates_are_pycma_s(n, size):
    theirs = cma.CMAEvolutionStrategy(np.zeros(n), 1, {"popsize": size, "verbose": -9}).sp
    ours = _rates(n, size)
    assert ours.weights == pytest.approx(np.array(theirs.weights), abs=1e-12)
    assert (ours.c_1, ours.c_mu, ours.c_c) == pytest.approx((theirs.c1, theirs.cmu, theirs.cc))


def descend(search, size, sigma, n=3):
    w, mu_eff, c_s, d_s, c_c, c_1, c_mu = _rates(n, size)
    mean, C, p_s, p_c, bests = search.rng.random(n), np.eye(n), np.zeros(n), np.zeros(n), []
    expected = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
    while len(bests) <= 11 + 30 * n / size or np.ptp(bests[-int(12 + 30 * n / size) :]) > 1e-12:
        A = np.linalg.cholesky(C)
        y = search.rng.standard_normal((size, n)) @ A.T
        mirrored = 1 - abs((mean + sigma * y) % 2 - 1)
        costs = search.evaluate_all(LOWER + mirrored * RANGE)
        y, bests = y[costs.argsort(kind="stable")], [*bests, costs.min()]
        y_w = w.clip(0) @ y
        mean = mean + sigma * y_w
        p_s = (1 - c_s) * p_s + np.sqrt(c_s * (2 - c_s) * mu_eff) * np.linalg.solve(A, y_w)
        length = np.linalg.norm(p_s)
        sigma *= np.exp(c_s / d_s * (length / expected - 1))
        h = length / np.sqrt(1 - (1 - c_s) ** (2 * len(bests))) < (1.4 + 2 / (n + 1)) * expected
        p_c = (1 - c_c) * p_c + h * np.sqrt(c_c * (2 - c_c) * mu_eff) * y_w
        scaled = np.where(w < 0, w * n / np.sum(np.linalg.solve(A, y.T) ** 2, axis=0), w)
        kept = 1 + c_1 * (1 - h) * c_c * (2 - c_c) - c_1 - c_mu * w.sum()
        C = kept * C + c_1 * np.outer(p_c, p_c) + c_mu * (y.T * scaled) @ y
        if np.ptp(costs) == 0:
            break
    search.branches.add("restart")


def transcription(search, size, sigma, growth):
    while True:
        descend(search, size, sigma)
        size = int(size * growth)


def test_cmaes_follows_its_equations():
    assert compare(cmaes, transcription, 6, 0.3, 2.0, budget=300) == {"restart"}


def test_cmaes_solves_a_rotated_ellipsoid_as_fast_as_pycma():
    rotation = np.linalg.qr(generator(0).standard_normal((6, 6)))[0]

    def ellipsoid(x):
        return float(np.logspace(0, 6, 6) @ (rotation @ (x - 1)) ** 2)

    ours, theirs, bound = [], [], np.full(6, 5.0)
    for seed in range(1, 6):
        problem = new_problem(PythonCost(ellipsoid), -bound, bound, 3500)
        minimize(cmaes, problem, generator(seed))
        ours.append(np.sum(problem.trace > 1e-8))
        options = {"bounds": [-5, 5], "ftarget": 1e-8, "seed": seed, "verbose": -9}
        rival = cma.CMAEvolutionStrategy(generator(seed).uniform(-bound, bound), 3, options)
        theirs.append(rival.optimize(ellipsoid).result.evaluations)
    assert np.median(ours) < 1.25 * np.median(theirs) < 3500
