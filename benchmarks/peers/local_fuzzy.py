"""FWLICM and FLICM on NumPy and SciPy: local_fuzzy.py FOLDER

No library has qseg's region of interest or its outline of the lungs, so the script calls those.
"""

import sys
from pathlib import Path

import ckwrap
import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.peers.common import histogram, write_scores
from qseg_bench.anatomy.chest.xray.basins import chest_region, lung_outlines
from qseg_bench.imaging.boxes import bounding_box

SHIFTS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def _patch_jaccard(x, neighbour, counted):
    low, high = (
        ndimage.uniform_filter((pick(x, neighbour) + 1) * counted, 3, mode="constant")
        for pick in (np.minimum, np.maximum)
    )
    return low / high.clip(1e-6)


def local_fuzzy(x, inside, centres, is_weighted, tolerance=1e-3, iterations=500):
    """Whole-array operations in single precision, with the neighbours' weights computed once."""
    v, (height, width) = np.float32(centres)[:, None, None], x.shape
    views = [np.s_[..., 1 + dy : height + 1 + dy, 1 + dx : width + 1 + dx] for dy, dx in SHIFTS]
    padded, padded_inside, weights = np.pad(x, 1), np.pad(inside, 1), []
    for view, shift in zip(views, SHIFTS, strict=True):
        counted = inside * padded_inside[view]
        similarity = _patch_jaccard(x, padded[view], counted) if is_weighted else counted
        weights.append(similarity * counted / np.float32(1 + np.hypot(*shift)))
    u = 1 / ((x - v) ** 2 + 1e-9)
    u *= inside / u.sum(axis=0)
    dissent = np.zeros((len(v), height + 2, width + 2), np.float32)
    for _ in range(iterations):
        distance = (x - v) ** 2
        dissent[:, 1:-1, 1:-1] = (1 - u) ** 2 * distance
        for view, weight in zip(views, weights, strict=True):
            distance += weight * dissent[view]
        new = 1 / (distance + 1e-9)
        new *= inside / new.sum(axis=0)
        change, u = np.abs(new - u).max(), new
        mass = (u * u).reshape(len(v), -1)
        v = (mass @ x.ravel() / mass.sum(axis=1))[:, None, None]
        if change <= tolerance:
            break
    return u


def one_image(path):
    grey = np.asarray(Image.open(path).convert("L"), np.float32)
    truth = (
        np.asarray(Image.open(next(path.parents[1].glob(f"masks/{path.stem}.*"))).convert("L")) > 0
    )
    grey = np.rint(255 * (grey - grey.min()) / np.ptp(grey))
    region = chest_region(grey, 0.02)
    box = bounding_box(region)
    image = np.rint(grey + ndimage.laplace(grey) / 5).astype(np.uint8)[box]
    values, counts = histogram(image[region[box]])
    centres = ckwrap.ckmeans(values, 3, counts).centers / values[-1]
    rows = []
    for method in ("fwlicm", "flicm"):
        inputs = np.float32(image / values[-1]), np.float32(region[box]), centres
        dark = region.copy()
        dark[box] &= local_fuzzy(*inputs, method == "fwlicm").argmax(axis=0) < 2
        lungs = lung_outlines(dark)
        dice = 2 * np.sum(lungs & truth) / (lungs.sum() + truth.sum())
        rows.append({"case": path.stem, "method": method, "dice": dice})
    return rows


if __name__ == "__main__":
    write_scores(one_image, sorted(Path(sys.argv[1], "images").iterdir()))
