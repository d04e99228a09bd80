"""Small float32 matrix products for the perceptron and other networks, with SIMD vectors.

Every sum is taken in a fixed order, so the results are the same on every processor. That matters
because the search for a network's design amplifies any difference in rounding.

With plain loops that keep a fixed order, the default run of `abcnn_ct470` is 77% slower (47 s
against 26 s on two cores). Plain loops with numba's `fastmath` are about as fast as this module,
but their results depend on the processor.

Only compiled code can call these functions. All arrays must be C-contiguous, and no index is
checked.
"""

import numpy as np

from qseg_bench.core.compiled import helper
from qseg_bench.core.machine_code.lanes import SINGLES, fma, load, store, total, zeros

BLOCK = SINGLES  # float32 numbers in one SIMD vector


@helper
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """Compute `first @ second` for two vectors whose length is a multiple of `BLOCK`."""
    sums = zeros(first)
    for n in range(0, first.size, BLOCK):
        sums = fma(load(first, n), load(second, n), sums)
    return total(sums)


@helper
def _four_rows(first: int, count: int) -> tuple[int, int, int, int]:
    """The four rows from `first` on, which share one pass over the other matrix.

    If fewer than four of the `count` rows are left, the last row is repeated.
    """
    return first, min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)


@helper
def multiply(weights: np.ndarray, matrix: np.ndarray, result: np.ndarray) -> None:
    """Compute `result[: len(weights)] = weights @ matrix`.

    Parameters
    ----------
    weights
        The left factor.
    matrix
        The right factor. Its number of columns must be a multiple of `BLOCK`.
    result
        Receives the product. It has as many columns as `matrix`, and may have extra rows.
    """
    height, width = matrix.shape
    for first in range(0, len(weights), 4):
        p, q, r, s = _four_rows(first, len(weights))
        of_p, of_q, of_r, of_s = weights[p], weights[q], weights[r], weights[s]
        for n in range(0, width, BLOCK):
            a = b = c = d = zeros(matrix)
            for i in range(height):
                part = load(matrix, i * width + n)
                a, b = fma(of_p[i], part, a), fma(of_q[i], part, b)
                c, d = fma(of_r[i], part, c), fma(of_s[i], part, d)
            store(result, p * width + n, a)
            store(result, q * width + n, b)
            store(result, r * width + n, c)
            store(result, s * width + n, d)


@helper
def multiply_transposed(
    rows: np.ndarray, others: np.ndarray, length: int, result: np.ndarray
) -> None:
    """Compute `rows[:, :length] @ others[:, :length].T`.

    Parameters
    ----------
    rows, others
        The two matrices.
    length
        Number of columns to use. It must be a multiple of `BLOCK`.
    result
        A vector whose first entries receive the product, row by row.
    """
    count = len(others)
    for first in range(0, len(rows), 4):
        p, q, r, s = _four_rows(first, len(rows))
        for i in range(count):
            a = b = c = d = zeros(rows)
            for n in range(0, length, BLOCK):
                part = load(others[i], n)
                a, b = fma(load(rows[p], n), part, a), fma(load(rows[q], n), part, b)
                c, d = fma(load(rows[r], n), part, c), fma(load(rows[s], n), part, d)
            result[p * count + i], result[q * count + i] = total(a), total(b)
            result[r * count + i], result[s * count + i] = total(c), total(d)
