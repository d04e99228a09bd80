"""A prediction, and the truth if there is one, drawn on a grey image."""

from typing import Any

import numpy as np

TRUTH, PREDICTION = (240, 228, 66), (86, 180, 233)
_MOST_OUTLINE = 0.1  # of the picture
TINTS = np.array(
    [
        (0, 114, 178),
        (230, 159, 0),
        (0, 158, 115),
        (204, 121, 167),
        PREDICTION,
        (213, 94, 0),
        TRUTH,
    ]
)


def _outline(mask: np.ndarray) -> np.ndarray:
    edge = np.zeros(mask.shape, bool)
    edge[1:] = mask[1:] != mask[:-1]
    edge[:, 1:] |= mask[:, 1:] != mask[:, :-1]
    return edge


def _mixed(grey: np.ndarray, tint: Any, share: float) -> np.ndarray:
    return ((1 - share) * grey + share * np.asarray(tint)).astype(np.uint8)


def outlined(image: np.ndarray, labels: np.ndarray, truth: np.ndarray | None = None) -> np.ndarray:
    """An 8-bit image as RGB. A binary mask is outlined in blue, and clusters are tinted."""
    greys = np.arange(256, dtype=np.uint8)[:, None].repeat(3, axis=1)
    if labels.dtype == bool:
        tinted, edge = _mixed(greys, PREDICTION, 0.25), _outline(labels)
        if edge.mean() >= _MOST_OUTLINE:  # the outline of a speckled mask would cover the scan
            tinted, edge = _mixed(tinted, PREDICTION, 0.25), np.zeros_like(edge)
        palettes = [greys, tinted, _mixed(greys, PREDICTION, 1)]
        chosen = np.where(edge, 2, labels)
    else:
        palettes = [greys, *(_mixed(greys, tint, 0.4) for tint in TINTS)]
        chosen = np.where(labels > 0, (labels.astype(int) - 1) % len(TINTS) + 1, 0)
    picture = np.concatenate(palettes).take(chosen * len(greys) + image, axis=0)
    if truth is not None:
        picture[_outline(truth)] = TRUTH
    return picture
