"""How long a search or a contour took to settle."""

import numpy as np

from qseg_bench.clustering.result import Clustering
from qseg_bench.imaging.scan import Mask
from qseg_bench.metrics.definition import metric

__all__ = ["evaluations_to_converge", "iterations"]

_NEAR = 1e-3


@metric("lower")
def evaluations_to_converge(clustering: Clustering) -> float:
    """Evaluations until the best cost is within 0.1% of the run's last; 0 without a search."""
    if (trace := clustering.trace) is None:
        return 0.0
    return float(np.argmax(trace <= trace[-1] + _NEAR * abs(trace[-1])) + 1)


@metric("lower")
def iterations(mask: Mask) -> float:
    """The level set's iterations; slice by slice, those of the slowest slice; 0 without one."""
    return mask.notes.get("iterations", 0.0)
