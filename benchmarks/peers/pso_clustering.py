"""PSO clustering of MedSeg's slices: pso_clustering.py FOLDER pyswarms|numpy

Both forms read the k-means cost from cumulative sums of the histogram, as qseg does.
"""

import sys
from functools import cache, partial
from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage

from benchmarks.peers.common import equalized, write_scores

REPEATS, PARTICLES, CLUSTERS, GENERATIONS = 30, 20, 3, 101
SWARM = {"w": 0.72, "c1": 1.49, "c2": 1.49}


def wiener(image):
    """`scipy.signal.wiener`, with a faster filter for its local moments."""
    mean = ndimage.uniform_filter(image, 3, mode="constant")
    variance = ndimage.uniform_filter(image * image, 3, mode="constant") - mean * mean
    noise = variance.mean()
    return mean + (1 - noise / np.maximum(variance, noise)) * (image - mean)


def kmeans_cost(counts):
    """The mean squared error of each set of centres along the last axis."""
    shares, levels = counts / counts.sum(), np.arange(256)
    mass, sums = (np.r_[0, each.cumsum()] for each in (shares, shares * levels))
    squares = shares @ levels**2

    def cost(points):
        centres = np.sort(points)
        rows = np.zeros((*centres.shape[:-1], CLUSTERS + 1), np.intp)
        rows[..., 1:-1], rows[..., -1] = (centres[..., 1:] + centres[..., :-1]) / 2 + 1, 256
        return squares + (centres * (np.diff(mass[rows]) * centres - 2 * np.diff(sums[rows]))).sum(
            -1
        )

    return cost


@cache
def _swarm():
    """One optimizer for each process, since making one sets up a logger."""
    from pyswarms.single import GlobalBestPSO

    bounds = np.zeros(CLUSTERS), np.full(CLUSTERS, 255.0)
    return GlobalBestPSO(PARTICLES, CLUSTERS, SWARM, bounds, bh_strategy="nearest")


def by_pyswarms(cost):
    for _ in range(REPEATS):
        _swarm().reset()
        yield _swarm().optimize(cost, GENERATIONS, verbose=False)[0]


def by_numpy(cost):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 255, (REPEATS, PARTICLES, CLUSTERS))
    v, best, least = np.zeros_like(x), x.copy(), cost(x)
    for _ in range(GENERATIONS - 1):
        leaders = best[np.arange(REPEATS), least.argmin(axis=1), None]
        r1, r2 = rng.random((2, *x.shape))
        v = SWARM["w"] * v + SWARM["c1"] * r1 * (best - x) + SWARM["c2"] * r2 * (leaders - x)
        x = (x + v).clip(0, 255)
        is_better = (costs := cost(x)) < least
        best[is_better], least[is_better] = x[is_better], costs[is_better]
    return least.min(axis=1)


def one_slice(search, numbered):
    number, image = numbered
    grey = equalized(wiener(image.astype(float)).round().astype(np.uint8))
    cost = kmeans_cost(np.bincount(grey.ravel(), minlength=256))
    return [{"slice": number, "mse": mse} for mse in search(cost)]


if __name__ == "__main__":
    slices = np.asarray(nibabel.load(Path(sys.argv[1], "tr_im.nii.gz")).dataobj).T
    chosen = {"pyswarms": by_pyswarms, "numpy": by_numpy}[sys.argv[2]]
    write_scores(partial(one_slice, chosen), list(enumerate(slices, 1)))
