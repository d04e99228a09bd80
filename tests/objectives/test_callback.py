import numpy as np
import pytest

from qseg_bench.core.seeds import generator
from qseg_bench.objectives.callback import callback
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem
from qseg_bench.optimizers.water_cycle import wsca

LOWER, UPPER = np.full(5, -4.0), np.full(5, 4.0)


def sphere(x):
    return float(np.sum((x - 1) ** 2))


def test_a_callback_gives_the_run_that_plain_python_gives():
    plain, point = new_problem(PythonCost(sphere), LOWER, UPPER, 200), np.empty(5)
    minimize(wsca, plain, generator(3), 10, 3, 1e-16, 2.0)
    with callback(point, lambda: sphere(point)) as cost:
        compiled = new_problem(cost, LOWER, UPPER, 200)
        minimize(wsca, compiled, generator(3), 10, 3, 1e-16, 2.0)
    assert compiled.trace == pytest.approx(plain.trace)

    with callback(point, lambda: 1 / 0) as cost, pytest.raises(ZeroDivisionError):
        minimize(wsca, new_problem(cost, LOWER, UPPER, 9), generator(3), 10, 3, 1e-16, 2.0)
