"""The whole lungs on the working grid: their air, and the vessels and consolidation within it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from qseg_bench.anatomy.chest.ct.working_grid import PIXEL, Chest
from qseg_bench.imaging.morphology.binary import closing, dilate, erode, opening, padded_closing
from qseg_bench.imaging.morphology.components import Components, fill_holes

IN_PLANE = (PIXEL, PIXEL)

_MEDIASTINUM = 25.0  # mm on either side of the midline: the spine, the aorta and the trachea
_TRACHEA_RADIUS = 10.0  # mm
_STRIDE = 3  # pixels; large balls are rolled on a grid that is so much coarser
_WIDE_BALL = 45.0  # mm; bridges consolidation at the chest wall, but not the diaphragm's dome
_DIRECTIONS = 16  # sides of the polygon that stands for the chest wall

# For a single slice
_MAX_BRONCHUS_AREA = 1000.0  # mm²
_BRONCHOGRAM_GAP = 7.5  # mm; half the largest distance between the links of a chain
_DOME_RADIUS = 15.0  # mm; a solid island of this size is the diaphragm, and not lung


class Lungs(NamedTuple):
    """The lungs, and where each voxel lies in the chest."""

    mask: np.ndarray
    generous: np.ndarray  # also holds what may be airless lung, and may as well be chest wall
    centrality: np.ndarray  # 0 at the chest wall, and 1 in the middle of the chest
    is_lateral: np.ndarray  # for each column, whether it lies outside the mediastinum


def whole_lungs(chest: Chest, ball: float, dense: float) -> Lungs:
    """Add vessels and consolidation to the aerated lung, by a morphological closing.

    Parameters
    ----------
    chest
        The scan on the working grid.
    ball
        Radius of the closing, in mm.
    dense
        The density above which a pixel holds no air.

    Returns
    -------
    Lungs
    """
    air = chest.aerated
    if not chest.is_volume:  # in a volume, the bronchi join these air spaces to the lungs
        air = with_bronchograms(air, chest.density < dense)
    from_midline = (np.arange(air.shape[-1]) - _midline(chest.aerated)) * PIXEL
    is_lateral = abs(from_midline) > _MEDIASTINUM
    wider_than_trachea = opening(chest.aerated, _TRACHEA_RADIUS, IN_PLANE)
    air = air & (is_lateral | dilate(wider_than_trachea, _TRACHEA_RADIUS / 2, IN_PLANE))

    lungs = closing(air | _closed(air, from_midline < 0, ball, chest), 2 * PIXEL, IN_PLANE)
    generous = lungs | _closed(air, from_midline < 0, max(_WIDE_BALL, ball), chest)
    if not chest.is_volume:  # in a volume, the ball reaches into the dome from below
        lungs = fill_holes(lungs, by_slice=True)
        domes = opening(lungs & ~air, _DOME_RADIUS, IN_PLANE)
        outside_domes = ~dilate(domes, 2 * PIXEL, IN_PLANE)
        lungs, generous = lungs & outside_domes, generous & outside_domes
    return Lungs(lungs, generous, _centrality(lungs), is_lateral)


def with_bronchograms(aerated: np.ndarray, not_dense: np.ndarray) -> np.ndarray:
    """Add air bronchograms to the lungs: chains of small air spaces that lead into consolidation.

    Parameters
    ----------
    aerated
        The mask of the aerated lung, on the working grid. Each slice is taken alone.
    not_dense
        The mask of all the pixels that hold some air.

    Returns
    -------
    np.ndarray
        The mask of the aerated lung and its bronchograms.
    """
    spaces = Components(not_dense, by_slice=True)
    is_bronchus = ~spaces.at_border() & (spaces.sizes * PIXEL**2 < _MAX_BRONCHUS_AREA)
    air = aerated | spaces.paint(is_bronchus)
    chains = Components(dilate(air, _BRONCHOGRAM_GAP, IN_PLANE), by_slice=True)
    return air & chains.paint(chains.sums(aerated) > 0)


def _midline(aerated: np.ndarray) -> int:
    """The column with the least air, in the middle third of the lungs' width."""
    air = ndimage.uniform_filter1d(aerated.sum(axis=(0, 1), dtype=float), 11)
    first, last = np.flatnonzero(aerated.any(axis=(0, 1)))[[0, -1]]
    third = (last - first) // 3
    middle = air[first + third : last - third + 1]
    return int(first + third + np.median(np.flatnonzero(middle <= middle.min() + 1e-6)))


def _closed(air: np.ndarray, is_left: np.ndarray, radius: float, chest: Chest) -> np.ndarray:
    """The closing of each lung on its own, so that the mediastinum between them stays outside."""
    coarse, is_left = _coarse(air), is_left[_STRIDE // 2 :: _STRIDE]
    thickness = chest.thickness if chest.is_volume else 2 * radius + 1
    spacing = (thickness, _STRIDE * PIXEL, _STRIDE * PIXEL)
    left, right = (padded_closing(coarse & side, radius, spacing) for side in (is_left, ~is_left))
    # The erosion takes back what the coarse grid adds at the lungs' surface.
    return erode(_fine(left | right, air.shape), PIXEL, IN_PLANE)


def _centrality(lungs: np.ndarray) -> np.ndarray:
    """The depth inside each slice's convex hull of both lungs, as a fraction of the largest."""
    coarse = _coarse(lungs)
    y, x = np.indices(coarse.shape[1:], np.float32)
    depth = np.full(coarse.shape, np.inf, np.float32)
    for angle in np.arange(_DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / _DIRECTIONS):
        position = y * np.sin(angle) + x * np.cos(angle)
        wall = np.where(coarse, position, position.min()).max(axis=(1, 2), keepdims=True)
        np.minimum(depth, wall - position, out=depth)
    depth = depth.clip(0) + 0.5  # the wall lies half a pixel beyond the last pixel's centre
    return _fine(depth / depth.max(axis=(1, 2), keepdims=True).clip(1), lungs.shape)


def _coarse(volume: np.ndarray) -> np.ndarray:
    return volume[:, _STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE]


def _fine(coarse: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    for axis in (2, 1):
        nearest = np.minimum(np.arange(shape[axis]) // _STRIDE, coarse.shape[axis] - 1)
        coarse = coarse.take(nearest, axis)
    return coarse
