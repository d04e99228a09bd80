"""The whole tumour on FLAIR: the strongest one-sided hyperintensity, grown by a threshold.

Brightness is measured as the *excess* over normal tissue: 0 is normal, and 0.5 is 50% brighter.
docs/labelfree-brain.md describes the method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qseg_bench.anatomy.brain.scan_checks import FLAIR, check_dark_fluid, check_dark_white_matter
from qseg_bench.anatomy.normal_tissue import bias_field, local_mean, mirrored, robust_sd
from qseg_bench.imaging.boxes import bounding_box, embed
from qseg_bench.imaging.filters.gaussian import blurred
from qseg_bench.imaging.filters.resampling import resampled
from qseg_bench.imaging.morphology.binary import dilate, erode, opening, padded_closing
from qseg_bench.imaging.morphology.components import fill_holes, strongest_components

# The coarse grid
_COARSE_SPACING = 2.0  # mm; the search needs no finer voxels
_MIN_BRAIN_FRACTION = 0.01  # of a coarse voxel; avoids a division by 0 outside the brain
_SURFACE_LAYER = 4.0  # mm; left out, as it holds partial volumes and remnants of the skull

# The seed
_MAX_EXCESS_SDS = 6.0  # standard deviations; without a cap, a small hot spot outweighs a tumour
_SEED_LEVEL = 0.5  # fraction of the peak evidence at which the seed is cut out
_MIN_CONTRAST = 0.1  # excess; a seed that is fainter is no tumour
_CORE_RADIUS = 4.0  # mm; a tumour's core holds such a ball, and a fold of cortex does not
_MIN_SEED_SDS = 3.0  # standard deviations; a fainter seed is mostly normal, and is cut to its core

# The border
_DENOISING_SIGMA = 0.7  # mm; the smoothing before a threshold
_ROUNDS = 3  # each fits the bias field without the tumour that the previous round found


class FlairSettings(NamedTuple):
    """The settings of the step `flair_tumour`, which explains them."""

    level: float
    blur: float
    symmetry: float
    satellite: float
    neck: float
    cleft: float
    margin: float
    weakest: float


class _CoarseTumour(NamedTuple):
    mask: np.ndarray
    threshold: np.ndarray  # the grey level of the tumour's border, at each voxel


def segment_flair(
    image: np.ndarray, brain: np.ndarray, spacing: Sequence[float], settings: FlairSettings
) -> np.ndarray:
    """Segment the whole tumour in a FLAIR volume or axial slice.

    Parameters
    ----------
    image
        Grey levels that start at 0. The last axis runs from side to side.
    brain
        The mask of the brain.
    spacing
        The size of a voxel along each axis, in mm.
    settings
        The step's settings.

    Returns
    -------
    np.ndarray
        The mask of the tumour. It is empty if nothing is clearly brighter than normal tissue.
    """
    box, shape = bounding_box(brain), image.shape
    image, brain = image[box].astype(np.float32), brain[box]
    coarse = _find_coarse_tumour(*_downsample(image, brain, spacing), settings)
    if coarse is None:
        return np.zeros(shape, bool)
    return embed(_refine_border(coarse, image, spacing) & brain, box, shape)


def _downsample(
    image: np.ndarray, brain: np.ndarray, spacing: Sequence[float]
) -> tuple[np.ndarray, np.ndarray, Sequence[float]]:
    """The image, the brain's mask and the spacing on the coarse grid."""
    extent = np.multiply(image.shape, spacing)
    grid = np.clip(np.rint(extent / _COARSE_SPACING), 1, image.shape).astype(int).tolist()
    # The nominal spacing is used, so that every head gets the same structuring elements.
    coarse_spacing = np.maximum(spacing, _COARSE_SPACING).tolist()
    brain_fraction = resampled(brain, grid)
    # Only brain is averaged, so that the background does not darken the brain's surface.
    coarse_image = resampled(image * brain, grid) / brain_fraction.clip(_MIN_BRAIN_FRACTION)
    return coarse_image, brain_fraction > 0.5, coarse_spacing


def _find_coarse_tumour(
    image: np.ndarray, brain: np.ndarray, spacing: Sequence[float], settings: FlairSettings
) -> _CoarseTumour | None:
    """Find a seed, and then fit the bias field and threshold in turn. None without a tumour."""
    interior = _without_surface(brain, spacing) & (image > 0)
    if not interior.any():
        return None
    check_dark_fluid(image, interior, spacing, FLAIR)
    evidence = _one_sided_excess(image, interior, spacing, settings)
    seed = _find_seed(evidence, spacing, settings)
    normal = interior & ~dilate(seed, settings.margin, spacing)
    if not normal.any():
        return None
    excess = _excess(image, bias_field(image, normal), brain, spacing)
    check_dark_white_matter(excess, normal, spacing)
    tumour = seed = _abnormal_part(seed, excess * interior, normal, spacing, settings.weakest)

    for round_ in range(_ROUNDS):
        normal = interior & ~dilate(tumour, settings.margin, spacing)
        if not (normal.any() and tumour.any()):
            return None
        field = bias_field(image, normal)
        excess = _excess(image, field, brain, spacing)
        contrast = float(np.median(excess[seed]))
        if contrast < _MIN_CONTRAST:
            return None
        border_excess = settings.level * contrast
        bright = brain & (excess > border_excess)
        if round_:  # later rounds only adjust the border, so that the tumour cannot creep away
            bright &= ~normal
        tumour = _keep_bulk_at_seed(bright, evidence * seed, spacing, settings)
        tumour = _fill_core(tumour, settings.cleft, spacing) & brain
    return _CoarseTumour(tumour, field * (1 + border_excess))


