"""Gaussian smoothing and derivatives, by SciPy. Results are float32, whatever the image's type."""

from typing import Literal

import numpy as np
import scipy  # it loads ndimage on first use, which most commands never reach

Edge = Literal["symmetric", "edge"]  # the names that `np.pad` uses
Sigma = float | np.ndarray

_SCIPY_MODES = {"symmetric": "reflect", "edge": "nearest"}


def blurred(
    image: np.ndarray,
    sigma: Sigma,
    slope: int | None = None,
    edge: Edge = "symmetric",
    sigmas: float = 4,
) -> np.ndarray:
    """Smooth an image with a Gaussian kernel, or take its Gaussian derivative along one axis.

    Parameters
    ----------
    image
        A slice or a volume.
    sigma
        Standard deviation of the kernel, in pixels: one for all axes, or one for each.
    slope
        The axis along which to take the first derivative. With None, the image is only smoothed.
    edge
        How the image continues beyond its border: "symmetric" mirrors it, and "edge" repeats the
        last pixel.
    sigmas
        Radius at which the kernel is truncated, in standard deviations.

    Returns
    -------
    np.ndarray
        The smoothed image, or its derivative in grey levels per pixel.
    """
    orders = [int(axis == slope) for axis in range(image.ndim)]
    grey = np.asarray(image, np.float32)
    return scipy.ndimage.gaussian_filter(
        grey, sigma, orders, mode=_SCIPY_MODES[edge], truncate=sigmas
    )


def steepness(image: np.ndarray, sigma: Sigma, edge: Edge = "symmetric") -> np.ndarray:
    """The gradient magnitude of an image, from Gaussian derivatives.

    Parameters
    ----------
    image, sigma, edge
        As in `blurred`.

    Returns
    -------
    np.ndarray
        The gradient magnitude, in grey levels per pixel.
    """
    grey = np.asarray(image, np.float32)
    return scipy.ndimage.gaussian_gradient_magnitude(grey, sigma, mode=_SCIPY_MODES[edge])


def correlated(
    image: np.ndarray, axis: int, half: np.ndarray, is_odd: bool, edge: Edge
) -> np.ndarray:
    """Correlate an image along one axis with a symmetric or antisymmetric kernel.

    Parameters
    ----------
    image
        A slice or a volume.
    axis
        The axis along which the kernel lies.
    half
        The kernel's weights, from the first to the central one. The others mirror them.
    is_odd
        Whether the mirrored weights change their sign, as in a derivative.
    edge
        As in `blurred`.

    Returns
    -------
    np.ndarray
        The filtered image.
    """
    weights = np.concatenate([half, half[-2::-1] * (-1 if is_odd else 1)])
    grey = np.asarray(image, np.float32)
    return scipy.ndimage.correlate1d(grey, weights, axis, mode=_SCIPY_MODES[edge])
