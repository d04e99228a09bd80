"""A prediction, and the truth if there is one, drawn on a grey image."""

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


def outlined(image: np.ndarray, labels: np.ndarray, truth: np.ndarray | None = None) -> np.ndarray:
    """RGB. A binary mask is outlined in blue; clusters are tinted, each in its own colour."""
    picture, inside = np.repeat(image[..., None], 3, axis=2), labels > 0
    if labels.dtype == bool:
        picture[inside] = 0.75 * picture[inside] + 0.25 * np.array(PREDICTION)
        if (edge := _outline(labels)).mean() < _MOST_OUTLINE:
            picture[edge] = PREDICTION
        else:  # the outline of a speckled mask would cover the scan, so its tint is deepened
            picture[inside] = 0.75 * picture[inside] + 0.25 * np.array(PREDICTION)
    else:
        picture[inside] = 0.6 * picture[inside] + 0.4 * TINTS[(labels[inside] - 1) % len(TINTS)]
    if truth is not None:
        picture[_outline(truth)] = TRUTH
    return picture
