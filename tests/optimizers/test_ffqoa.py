"""FFQOA against Eqs. 9-22 in NumPy, and against an example worked by hand."""

import numpy as np
import pytest
from transcriptions import LOWER, UPPER, Scripted, assert_same_points, points_on_a_line

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.ffqoa import ffqoa
from qseg_bench.optimizers.problem import new_problem, uniform


def transcription(search, quanta, a, b, movement_factor, alpha_max, alpha_min, within_bounds):
    phi, ln = abs(complex(a, b)), np.log(1 / movement_factor)
    r1, r2 = np.moveaxis(search.rng.random((quanta, LOWER.size, 2)), 2, 0)
    Q1 = UPPER - r1 * (UPPER - LOWER) if within_bounds else UPPER + r1 * (UPPER - LOWER)
    Q = phi * Q1 + (1 - phi) * (LOWER + r2 * (UPPER - LOWER))
    L = 1 / Q * np.exp(-2 / Q)
    M = abs(Q - L / 2 * ln)
    D = pBD = search.with_start(np.clip(2 * abs(L - M), LOWER, UPPER))
    pBD_fitness = search.evaluate(D)
    epochs = int(np.ceil((search.budget - quanta) / quanta))
    for alpha in np.linspace(alpha_max, alpha_min, epochs + 1)[1:]:
        r3, r4 = (r.T for r in uniform(search.rng, (2, LOWER.size, quanta)))
        M = alpha * M + ln * r3 * (pBD - D) + ln * r4 * (search.best - D)
        D = np.clip(D + M, LOWER, UPPER)
        fitness = search.evaluate(D)
        pBD = np.where((fitness >= pBD_fitness)[:, None], pBD, D)
        pBD_fitness = np.minimum(fitness, pBD_fitness)


@pytest.mark.parametrize("budget", [120, 123])  # a whole last epoch, and a part of one
@pytest.mark.parametrize("within_bounds", [False, True])
def test_ffqoa_follows_its_equations(budget, within_bounds):
    settings = {"a": 0.1, "b": 0.05, "movement_factor": 0.2, "alpha_max": 0.8, "alpha_min": 0.3}
    settings["within_bounds"] = within_bounds
    assert_same_points(ffqoa, transcription, budget=budget, quanta=6, **settings)


@pytest.mark.parametrize(("patience", "epochs"), [(0, 9), (1, 2), (2, 5), (3, 9)])
def test_patience_counts_the_epochs_in_a_row_without_a_new_best(patience, epochs):
    # The costs of two quanta, at the start and in nine epochs. Epochs 1, 3, 6 and 9 improve.
    costs = iter(np.repeat([9.0, 8, 8, 7, 7, 7, 6, 6, 6, 5], 2))
    problem = new_problem(PythonCost(lambda x: next(costs)), LOWER, UPPER, 20)
    ffqoa.py_func(problem, generator(0), quanta=2, patience=patience)
    assert problem.trace.size == 2 + 2 * epochs


def test_two_ffqoa_epochs_equal_a_hand_worked_example(monkeypatch):
    # Bounds [0, 10]; |phi| = sqrt(0.06^2 + 0.08^2) = 0.1; ln(1 / m_f) = 2; the target is 6.
    # Quantum 1, r1 = 0, r2 = 1/9:  Q = 0.1 * 10 + 0.9 * 10/9 = 2
    #   L = e^-1 / 2 = 0.183940;  M = |2 - L| = 1.816060;  D = 2 |L - M| = 3.264241
    # Quantum 2, r1 = 0.3, r2 = 0.3:  Q = 0.1 * 13 + 0.9 * 3 = 4
    #   L = e^-0.5 / 4 = 0.151633;  M = 3.848367;  D = 7.393469, which is gBD
    # Epoch 1 of 2: alpha = 0.9 - 0.7 / 2 = 0.55, pBD = D, r3 = 0.5 and r4 = 0.25
    #   M1 = 0.55 * 1.816060 + 2 * 0.25 * (7.393469 - 3.264241) = 3.063447;  D1 = 6.327688
    #   M2 = 0.55 * 3.848367 = 2.116602;  D2 = 9.510071, so its pBD stays 7.393469
    # Epoch 2: alpha = 0.2, and gBD = 6.327688
    #   M1 = 0.2 * 3.063447 = 0.612689;  D1 = 6.940378
    #   M2 = 0.2 * 2.116602 + 2 * 0.5 * -2.116602 + 2 * 0.25 * -3.182383 = -3.284473
    rng = Scripted(0, 1 / 9, 0.3, 0.3)
    draws = np.array([[[0.5, 0.5]], [[0.25, 0.25]]])
    monkeypatch.setattr("qseg_bench.optimizers.ffqoa.uniform", lambda rng, shape: draws)
    seen = points_on_a_line(ffqoa, rng, 6, 6, quanta=2, a=0.06, b=0.08, movement_factor=np.exp(-2))
    expected = [3.264241, 7.393469, 6.327688, 9.510071, 6.940378, 6.225598]
    assert seen == pytest.approx(expected, abs=2e-6)
