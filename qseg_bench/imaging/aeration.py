"""The lungs in axial CT of any grey scale, and their density from 0 for air to 1 for soft tissue.

Nothing depends on which way is up. A slice is handled as a volume of one slice.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from qseg_bench.imaging.lung_field import between, closed_apart, unframed
from qseg_bench.imaging.morphology import Components, dilate, erode, fill_holes, opening
from qseg_bench.imaging.radiograph import resized

_SURVEY = 256  # cells along the longer side of the grid on which the lungs are found
_LEAST_LUNG = 0.02  # of all the air in the body; airways and bowel gas hold less
_LEAST_INSIDE = 0.6  # of a lung, which a crop may cut


class Survey(NamedTuple):
    air: float  # grey levels
    tissue: float
    aerated: np.ndarray  # on a coarse grid of square cells
    body: np.ndarray


def _major(mask: np.ndarray, share: float) -> np.ndarray:
    parts = Components(mask)
    return parts.paint(parts.sizes > share * parts.sizes.max(initial=0))


def _body(bright: np.ndarray) -> np.ndarray:
    """Without the table, lettering and a figure's frame."""
    return _major(opening(unframed(bright), 3), 0.15)


def survey(volume: np.ndarray, spacing: tuple[float, ...], aerated: float) -> Survey | None:
    """None without air inside a body. Lung is what is less dense than `aerated`."""
    extent = np.multiply(volume.shape[1:], spacing)
    grid = tuple(max(round(_SURVEY * side / extent.max()), 1) for side in extent)
    grey = np.stack([ndimage.gaussian_filter(resized(plane, grid), 0.7) for plane in volume])
    if np.ptp(grey) <= 1e-4 * abs(grey).max():
        return None
    bright = grey > threshold_otsu(grey.ravel())
    body = np.stack([_body(plane) for plane in bright])
    inside = np.stack([fill_holes(plane) | between(plane) & between(plane.T).T for plane in body])
    # The air around the body will not do: exports pad it with a darker value.
    gas = grey[erode(inside, 3) & ~bright]
    if not gas.size:
        return None
    air, tissue = float(np.percentile(gas, 1)), float(np.median(grey[body]))
    parts = Components(opening(grey < air + aerated * (tissue - air), 1))
    sizes = parts.sizes * (parts.sums(inside) > _LEAST_INSIDE * parts.sizes)
    lungs = parts.paint(sizes > _LEAST_LUNG * sizes.sum())
    return Survey(air, tissue, lungs, body) if lungs.any() else None


def with_bronchograms(aerated: np.ndarray, airy: np.ndarray, gap: float) -> np.ndarray:
    """Add the specks of air that lead on from the lungs: open bronchi within consolidation."""
    specks = Components(airy)
    air = aerated | specks.paint(~specks.at_border() & (specks.sizes < _LEAST_LUNG * airy.size / 2))
    chains = Components(dilate(air, gap))
    return air & chains.paint(chains.sums(aerated) > 0)


def whole_lungs(aerated: np.ndarray, ball: float) -> np.ndarray:
    """A slice's lungs with their vessels and consolidation: what a ball cannot roll into.

    Lungs that touch are parted first, or the ball would be kept out of the mediastinum too.
    """
    for radius in (0, 2, 4, 6):
        cores = Components(erode(aerated, radius))
        if np.count_nonzero(cores.sizes > 0.15 * cores.sizes.max(initial=0)) > 1:
            break
    else:
        cores = Components(aerated)
    numbers = np.arange(1, len(cores) + 1) * (cores.sizes > _LEAST_LUNG * cores.sizes.sum())
    labels = cores.paint(numbers)
    nearest = ndimage.distance_transform_edt(labels == 0, None, False, True)
    labels = labels[tuple(nearest)] * aerated
    lungs = np.zeros_like(aerated)
    for number in numbers[numbers > 0]:
        lungs |= fill_holes(closed_apart(labels == number, ball))
    return lungs
