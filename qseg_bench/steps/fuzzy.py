"""Steps that cluster by the classic fuzzy iterations."""

from qseg_bench.clustering.fuzzy import fuzzy_cmeans
from qseg_bench.clustering.kmeans import random_centres
from qseg_bench.clustering.membership import Fuzzifier
from qseg_bench.clustering.result import Clustering
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.seeds import generator, seed_from
from qseg_bench.settings import Clusters, Count, Share

__all__ = ["fcm"]


def fcm(
    histogram: Histogram,
    shared_seed: int,
    *,
    clusters: Clusters = 3,
    fuzzifier: Fuzzifier = 2.0,
    tolerance: Share = 1e-6,
    iterations: Count = 1000,
) -> Clustering:
    """Fuzzy c-means from random pixels, until no centre moves by `tolerance` of the range."""
    start = random_centres(histogram, clusters, generator(seed_from(shared_seed, "fcm")))
    centres, trace = fuzzy_cmeans(histogram, start, fuzzifier, tolerance, iterations)
    return Clustering(histogram, centres, trace, float(trace[-1]))
