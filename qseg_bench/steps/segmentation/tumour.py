"""Steps that find a brain tumour without labels or trained weights."""

from typing import Annotated

import numpy as np
from annotated_types import Interval

from qseg_bench.anatomy.brain.flair_tumour import FlairSettings, segment_flair
from qseg_bench.anatomy.brain.scan_checks import FLAIR, T1, check_head
from qseg_bench.anatomy.brain.t1_tumour import T1Settings, segment_t1
from qseg_bench.core.components import step
from qseg_bench.core.errors import DataError
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.core.settings import Share
from qseg_bench.imaging.filters.outliers import without_outliers
from qseg_bench.steps.preprocessing.brain import strip_skull

Length = Annotated[float, Interval(ge=0, le=30)]
Scale = Annotated[float, Interval(ge=1, le=100)]
Factor = Annotated[float, Interval(ge=0, le=20)]

_MAX_NEGATIVE_FRACTION = 0.1  # of the brain's voxels; interpolation leaves a few under 0


def _brain(scan: Scan) -> np.ndarray:
    has_brain = scan.region is not None and not scan.interpretation.has_padding
    return (scan if has_brain else strip_skull(scan, cavity=False)).inside


def _check_starts_at_zero(levels: np.ndarray) -> None:
    if np.mean(levels < 0) > _MAX_NEGATIVE_FRACTION:
        raise DataError("flair_tumour needs MRI grey levels that start at 0, not z-scores or HU")


@step
def flair_tumour(
    scan: Scan,
    *,
    level: Share = 0.33,
    blur: Length = 4.0,
    symmetry: Share = 0.75,
    satellite: Share = 0.3,
    neck: Length = 3.0,
    cleft: Length = 4.0,
    margin: Length = 10.0,
    weakest: Factor = 4.0,
) -> Mask:
    """Segment the whole tumour in a FLAIR volume or axial slice, without labels.

    The scan is corrected for its bias field. The seed is the strongest bright region that the
    other side of the brain lacks. A threshold between normal tissue and the seed then gives the
    tumour's border, and the necrotic core is filled. This is qseg's own method.

    Parameters
    ----------
    scan
        FLAIR with grey levels that start at 0. Its region is the brain; if it has none,
        `strip_skull` finds it. A scan that is recognised as T1, T2, CT or another body part is
        refused.
    level
        The threshold, as a fraction of the way from normal tissue to the seed's median brightness.
    blur
        Standard deviation of the Gaussian smoothing before the seed is found, in mm.
    symmetry
        The fraction of the left-right mirror image that is subtracted before the seed is found.
    satellite
        The smallest strength of a further region that is kept, as a fraction of the strongest
        region's. Strength is the one-sided brightness, summed over the region.
    neck
        Radius of the morphological opening that removes thin bright structures such as cortex,
        in mm.
    cleft
        Radius of the morphological closing that fills gaps in the tumour, in mm.
    margin
        The distance from the tumour beyond which tissue counts as normal in the fit of the bias
        field, in mm.
    weakest
        How much brighter than normal tissue a tumour's core must be, in standard deviations of
        normal tissue. The core must be 8 mm thick. With 0, every scan gets a tumour.

    Returns
    -------
    Mask
        The tumour with its oedema. It is empty if nothing is clearly brighter than normal tissue.
    """
    brain = None  # stripping the skull waits for the check of the head, unless it is needed here
    if not scan.hounsfield and scan.image.min() < 0 < np.ptp(scan.image):
        _check_starts_at_zero(scan.image[brain := _brain(scan)])
    check_head(scan, FLAIR)
    settings = FlairSettings(level, blur, symmetry, satellite, neck, cleft, margin, weakest)
    brain = _brain(scan) if brain is None else brain
    return Mask(segment_flair(without_outliers(scan.image), brain, scan.spacing, settings))


@step
def t1_tumour(
    scan: Scan,
    *,
    edge: Factor = 3.0,
    size: Factor = 1.5,
    largest: Scale = 25.0,
    reach: Scale = 12.0,
    texture: Factor = 2.5,
    central: Factor = 1.5,
    dark: Factor = 4.0,
    fluid: Share = 0.5,
    agreement: Share = 0.3,
    weakest: Factor = 0.04,
) -> Mask:
    """Segment the tumour on one contrast-enhanced T1 slice, without labels.

    Closed outlines are traced around many centres. Each is scored by a product of radiological
    signs, as a bright (enhancing) mass or as a dark one, and the best outlines vote on each pixel.
    This is qseg's own method.

    Parameters
    ----------
    scan
        One slice of a head with its skull, in any plane. A scan that is recognised as T2, CT or
        another body part is refused.
    edge
        Exponent of an outline's edge strength in its score. A higher one favours sharp borders.
    size
        Exponent of an outline's radius in its score. A dark mass gets this exponent plus 1.
    largest
        The radius beyond which a larger outline scores no better, in mm.
    reach
        The distance outside the brain's convex hull over which a pixel's weight in the score
        falls by a factor of e, in mm. Centres are tried up to twice as far out.
    texture
        The largest gradient magnitude in normal brain, as a multiple of its typical one.
    central
        Factor on the score of a bright mass at the centre of the head, where the pituitary lies.
    dark
        Factor on the score of a dark mass. With 0, only bright masses are found.
    fluid
        The grey level under which a dark region is taken for fluid, as a fraction of normal
        brain's grey level.
    agreement
        The vote that a pixel needs, as a fraction of the highest vote.
    weakest
        The score that the best outline needs, without unit. Half of the tumours score over 0.15.
        A higher value gives fewer masks on healthy slices, and misses more faint tumours.

    Returns
    -------
    Mask
        One tumour. It is empty if nothing is like a mass.
    """
    if scan.image.ndim != 2:
        raise DataError("t1_tumour takes one slice, not a volume: save the slice with the tumour")
    check_head(scan, T1)
    settings = T1Settings(
        edge, size, largest, reach, texture, central, dark, fluid, agreement, weakest
    )
    return Mask(segment_t1(without_outliers(scan.image), scan.spacing, settings))
