"""Dilation, erosion, opening and closing by disks and balls.

They are meant for masks. All but `padded_closing` also take grey levels.
"""

from collections.abc import Sequence

import numpy as np

from qseg_bench.imaging.boxes import bounding_box, embed
from qseg_bench.imaging.morphology.ball import over_ball

ACROSS_SLICES = (1.0, 1e3, 1e3)  # a spacing with which a ball is a line across the slices


def dilate(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """Dilate a mask by a disk or a ball.

    Parameters
    ----------
    mask
        A 2-D or 3-D binary mask.
    radius
        The radius of the disk or ball, in the unit of `spacing`.
    spacing
        The size of a pixel along each axis. Two numbers give a disk in each slice, and three give a
        ball.

    Returns
    -------
    numpy.ndarray
        The pixels that are at most `radius` from the mask.
    """
    return over_ball(np.maximum, mask, radius, spacing)


def erode(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """Erode a mask by a disk or a ball. What lies beyond the image does not count as background.

    Parameters
    ----------
    mask, radius, spacing
        As in `dilate`.

    Returns
    -------
    numpy.ndarray
        The pixels that are more than `radius` from the background.
    """
    return over_ball(np.minimum, mask, radius, spacing)


def opening(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """Erode and then dilate a mask, which removes its thin parts.

    Parameters
    ----------
    mask, radius, spacing
        As in `dilate`.

    Returns
    -------
    numpy.ndarray
        The opened mask.
    """
    return dilate(erode(mask, radius, spacing), radius, spacing)


def closing(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """Dilate and then erode a mask, which fills its narrow gaps.

    Parameters
    ----------
    mask, radius, spacing
        As in `dilate`.

    Returns
    -------
    numpy.ndarray
        The closed mask. A narrow gap between the mask and the edge of the image is filled too.
    """
    return erode(dilate(mask, radius, spacing), radius, spacing)


def padded_closing(
    mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)
) -> np.ndarray:
    """Close a mask as if the image were surrounded by background.

    Parameters
    ----------
    mask, radius
        As in `dilate`.
    spacing
        The size of a pixel, with one number for each axis of the mask.

    Returns
    -------
    numpy.ndarray
        The closed mask. Unlike in `closing`, a gap to the edge of the image stays open.
    """
    box, margins = bounding_box(mask), [(int(radius / step) + 1,) * 2 for step in spacing]
    closed = closing(np.pad(mask[box], margins), radius, spacing)
    return embed(closed[tuple(slice(m, -m) for m, _ in margins)], box, mask.shape)
