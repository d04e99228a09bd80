"""What several scripts share."""

import csv
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from benchmarks.harness import CORES


def write_scores(work, items) -> None:
    """Write to out/scores.csv the rows that `work` gives for each item, using all the cores."""
    with Pool(CORES) as pool:
        rows = [row for found in pool.map(work, items, chunksize=1) for row in found]
    with Path("out/scores.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def histogram(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct grey levels, and the number of pixels at each."""
    counts = np.bincount(pixels.ravel())
    return np.flatnonzero(counts).astype(float), counts[counts > 0].astype(float)


def equalized(pixels: np.ndarray) -> np.ndarray:
    """Histogram equalisation of an 8-bit image."""
    cdf = np.cumsum(np.bincount(pixels.ravel())) / pixels.size
    return np.rint(255 * cdf).astype(np.uint8)[pixels]
