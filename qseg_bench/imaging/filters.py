"""Grey-level scaling, the adaptive Wiener filter and histogram equalisation."""

import numpy as np

from qseg_bench.compiled import helper, kernel
from qseg_bench.imaging.histogram import Histogram, encode, look_up


def to_bytes(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map [low, high] linearly to 0-255, clipping what lies outside."""

    def scale(values: np.ndarray) -> np.ndarray:
        share = (values.astype(np.float64) - low) / ((high - low) or 1)
        return np.rint(255 * share.clip(0, 1)).astype(np.uint8)

    if image.dtype.kind in "iu" and image.itemsize <= 2:
        codes, levels = encode(image)
        return look_up(scale(levels), codes)
    scaled = np.empty(image.shape, np.uint8)
    for index in np.ndindex(image.shape[:-2]):  # a slice at a time, to spare memory
        scaled[index] = scale(image[index])
    return scaled


@helper
def _row_moments(
    plane: np.ndarray, y: int, size: int, columns: np.ndarray, moments: np.ndarray
) -> None:
    """The mean and variance of the windows centred on row `y`, with zeros beyond the edge."""
    height, width = plane.shape
    reach = size // 2
    sums, squares = columns[0], columns[1]
    for x in range(sums.size):
        sums[x] = squares[x] = 0.0
    inner_sums, inner_squares = sums[reach:], squares[reach:]
    for row in range(max(y - reach, 0), min(y + reach + 1, height)):
        for x in range(width):
            value = np.float64(plane[row, x])
            inner_sums[x] += value
            inner_squares[x] += value * value
    mean, variance = moments[0], moments[1]
    for x in range(width):
        mean[x] = variance[x] = 0.0
    for shift in range(size):
        shifted_sums, shifted_squares = sums[shift:], squares[shift:]
        for x in range(width):
            mean[x] += shifted_sums[x]
            variance[x] += shifted_squares[x]
    for x in range(width):
        mean[x] /= size * size
        variance[x] = variance[x] / (size * size) - mean[x] * mean[x]


@kernel
def _wiener(planes: np.ndarray, size: int, rounded: bool, result: np.ndarray) -> None:
    _, height, width = planes.shape
    columns, moments = np.empty((2, width + size - 1)), np.empty((2, width))
    for z in range(len(planes)):
        noise = 0.0
        for y in range(height):
            _row_moments(planes[z], y, size, columns, moments)
            for x in range(width):
                noise += moments[1, x]
        noise /= height * width
        for y in range(height):
            _row_moments(planes[z], y, size, columns, moments)
            for x in range(width):
                mean, variance = moments[0, x], moments[1, x]
                gain = 1 - noise / variance if variance > noise else 0.0
                value = mean + gain * (planes[z, y, x] - mean)
                result[z, y, x] = np.rint(value) if rounded else value


def wiener(image: np.ndarray, size: int) -> np.ndarray:
    """Lim's adaptive filter, as `scipy.signal.wiener`, on each slice; the type is kept."""
    planes = np.ascontiguousarray(image).reshape(-1, *image.shape[-2:])
    result = np.empty_like(planes)
    _wiener(planes, size, image.dtype.kind in "iu", result)
    return result.reshape(image.shape)


def equalize(histogram: Histogram) -> np.ndarray:
    """The image with each level replaced by round(255 * cdf)."""
    cdf = np.cumsum(histogram.weights) / histogram.pixels
    return histogram.paint(np.rint(255 * cdf).astype(np.uint8))
