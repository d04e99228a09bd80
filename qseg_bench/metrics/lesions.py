"""What a clinician reads off a mask: how large the lesions are, and how many were found."""

import numpy as np

from qseg_bench.core.components import NON_NEGATIVE, metric
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.imaging.boxes import bounding_box
from qseg_bench.imaging.regions import numbered_regions, pixel_size
from qseg_bench.metrics.overlap import overlap


@metric(None, limits=NON_NEGATIVE, uses_spacing=True)
def volume(mask: Mask, scan: Scan) -> float:
    """The volume of the prediction in mL, or on a slice its area in cm².

    Parameters
    ----------
    mask
        The prediction.
    scan
        The image, which gives the spacing in mm.
    """
    return np.count_nonzero(mask.pixels) * pixel_size(scan.spacing)


@metric(None, uses_spacing=True)
def volume_error(mask: Mask, truth: np.ndarray, scan: Scan) -> float:
    """The predicted volume minus the true one in mL, or on a slice in cm².

    Its mean is a method's bias: positive if the masks are too large. Errors of opposite signs
    cancel, so compare methods by `absolute_volume_error`.

    Parameters
    ----------
    mask
        The prediction.
    truth
        The ground truth.
    scan
        The image, which gives the spacing in mm.
    """
    _, predicted, true, _ = overlap(mask, truth)
    return (predicted - true) * pixel_size(scan.spacing)


@metric("lower", limits=NON_NEGATIVE, uses_spacing=True)
def absolute_volume_error(mask: Mask, truth: np.ndarray, scan: Scan) -> float:
    """The absolute difference of the predicted and the true volume in mL, or on a slice in cm².

    Parameters
    ----------
    mask
        The prediction.
    truth
        The ground truth.
    scan
        The image, which gives the spacing in mm.
    """
    return abs(volume_error(mask, truth, scan))


def _touched_and_not(regions: np.ndarray, other: np.ndarray) -> tuple[int, int]:
    """How many of a mask's regions overlap the other mask, and how many do not."""
    box = bounding_box(regions)
    numbers, count = numbered_regions(regions[box])
    touched = int(np.count_nonzero(np.unique(numbers[other[box]])))
    return touched, count - touched


@metric("higher", limits=NON_NEGATIVE)
def lesions_found(mask: Mask, truth: np.ndarray) -> float:
    """The number of true lesions that the prediction overlaps, by at least one pixel.

    A lesion is a connected region of any size, in which pixels may touch at a corner. A mask that
    covers everything finds every lesion, so read this together with `dice`.

    Parameters
    ----------
    mask
        The prediction.
    truth
        The ground truth.
    """
    return _touched_and_not(truth, mask.pixels)[0]


@metric("lower", limits=NON_NEGATIVE)
def lesions_missed(mask: Mask, truth: np.ndarray) -> float:
    """The number of true lesions that the prediction does not overlap.

    Parameters
    ----------
    mask
        The prediction.
    truth
        The ground truth.
    """
    return _touched_and_not(truth, mask.pixels)[1]


@metric("lower", limits=NON_NEGATIVE)
def lesions_invented(mask: Mask, truth: np.ndarray) -> float:
    """The number of predicted regions that overlap no true lesion (false positive lesions).

    Parameters
    ----------
    mask
        The prediction.
    truth
        The ground truth.
    """
    return _touched_and_not(mask.pixels, truth)[1]
