"""Columns of runs.csv that qseg adds to the config's metrics, for the tables' notes and verdicts.

Each function reads its inputs as a metric does.
"""

import math
from collections.abc import Callable

import numpy as np

from qseg_bench.core.clustering import Clustering
from qseg_bench.core.components import Component
from qseg_bench.core.scan import LevelMask, Mask, Scan
from qseg_bench.core.search import Search
from qseg_bench.experiment.storage.columns import COMPLETE_MISS, optimum_column
from qseg_bench.metrics import fidelity
from qseg_bench.metrics.ceiling import jaccard_ceiling
from qseg_bench.objectives.exact_kmeans import optimal_clustering
from qseg_bench.objectives.optimum import least_cost


def _complete_miss(mask: Mask, truth: np.ndarray) -> float:
    marked = mask.chosen if isinstance(mask, LevelMask) else mask.pixels
    return float(not marked.any() and truth.any())


def _at_optimum(metric: Callable[[Clustering], float]) -> Callable[[Clustering], float]:
    def best_value(clustering: Clustering) -> float:
        return metric(optimal_clustering(clustering.histogram, clustering.centres.size))

    return best_value


def _best_objective(search: Search) -> float:
    if search.optimal_value is not None:
        return search.optimal_value
    return least_cost(search)  # for k-means, the value is the cost


def _best_jaccard(scan: Scan, mask: Mask, truth: np.ndarray) -> float:
    """The ceiling binds only a method whose prediction is a set of the scan's grey levels."""
    is_bound = isinstance(mask, LevelMask) and mask.histogram is scan.histogram
    return jaccard_ceiling(scan.histogram, truth) if is_bound else math.nan


_FUNCTIONS: dict[str, Callable[..., float]] = {
    COMPLETE_MISS: _complete_miss,
    optimum_column("mse"): _at_optimum(fidelity.mse),
    optimum_column("psnr"): _at_optimum(fidelity.psnr),
    optimum_column("fitness"): least_cost,
    optimum_column("objective"): _best_objective,
    optimum_column("jaccard"): _best_jaccard,
}
FACTS = {name: Component("metric", name, function) for name, function in _FUNCTIONS.items()}