def _excess(
    image: np.ndarray, field: np.ndarray, brain: np.ndarray, spacing: Sequence[float]
) -> np.ndarray:
    return local_mean(image / field - 1, brain, np.divide(_DENOISING_SIGMA, spacing))


def _abnormal_part(
    seed: np.ndarray,
    excess: np.ndarray,
    normal: np.ndarray,
    spacing: Sequence[float],
    weakest: float,
) -> np.ndarray:
    """The seed if it is a lesion, and an empty mask if it is only the brightest normal tissue.

    A lesion has a thick core that is brighter than the rest of this brain ever is. The test does
    not rest on symmetry, so it holds for a tilted head and for a part of a brain.
    """
    # A large tumour reaches beyond its seed, so the spread is read on the calmer side.
    columns, levels = np.nonzero(normal)[-1], excess[normal]
    sides = (levels[columns <= columns.mean()], levels[columns >= columns.mean()])
    spread = min(robust_sd(side - np.median(side)) for side in sides)
    core = seed & opening(excess > weakest * spread, _CORE_RADIUS, spacing)
    return seed if core.any() and np.median(excess[seed]) > _MIN_SEED_SDS * spread else core


def _without_surface(brain: np.ndarray, spacing: Sequence[float]) -> np.ndarray:
    """The brain without its outer layer, also where it touches the border of the image."""
    return erode(np.pad(brain, 1), _SURFACE_LAYER, spacing)[(slice(1, -1),) * brain.ndim]


def _one_sided_excess(
    image: np.ndarray, interior: np.ndarray, spacing: Sequence[float], settings: FlairSettings
) -> np.ndarray:
    """The evidence for tumour: the smoothed excess, minus a part of that on the other side."""
    excess = image / bias_field(image, interior) - 1
    excess = excess.clip(0, max(_MAX_EXCESS_SDS * robust_sd(excess[interior]), _MIN_CONTRAST))
    regional = local_mean(excess, interior, np.divide(settings.blur, spacing)) * interior
    return np.maximum(regional - settings.symmetry * mirrored(regional, interior), 0)


def _find_seed(
    evidence: np.ndarray, spacing: Sequence[float], settings: FlairSettings
) -> np.ndarray:
    """The connected region with the most evidence, and any others with nearly as much."""
    peak = blurred(evidence, np.divide(settings.blur, spacing)).max()
    return strongest_components(evidence > _SEED_LEVEL * peak, evidence, settings.satellite)


def _keep_bulk_at_seed(
    bright: np.ndarray, seed_evidence: np.ndarray, spacing: Sequence[float], settings: FlairSettings
) -> np.ndarray:
    """The thick parts of `bright` that overlap the seed. Cortex is bright too, but it is thin."""
    bulk = opening(bright, settings.neck, spacing)
    bulk = strongest_components(bulk, seed_evidence, settings.satellite)
    # This gives back the bright voxels that the opening took from the surface.
    return dilate(bulk, _COARSE_SPACING, spacing) & bright


def _fill_core(mask: np.ndarray, gap_radius: float, spacing: Sequence[float]) -> np.ndarray:
    """Add the necrotic core, which is dark but is enclosed by tumour in at least one plane."""
    mask = padded_closing(mask, gap_radius, spacing)
    for _ in range(mask.ndim):  # each axis in turn is the one across the slices
        mask = fill_holes(np.ascontiguousarray(np.moveaxis(mask, 0, -1)), by_slice=True)
    return mask


def _refine_border(
    coarse: _CoarseTumour, image: np.ndarray, spacing: Sequence[float]
) -> np.ndarray:
    """Threshold again at full resolution, within one coarse voxel of the coarse border."""
    tumour = resampled(coarse.mask, image.shape) > 0.5
    threshold = resampled(coarse.threshold, image.shape)
    bright = blurred(image, np.divide(_DENOISING_SIGMA, spacing)) > threshold
    certain = erode(tumour, _COARSE_SPACING, spacing)
    possible = dilate(tumour, _COARSE_SPACING, spacing)
    tumour = _fill_core(certain | (possible & bright), 0, spacing)
    return opening(tumour, _COARSE_SPACING, spacing)
