"""The feature similarity index (FSIM) of two images, in grey or in colour.

Zhang, Zhang, Mou and Zhang 2011, doi:10.1109/TIP.2011.2109730. The features are Kovesi's phase
congruency and the gradient magnitude. All constants are those of the paper and its authors' code.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy  # it loads fft on first use, so that a run without FSIM need not wait for that

from qseg_bench.core.compiled import kernel

_WAVELENGTHS = (6, 12, 24, 48)  # of the log-Gabor filters, in pixels
_ORIENTATIONS = 4
_BANDWIDTH = math.log(0.55)
_ANGULAR_SIGMA = math.pi / _ORIENTATIONS / 1.2
_LOW_PASS_CUTOFF, _LOW_PASS_ORDER = 0.45, 15
# The noise threshold is two deviations above the mean of a Rayleigh distribution, divided by 1.7.
_NOISE_THRESHOLD = (math.sqrt(math.pi / 2) + 2 * math.sqrt(2 - math.pi / 2)) / 1.7
_T_CONGRUENCY, _T_GRADIENT, _T_CHROMA, _CHROMA_EXPONENT = 0.85, 160.0, 200.0, 0.03
_VIEWED_SIDE = 256  # images are shrunk to about this, to allow for the viewing distance
_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]], "f4")
_TINY = np.float32(1e-7)


class Features(NamedTuple):
    """What FSIM compares. An image's features can serve many comparisons."""

    congruency: np.ndarray
    gradient: np.ndarray
    chroma: np.ndarray  # the I and Q planes; none for a grey image


def _frequencies(size: int) -> np.ndarray:
    return scipy.fft.ifftshift(np.arange(size) - size // 2) / (size - size % 2)


@lru_cache(maxsize=2)
def _filter_bank(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The filters' spectra by orientation and scale, and each orientation's gain for noise."""
    down, across = _frequencies(height)[:, None], _frequencies(width)
    radius, angle = np.hypot(down, across), np.arctan2(-down, across)
    low_pass = 1 / (1 + (radius / _LOW_PASS_CUTOFF) ** (2 * _LOW_PASS_ORDER))
    with np.errstate(divide="ignore"):  # at the frequency 0, which no filter passes
        octaves = np.log(np.multiply.outer(_WAVELENGTHS, radius))
    radial = low_pass * np.exp(-(octaves**2) / (2 * _BANDWIDTH**2))
    turns = angle - np.arange(_ORIENTATIONS)[:, None, None] * math.pi / _ORIENTATIONS
    turns = (turns + math.pi) % (2 * math.pi) - math.pi
    filters = np.exp(-(turns**2) / (2 * _ANGULAR_SIGMA**2))[:, None] * radial
    energy = height * width * (scipy.fft.ifft2(filters.sum(axis=1)).real ** 2).sum(axis=(1, 2))
    return filters.astype(np.float32), energy / (filters[:, 0] ** 2).sum(axis=(1, 2))


@kernel
def _shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    """The mean of each square of `factor` pixels a side."""
    small = np.zeros((image.shape[0] // factor, image.shape[1] // factor), np.float32)
    for y in range(small.shape[0] * factor):
        source, target = image[y], small[y // factor]
        for offset in range(factor):
            for x in range(target.size):
                target[x] += source[np.uint64(x * factor + offset)] / factor**2
    return small


@kernel
def _local_energy(responses: np.ndarray, energy: np.ndarray, amplitude: np.ndarray) -> None:
    """Write one orientation's energy, and add its amplitudes. `responses` is [scale, pixel]."""
    for i in range(energy.size):
        even = odd = total = np.float32(0)
        for scale in range(len(_WAVELENGTHS)):
            e, o = responses[scale, i].real, responses[scale, i].imag
            even, odd, total = even + e, odd + o, total + np.sqrt(e * e + o * o)
        # Each scale counts by its agreement with the mean phase, minus its deviation from it.
        agreement = even * even + odd * odd
        length = np.sqrt(agreement)
        for scale in range(len(_WAVELENGTHS)):
            agreement -= abs(responses[scale, i].real * odd - responses[scale, i].imag * even)
        energy[i] = agreement / (length + _TINY)
        amplitude[i] += total


def _phase_congruency(luminance: np.ndarray) -> np.ndarray:
    spectrum = scipy.fft.fft2(luminance - luminance.flat[0])  # a flat image then gives exactly 0
    total, energy, amplitude = np.zeros((3, luminance.size), np.float32)
    middle = (luminance.size - 1) // 2
    for filters, noise_gain in zip(*_filter_bank(*luminance.shape), strict=True):
        responses = scipy.fft.ifft2(filters * spectrum, overwrite_x=True).reshape(len(filters), -1)
        _local_energy(responses, energy, amplitude)
        # The finest scale is taken to be mostly noise, whose power follows from its median.
        median = float(np.partition(np.abs(responses[0]), middle)[middle])
        threshold = _NOISE_THRESHOLD * median * math.sqrt(noise_gain / math.log(2))
        total += np.maximum(energy - threshold, 0)
    return (total / (amplitude + _TINY)).reshape(luminance.shape)


def _gradient_magnitude(luminance: np.ndarray) -> np.ndarray:
    """By Scharr's operator, with 0 outside the image."""
    padded = np.pad(luminance / 16, 1)
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    down = 3 * (down[:, :-2] + down[:, 2:]) + 10 * down[:, 1:-1]
    across = 3 * (across[:-2] + across[2:]) + 10 * across[1:-1]
    return np.sqrt(down**2 + across**2)


def features(planes: list[np.ndarray]) -> Features:
    """Compute what FSIM needs of one image.

    Parameters
    ----------
    planes
        One grey plane, or the red, green and blue ones, on a scale of 0 to 255.

    Returns
    -------
    Features
        The features, after the image is shrunk to about 256 pixels on its shorter side.
    """
    if (side := min(planes[0].shape)) < 2:
        raise ValueError("FSIM needs at least 2x2 pixels")
    small = np.array([_shrunk(plane, max(round(side / _VIEWED_SIDE), 1)) for plane in planes])
    if len(planes) == 3:
        small = np.einsum("ij,jyx->iyx", _YIQ, small)
    return Features(_phase_congruency(small[0]), _gradient_magnitude(small[0]), small[1:])


def _similarity(first: np.ndarray, second: np.ndarray, constant: float) -> np.ndarray:
    return (2 * first * second + constant) / (first**2 + second**2 + constant)


def feature_similarity(first: Features, second: Features) -> float:
    """FSIM, from 0 to 1, of two images of one shape. For colour images, it is the paper's FSIMc."""
    local = _similarity(first.congruency, second.congruency, _T_CONGRUENCY)
    local *= _similarity(first.gradient, second.gradient, _T_GRADIENT)
    if first.chroma.size:
        chroma = _similarity(first.chroma, second.chroma, _T_CHROMA).prod(axis=0)
        local *= np.abs(chroma) ** _CHROMA_EXPONENT
    weights = np.maximum(first.congruency, second.congruency)
    total = weights.sum(dtype=float)
    # Where neither image has any structure, all pixels count alike.
    return float((local * weights).sum(dtype=float) / total if total else local.mean())
