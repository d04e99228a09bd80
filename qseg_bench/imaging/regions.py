"""The separate regions of a mask, and their sizes in physical units."""

import math
from collections.abc import Sequence

import numpy as np
import scipy  # it loads ndimage on first use, which most commands never reach


def numbered_regions(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """Number a mask's regions from 1, and count them. Pixels that touch at a corner are joined."""
    return scipy.ndimage.label(mask, np.ones((3,) * mask.ndim))


def pixel_size(spacing: Sequence[float]) -> float:
    """The volume of a voxel in mL, or the area of a pixel in cm², from its sides in mm."""
    return math.prod(side / 10 for side in spacing)
