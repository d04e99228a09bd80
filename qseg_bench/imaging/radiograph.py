"""Finding the chest and the two lungs in a frontal radiograph, from grey levels alone.

Shapes are worked out on a coarse square grid, so the image's size and aspect do not matter.
"""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from qseg_bench.imaging.morphology import largest_components, opening

_GRID = (128, 128)
_BLUR, _THINNEST = 1.5, 2.0  # in cells of the grid


def resized(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Bilinear, and averaging where it shrinks; float32."""
    if image.ndim != 2:
        raise ValueError("a radiograph has two axes, and this image is a volume")
    picture = Image.fromarray(image.astype(np.float32))
    return np.array(picture.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def sharpen(image: np.ndarray, amount: float) -> np.ndarray:
    """The image less its 4-neighbour Laplacian, within its own range and type."""
    sharp = image - amount * ndimage.laplace(image, np.float32, mode="nearest")
    sharp = sharp.clip(image.min(), image.max())
    return (np.rint(sharp) if image.dtype.kind in "iu" else sharp).astype(image.dtype)


def _one_a_side(mask: np.ndarray) -> list[np.ndarray]:
    """The largest part in each half of the grid, once thin bridges are cut."""
    solid, left = opening(mask, _THINNEST), np.arange(_GRID[1]) < _GRID[1] // 2
    return [largest_components(solid & side) for side in (left, ~left)]


def hull(mask: np.ndarray) -> np.ndarray:
    return convex_hull_image(mask) if mask.any() else mask


def chest_region(image: np.ndarray, depth: float) -> np.ndarray:
    """The convex hull of the two dark basins that the chest walls enclose; without any, all.

    A pixel is in a basin if, to its left, right, top and bottom, something is brighter by
    `depth` of the grey range. The air around the body is as dark, but is not enclosed.
    """
    grey = ndimage.gaussian_filter(resized(image, _GRID), _BLUR)
    rims = [np.rot90(np.maximum.accumulate(np.rot90(grey, turn)), -turn) for turn in range(4)]
    basins = np.min(rims, axis=0) - grey > depth * np.ptp(np.percentile(grey, [2, 98]))
    region = resized(hull(np.logical_or(*_one_a_side(basins))), image.shape) > 0.5
    return region if region.any() else ~region


def lung_outlines(dark: np.ndarray) -> np.ndarray:
    """The convex hull of the largest dark part on each side, which takes in ribs and opacities."""
    lungs = map(hull, _one_a_side(resized(dark, _GRID) > 0.5))
    return resized(np.logical_or(*lungs), dark.shape) > 0.5
