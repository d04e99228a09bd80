"""The tumour on one contrast-enhanced T1 slice: the outline that looks most like a mass.

Many candidate outlines are traced. Each gets a score, which is a product of radiological signs,
and the best ones vote. The work is done on pixels of about 1 mm. Grey levels are *relative*: that
of normal brain is 1. docs/labelfree-brain.md describes the method.

A constant named `..._RAMP` holds the two values at which a sign is 0 and 1. Between them, the sign
is linear. A constant named `..._POWER` is the exponent of a sign in the score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qseg_bench.anatomy.brain.head_landmarks import (
    DENOISING_SIGMA,
    Head,
    find_head,
    on_millimetre_grid,
)
from qseg_bench.anatomy.brain.scan_checks import T1, check_dark_fluid
from qseg_bench.anatomy.brain.star_outlines import RINGS, Outlines, trace_outlines
from qseg_bench.anatomy.normal_tissue import mirrored
from qseg_bench.core.errors import WrongScan
from qseg_bench.imaging.filters.gaussian import blurred, steepness
from qseg_bench.imaging.filters.resampling import resampled
from qseg_bench.imaging.morphology.binary import erode
from qseg_bench.imaging.morphology.components import strongest_components

_BRAIN_SURFACE = 4  # mm under the brain's convex hull, where the contrast is not judged

# The centres around which outlines are traced
_CENTRE_SPACING = 3  # mm
_MIN_CENTRE_DEPTH = 12  # mm under the skin
_MAX_CENTRE_DISTANCE = 2  # from the brain's convex hull, in multiples of the setting `reach`

# Tracing bright masses
_BRIGHT_WINDOW = (0.9, 1.5)  # relative grey levels; the image is clipped to them
_BRIGHT_RADII = ((3, 15), (10, 50))  # mm; each centre gets a small and a large outline
_BRIGHT_EDGE_SIGMA = 1.2  # mm; the scale of the gradient
_BRIGHT_HALF_GRADIENT = 0.04  # relative grey levels per mm; an edge this steep counts half
_BRIGHT_MARGIN = 0.5  # mm added to the radius after scoring

# Tracing dark masses: the same five constants
_DARK_WINDOW = (0.5, 1.1)  # relative grey levels
_DARK_RADII = ((8, 50),)  # mm
_DARK_EDGE_SIGMA = 3  # mm
_DARK_HALF_GRADIENT = 0.02  # relative grey levels per mm
_DARK_MARGIN = 2  # mm

# Signs of every mass
_NEAR_BRAIN_POWER = 2
_UNDER_SKULL_RAMP = (6.0, 14.0)  # mm under the skin: from scalp and skull to the cranial cavity
_UNDER_SKULL_POWER = 8
_REFERENCE_RADIUS = 20  # mm; the radius at which the sign of size is 1
_SURROUNDINGS_DISTANCE = 5  # mm outside the outline, where normal brain is expected
_SURROUNDINGS_FLOOR = 0.1  # added to the fraction of brain there, so that the sign is never 0

# Signs of a bright mass
_ENHANCEMENT_RAMP = (1.05, 1.35)  # relative grey levels: from no enhancement to full enhancement
_NOT_FAT_RAMP = (3.0, 2.0)  # relative grey levels: from fat and blood to the brightest tumour
_UNLIKE_BRAIN_CEILING = 1.05  # the fraction of normal brain inside is subtracted from this
_CORE_RINGS = RINGS[:3]  # the inner half of the area, where heterogeneity is measured
_HETEROGENEITY_FLOOR = 0.01  # relative grey levels per mm; added to the mean gradient there
_SELLA_RAMP = (0.7, 0.9)  # fractions of the greatest depth; the sella is at the head's centre
_BRIGHT_SURROUNDINGS_POWER = 0.3  # low, as meningiomas and pituitary tumours border on bone

# Signs of a dark mass
_HYPOINTENSITY_RAMP = (0.95, 0.8)  # relative grey levels: from brain to clearly darker
_HYPOINTENSITY_POWER = 1.5
_MIRROR_SIGMA = 2  # mm; the smoothing of the other side, which is never an exact mirror image
_FLUID_HALF_WIDTH = 0.1  # relative grey levels; half the ramp around the setting `fluid`
_VENTRICLES_RAMP = (0.6, 0.8)  # fractions of the greatest depth, where the ventricles lie
_VENTRICLES_PENALTY = 2  # the score is multiplied by exp(-2) there
_DARK_EXTRA_SIZE_POWER = 1  # added to the setting `size`, as small dark spots are common

# The vote
_VOTERS = 30  # outlines
_VOTE_POWER = 5  # an outline's weight is its score over the best score, to this power


class T1Settings(NamedTuple):
    """The settings of the step `t1_tumour`, which explains them."""

    edge: float
    size: float
    largest: float
    reach: float
    texture: float
    central: float
    dark: float
    fluid: float
    agreement: float
    weakest: float


def segment_t1(image: np.ndarray, spacing: Sequence[float], settings: T1Settings) -> np.ndarray:
    """Segment the most likely tumour on a contrast-enhanced T1 slice.

    Parameters
    ----------
    image
        A slice of a head with its skull, in any plane.
    spacing
        The height and the width of a pixel, in mm.
    settings
        The step's settings.

    Returns
    -------
    np.ndarray
        The mask of the tumour. It is empty if nothing is like a mass.
    """
    empty = np.zeros(image.shape, bool)
    head = find_head(on_millimetre_grid(image, spacing), settings.texture)
    if head is None:
        raise WrongScan(T1, "nothing in it looks like brain")
    in_brain = erode(head.brain_distance == 0, _BRAIN_SURFACE)
    if in_brain.any():
        check_dark_fluid(blurred(head.image, DENOISING_SIGMA), in_brain, (1.0, 1.0), T1)
    centres = _candidate_centres(head, settings.reach)
    if not len(centres):
        return empty

    bright, dark = _trace_bright(head, centres), _trace_dark(head, centres)
    scores = np.concatenate(
        [_score_bright(bright, head, settings), _score_dark(dark, head, settings)]
    )
    if scores.max(initial=0) <= settings.weakest:
        return empty

    candidates = Outlines.concatenate([bright.grown(_BRIGHT_MARGIN), dark.grown(_DARK_MARGIN)])
    votes = resampled(_vote(candidates, scores, head.image.shape), image.shape)
    # Of the regions with enough votes, only the one with the highest vote is kept.
    return strongest_components(votes > settings.agreement, votes == votes.max(), 1)


def _candidate_centres(head: Head, reach: float) -> np.ndarray:
    """The points of a square lattice that lie well under the skin, and in or near the brain."""
    is_near_brain = head.brain_distance < _MAX_CENTRE_DISTANCE * reach
    points = np.argwhere(is_near_brain & (head.depth > _MIN_CENTRE_DEPTH))
    # The lattice passes through the central pixel, so that a mirrored image gets the same one.
    from_middle = points - np.array(head.depth.shape) // 2
    return points[(from_middle % _CENTRE_SPACING == 0).all(axis=1)]


def _trace_bright(head: Head, centres: np.ndarray) -> Outlines:
    """Outlines of regions that are brighter than their surroundings."""
    # Without the window, the edges of fluid, bone and fat would outweigh that of the tumour.
    image = head.image.clip(*_BRIGHT_WINDOW)
    return _sharper_half(
        trace_outlines(image, centres, _BRIGHT_RADII, _BRIGHT_EDGE_SIGMA, _BRIGHT_HALF_GRADIENT)
    )


def _trace_dark(head: Head, centres: np.ndarray) -> Outlines:
    """Outlines of regions that are darker than their surroundings."""
    inverted = -head.image.clip(*_DARK_WINDOW)
    return _sharper_half(
        trace_outlines(inverted, centres, _DARK_RADII, _DARK_EDGE_SIGMA, _DARK_HALF_GRADIENT)
    )


def _sharper_half(outlines: Outlines) -> Outlines:
    """The outlines whose edge strength is positive and above the median."""
    strengths = outlines.edge_strengths
    return outlines.select(strengths > max(np.median(strengths), 0))


def _score_bright(outlines: Outlines, head: Head, settings: T1Settings) -> np.ndarray:
    """Score each outline as a mass that enhances, throughout or as a ring."""
    smooth = blurred(head.image, DENOISING_SIGMA)
    is_enhanced = _ramp(smooth, *_ENHANCEMENT_RAMP) * _ramp(head.image, *_NOT_FAT_RAMP)
    enhancement = outlines.mean_inside(is_enhanced)
    unlike_brain = _UNLIKE_BRAIN_CEILING - outlines.mean_inside(head.brain)
    # Fat, marrow and clusters of vessels are bright too, but they are less homogeneous.
    gradient = steepness(head.image, DENOISING_SIGMA)
    heterogeneity = outlines.mean_inside(gradient, _CORE_RINGS) + _HETEROGENEITY_FLOOR
    at_sella = outlines.mean_inside(_ramp(head.depth / head.depth.max(), *_SELLA_RAMP))
    return (
        _score_as_mass(outlines, head, settings)
        * enhancement
        * unlike_brain
        / np.sqrt(heterogeneity)
        * _relative_size(outlines, settings.largest) ** settings.size
        * settings.central**at_sella
        * _surrounded_by_brain(outlines, head) ** _BRIGHT_SURROUNDINGS_POWER
    )


def _score_dark(outlines: Outlines, head: Head, settings: T1Settings) -> np.ndarray:
    """Score each outline as a mass that is darker than brain, not fluid, and on one side only."""
    smooth = blurred(head.image, DENOISING_SIGMA)
    cranial_cavity = head.brain_distance == 0
    is_dark = _ramp(smooth, *_HYPOINTENSITY_RAMP) * cranial_cavity
    is_one_sided = 1 - mirrored(blurred(is_dark, _MIRROR_SIGMA), cranial_cavity)
    fluid_ramp = settings.fluid - _FLUID_HALF_WIDTH, settings.fluid + _FLUID_HALF_WIDTH
    hypointensity = outlines.mean_inside(is_dark * is_one_sided * _ramp(smooth, *fluid_ramp))
    at_ventricles = outlines.mean_inside(_ramp(head.depth / head.depth.max(), *_VENTRICLES_RAMP))
    return (
        _score_as_mass(outlines, head, settings)
        * hypointensity**_HYPOINTENSITY_POWER
        * _surrounded_by_brain(outlines, head)
        * _relative_size(outlines, settings.largest) ** (settings.size + _DARK_EXTRA_SIZE_POWER)
        * settings.dark
        * np.exp(-_VENTRICLES_PENALTY * at_ventricles)
    )


def _score_as_mass(outlines: Outlines, head: Head, settings: T1Settings) -> np.ndarray:
    """The signs that all tumours share: an edge all round, and a place in the cranial cavity."""
    near_brain = outlines.mean_inside(np.exp(-head.brain_distance / settings.reach))
    under_skull = outlines.mean_on_border(_ramp(head.depth, *_UNDER_SKULL_RAMP))
    return (
        outlines.edge_strengths**settings.edge
        * near_brain**_NEAR_BRAIN_POWER
        * under_skull**_UNDER_SKULL_POWER
    )


def _relative_size(outlines: Outlines, largest: float) -> np.ndarray:
    """Each outline's radius, up to `largest` mm, over the reference radius."""
    return np.minimum(outlines.equivalent_radii, largest) / _REFERENCE_RADIUS


def _surrounded_by_brain(outlines: Outlines, head: Head) -> np.ndarray:
    """The fraction of normal brain just outside each outline, plus a floor."""
    surroundings = outlines.grown(_SURROUNDINGS_DISTANCE)
    return surroundings.mean_on_border(head.brain) + _SURROUNDINGS_FLOOR


def _ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """Map `zero` to 0 and `one` to 1, linearly, and clip the result to that range."""
    return np.clip((values - zero) / (one - zero), 0, 1)


def _vote(candidates: Outlines, scores: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's weighted vote from the best outlines, as a fraction of the highest vote.

    Many centres find nearly the same outline, and their vote is more stable than the best of them.
    """
    best = np.argsort(-scores, kind="stable")[:_VOTERS]
    votes = candidates.select(best).votes((scores[best] / scores.max()) ** _VOTE_POWER, shape)
    return votes / votes.max()
