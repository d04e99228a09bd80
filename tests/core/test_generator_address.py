import numba
import numpy as np
import pytest

from qseg_bench.core.machine_code.generator_address import AddressedGenerator


@numba.njit
def draws(rng):
    return rng.random(), rng.standard_normal(), rng.random(None, np.float32)


@pytest.mark.parametrize("kind", [np.random.SFC64, np.random.PCG64, np.random.MT19937])
def test_compiled_code_draws_numpys_own_numbers_and_moves_the_generator_on(kind):
    ours, numpys = (np.random.Generator(kind(7)) for _ in range(2))
    assert draws(AddressedGenerator(ours)) == draws.py_func(numpys)
    assert ours.random() == numpys.random()
