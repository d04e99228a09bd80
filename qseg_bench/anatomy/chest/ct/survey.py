"""A first, coarse look at a chest CT: its grey scale, its size, and the air in its lungs.

*Density* is the grey level on a scale from 0 for air to 1 for soft tissue. Any scan that does not
show lungs on that scale is refused here.
"""

from typing import NamedTuple

import numpy as np
from skimage.filters import threshold_otsu

from qseg_bench.anatomy.chest.lung_field import MIN_FRACTION_INSIDE, body_interior, without_frame
from qseg_bench.core.errors import WrongScan
from qseg_bench.imaging.boxes import bounding_box
from qseg_bench.imaging.filters.gaussian import blurred
from qseg_bench.imaging.filters.resampling import resized
from qseg_bench.imaging.morphology.binary import ACROSS_SLICES, dilate, erode, opening
from qseg_bench.imaging.morphology.components import Components

# The coarse grid
_SIDE = 180  # pixels along the longer side, which makes a pixel about 2 mm
_SIDE_OF_SLICE = 224  # a single slice can afford more
_DENOISING_SIGMA = 0.5  # pixels
_BODY_OPENING = 2  # radius in pixels; removes lettering and the table

# The grey scale
_AIR_HU, _TISSUE_HU = -1000.0, 20.0
_MIN_CONTRAST = 1e-4  # grey range over the largest absolute level; with less, the image is constant
_PADDING_TOLERANCE = 1e-5  # fraction of the grey range; so near the minimum, a pixel is padding
_AIR_PERCENTILE = 1  # of the grey levels in the body's air spaces; this is taken as pure air

# Lungs and other gas
_MIN_LUNG_SHARE = 0.05  # of all the air in the body; the bowel holds less
_MOSTLY_AIR = 0.4  # density; at this level, the diaphragm parts the bowel's gas from the lungs
_POCKET_SHARES = (2e-4, 0.1)  # of all the air in the body: from about 1 mL to about 500 mL
_POCKET_WALL = 2  # pixels of partial volume around a pocket of gas
_MIN_WALLED = 0.5  # of a pocket's surface; an island of healthy lung borders on ground glass

# What a chest CT looks like
_MIN_AIR_AREA = 0.03  # of the body's cross-section, in the slice with the most air
_MAX_SINUS_AREA = 0.2  # the same share; the sinuses of a head stay under it
_PURE_GAS = 0.02  # density, about -980 HU; a quarter of a sinus is darker, and of a lung not
_MIN_HEAD_DEPTH = 1.05  # a head's depth over its width; a chest is wider than deep
_MAX_BLACK_AIR = 0.4  # fraction of the lungs that may be cut off at the darkest grey level
_SOFT_TISSUE_BAND = 0.15  # density; fat and muscle lie this near to 1
_MIN_SOFT_TISSUE = 0.6  # fraction of the body that lies in that band
_PLEURA_RADIUS = 2  # pixels on either side of the lungs' border
_MIN_PLEURAL_STEP = 0.45  # density; the rise across that border, in its sharpest quarter

# The size of the chest
_ADULT_SPAN = 250.0  # mm; the side of a square with the area of the lungs' bounding box
_MIN_SPAN = 0.6  # fraction of the body's span; keeps the small lungs at the apex from being zoomed


class Survey(NamedTuple):
    """What the coarse look at a scan has found."""

    air: float  # the grey level of density 0
    tissue: float  # the grey level of density 1
    aerated: np.ndarray  # the part of the lungs that holds air, on a coarse grid of square pixels
    adult_width: float  # the image's width in mm, if these lungs are those of an average adult


def survey_chest(volume: np.ndarray, aspect: float, is_hounsfield: bool, aerated: float) -> Survey:
    """Read the grey levels of air and of soft tissue from a scan, and find its aerated lung.

    Parameters
    ----------
    volume
        Axial slices. A single slice is passed as a volume of one slice.
    aspect
        A slice's physical height over its physical width.
    is_hounsfield
        Whether the grey levels are Hounsfield units, in which air and soft tissue are known.
    aerated
        The density under which a pixel is aerated lung.

    Returns
    -------
    Survey

    Raises
    ------
    WrongScan
        If the scan is not a CT that shows the lungs.
    """
    pixels = _SIDE if len(volume) > 1 else _SIDE_OF_SLICE
    grid = [max(round(pixels * side / max(aspect, 1)), 1) for side in (aspect, 1)]
    grey = np.stack([blurred(resized(plane, grid), _DENOISING_SIGMA) for plane in volume])
    darkest, grey_range = grey.min(), np.ptp(grey)
    if grey_range <= _MIN_CONTRAST * abs(grey).max():
        raise _not_a_chest("it is blank")

    # A scanner pads its circular field with one value, which may lie far below that of air.
    is_measured = grey > darkest + _PADDING_TOLERANCE * grey_range
    middle = (_AIR_HU + _TISSUE_HU) / 2 if is_hounsfield else threshold_otsu(grey[is_measured])
    bright = grey > middle
    body = opening(np.stack([without_frame(plane) for plane in bright]), _BODY_OPENING)
    interior = np.stack([body_interior(plane) for plane in body])

    air, tissue = _AIR_HU, _TISSUE_HU
    if not is_hounsfield:
        # Air is measured inside the body, because what surrounds the body may be padding.
        gas = grey[_air_spaces(~bright, interior)]
        if not gas.size:
            raise _not_a_chest("no lungs were found in it")
        air, tissue = float(np.percentile(gas, _AIR_PERCENTILE)), float(np.median(grey[body]))
    density = (grey - air) / (tissue - air)
    lungs = _air_spaces(density < aerated, interior)
    if len(volume) > 1:
        lungs = _without_bowel_gas(lungs, density)
    parts = Components(lungs)
    lungs = parts.paint(parts.sizes > _MIN_LUNG_SHARE * parts.sizes.sum())

    widest = lungs.sum(axis=(1, 2)).argmax()
    _check_anatomy(lungs[widest], body[widest])
    if is_hounsfield:
        _check_parenchyma(density[widest], lungs[widest], body[widest])
    else:
        _check_contrast(density[widest], lungs[widest], body[widest], is_measured[widest])
    span = max(_span(lungs.max(axis=0)), _MIN_SPAN * _span(body.max(axis=0)))
    return Survey(air, tissue, lungs, _ADULT_SPAN * grid[1] / span)


