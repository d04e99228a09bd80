"""Ground-glass opacity and consolidation in the lungs, on axial CT.

Vessels, the heart and consolidation are equally dense. However, the lung beside a vessel or the
heart is clear, while consolidation fades into ground glass. So lesions are first detected in the
parenchyma, away from the dense structures in the middle of the chest, and are then extended into
the dense lung beside them.

*Density* runs from 0 for air to 1 for soft tissue. *Opacity* is density rescaled so that the scan's
healthy lung has 0. *Haze* is the local mean opacity of the parenchyma without its vessels.
docs/labelfree-chest.md describes the method.
"""

from typing import NamedTuple

import numpy as np

from qseg_bench.anatomy.chest.ct.lungs import IN_PLANE, Lungs, whole_lungs
from qseg_bench.anatomy.chest.ct.working_grid import PIXEL, Chest, on_working_grid
from qseg_bench.anatomy.normal_tissue import local_mean
from qseg_bench.core.scan import Scan
from qseg_bench.imaging.morphology.binary import ACROSS_SLICES, closing, dilate, erode, opening
from qseg_bench.imaging.morphology.components import Components

# The parenchyma
_PLEURAL_MARGIN = 5.0  # mm of partial volume with the chest wall
_DENSE_MARGIN = 2.5  # mm of partial volume with a large vessel
_PERIPHERY = 0.3  # centrality; further out, no vessel is large, so whatever is dense is a lesion
_DIAPHRAGM_BLUR = 12.0  # mm over which breathing and thick slices smear the diaphragm and the apex

# Healthy lung
_HEALTHY_PERCENTILE = 10  # of the parenchyma's density
_MAX_HEALTHY_DENSITY = 0.3  # in a volume: that of healthy lung after breathing out, -700 HU
_MAX_HEALTHY_DENSITY_OF_SLICE = 0.12  # lower, as a single slice may have no healthy lung left
_MAX_GRAVITY_SLOPE = 5e-4  # density per mm: healthy lung is up to 5 HU denser for each cm down

# The haze and the outline
_HAZE_SIGMA = 2.5  # mm
_HAZE_SHRINKAGE = 0.1  # local fraction of parenchyma under which the haze tends to 0
_SMOOTHING_RADIUS = 2.5  # mm; of the final closing and opening, and of each step of the extension


class OpacitySettings(NamedTuple):
    """The settings of the step `lung_opacities`, which explains them."""

    aerated: float
    dense: float
    seed: float
    faint: float
    edge: float
    central: float
    ball_mm: float
    vessel_mm: float
    reach_mm: float
    smallest_ml: float


def segment_opacities(scan: Scan, settings: OpacitySettings) -> tuple[np.ndarray, float]:
    """Segment ground-glass opacity and consolidation in a CT slice or volume.

    Parameters
    ----------
    scan
        Axial CT of one patient, in Hounsfield units or in a lung window.
    settings
        The step's settings.

    Returns
    -------
    lesions : np.ndarray
        The mask of the lesions.
    lung_voxels : float
        The size of the lungs with their lesions, in the scan's voxels.
    """
    chest = on_working_grid(scan, settings.aerated)
    lungs = whole_lungs(chest, settings.ball_mm, settings.dense)
    lesions = _find_lesions(chest, lungs, settings)
    # At the pleura, a voxel counts as lung if it is mostly air.
    is_lung = erode(lungs.mask, 1, (1.0, 1.0, 1.0)) | lungs.mask & (chest.density < 0.5)
    return chest.on_scan_grid(lesions), chest.scan_voxels(is_lung | lesions)


def _find_lesions(chest: Chest, lungs: Lungs, settings: OpacitySettings) -> np.ndarray:
    periphery = (lungs.centrality < _PERIPHERY) & lungs.is_lateral
    interior = erode(lungs.mask, _PLEURAL_MARGIN, IN_PLANE)
    if chest.is_volume:
        interior &= erode(lungs.mask, 1, ACROSS_SLICES)
    near_dense = dilate(chest.density > settings.dense, _DENSE_MARGIN, IN_PLANE)
    # On a single slice, something dense in the periphery may still be the diaphragm.
    parenchyma = interior & np.where(periphery, chest.is_volume | chest.aerated, ~near_dense)
    if not parenchyma.any():
        return parenchyma

    opacity = opening(chest.density, settings.vessel_mm, IN_PLANE)
    healthy = _healthy_density(opacity, parenchyma, chest.is_volume)
    opacity -= healthy
    opacity /= 1 - healthy

    detected = _detect(_haze(opacity, parenchyma, chest, lungs), chest, lungs, settings)
    opaque = opacity > settings.edge
    lesions = _extend(detected & opaque, interior & ~opaque, lungs.centrality, settings.reach_mm)
    allowed = lungs.mask | (lungs.generous & periphery)
    lesions = closing((lesions | detected) & opaque & allowed, _SMOOTHING_RADIUS, IN_PLANE)
    return opening(lesions, _SMOOTHING_RADIUS, IN_PLANE) & allowed


