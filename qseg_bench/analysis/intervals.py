"""95% confidence intervals that keep their coverage with few patients."""

import numpy as np
from scipy import special

from qseg_bench.analysis.statistics import ALPHA, mean, standard_error

_LARGEST_CUBED = 1e100


def _skewness_shift(values: np.ndarray) -> np.ndarray:
    """The sample skewness over 6 sqrt(n), which is how far the t statistic is off centre."""
    units, values = len(values), values.clip(-_LARGEST_CUBED, _LARGEST_CUBED)
    if units < 3:
        return np.zeros(values.shape[1:])
    deviations, spread = values - values.mean(axis=0), values.std(axis=0, ddof=1)
    cubes = ((deviations / np.where(spread > 0, spread, 1)) ** 3).sum(axis=0)
    return cubes * units / ((units - 1) * (units - 2)) / (6 * np.sqrt(units))


def _skewed_quantile(quantile: float, shift: np.ndarray) -> np.ndarray:
    """A quantile of Student's t, through the inverse of Hall's cubic transformation."""
    root = np.cbrt(1 + 6 * shift * (quantile - shift))
    return 3 * (quantile - shift) / (root**2 + root + 1)  # (root - 1) / (2 shift), also at 0


def mean_interval(values: np.ndarray, overlap: float = 0.0) -> np.ndarray:
    """The two ends of the interval of each column's mean.

    It is Student's t interval, lengthened on the side of the longer tail where the scores are
    skewed. For overlapping splits, it is Nadeau and Bengio's corrected t interval.
    """
    if len(values) < 2:
        return np.full((2, *values.shape[1:]), np.nan)
    below = above = t = -special.stdtrit(len(values) - 1, ALPHA / 2)
    if not overlap:
        shift = _skewness_shift(values)
        below = np.maximum(t, _skewed_quantile(t, shift))
        above = np.maximum(t, -_skewed_quantile(-t, shift))
    centre, error = mean(values), standard_error(values, overlap)
    error = np.where(np.isinf(centre), 0, error)  # one perfect PSNR makes the mean infinite
    return np.array([centre - below * error, centre + above * error])


def clustered_mean_interval(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The interval of a mean over cases, where `patients` numbers each case's patient from 0.

    The jackknife leaves out one patient at a time. With one case each, it gives `mean_interval`.
    """
    sums, sizes, centre = np.bincount(patients, values), np.bincount(patients), values.mean()
    without_each = (values.sum() - sums) / (values.size - sizes)
    return mean_interval(centre + (sizes.size - 1) * (without_each.mean() - without_each))


def median_interval(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The sign test's interval of a median over cases.

    Under six patients, even the range of the scores covers the median too rarely. The interval
    then spans that range and the interval of the mean.
    """
    sizes = np.bincount(patients)
    units = int(sizes.sum() ** 2 // (sizes**2).sum())  # fewer, if some patients have many cases
    rank = int(np.searchsorted(special.bdtr(np.arange(units + 1), units, 0.5), ALPHA / 2))
    if rank < 1:
        ends = [*values, *clustered_mean_interval(values, patients)]
        return np.array([min(ends), max(ends)])
    outside = (rank - 1) * values.size // units
    return np.sort(values)[[outside, -1 - outside]]
