"""Fuzzy c-means over weighted values, as a cost and as the classic iteration."""

from typing import NamedTuple

import numpy as np

from qseg_bench.clustering.membership import fill_memberships, raise_to
from qseg_bench.compiled import helper, kernel
from qseg_bench.imaging.histogram import Histogram


class FuzzyError(NamedTuple):
    values: np.ndarray
    weights: np.ndarray
    fuzzifier: float
    distances: np.ndarray
    memberships: np.ndarray
    scratch: np.ndarray


@helper
def _step(cost: FuzzyError, centres: np.ndarray) -> tuple[float, float]:
    for k in range(centres.size):
        for i in range(cost.values.size):
            cost.distances[k, i] = (cost.values[i] - centres[k]) ** 2
    fill_memberships(cost.distances, cost.fuzzifier, cost.memberships, cost.scratch)
    raise_to(cost.memberships, cost.fuzzifier)
    error = shift = 0.0
    for k in range(centres.size):
        mass = moment = 0.0
        for i in range(cost.values.size):
            weight = cost.weights[i] * cost.memberships[k, i]
            mass += weight
            moment += weight * (cost.values[i] - centres[k])
            error += weight * cost.distances[k, i]
        if mass > 0:
            centres[k] += moment / mass
            shift = max(shift, abs(moment / mass))
    return error, shift


@kernel
def _iterate(cost: FuzzyError, centres: np.ndarray, tolerance: float, trace: np.ndarray) -> int:
    for iteration in range(trace.size):
        trace[iteration], shift = _step(cost, centres)
        if shift <= tolerance:
            return iteration + 1
    return trace.size


def fuzzy_cmeans(
    histogram: Histogram, start: np.ndarray, fuzzifier: float, tolerance: float, iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """The centres once none moves by `tolerance` of the range, and the cost at each iteration."""
    values = histogram.values
    work = np.empty((2, start.size, values.size))
    cost = FuzzyError(values, histogram.weights, fuzzifier, work[0], work[1], np.empty(values.size))
    centres, trace = start.copy(), np.empty(iterations)
    done = _iterate(cost, centres, tolerance * (values[-1] - values[0]), trace)
    return centres, trace[:done].copy()
