"""The maximum or the minimum over a disk or a ball, on which all flat morphology is built."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from qseg_bench.imaging.boxes import as_volume


@lru_cache(maxsize=64)
def _ball_rows(radius: float, spacing: tuple[float, ...], shape: tuple[int, ...]) -> list:
    """List the rows of a ball, shortest first, as (half-length, slice offset, row offset)."""
    extent = [
        min(int(radius / step + 1e-9), size - 1) for step, size in zip(spacing, shape, strict=True)
    ]
    z, y = np.mgrid[-extent[0] : extent[0] + 1, -extent[1] : extent[1] + 1].reshape(2, -1)
    remaining = radius**2 + 1e-9 - (z * spacing[0]) ** 2 - (y * spacing[1]) ** 2
    half_lengths = np.minimum(np.sqrt(remaining.clip(0)) / spacing[2], extent[2]).astype(np.int64)
    return sorted(np.column_stack([half_lengths, z, y])[remaining >= 0].tolist())


@lru_cache(maxsize=4096)
def _shift(*offsets: int) -> tuple[tuple[slice, ...], ...]:
    """The two parts of a volume that coincide when one copy of it is moved by the offsets."""
    return tuple(
        tuple(slice(max(sign * by, 0), min(sign * by, 0) or None) for by in offsets)
        for sign in (1, -1)
    )


def over_ball(
    extreme: np.ufunc, image: np.ndarray, radius: float, spacing: Sequence[float]
) -> np.ndarray:
    """Give each pixel the maximum or the minimum of the pixels within a radius of it.

    A ball is a stack of rows. So the image is filtered along its rows, at growing lengths, and
    shifted copies of the results are combined. The cost grows with the number of the ball's rows,
    where that of `scipy.ndimage` grows with the number of its pixels.

    Parameters
    ----------
    extreme
        `np.maximum` for a dilation, or `np.minimum` for an erosion.
    image
        A 2-D or 3-D array. What lies beyond its border is ignored.
    radius
        The radius of the disk or ball, in the unit of `spacing`.
    spacing
        The size of a pixel along each axis. Two numbers give a disk in each slice, and three give a
        ball.

    Returns
    -------
    numpy.ndarray
        A new array of the image's shape and data type.
    """
    volume = as_volume(image)
    result, along_rows, reached = volume.copy(), volume.copy(), 0
    # Without a slice spacing, slices are put further apart than the radius, which gives a disk.
    for half_length, z, y in _ball_rows(radius, (2 * radius + 1, *spacing)[-3:], volume.shape):
        while reached < half_length:
            reached += 1
            here, there = _shift(0, 0, reached)
            extreme(along_rows[here], volume[there], out=along_rows[here])
            extreme(along_rows[there], volume[here], out=along_rows[there])
        here, there = _shift(z, y)
        extreme(result[here], along_rows[there], out=result[here])
    return result.reshape(image.shape)