def _healthy_density(density: np.ndarray, parenchyma: np.ndarray, is_volume: bool) -> np.ndarray:
    """The density of healthy lung in each row. In a volume, it follows the slope from gravity."""
    stride = 1 + np.count_nonzero(parenchyma) // 100_000  # a sample is enough for a percentile
    sample = np.flatnonzero(parenchyma)[::stride]
    values, rows = density.take(sample), np.unravel_index(sample, density.shape)[1]
    if not is_volume:
        level = np.percentile(values, _HEALTHY_PERCENTILE)
        return np.array(min(level, _MAX_HEALTHY_DENSITY_OF_SLICE), np.float32)

    middle, slope = np.median(rows), 0.0
    quarters = [each for each in np.array_split(np.argsort(rows, kind="stable"), 4) if each.size]
    if np.ptp(heights := [rows[each].mean() for each in quarters]):
        levels = [np.percentile(values[each], _HEALTHY_PERCENTILE) for each in quarters]
        limit = _MAX_GRAVITY_SLOPE * PIXEL
        slope = np.polyfit(heights, levels, 1)[0].clip(-limit, limit)
    level = np.percentile(values - slope * (rows - middle), _HEALTHY_PERCENTILE)
    all_rows = np.arange(density.shape[1])[:, None]
    return (min(level, _MAX_HEALTHY_DENSITY) + slope * (all_rows - middle)).astype(np.float32)


def _haze(opacity: np.ndarray, parenchyma: np.ndarray, chest: Chest, lungs: Lungs) -> np.ndarray:
    """The local mean opacity of the parenchyma, without what only partial volume has put there."""
    sigma = np.divide(_HAZE_SIGMA, chest.spacing)
    if chest.is_volume:
        # An opening across the slabs removes fissures, and vessels that run within a slab. It
        # would keep the diaphragm's blur, which is a ramp; there, only its erosion is applied.
        eroded = erode(opacity, 1, ACROSS_SLICES)
        beyond_lungs = opening(~lungs.mask, _PLEURAL_MARGIN, IN_PLANE)
        blur = max(round(_DIAPHRAGM_BLUR / chest.thickness), 1)
        near_diaphragm = dilate(beyond_lungs, blur, ACROSS_SLICES)
        opacity = np.where(near_diaphragm, eroded, dilate(eroded, 1, ACROSS_SLICES))
    else:
        sigma[0] = 0
    return local_mean(opacity, parenchyma, sigma, _HAZE_SHRINKAGE)


def _detect(haze: np.ndarray, chest: Chest, lungs: Lungs, settings: OpacitySettings) -> np.ndarray:
    """The connected regions of faint haze that have a large enough core of strong haze."""
    # The hila and the heart's motion blur the middle of the chest, and COVID-19 is peripheral.
    haze *= 1 - np.float32(settings.central) * lungs.centrality
    regions = Components(lungs.mask & (haze > settings.faint), by_slice=not chest.is_volume)
    core_ml = regions.sums(haze > settings.seed) * np.prod(chest.spacing) / 1000
    return regions.paint(core_ml > (settings.smallest_ml if chest.is_volume else 0))


def _extend(
    lesions: np.ndarray, clear: np.ndarray, centrality: np.ndarray, reach: float
) -> np.ndarray:
    """Grow the lesions and the clear lung against each other, into the pixels between them."""
    for distance in np.arange(0, reach, _SMOOTHING_RADIUS):
        is_in_reach = centrality <= np.float32(1 - distance / reach)
        lesions = lesions | dilate(lesions, _SMOOTHING_RADIUS, IN_PLANE) & ~clear & is_in_reach
        clear = clear | dilate(clear, _SMOOTHING_RADIUS, IN_PLANE) & ~lesions
    return lesions
