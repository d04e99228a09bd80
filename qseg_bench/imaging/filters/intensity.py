"""Grey-level scaling, the Wiener filter and histogram equalisation."""

import numpy as np

from qseg_bench.core.histogram import Histogram, chunks
from qseg_bench.imaging.boxes import as_volume


def grey_range(image: np.ndarray) -> tuple[float, float]:
    """Return the lowest and the highest grey level of an image."""
    return float(image.min()), float(image.max())


def to_bytes(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map a range of grey levels linearly to 0-255.

    Parameters
    ----------
    image
        An image of any shape and numeric type.
    low, high
        The grey levels that become 0 and 255. Levels outside this range are clipped.

    Returns
    -------
    numpy.ndarray
        An 8-bit image.
    """
    flat, scaled = image.ravel(), np.empty(image.size, np.uint8)
    factor = 255 / (float(high) - float(low) or 1)
    for chunk in chunks(flat.size):
        # float32 drops tiny errors, so that a value at x.5 rounds alike at every bit depth.
        levels = ((flat[chunk] - np.float64(low)) * factor).astype(np.float32)
        scaled[chunk] = np.rint(levels, out=levels).clip(0, 255, out=levels)
    return scaled.reshape(image.shape)


def _window_means(plane: np.ndarray, size: int) -> np.ndarray:
    """The mean of the square around each pixel. Its sums are exact for whole numbers."""
    padded, (height, width) = np.pad(plane, size // 2), plane.shape
    down = padded[:height].copy()
    for shift in range(1, size):
        down += padded[shift : shift + height]
    sums = down[:, :width].copy()
    for shift in range(1, size):
        sums += down[:, shift : shift + width]
    return sums / size**2


def wiener(image: np.ndarray, size: int) -> np.ndarray:
    """Reduce noise with the adaptive Wiener filter, as `scipy.signal.wiener` does.

    Each slice is filtered separately. Its noise variance is estimated as the mean of its local
    variances. Pixels beyond the edge count as 0.

    Parameters
    ----------
    image
        A 2-D or 3-D image.
    size
        The side of the square window, in pixels. It must be odd.

    Returns
    -------
    numpy.ndarray
        The filtered image, with the same data type. Integers are rounded.

    References
    ----------
    Lim 1990, Two-Dimensional Signal and Image Processing.
    """
    result = np.empty_like(planes := as_volume(image))
    for stored, filtered in zip(planes, result, strict=True):
        # Bytes are summed as integers, which is faster, as long as the sums cannot overflow.
        plane = stored.astype(np.int32 if image.itemsize == 1 and size < 180 else float)
        mean = _window_means(plane, size)
        variance = _window_means(plane * plane, size) - mean * mean
        noise = max(variance.mean(), np.finfo(float).tiny)
        value = 1 - noise / np.maximum(variance, noise, out=variance)
        value *= plane - mean
        value += mean
        filtered[:] = np.rint(value) if image.dtype.kind in "iu" else value
    return result.reshape(image.shape)


def equalize(histogram: Histogram) -> np.ndarray:
    """Equalise an image's histogram.

    Parameters
    ----------
    histogram
        The histogram of the image.

    Returns
    -------
    numpy.ndarray
        An 8-bit image in which each grey level is replaced by round(255 * cdf), where cdf is the
        cumulative distribution. It is 0 outside the histogram's region.
    """
    cdf = np.cumsum(histogram.weights) / histogram.pixels
    return histogram.paint(np.rint(255 * cdf).astype(np.uint8))
