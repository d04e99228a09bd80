"""Binary morphology in 2-D and 3-D, on a mask's runs of pixels along its rows.

Pixels are connected through their faces. With `by_slice`, a volume is a stack of separate images.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qseg_bench.compiled import helper, kernel

Box = tuple[slice, ...]


def as_volume(image: np.ndarray) -> np.ndarray:
    """Contiguous and with three axes, so that one kernel serves images and volumes."""
    return np.ascontiguousarray(image).reshape(-1, *image.shape[-2:])


def bounding_box(mask: np.ndarray, margin: int = 0) -> Box:
    """The smallest box around the mask, widened within the image; all of it for an empty mask."""
    plane = np.logical_or.reduce(mask) if mask.ndim == 3 else mask
    profiles: list[Any] = [mask.any(axis=(1, 2))] if mask.ndim == 3 else []
    profiles += [plane.any(axis=1), plane.any(axis=0)]
    ends = [(int(p.argmax()), p.size - int(p[::-1].argmax()), p.size) for p in profiles]
    return tuple(slice(max(a - margin, 0), min(b + margin, size)) for a, b, size in ends)


def embed(part: np.ndarray, box: Box, shape: tuple[int, ...]) -> np.ndarray:
    """An image of zeros with `part` in `box`."""
    whole = np.zeros(shape, part.dtype)
    whole[box] = part
    return whole


@kernel
def _find_runs(volume: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each run's start and stop. Row r, counted through all slices, has first[r]:first[r + 1]."""
    depth, height, width = volume.shape
    first = np.zeros(depth * height + 1, np.int64)
    for r in range(depth * height):
        row = volume[r // height, r % height]
        starts = np.int32(row[0] != 0)
        for x in range(width - 1):
            starts += np.int32((row[x + 1] != 0) & (row[x] == 0))
        first[r + 1] = first[r] + starts
    runs = np.empty((first[-1], 2), np.int32)
    for r in range(depth * height):
        row, x = volume[r // height, r % height], 0
        for run in range(first[r], first[r + 1]):
            while row[x] == 0:
                x += 1
            runs[run, 0] = x
            while x < width and row[x] != 0:
                x += 1
            runs[run, 1] = x
    return runs, first


@helper
def _root(parent: np.ndarray, run: int) -> int:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@kernel
def _connect(runs: np.ndarray, first: np.ndarray, height: int, by_slice: bool) -> np.ndarray:
    """Each run's component, numbered in the order in which they are met."""
    parent = np.empty(len(runs), np.int64)
    for r in range(first.size - 1):
        for run in range(first[r], first[r + 1]):
            parent[run] = run
        for other in (r - 1 if r % height else -1, -1 if by_slice else r - height):
            a, b = first[r], first[max(other, 0)]
            while other >= 0 and a < first[r + 1] and b < first[other + 1]:
                if runs[a, 0] < runs[b, 1] and runs[b, 0] < runs[a, 1]:
                    one, two = _root(parent, a), _root(parent, b)
                    parent[max(one, two)] = min(one, two)
                a, b = (a + 1, b) if runs[a, 1] < runs[b, 1] else (a, b + 1)
    count = 0
    for run in range(len(runs)):  # a parent comes before its child, so it is numbered already
        is_root = parent[run] == run
        parent[run] = count if is_root else parent[parent[run]]
        count += is_root
    return parent


@helper
def _fill(row: np.ndarray, start: int, stop: int, value: int) -> None:
    part = row[start:stop]
    for x in range(part.size):
        part[x] = value


@kernel
def _paint(runs: np.ndarray, row_of: np.ndarray, values: np.ndarray, rows: np.ndarray) -> None:
    for run in range(len(runs)):
        if values[run]:
            _fill(rows[row_of[run]], runs[run, 0], runs[run, 1], values[run])


@kernel
def _run_sums(runs: np.ndarray, row_of: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(runs))
    for run in range(len(runs)):
        total = 0.0
        for value in rows[row_of[run], runs[run, 0] : runs[run, 1]]:
            total += value
        sums[run] = total
    return sums


class Components:
    """A mask's connected components, in raster order, with `sizes` in pixels."""

    def __init__(self, mask: np.ndarray, by_slice: bool = False) -> None:
        self.shape = mask.shape
        self._is_planar = by_slice or mask.ndim == 2
        self._runs, first = _find_runs(as_volume(mask).view(np.uint8))
        self._rows = np.repeat(np.arange(first.size - 1), np.diff(first))
        self._labels = _connect(self._runs, first, mask.shape[-2], by_slice)
        self.sizes = self._total(self._runs[:, 1] - self._runs[:, 0]).astype(np.int64)

    def __len__(self) -> int:
        return self.sizes.size

    def _total(self, per_run: np.ndarray) -> np.ndarray:
        return np.bincount(self._labels, per_run)

    def sums(self, image: np.ndarray) -> np.ndarray:
        """The sum of `image` over each component."""
        rows = np.ascontiguousarray(image).reshape(-1, self.shape[-1])
        return self._total(_run_sums(self._runs, self._rows, rows))

    def at_border(self) -> np.ndarray:
        """Whether each component touches the edge of the image."""
        slices, rows = np.divmod(self._rows, self.shape[-2])
        touches = (self._runs[:, 0] == 0) | (self._runs[:, 1] == self.shape[-1])
        touches |= (rows == 0) | (rows == self.shape[-2] - 1)
        if not self._is_planar:
            touches |= (slices == 0) | (slices == self.shape[0] - 1)
        return self._total(touches) > 0

    def paint(self, values: np.ndarray) -> np.ndarray:
        """An image with one value a component, and 0 elsewhere. Flags give a mask."""
        image = np.zeros(self.shape, values.dtype)
        _paint(self._runs, self._rows, values[self._labels], image.reshape(-1, self.shape[-1]))
        return image


def largest_components(mask: np.ndarray, count: int = 1) -> np.ndarray:
    parts = Components(mask)
    largest = np.argsort(-parts.sizes, kind="stable")[:count]
    return parts.paint(np.isin(np.arange(len(parts)), largest))


def strongest_components(mask: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """The components that hold some weight, and at least `share` as much as the heaviest."""
    parts = Components(mask)
    sums = parts.sums(weights)
    return parts.paint((sums > 0) & (sums >= share * sums.max(initial=0)))


def clear_border(mask: np.ndarray, by_slice: bool = False) -> np.ndarray:
    """The mask without the components that touch the edge of the image."""
    parts = Components(mask, by_slice)
    return parts.paint(~parts.at_border())


def fill_holes(mask: np.ndarray, by_slice: bool = False) -> np.ndarray:
    filled = clear_border(~mask, by_slice)
    filled |= mask
    return filled


@kernel
def _stamp(runs: np.ndarray, first: np.ndarray, ball: np.ndarray, result: np.ndarray) -> None:
    depth, height, width = result.shape
    for r in range(depth * height):
        for line in range(len(ball) if first[r + 1] > first[r] else 0):
            z, y, reach = r // height + ball[line, 0], r % height + ball[line, 1], ball[line, 2]
            if 0 <= z < depth and 0 <= y < height:
                for run in range(first[r], first[r + 1]):
                    start, stop = max(runs[run, 0] - reach, 0), min(runs[run, 1] + reach, width)
                    _fill(result[z, y], start, stop, 1)


def _ball(radius: float, spacing: Sequence[float], shape: tuple[int, ...]) -> np.ndarray:
    """A ball's lines along the last axis: slice offset, row offset and half-length."""
    reach = [
        min(int(radius / step + 1e-9), size) for step, size in zip(spacing, shape, strict=True)
    ]
    z, y = np.mgrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1].reshape(2, -1)
    left = radius**2 + 1e-9 - (z * spacing[0]) ** 2 - (y * spacing[1]) ** 2
    half = np.minimum(np.sqrt(left.clip(0)) / spacing[2], reach[2]).astype(np.int64)
    return np.column_stack([z, y, half])[left >= 0]


def dilate(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """By a disk in each slice if `spacing` has two numbers, and by a ball if it has three."""
    volume = as_volume(mask).view(np.uint8)
    steps = (2 * radius + 1, *spacing)[-3:]
    result = np.zeros(volume.shape, np.uint8)
    _stamp(*_find_runs(volume), _ball(radius, steps, volume.shape), result)
    return result.view(bool).reshape(mask.shape)


def erode(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    """The edge of the image does not wear the mask away."""
    return ~dilate(~mask, radius, spacing)


def opening(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    return dilate(erode(mask, radius, spacing), radius, spacing)


def closing(mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)) -> np.ndarray:
    return erode(dilate(mask, radius, spacing), radius, spacing)


def padded_closing(
    mask: np.ndarray, radius: float, spacing: Sequence[float] = (1.0, 1.0)
) -> np.ndarray:
    """A closing that does not join the mask to a near edge of the image."""
    box, margins = bounding_box(mask), [(int(radius / step) + 1,) * 2 for step in spacing]
    closed = closing(np.pad(mask[box], margins), radius, spacing)
    return embed(closed[tuple(slice(m, -m) for m, _ in margins)], box, mask.shape)
