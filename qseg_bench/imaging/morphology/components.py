"""Connected components of 2-D and 3-D masks.

Pixels are connected if they share a face: 4-connectivity in 2-D, and 6-connectivity in 3-D.
"""

import numpy as np
import scipy  # it loads ndimage on first use, which most commands never reach

from qseg_bench.imaging.boxes import bounding_box


class Components:
    """The connected components of a mask, in raster order.

    The attribute `sizes` holds the number of pixels of each component.

    Parameters
    ----------
    mask
        A 2-D or 3-D binary mask.
    by_slice
        Whether to treat each slice of a volume as a separate image.
    """

    def __init__(self, mask: np.ndarray, by_slice: bool = False) -> None:
        self.shape = mask.shape
        neighbours = scipy.ndimage.generate_binary_structure(mask.ndim, 1)
        self._axes = range(mask.ndim)
        if by_slice and mask.ndim == 3:
            neighbours[::2], self._axes = False, range(1, 3)
        self._labels, count = scipy.ndimage.label(mask, neighbours)
        self._mask = mask.astype(bool)
        self._members = self._labels[self._mask].astype(np.intp) - 1  # of each pixel of the mask
        self.sizes = np.bincount(self._members, minlength=count)

    def __len__(self) -> int:
        return self.sizes.size

    def sums(self, image: np.ndarray) -> np.ndarray:
        """Return the sum of `image` over each component."""
        return np.bincount(self._members, image[self._mask], len(self))

    def at_border(self) -> np.ndarray:
        """Return whether each component touches the edge of the image."""
        touches = np.zeros(len(self) + 1, bool)
        for axis in self._axes:
            touches[self._labels.take([0, -1], axis)] = True
        return touches[1:]

    def paint(self, values: np.ndarray) -> np.ndarray:
        """Draw each component with its own value.

        Parameters
        ----------
        values
            One value for each component. Booleans give a mask of the chosen components.

        Returns
        -------
        numpy.ndarray
            An image of the same data type as `values`, with 0 outside the components.
        """
        image = np.zeros(self.shape, values.dtype)
        image[self._mask] = values[self._members]
        return image


def largest_components(mask: np.ndarray, count: int = 1) -> np.ndarray:
    """Keep the largest connected components of a mask.

    Parameters
    ----------
    mask
        A 2-D or 3-D binary mask.
    count
        How many components to keep. Among equal sizes, the first in raster order is preferred.

    Returns
    -------
    numpy.ndarray
        A mask of those components.
    """
    parts = Components(mask)
    largest = np.argsort(-parts.sizes, kind="stable")[:count]
    return parts.paint(np.isin(np.arange(len(parts)), largest))


def strongest_components(mask: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """Keep the connected components with the largest sums of weights.

    Parameters
    ----------
    mask
        A 2-D or 3-D binary mask.
    weights
        A weight for each pixel.
    share
        A component is kept if its sum is positive and at least this fraction of the largest sum.

    Returns
    -------
    numpy.ndarray
        A mask of those components.
    """
    parts = Components(mask)
    sums = parts.sums(weights)
    return parts.paint((sums > 0) & (sums >= share * sums.max(initial=0)))


def fill_holes(mask: np.ndarray, by_slice: bool = False) -> np.ndarray:
    """Fill the parts of the background that are not connected to the edge of the image.

    Parameters
    ----------
    mask
        A 2-D or 3-D binary mask.
    by_slice
        Whether to treat each slice of a volume as a separate image.

    Returns
    -------
    numpy.ndarray
        The filled mask.
    """
    filled, box = mask.copy(), bounding_box(mask)  # no hole lies outside the mask's box
    background = Components(~mask[box], by_slice)
    filled[box] |= background.paint(~background.at_border())
    return filled
