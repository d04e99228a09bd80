"""scikit-learn's classifiers, with their default settings."""

from typing import Any, Literal

import numpy as np

from qseg_bench.classifiers.data import Examples, Prediction, predict
from qseg_bench.compiled import off_the_clock

Model = Literal["svm", "naive_bayes", "random_forest", "decision_tree"]


def _estimator(model: Model, seed: int, balanced: bool) -> Any:
    with off_the_clock():
        from sklearn import ensemble, naive_bayes, pipeline, preprocessing, svm, tree

    weighted = {"class_weight": "balanced" if balanced else None, "random_state": seed % 2**32}
    return {
        "svm": pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC(**weighted)),
        "naive_bayes": naive_bayes.GaussianNB(priors=[0.5, 0.5] if balanced else None),
        "random_forest": ensemble.RandomForestClassifier(**weighted),
        "decision_tree": tree.DecisionTreeClassifier(**weighted),
    }[model]


def pooled(*parts: Examples) -> Examples:
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def majority(known: Examples, count: int) -> Prediction:
    """The commoner class, `count` times; a tie is negative."""
    return predict(np.full(count, known.positive.mean()))


def classify(
    model: Model, known: Examples, test: np.ndarray, seed: int, balanced: bool = False
) -> Prediction:
    values, test = (each.reshape(len(each), -1) for each in (known.values, test))
    if not np.ptp(values, axis=0).any():  # naive Bayes would divide by zero
        return majority(known, len(test))
    estimator = _estimator(model, seed, balanced).fit(values, known.positive)
    if model == "svm":
        return predict(estimator.decision_function(test), threshold=0.0)
    return predict(estimator.predict_proba(test)[:, 1])