def _air_spaces(dark: np.ndarray, interior: np.ndarray) -> np.ndarray:
    """The dark regions that lie mostly in the body."""
    # This test is made slice by slice: in 3-D, the trachea joins the lungs to the outside air.
    parts = Components(dark, by_slice=True)
    return parts.paint(parts.sums(interior) > MIN_FRACTION_INSIDE * parts.sizes)


def _without_bowel_gas(air_spaces: np.ndarray, density: np.ndarray) -> np.ndarray:
    """Remove the pockets of gas that thick slices blur into the lungs above them."""
    mostly_air = air_spaces & (density < _MOSTLY_AIR)
    parts, surface = Components(mostly_air), mostly_air & ~erode(mostly_air, 1)
    walled = parts.sums(surface & _with_partial_volume(~air_spaces))
    smallest, largest = np.multiply(_POCKET_SHARES, parts.sizes.sum())
    is_pocket = (walled > _MIN_WALLED * parts.sums(surface)) & (parts.sizes > smallest)
    is_pocket &= parts.sizes < largest
    return air_spaces & ~_with_partial_volume(parts.paint(is_pocket)) | parts.paint(~is_pocket)


def _with_partial_volume(mask: np.ndarray) -> np.ndarray:
    """Widen a mask by a few pixels within its slices, and by one slice each way."""
    return dilate(dilate(mask, _POCKET_WALL), 1, ACROSS_SLICES)


def _check_anatomy(lungs: np.ndarray, body: np.ndarray) -> None:
    """Refuse a scan whose slice with the most air has too little of it for a chest."""
    air_share = _air_share(lungs, body)
    depth, width = body[bounding_box(body)].shape
    if air_share < _MIN_AIR_AREA or not body.any():
        raise _not_a_chest("no lungs were found in it")
    if air_share < _MAX_SINUS_AREA and depth > _MIN_HEAD_DEPTH * width:
        raise _not_a_chest("it has the shape of a head, and too little air for lungs")


def _check_parenchyma(density: np.ndarray, lungs: np.ndarray, body: np.ndarray) -> None:
    """Refuse small air spaces of pure gas. Lung always holds some tissue."""
    if _air_share(lungs, body) < _MAX_SINUS_AREA and np.percentile(density[lungs], 25) < _PURE_GAS:
        raise _not_a_chest("its air spaces hold only gas, as the sinuses and the bowel do")


def _air_share(lungs: np.ndarray, body: np.ndarray) -> float:
    return lungs.sum() / max((lungs | body).sum(), 1)


def _check_contrast(
    density: np.ndarray, lungs: np.ndarray, body: np.ndarray, is_measured: np.ndarray
) -> None:
    """Refuse a slice without Hounsfield units, unless it looks like CT in a lung window."""
    step = dilate(density, _PLEURA_RADIUS) - erode(density, _PLEURA_RADIUS)
    pleura = dilate(lungs, 1) & ~erode(lungs, 1)
    if not pleura.any() or np.percentile(step[pleura], 75) < _MIN_PLEURAL_STEP:
        raise _not_a_chest("its dark regions have no sharp border, as in a radiograph")
    if np.mean(abs(density[body] - 1) < _SOFT_TISSUE_BAND) < _MIN_SOFT_TISSUE:
        raise _not_a_chest("its soft tissue has many grey levels, as in MRI or a photograph")
    if np.mean(~is_measured[lungs]) > _MAX_BLACK_AIR:
        raise _not_a_chest(
            "its air spaces are plain black, as in a mediastinal window, which hides ground glass"
        )


def _not_a_chest(reason: str) -> WrongScan:
    return WrongScan("an axial chest CT, in Hounsfield units or a lung window", reason)


def _span(mask: np.ndarray) -> float:
    return float(np.sqrt(mask[bounding_box(mask)].size))
