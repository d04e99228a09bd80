"""The chest and the two lungs in a frontal radiograph, from grey levels alone.

Shapes are found on a coarse square grid, so the image's size and aspect ratio do not matter.
"""

import numpy as np

from qseg_bench.imaging.filters.gaussian import blurred
from qseg_bench.imaging.filters.resampling import resized
from qseg_bench.imaging.morphology.binary import opening
from qseg_bench.imaging.morphology.components import largest_components
from qseg_bench.imaging.morphology.hull import hull

_GRID = (128, 128)  # rows and columns
_SMOOTHING_SIGMA = 1.5  # pixels of the grid
_OPENING_RADIUS = 2.0  # pixels of the grid; cuts thin connections between dark regions
_GREY_RANGE = (2, 98)  # the percentiles that are taken as black and white


def chest_region(image: np.ndarray, depth: float) -> np.ndarray:
    """Find the chest, as the convex hull of the two dark basins that the chest walls enclose.

    A pixel lies in a basin if there is something brighter to its left, to its right, above it and
    below it. The air around the body is as dark as the lungs, but it is not enclosed in this way.

    Parameters
    ----------
    image
        A frontal radiograph in which bone is bright.
    depth
        How much brighter the basin's walls must be, as a fraction of the grey range.

    Returns
    -------
    np.ndarray
        The mask of the chest. If there is no basin, it is the whole image.
    """
    grey = blurred(resized(image, _GRID), _SMOOTHING_SIGMA)
    # The brightest grey level that lies in each of the four directions from a pixel.
    walls = [np.rot90(np.maximum.accumulate(np.rot90(grey, turn)), -turn) for turn in range(4)]
    basins = np.min(walls, axis=0) - grey > depth * np.ptp(np.percentile(grey, _GREY_RANGE))
    left, right = _largest_on_each_side(basins)
    region = resized(hull(left | right), image.shape) > 0.5
    return region if region.any() else ~region


def lung_outlines(dark: np.ndarray) -> np.ndarray:
    """Outline each lung, as the convex hull of the largest dark region in its half of the image.

    Parameters
    ----------
    dark
        The mask of the chest's dark pixels.

    Returns
    -------
    np.ndarray
        The mask of both lungs, which includes the ribs and the opacities within them.
    """
    left, right = _largest_on_each_side(resized(dark, _GRID) > 0.5)
    return resized(hull(left) | hull(right), dark.shape) > 0.5


def _largest_on_each_side(mask: np.ndarray) -> list[np.ndarray]:
    """The largest component in the left half of the grid and in the right, after an opening."""
    opened = opening(mask, _OPENING_RADIUS)
    is_left = np.arange(_GRID[1]) < _GRID[1] // 2
    return [largest_components(opened & half) for half in (is_left, ~is_left)]
