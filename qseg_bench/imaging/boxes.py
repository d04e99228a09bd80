"""Cutting an image to a box, putting the box back, and the forms that kernels take."""

from typing import Any

import numpy as np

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


def padded(image: np.ndarray, margin: int, dtype: type) -> np.ndarray:
    """With a margin of zeros, so that every neighbour is a fixed step away in memory."""
    whole: np.ndarray = np.zeros([size + 2 * margin for size in image.shape], dtype)
    whole[(slice(margin, -margin),) * image.ndim] = image
    return whole
