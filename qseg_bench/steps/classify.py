"""Standard classifiers, and the floors that a classifier must clear.

They have nothing to tune, so they learn from the training and the validation images together.
"""

import numpy as np

from qseg_bench.classifiers import standard
from qseg_bench.classifiers.data import Examples, Features, Prediction
from qseg_bench.imaging.scan import Scan

__all__ = ["classify", "image_size", "majority"]


def image_size(scan: Scan) -> Features:
    """The width and the height, and nothing of what the image shows."""
    return Features(np.array(scan.image.shape[:-3:-1], float))


def majority(train: Examples, validation: Examples, test: np.ndarray) -> Prediction:
    """Always answer the commoner class: the floor."""
    return standard.majority(standard.pooled(train, validation), len(test))


def classify(
    train: Examples,
    validation: Examples,
    test: np.ndarray,
    shared_seed: int,
    *,
    model: standard.Model,
    balanced: bool = False,
) -> Prediction:
    """One of scikit-learn's classifiers, with its default settings, on all the features.

    `balanced` gives both classes the same weight, however rare one is.
    """
    return standard.classify(model, standard.pooled(train, validation), test, shared_seed, balanced)
