import numba
import numpy as np
import pytest

from qseg_bench.core.machine_code import lanes


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_lanes_compute_as_numpy_does(kind):
    @numba.njit
    def compute(a, b, out):
        x, y = lanes.load(a, 1), lanes.load(b, 0)
        lanes.store(out, 0, max(min((x + y) * 3, 1 - x), -1) * y)
        return lanes.total(y)

    count = lanes.SINGLES if kind is np.float32 else lanes.DOUBLES
    a, b = np.random.default_rng(0).normal(size=(2, count + 1)).astype(kind)
    x, y, out = a[1:], b[:-1], np.empty(count, kind)
    assert compute(a, b, out) == pytest.approx(y.sum(), rel=1e-5)
    assert np.array_equal(out, np.minimum((x + y) * 3, 1 - x).clip(-1) * y)
