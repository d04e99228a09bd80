"""Histogram, co-occurrence and run-length features of a region of an 8-bit image.

Co-occurrence after Haralick et al. 1973, run lengths after Galloway 1975 and Chu et al. 1990.
Both pool four directions and count only pixels of the region.
"""

import numpy as np

from qseg_bench.compiled import kernel

FEATURES = (
    *("mean", "variance", "skewness", "kurtosis", "energy", "entropy"),
    *("contrast", "correlation", "pair_energy", "homogeneity", "pair_entropy", "dissimilarity"),
    "maximum_probability",
    *("short_runs", "long_runs", "level_nonuniformity", "length_nonuniformity", "run_percentage"),
    *("low_level_runs", "high_level_runs"),
)
_DIRECTIONS = 4


@kernel
def _count(codes: np.ndarray, width: int, pairs: np.ndarray, runs: np.ndarray) -> None:
    """`codes` is flat, with 0 outside the region and on a rim around it."""
    for step in (1, width - 1, width, width + 1):
        lengths = np.zeros(codes.size, np.int32)  # of the run that ends at each pixel
        here, ahead, lengths_ahead = codes[:-step], codes[step:], lengths[step:]
        for at in range(here.size):
            code = here[at]
            if code:
                goes_on, length = ahead[at] == code, np.uint32(lengths[at])
                pairs[code, ahead[at]] += 1
                lengths_ahead[at] = (length + 1) * goes_on
                runs[code, length] += not goes_on


def texture_matrices(
    image: np.ndarray, region: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """The symmetric counts of adjacent levels, and the counts of runs by level and length - 1."""
    codes = np.pad((image * np.uint16(levels) // 256 + 1) * region, 1)
    pairs = np.zeros((levels + 1, levels + 1), np.int64)
    runs = np.zeros((levels + 1, max(image.shape)), np.int64)
    _count(codes.ravel(), codes.shape[1], pairs, runs)
    return pairs[1:, 1:] + pairs[1:, 1:].T, runs[1:]


def _entropy(shares: np.ndarray) -> float:
    present = shares[shares > 0]
    return -np.sum(present * np.log2(present))


def histogram_features(counts: np.ndarray) -> list[float]:
    """Skewness and kurtosis are 0 for a single grey level."""
    shares, levels = counts / counts.sum(), np.arange(counts.size)
    mean = np.sum(shares * levels)
    variance = np.sum(shares * (levels - mean) ** 2)
    scores = (levels - mean) / np.sqrt(variance or 1)
    squares = shares * scores * scores
    moments = [np.sum(squares * scores), np.sum(squares * scores * scores)]
    return [mean, variance, *moments, np.sum(shares**2), _entropy(shares)]


def cooccurrence_features(pairs: np.ndarray) -> list[float]:
    """As scikit-image defines them, but with entropy in bits."""
    shares, levels = pairs / (pairs.sum() or 1), np.arange(len(pairs))
    gaps = np.abs(levels[:, None] - levels)
    centred = levels - np.sum(shares * levels)
    variance = np.sum(shares * centred**2)
    return [
        np.sum(shares * gaps**2),
        np.sum(shares * centred[:, None] * centred) / variance if variance else 1.0,
        np.sqrt(np.sum(shares**2)),
        np.sum(shares / (1 + gaps**2)),
        _entropy(shares),
        np.sum(shares * gaps),
        shares.max(),
    ]


def run_length_features(runs: np.ndarray) -> list[float]:
    """Of the mean matrix of the four directions. Levels and lengths count from 1."""
    by_level, by_length = runs.sum(axis=1) / _DIRECTIONS, runs.sum(axis=0) / _DIRECTIONS
    levels, lengths = np.arange(1, by_level.size + 1), np.arange(1, by_length.size + 1)
    count = by_level.sum()
    return [
        np.sum(by_length / lengths**2) / count,
        np.sum(by_length * lengths**2) / count,
        np.sum(by_level**2) / count,
        np.sum(by_length**2) / count,
        count / np.sum(by_length * lengths),
        np.sum(by_level / levels**2) / count,
        np.sum(by_level * levels**2) / count,
    ]


def texture_features(image: np.ndarray, region: np.ndarray, levels: int) -> np.ndarray:
    """The values of `FEATURES`; all 0 for an empty region."""
    if not region.any():
        return np.zeros(len(FEATURES))
    pairs, runs = texture_matrices(image, region, levels)
    first_order = histogram_features(np.bincount(image[region]))
    return np.array([*first_order, *cooccurrence_features(pairs), *run_length_features(runs)])
