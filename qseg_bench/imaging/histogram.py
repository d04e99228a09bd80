"""An image as its distinct grey levels and their counts, with the way back to the pixels."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from qseg_bench.compiled import kernel

Value = TypeVar("Value")


@kernel
def _count(codes: np.ndarray, within: np.ndarray, size: int) -> np.ndarray:
    # np.bincount would first widen every pixel to eight bytes.
    counts = np.zeros(size, np.int64)
    if within.size:
        for i in range(codes.size):
            counts[codes[i]] += within[i]
    else:
        for code in codes:
            counts[code] += 1
    return counts


@kernel
def _look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    result = np.empty(codes.size, table.dtype)
    for i in range(codes.size):
        result[i] = table[codes[i]]
    return result


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]`, without an index array of eight bytes a pixel."""
    return _look_up(table, codes.ravel()).reshape(codes.shape)


@kernel
def _sort_keys(bits: np.ndarray) -> np.ndarray:
    """Each float32's bits, turned so that they sort as it does, above its position."""
    keys = np.empty(bits.size, np.int64)
    for i in range(bits.size):
        size = np.int64(bits[i] & 0x7FFFFFFF)
        keys[i] = ((-size if bits[i] < 0 else size) << 32) | i
    return keys


@kernel
def _number(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes, levels, count = np.empty(keys.size, np.uint32), np.empty(keys.size), 0
    for i in range(keys.size):
        position = keys[i] & 0xFFFFFFFF
        if i == 0 or keys[i] >> 32 != keys[i - 1] >> 32:
            levels[count] = values[position]
            count += 1
        codes[position] = count - 1
    return codes, levels[:count].copy()


@cache
def _every_level(kind: np.dtype) -> np.ndarray:
    return np.arange(256**kind.itemsize).astype(f"u{kind.itemsize}").view(kind).astype(np.float64)


def encode(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unsigned codes and the level of each code, so that `levels[codes]` is the image."""
    if image.dtype.kind in "iu" and image.itemsize <= 2:
        return image.view(f"u{image.itemsize}"), _every_level(image.dtype)
    if image.dtype == np.float32:  # sorting keys is several times faster than an argsort
        keys = _sort_keys(image.ravel().view(np.int32))
        keys.sort()
        codes, levels = _number(keys, image.ravel())
    else:
        levels, codes = np.unique(image, return_inverse=True)
    return codes.astype(np.uint32, copy=False).reshape(image.shape), levels.astype(np.float64)


def quantile(image: np.ndarray, share: float, region: np.ndarray | None = None) -> float:
    """As `Histogram.quantile`, but without sorting an image of floats."""
    if image.dtype.kind != "f":
        return Histogram.of(image, region).quantile(share)
    pixels = image if region is None else image[region]
    return float(np.quantile(pixels, share, method="inverted_cdf"))


class Histogram:
    """`values`, ascending, with their pixel counts, `weights`. No bin is empty.

    A pixel's grey level is `levels[codes]`. Only pixels in `region` count, if there is one.
    """

    def __init__(
        self, codes: np.ndarray, levels: np.ndarray, region: np.ndarray | None = None
    ) -> None:
        self.codes = codes
        self.region = region
        self._code_count = levels.size
        counts = self._count_codes(region)
        self._used = np.flatnonzero(counts > 0)
        self.values, self._bins = levels[self._used], np.arange(self._used.size)
        if (self.values[1:] <= self.values[:-1]).any():
            self.values, self._bins = np.unique(self.values, return_inverse=True)
        self.weights = self._per_bin(counts)
        self.pixels = float(self.weights.sum())
        self._memory: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, image: np.ndarray, region: np.ndarray | None = None) -> "Histogram":
        return cls(*encode(image), region)

    def _count_codes(self, within: np.ndarray | None) -> np.ndarray:
        flags = np.empty(0, bool) if within is None else within.ravel()
        return _count(self.codes.ravel(), flags, self._code_count)

    def _per_bin(self, per_code: np.ndarray) -> np.ndarray:
        return np.bincount(self._bins, per_code[self._used], self.values.size)

    def weights_within(self, mask: np.ndarray) -> np.ndarray:
        """How many of each bin's pixels lie in `mask`."""
        within = mask if self.region is None else mask & self.region
        return self._per_bin(self._count_codes(within))

    def quantile(self, share: float) -> float:
        """The lowest level with at least this share of the pixels at or under it."""
        return float(self.values[np.searchsorted(np.cumsum(self.weights), share * self.pixels)])

    def paint(self, per_bin: np.ndarray, view: Any = ...) -> np.ndarray:
        """The image, or the part `view` of it, with one new value a bin; 0 outside the region."""
        table = np.zeros(self._code_count, per_bin.dtype)
        table[self._used] = per_bin[self._bins]
        painted = look_up(table, self.codes[view])
        if self.region is not None:
            painted *= self.region[view]
        return painted

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What depends on the histogram alone is computed once for all methods and repeats."""
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]


def otsu_threshold(histogram: Histogram) -> float:
    """The brightest level of the darker of Otsu's two classes."""
    if histogram.values.size < 2:
        return -np.inf
    counts = np.cumsum(histogram.weights)[:-1]
    mean = np.average(histogram.values, weights=histogram.weights)
    sums = np.cumsum(histogram.weights * (histogram.values - mean))[:-1]
    return float(histogram.values[np.argmax(sums**2 / (counts * (histogram.pixels - counts)))])
