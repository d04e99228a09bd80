"""A clustering's distance from the certified optimum, and when its search came how near."""

import numpy as np

from qseg_bench.clustering.exact import least_squared_error
from qseg_bench.clustering.result import Clustering

ROUNDING = 1e-12


def _cost_and_optimum(clustering: Clustering) -> tuple[float, float]:
    if clustering.optimum is not None:
        return clustering.fitness, clustering.optimum
    least = least_squared_error(clustering.histogram, clustering.centres.size)
    return clustering.squared_error, least


def relative_gap(clustering: Clustering) -> float:
    """In the method's own cost if that has a certified optimum, else in the k-means cost."""
    cost, least = _cost_and_optimum(clustering)
    excess = (cost - least) / (abs(least) or 1)
    return 0.0 if abs(excess) < ROUNDING else excess


def evaluations_to_reach(clustering: Clustering, gaps: np.ndarray) -> np.ndarray:
    """After how many evaluations the gap was first at most each of `gaps`; infinite if never."""
    if (trace := clustering.trace) is None:
        return np.where(relative_gap(clustering) <= gaps, 0.0, np.inf)
    if clustering.optimum is None and not clustering.is_kmeans:
        raise ValueError("the method's cost has no certified optimum, so it has no target to reach")
    least = _cost_and_optimum(clustering)[1]
    within = trace[::-1].searchsorted(least + gaps * (abs(least) or 1), "right")
    return np.where(within, trace.size + 1 - within, np.inf)
