"""Steps that cluster by the classic fuzzy iterations."""

from collections.abc import Callable
from typing import Any

from qseg_bench.clustering.fuzzy import fuzzy_cmeans
from qseg_bench.clustering.kmeans import random_centres
from qseg_bench.clustering.membership import Fuzzifier
from qseg_bench.clustering.result import Clustering
from qseg_bench.clustering.type2 import type2_cmeans
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.seeds import generator, seed_from
from qseg_bench.settings import Clusters, Count, Share

__all__ = ["fcm", "type2_fcm"]


def _iteration(cmeans: Callable[..., Any], cost: str, summary: str) -> Callable[..., Clustering]:
    def step(
        histogram: Histogram,
        shared_seed: int,
        *,
        clusters: Clusters = 3,
        fuzzifier: Fuzzifier = 2.0,
        tolerance: Share = 1e-6,
        iterations: Count = 1000,
    ) -> Clustering:
        start = random_centres(histogram, clusters, generator(seed_from(shared_seed, "fcm")))
        centres, trace = cmeans(histogram, start, fuzzifier, tolerance, iterations)
        return Clustering(histogram, centres, trace, float(trace[-1]))

    step.__doc__ = f"{summary} from random pixels, till no centre moves `tolerance` of the range."
    vars(step).update(minimises=cost)
    return step


fcm = _iteration(fuzzy_cmeans, "fuzzy_error", "Fuzzy c-means")
type2_fcm = _iteration(type2_cmeans, "type2_fuzzy_error", "Type-2 fuzzy c-means")
