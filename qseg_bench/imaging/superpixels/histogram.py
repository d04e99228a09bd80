"""The histogram of the superpixels' mean grey levels.

Clustering steps work on this histogram. Metrics also need the original pixels in each of its bins,
which `contents` gives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from qseg_bench.core.compiled import kernel
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.runtime.processes import results_of
from qseg_bench.core.scan import Scan
from qseg_bench.imaging.boxes import as_volume

ScoredOn = Literal["pixels", "means"]


@kernel
def _means(labels: np.ndarray, image: np.ndarray, within: np.ndarray, size: int) -> np.ndarray:
    """Return the mean of each label over the pixels in `within`, or over all if that is empty."""
    counts, sums = np.zeros(size), np.zeros(size)
    for i in range(labels.size):
        if within.size == 0 or within[i]:
            counts[labels[i]] += 1
            sums[labels[i]] += image[i]
    for label in range(size):
        sums[label] /= max(counts[label], 1.0)
    return sums


def _mean_levels(labels: np.ndarray, image: np.ndarray, region: np.ndarray | None) -> np.ndarray:
    """Return the mean grey level of each label, over its pixels in the region."""
    if labels.shape != image.shape:
        raise ValueError("the image has changed its size since its superpixels were found")
    within = np.empty(0, bool) if region is None else region.ravel()
    return _means(labels.ravel(), image.ravel(), within, int(labels.max()) + 1)


class Superpixels(Histogram):
    """A histogram in which each pixel has the mean grey level of its superpixel.

    Parameters
    ----------
    labels
        The superpixel of each pixel.
    image
        The grey image.
    grey
        The histogram of the image itself. If it has a region, only pixels in that region count
        toward the means.
    """

    def __init__(self, labels: np.ndarray, image: np.ndarray, grey: Histogram) -> None:
        super().__init__(labels, _mean_levels(labels, image, grey.region), grey.region)
        self.grey = grey


@dataclass(frozen=True, eq=False, kw_only=True)
class SuperpixelScan(Scan):
    """A scan with superpixel labels. Clustering steps see the superpixels' mean grey levels."""

    labels: np.ndarray
    scored_on: ScoredOn = "pixels"

    @cached_property
    def histogram(self) -> Histogram:
        grey = self.grey_histogram()  # this also refuses an empty region
        if self.scored_on == "pixels":
            return Superpixels(self.labels, self.image, grey)
        # Metrics take a plain histogram's values for the pixels themselves.
        means = _mean_levels(self.labels, self.image, self.region)
        return Histogram(self.labels, means, self.region)


def with_superpixels(
    scan: Scan, label_slice: Callable[[np.ndarray], np.ndarray], scored_on: ScoredOn
) -> Scan:
    """Divide each slice of a scan into superpixels.

    Parameters
    ----------
    scan
        A slice or a volume.
    label_slice
        A function that takes one slice and returns its superpixel labels, counted from 1.
    scored_on
        Whether metrics measure the original "pixels" or the superpixels' "means".

    Returns
    -------
    Scan
        The scan with its labels. No label occurs in two slices.
    """
    labels, count = np.empty(scan.image.shape, np.uint32), 0
    calls = [partial(label_slice, plane) for plane in as_volume(scan.image)]
    for plane, found in zip(
        as_volume(labels), results_of(calls, "Finding superpixels"), strict=True
    ):
        plane[:] = found
        plane += count
        count = int(plane.max())
    return SuperpixelScan(
        scan.image, scan.spacing, scan.hounsfield, scan.region, labels=labels, scored_on=scored_on
    )


def grey_levels(histogram: Histogram) -> Histogram:
    """Return the histogram of the original pixels, also if `histogram` is of superpixels."""
    return histogram.grey if isinstance(histogram, Superpixels) else histogram


class Contents(NamedTuple):
    """The original grey levels of the pixels in each bin of a histogram.

    Parameters
    ----------
    starts, levels
        Bin b holds the distinct grey levels `levels[starts[b]:starts[b + 1]]`, in ascending order.
    counts
        The cumulative number of pixels along `levels`, starting at 0.
    offsets
        The cumulative sum, starting at 0, of each pixel's grey level minus its bin's value.
    scatter
        For each bin, the sum of the squared differences between its pixels and its value.
    """

    starts: np.ndarray
    levels: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray
    scatter: np.ndarray


def contents(histogram: Histogram) -> Contents:
    """Return the original grey levels in each bin. They are computed once for each histogram."""
    return histogram.once(Contents, lambda: _contents(histogram))


def _contents(histogram: Histogram) -> Contents:
    size, grey = histogram.values.size, grey_levels(histogram)
    bins, levels, counts = np.arange(size), histogram.values, histogram.weights
    if grey is not histogram:
        pairs = histogram.paint(bins * grey.values.size)
        pairs += grey.paint(np.arange(grey.values.size))
        inside = ... if histogram.region is None else histogram.region
        pairs, counts = np.unique(pairs[inside], return_counts=True)
        bins, levels = pairs // grey.values.size, grey.values[pairs % grey.values.size]
    offsets = levels - histogram.values[bins]
    return Contents(
        np.searchsorted(bins, np.arange(size + 1)),
        levels,
        np.cumsum(np.r_[0.0, counts]),
        np.cumsum(np.r_[0.0, counts * offsets]),
        np.bincount(bins, counts * offsets**2),
    )


def hidden_error(histogram: Histogram) -> float:
    """Return the sum of squared differences between pixels and their superpixels' means, or 0."""
    return float(contents(histogram).scatter.sum()) if isinstance(histogram, Superpixels) else 0.0
