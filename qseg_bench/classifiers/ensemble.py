"""An ensemble of networks as it passes between steps: drawn, trained, and voting. No torch."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qseg_bench.classifiers.data import Prediction

Architecture = Literal["dense", "cnn", "lstm", "gru", "darknet", "densenet"]
Limits = tuple[int, int]


class Blueprint(NamedTuple):
    architecture: Architecture
    widths: tuple[int, ...]  # each hidden layer's units or filters


class Ensemble(NamedTuple):
    blueprints: list[Blueprint]


class Snapshot(NamedTuple):
    """A network at one epoch, as its output layer and what that layer reads.

    The other weights, which may be millions, are not kept.
    """

    head: np.ndarray  # the weights, then the bias
    subset: np.ndarray  # the last hidden layer, for the balanced subset of the training images
    test: np.ndarray  # and for the test images


@dataclass(frozen=True)
class Checkpoint:
    networks: list[Snapshot]
    subset_positive: np.ndarray
    evaluations: int  # of the fitness, over all networks


class Training(NamedTuple):
    checkpoints: dict[int, Checkpoint]  # by epoch


def draw_blueprint(
    rng: np.random.Generator, architecture: Architecture, layers: Limits, widths: Limits
) -> Blueprint:
    depth = rng.integers(*layers, endpoint=True)
    return Blueprint(architecture, tuple(rng.integers(*widths, depth, endpoint=True).tolist()))


def balanced_draw(rng: np.random.Generator, positive: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` indices in random order, as many of one class as of the other."""
    classes = np.flatnonzero(positive), np.flatnonzero(~positive)
    if not (each := min(most // 2, *map(len, classes))):
        raise ValueError("the training images are all of one class")
    return rng.permutation(np.concatenate([rng.choice(c, each, replace=False) for c in classes]))


def probabilities(head: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The sigmoid output, in double precision so that confident scores stay apart."""
    return 0.5 + 0.5 * np.tanh((hidden @ head[:-1] + head[-1]).astype(float) / 2)


def squared_error(head: np.ndarray, hidden: np.ndarray, positive: np.ndarray) -> float:
    """The paper's fitness."""
    errors = probabilities(head, hidden) - positive
    return float(errors @ errors) / errors.size


def majority_vote(checkpoint: Checkpoint) -> Prediction:
    """The score is the networks' mean probability, which also breaks a tie."""
    each = np.array([probabilities(net.head, net.test) for net in checkpoint.networks])
    votes, scores = (each > 0.5).mean(axis=0), each.mean(axis=0)
    decisions = np.where(votes == 0.5, scores, votes) > 0.5
    return Prediction(decisions, {"evaluations": checkpoint.evaluations}, scores)
