"""scikit-learn's classifiers: four with their default settings, and logistic regression."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from qseg_bench.classifiers.data import Examples, Prediction, predict
from qseg_bench.core.runtime.clock import off_the_clock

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
    """Join several sets of examples into one."""
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def majority(train: Examples, count: int) -> Prediction:
    """Predict the more frequent class of `train` for `count` images. A tie gives negative."""
    return predict(np.full(count, train.positive.mean()))


def classify(
    model: Model, train: Examples, test: np.ndarray, seed: int, balanced: bool = False
) -> Prediction:
    """Fit one of scikit-learn's classifiers, and classify the test images.

    Parameters
    ----------
    model
        Which classifier. The SVM's features are standardised first.
    train
        The images to learn from. If all have the same features, the majority class is predicted.
    test
        The features of the test images.
    seed
        Seed of the classifier's random choices.
    balanced
        Whether both classes get the same total weight.

    Returns
    -------
    Prediction
        Its scores are the SVM's decision function, or the probability of the positive class.
    """
    values, test = (each.reshape(len(each), -1) for each in (train.values, test))
    if not np.ptp(values, axis=0).any():  # with constant features, naive Bayes would divide by zero
        return majority(train, len(test))
    estimator = _estimator(model, seed, balanced).fit(values, train.positive)
    if model == "svm":
        return predict(estimator.decision_function(test), threshold=0.0)
    return predict(estimator.predict_proba(test)[:, 1])


def _log_odds(train: Examples, values: np.ndarray, penalty: float) -> np.ndarray:
    """Fit a logistic regression to `train`, and give its log odds for `values`."""
    with off_the_clock():
        from sklearn import linear_model, pipeline, preprocessing

    regression = linear_model.LogisticRegression(C=1 / penalty, tol=1e-6, max_iter=5000)
    estimator = pipeline.make_pipeline(preprocessing.StandardScaler(), regression)
    inputs, queries = (each.reshape(len(each), -1).astype(float) for each in (train.values, values))
    return estimator.fit(inputs, train.positive).decision_function(queries)


def logistic(
    train: Examples, validation: Examples, test: np.ndarray, penalties: Sequence[float]
) -> Prediction:
    """Fit a logistic regression with an L2 penalty, and classify the test images.

    Parameters
    ----------
    train, validation
        The validation images choose the penalty. The final model is fitted to both sets.
    test
        The features of the test images.
    penalties
        The strengths to choose from, each equal to 1 / C in scikit-learn.

    Returns
    -------
    Prediction
        Its scores are log odds.
    """

    def log_loss(penalty: float) -> float:
        odds = _log_odds(train, validation.values, penalty)
        return np.logaddexp(0, np.where(validation.positive, -odds, odds)).mean()

    if len(penalties) > 1 and not validation.positive.size:
        raise ValueError("choosing among 'penalties' needs validation images; the split has none")
    penalty = min(penalties, key=log_loss) if len(penalties) > 1 else penalties[0]
    return predict(_log_odds(pooled(train, validation), test, penalty), threshold=0.0)
