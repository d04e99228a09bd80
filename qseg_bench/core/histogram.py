"""An image as its distinct grey levels and their counts, with the way back to the pixels."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")

_CHUNK = 1 << 16  # pixels; NumPy widens an index to eight bytes, so a volume is taken in pieces


def chunks(size: int) -> Iterator[slice]:
    """Pieces of a flat image that are small enough to stay in the processor's cache."""
    return (slice(start, start + _CHUNK) for start in range(0, size, _CHUNK))


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]`, without an index array of eight bytes a pixel."""
    flat, result = codes.ravel(), np.empty(codes.size, table.dtype)
    for chunk in chunks(flat.size):
        table.take(flat[chunk], out=result[chunk], mode="clip")
    return result.reshape(codes.shape)


@cache
def _every_level(kind: np.dtype) -> np.ndarray:
    return np.arange(256**kind.itemsize).astype(f"u{kind.itemsize}").view(kind).astype(np.float64)


def encode(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unsigned codes and the level of each code, so that `levels[codes]` is the image."""
    if image.dtype.kind in "iu" and image.itemsize <= 2:
        return image.view(np.uint16 if image.itemsize == 2 else np.uint8), _every_level(image.dtype)
    levels, codes = np.unique(image, return_inverse=True)
    return codes.astype(np.uint32, copy=False).reshape(image.shape), np.asarray(levels, float)


def quantile(image: np.ndarray, share: float, region: np.ndarray | None = None) -> float:
    """As `Histogram.quantile`, but without sorting an image of floats."""
    if image.dtype.kind != "f":
        return Histogram.of(image, region).quantile(share)
    pixels = image if region is None else image[region]
    return float(np.quantile(pixels, share, method="inverted_cdf"))


class Histogram:
    """An image's distinct grey levels with their pixel counts. `Histogram.of(image)` makes one.

    Parameters
    ----------
    codes
        An unsigned number for each pixel.
    levels
        The grey level of each code, so that `levels[codes]` is the image.
    region
        If it is given, only these pixels are counted.

    Attributes
    ----------
    values
        The grey levels that occur, ascending. Each is one bin, so no bin is empty.
    weights
        The number of pixels in each bin.
    pixels
        The number of pixels in all.
    """

    def __init__(
        self, codes: np.ndarray, levels: np.ndarray, region: np.ndarray | None = None
    ) -> None:
        self.codes = codes
        self.region = region
        self._code_count = levels.size
        counts = self._count_codes(region)
        self._used = np.flatnonzero(counts)
        self.values, self.weights = levels[self._used], counts[self._used].astype(float)
        self.pixels = float(self.weights.sum())
        self._bins: np.ndarray | None = None  # each used code's bin, where that is not its place
        if not (self.values[1:] > self.values[:-1]).all():
            self.values, self._bins = np.unique(self.values, return_inverse=True)
            self.weights = self._per_bin(counts)
        self._memory: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts without what `once` has kept, which is large and can hold the truth."""
        return vars(self) | {"_memory": {}}

    @classmethod
    def of(cls, image: np.ndarray, region: np.ndarray | None = None) -> "Histogram":
        """The histogram of an image, or of its pixels in `region`."""
        return cls(*encode(image), region)

    def _count_codes(self, within: np.ndarray | None) -> np.ndarray:
        codes = self.codes.ravel() if within is None else self.codes[within]
        if self._code_count > _CHUNK:  # the counts of each piece would be longer than the piece
            return np.bincount(codes, minlength=self._code_count)
        counts = np.zeros(self._code_count, np.int64)
        for chunk in chunks(codes.size):
            counts += np.bincount(codes[chunk], minlength=counts.size)
        return counts

    def _per_bin(self, per_code: np.ndarray) -> np.ndarray:
        counts = per_code[self._used].astype(float)
        return counts if self._bins is None else np.bincount(self._bins, counts)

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
        table[self._used] = per_bin if self._bins is None else per_bin[self._bins]
        painted = look_up(table, self.codes[view])
        if self.region is not None:
            painted *= self.region[view]
        return painted

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Cache a result that depends on the histogram alone, for all methods and repeats."""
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
