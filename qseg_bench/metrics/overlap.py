"""Overlap of a binary prediction with the truth."""

import math
from typing import NamedTuple

import numpy as np

from qseg_bench.clustering.result import Partition
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.imaging.scan import LevelMask, Mask
from qseg_bench.metrics.definition import metric

__all__ = [
    "accuracy",
    "cc",
    "dice",
    "jaccard",
    "jaccard_best",
    "precision",
    "sensitivity",
    "specificity",
]


class Overlap(NamedTuple):
    """Pixel counts."""

    both: int
    predicted: int
    true: int
    total: int


def _truth_per_bin(histogram: Histogram, truth: np.ndarray) -> tuple[np.ndarray, int]:
    # The entry holds the array, so that its id cannot pass to another.
    return histogram.once(
        ("truth", id(truth)),
        lambda: (histogram.weights_within(truth), int(np.count_nonzero(truth)), truth),
    )[:2]


def overlap(mask: Mask, truth: np.ndarray) -> Overlap:
    if isinstance(mask, LevelMask):
        per_bin, true = _truth_per_bin(mask.histogram, truth)
        both, predicted = per_bin[mask.chosen].sum(), mask.histogram.weights[mask.chosen].sum()
        return Overlap(int(both), int(predicted), true, truth.size)
    # Each overlap metric asks for the same counts, so the mask keeps them.
    counted, result = vars(mask).get("overlap", (None, None))
    if counted is not truth:
        counts = (int(np.count_nonzero(each)) for each in (mask.pixels & truth, mask.pixels, truth))
        result = Overlap._make((*counts, truth.size))
        vars(mask)["overlap"] = truth, result
    return result


@metric("higher")
def jaccard(mask: Mask, truth: np.ndarray) -> float:
    """Intersection over union; 1 for two empty masks."""
    both, predicted, true, _ = overlap(mask, truth)
    return both / (predicted + true - both) if predicted + true else 1.0


@metric("higher")
def dice(mask: Mask, truth: np.ndarray) -> float:
    """Twice the intersection over the sum of the sizes; 1 for two empty masks."""
    both, predicted, true, _ = overlap(mask, truth)
    return 2 * both / (predicted + true) if predicted + true else 1.0


@metric("higher")
def cc(mask: Mask, truth: np.ndarray) -> float:
    """Pearson correlation of the two masks; if either is constant, 1 when equal and else 0."""
    both, predicted, true, total = overlap(mask, truth)
    spread = math.sqrt(predicted * (total - predicted) * true * (total - true))
    return (total * both - predicted * true) / spread if spread else float(predicted == true)


@metric("higher")
def accuracy(mask: Mask, truth: np.ndarray) -> float:
    """The share of decisions that are right, the background's included."""
    both, predicted, true, total = overlap(mask, truth)
    return (total - predicted - true + 2 * both) / total


@metric("higher")
def sensitivity(mask: Mask, truth: np.ndarray) -> float:
    """The share of the positives that is found (recall); 1 if there are none."""
    both, _, true, _ = overlap(mask, truth)
    return both / true if true else 1.0


@metric("higher")
def specificity(mask: Mask, truth: np.ndarray) -> float:
    """The share of the negatives that is left out; 1 if there are none."""
    both, predicted, true, total = overlap(mask, truth)
    return (total - predicted - true + both) / (total - true) if total > true else 1.0


@metric("higher")
def precision(mask: Mask, truth: np.ndarray) -> float:
    """The share of the prediction that is right; if it is empty, 0 unless the truth is too."""
    both, predicted, true, _ = overlap(mask, truth)
    return both / predicted if predicted else float(true == 0)


def best_matching_cluster(partition: Partition, truth: np.ndarray) -> Mask:
    return max(map(partition.mask, range(len(partition))), key=lambda mask: jaccard(mask, truth))


@metric("higher", chosen_by_truth=True)
def jaccard_best(partition: Partition, truth: np.ndarray) -> float:
    """The Jaccard index of whichever cluster matches the truth best."""
    return jaccard(best_matching_cluster(partition, truth), truth)
