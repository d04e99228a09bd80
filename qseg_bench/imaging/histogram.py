"""An image as its distinct grey levels and their counts, with the way back to the pixels."""

from collections.abc import Callable, Hashable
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


def encode(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unsigned codes and the level of each code, so that `levels[codes]` is the image."""
    if image.dtype.kind in "iu" and image.itemsize <= 2:
        unsigned = f"u{image.itemsize}"
        levels = np.arange(256**image.itemsize).astype(unsigned).view(image.dtype)
        return image.view(unsigned), levels.astype(np.float64)
    levels, codes = np.unique(image, return_inverse=True)
    return codes.astype(np.uint32).reshape(image.shape), levels.astype(np.float64)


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
        self._used = np.flatnonzero(counts)
        self.values, self._bins = np.unique(levels[self._used], return_inverse=True)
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
