"""SplitMix64 against its definition in whole numbers, and its draws against SciPy."""

import numba
import numpy as np
from scipy import stats

from qseg_bench.core.machine_code.splitmix import fill_splitmix
from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.problem import uniform


def test_the_numbers_are_those_of_the_sequential_generator():
    state, expected = 1234567, []
    for _ in range(50):
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        expected.append((z ^ z >> 31) / 2**64)
        state = (state + 0x9E3779B97F4A7C15) % 2**64
    fill_splitmix(np.uint64(1234567), numbers := np.empty(50))
    np.testing.assert_allclose(numbers, expected, rtol=0, atol=2.0**-52)


def test_no_number_is_zero():
    fill_splitmix(np.uint64(0), numbers := np.empty(1))  # this output has no bit set
    assert numbers[0] > 0


def test_uniform_draws_are_independent_and_the_same_when_compiled():
    rng = generator(0)
    plain = np.array([uniform(rng, (5, 8)).ravel() for _ in range(2000)])
    assert np.array_equal(numba.njit(uniform)(generator(0), (5, 8)).ravel(), plain[0])
    assert stats.kstest(plain.ravel(), "uniform").pvalue > 0.01
    consecutive = np.hstack([plain[:-1], plain[1:]])
    assert abs(np.corrcoef(consecutive.T) - np.eye(80)).max() < 0.1
