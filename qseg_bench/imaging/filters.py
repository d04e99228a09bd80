"""Grey-level scaling, resampling, the Wiener and Laplacian filters, and equalisation."""

import numpy as np
from PIL import Image

from qseg_bench.compiled import helper, kernel
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.imaging.scan import single_slice


@kernel
def _scale(values: np.ndarray, low: float, factor: float) -> np.ndarray:
    scaled = np.empty(values.size, np.uint8)
    for i in range(values.size):
        # Through float32, a half is a half at any bit depth, and so rounds the same way.
        level = np.rint(np.float32((values[i] - low) * factor))
        level = level if level > 0 else np.float32(0)
        scaled[i] = np.int32(level if level < 255 else np.float32(255))
    return scaled


def to_bytes(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map [low, high] linearly to 0-255, clipping what lies outside."""
    factor = 255 / (float(high) - float(low) or 1)
    return _scale(image.ravel(), float(low), factor).reshape(image.shape)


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


@kernel
def _sharpen(
    framed: np.ndarray,
    amount: np.float32,
    low: np.float32,
    high: np.float32,
    rounded: bool,
    result: np.ndarray,
) -> None:
    for y in range(len(result)):
        above, row, below, out = framed[y], framed[y + 1], framed[y + 2], result[y]
        for x in range(out.size):
            own = np.float32(row[x + 1])
            upright = np.float32(above[x + 1]) + np.float32(below[x + 1])
            around = upright + (np.float32(row[x]) + np.float32(row[x + 2]))
            value = own - amount * (around - np.float32(4) * own)
            value = value if value > low else low
            value = value if value < high else high
            out[x] = np.int32(np.rint(value)) if rounded else value


def sharpen(image: np.ndarray, amount: float) -> np.ndarray:
    """The image less its 4-neighbour Laplacian, within its own range and type."""
    result = np.empty(image.shape, image.dtype)
    gain, low, high = np.array([amount, image.min(), image.max()], np.float32)
    _sharpen(np.pad(image, 1, "edge"), gain, low, high, image.dtype.kind in "iu", result)
    return result


def resized(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Bilinear, and averaging where it shrinks; float32."""
    picture = Image.fromarray(single_slice(image).astype(np.float32, copy=False))
    return np.array(picture.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def equalize(histogram: Histogram) -> np.ndarray:
    """The image with each level replaced by round(255 * cdf)."""
    cdf = np.cumsum(histogram.weights) / histogram.pixels
    return histogram.paint(np.rint(255 * cdf).astype(np.uint8))
