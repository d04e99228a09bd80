"""Finding the brain in a head by morphology. Lengths are in mm."""

from collections.abc import Sequence

import numpy as np

from qseg_bench.imaging.components import fill_holes, largest_components
from qseg_bench.imaging.morphology import closing, dilate, erode, padded_closing

_SCALP = 7.0  # no brain lies this near the skin
_CLEFT = 12.0  # dents narrower than twice this, such as the one above the sella, are brain


def brain_mask(tissue: np.ndarray, spacing: Sequence[float], bridge: float) -> np.ndarray:
    """The largest piece of `tissue` once the bridges thinner than twice `bridge` are cut."""
    if max(np.multiply(tissue.shape, spacing)) < 2 * _SCALP:
        return np.zeros_like(tissue)
    head = fill_holes(closing(tissue, bridge, spacing), by_slice=True)
    under_skin = erode(head, _SCALP, spacing)
    core = largest_components(erode(tissue & under_skin, bridge, spacing))
    closed = padded_closing(dilate(core, bridge + 1, spacing), _CLEFT, spacing)
    return fill_holes(closed, by_slice=True)
