"""Steps that give a first estimate of a brain tumour without clustering."""

import warnings

import numpy as np
import scipy  # it loads ndimage on first use, which most commands never reach

from qseg_bench.core.components import step
from qseg_bench.core.errors import DataError
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.core.seeds import generator
from qseg_bench.core.settings import Count, NonNegative
from qseg_bench.imaging.boxes import embed
from qseg_bench.imaging.contours.guide import Guide
from qseg_bench.steps.segmentation.other_patients import Others

_SMALL_WINDOW, _LARGE_WINDOW = 5.0, 15.0  # mm; the sides of the windows of the local means

# The pixel classifier
_TUMOUR_SAMPLES, _HEALTHY_SAMPLES = 300, 900  # training pixels from each scan, at most
_TRAINING_ITERATIONS = 100  # of L-BFGS, at most
_BATCH = 65_536  # pixels that are classified at once, which limits the memory


def _relative_mean(guide: Guide, window: float) -> np.ndarray:
    """The mean grey level in a window of so many mm, divided by the brain's median.

    Pixels outside the brain count as the median.
    """
    image = np.where(guide.region, guide.image / np.float32(guide.median or 1), np.float32(1))
    return scipy.ndimage.uniform_filter(
        image, [2 * int(window / step / 2) + 1 for step in guide.spacing]
    )


def _excess_over_mirror(relative: np.ndarray) -> np.ndarray:
    """How much brighter each pixel is than its mirror image about the middle of the brain's box.

    A mirror image that is darker than the median, such as a ventricle, counts as the median.
    """
    return relative - np.maximum(relative[..., ::-1], 1)


@step
def asymmetry(guide: Guide, *, excess: NonNegative = 0.15) -> Mask:
    """Select the pixels that are brighter than their left-right mirror image.

    Grey levels are first averaged over a window of about 5 mm. This is our reading of the
    symmetry analysis that Darwish et al. compare their method with.

    Parameters
    ----------
    guide
        The image of the brain, from `keep_guide`.
    excess
        How much brighter a pixel must be than both its mirror image and the brain's median grey
        level, as a fraction of that median.

    Returns
    -------
    Mask
        The pixels that may be tumour.

    References
    ----------
    Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819.
    """
    brighter = guide.region & (_excess_over_mirror(_relative_mean(guide, _SMALL_WINDOW)) > excess)
    return Mask(embed(brighter, guide.box, guide.shape))


def _features(guide: Guide) -> np.ndarray:
    """A row for each pixel of the brain: its grey level, two local means and their asymmetries."""
    columns = [_relative_mean(guide, 0)[guide.region] - 1]
    for window in (_SMALL_WINDOW, _LARGE_WINDOW):
        mean = _relative_mean(guide, window)
        columns += [mean[guide.region] - 1, _excess_over_mirror(mean)[guide.region]]
    return np.column_stack(columns)


def _training_pixels(scan: Scan, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features and the labels of a random sample of one scan's pixels."""
    guide, rng = Guide.of(scan), generator(0)
    is_tumour = truth[guide.box][guide.region]
    samples = []
    for in_class, count in ((is_tumour, _TUMOUR_SAMPLES), (~is_tumour, _HEALTHY_SAMPLES)):
        pixels = np.flatnonzero(in_class)
        samples.append(rng.choice(pixels, min(count, pixels.size), replace=False))
    rows = np.concatenate(samples)
    return _features(guide)[rows], is_tumour[rows]


@step
def pixel_classifier(
    scan: Scan, others: Others, *, hidden: Count = 8, patients: Count = 20
) -> Mask:
    """Classify each pixel with a small neural network, trained on other patients' masks.

    The five features are the pixel's grey level, its means over about 5 and 15 mm, and the excess
    of each mean over its left-right mirror image. This is our reading of the neural network that
    Darwish et al. compare their method with.

    Parameters
    ----------
    scan
        An MRI scan whose region is the brain.
    others
        The scans and the ground truth of other patients.
    hidden
        The number of units in the network's one hidden layer.
    patients
        The largest number of other patients' scans to train on.

    Returns
    -------
    Mask
        The pixels whose probability of tumour is above 0.5.

    References
    ----------
    Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819.
    """
    with off_the_clock():
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

    features, labels = map(
        np.concatenate, zip(*others.summaries(_training_pixels, most=patients), strict=True)
    )
    if labels.all() or not labels.any():
        raise DataError("the other patients' masks must show both tumour and healthy tissue")
    network = MLPClassifier(
        (hidden,), solver="lbfgs", max_iter=_TRAINING_ITERATIONS, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(features, labels)

    guide = Guide.of(scan)
    tumour = guide.region.copy()
    rows = _features(guide)
    batches = np.array_split(rows, 1 + len(rows) // _BATCH)
    tumour[guide.region] = np.concatenate([network.predict_proba(b)[:, 1] > 0.5 for b in batches])
    return Mask(embed(tumour, guide.box, guide.shape))
