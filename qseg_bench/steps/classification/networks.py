"""Steps that define neural networks, train them and combine their votes. Training needs torch."""

from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Interval, MinLen, Predicate

from qseg_bench.classifiers import weight_search
from qseg_bench.classifiers.data import Examples, Prediction
from qseg_bench.classifiers.ensemble import (
    Architecture,
    Checkpoint,
    Ensemble,
    NetworkSpec,
    Training,
    majority_vote,
    random_spec,
)
from qseg_bench.core.components import Needs, step
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.core.seeds import generator, seed_from
from qseg_bench.core.settings import Budget, Count, OptimizerChoice, Population, Positive


def is_low_to_high(limits: tuple[int, int]) -> bool:
    return limits[0] <= limits[1]


Width = Annotated[int, Interval(ge=1, le=4096)]
Depth = Annotated[int, Interval(ge=1, le=32)]
Widths = Annotated[tuple[Width, Width], Predicate(is_low_to_high)]
Depths = Annotated[tuple[Depth, Depth], Predicate(is_low_to_high)]
Epochs = Annotated[tuple[Count, ...], MinLen(1)]
_DEFAULT_CHECKPOINTS = (20, 40, 60, 80, 100)  # the epochs that the WSCA-RMDL paper reports


@step
def rmdl(
    shared_seed: int,
    *,
    networks: Depth = 1,
    dnn_layers: Depths = (1, 3),
    dnn_units: Widths = (16, 64),
    cnn_layers: Depths = (3, 4),
    cnn_filters: Widths = (8, 16),
    rnn_layers: Depths = (1, 2),
    rnn_units: Widths = (16, 32),
) -> Ensemble:
    """Draw a random multimodel deep learning (RMDL) ensemble of dense, CNN and RNN networks.

    Each network's depth, and the width of each of its layers, are drawn uniformly from a range
    [low, high] that includes both ends. Each RNN is an LSTM or a GRU with equal probability.

    Parameters
    ----------
    shared_seed
        The seed that all methods share in this repeat.
    networks
        Number of networks of each of the three kinds.
    dnn_layers
        Range of the number of hidden layers in a dense network.
    dnn_units
        Range of the number of units in a layer of a dense network.
    cnn_layers
        Range of the number of convolutional layers in a CNN.
    cnn_filters
        Range of the number of filters in a convolutional layer.
    rnn_layers
        Range of the number of recurrent layers in an RNN.
    rnn_units
        Range of the number of units in a recurrent layer.

    Returns
    -------
    Ensemble
        The architectures of the networks, which are not yet trained.

    References
    ----------
    Kowsari et al. 2018, RMDL: random multimodel deep learning for classification.
    """
    rng = generator(seed_from(shared_seed, "rmdl"))
    specs = []
    for _ in range(networks):
        specs += [
            random_spec(rng, "dense", dnn_layers, dnn_units),
            random_spec(rng, "cnn", cnn_layers, cnn_filters),
            random_spec(rng, "lstm" if rng.random() < 0.5 else "gru", rnn_layers, rnn_units),
        ]
    return Ensemble(specs)


@step
def network(
    *, architecture: Architecture, widths: Annotated[tuple[Width, ...], MinLen(1)]
) -> Ensemble:
    """Define a single neural network, to be trained in the same way as an ensemble.

    Parameters
    ----------
    architecture
        The kind of network. "dense" is a multilayer perceptron on the pixels. "cnn" has 3x3
        convolutions with ReLU and max pooling. "darknet" is a CNN with batch normalisation and
        leaky ReLU, and "densenet" is one with batch normalisation and dense connections. "lstm" and
        "gru" read the image row by row.
    widths
        Number of units or filters in each hidden layer, from first to last.

    Returns
    -------
    Ensemble
        An ensemble of this one network, which is not yet trained.
    """
    return Ensemble([NetworkSpec(architecture, widths)])


@step(needs=Needs.extra("deep", "torch"))
def train_by_adam(
    ensemble: Ensemble,
    train: Examples,
    validation: Examples,
    test: np.ndarray,
    shared_seed: int,
    *,
    checkpoints: Epochs = _DEFAULT_CHECKPOINTS,
    subset: Population = 128,
    batch: Population = 64,
    learning_rate: Positive = 1e-3,
) -> Training:
    """Train each network by Adam on the binary cross-entropy.

    Each epoch uses all training images of the rarer class, and a new random draw of as many images
    from the other class.

    Parameters
    ----------
    ensemble
        The networks to train.
    train, validation
        The training and validation images, which must be square, and their classes.
    test
        The test images. They do not influence the training.
    shared_seed
        The seed that all methods share in this repeat.
    checkpoints
        The epochs at which the networks are kept for the step `checkpoint`. Training ends at the
        largest.
    subset
        The most images in the class-balanced subset of the training images that `refine_outputs`
        uses. Adam itself does not use it.
    batch
        The most images in a mini-batch.
    learning_rate
        Adam's step size, alpha.

    Returns
    -------
    Training
        The networks at each checkpoint.

    References
    ----------
    Kingma and Ba 2015, Adam: a method for stochastic optimization.
    """
    with off_the_clock():
        from qseg_bench.classifiers import torch_training

    data = torch_training.standardised(train, validation, test, subset, shared_seed)
    method = partial(torch_training.by_adam, batch=batch, learning_rate=learning_rate)
    return torch_training.train_ensemble(ensemble, data, checkpoints, shared_seed, method)


@step(needs=Needs.extra("deep", "torch"))
def train_by_search(
    ensemble: Ensemble,
    train: Examples,
    validation: Examples,
    test: np.ndarray,
    shared_seed: int,
    *,
    optimizer: OptimizerChoice,
    checkpoints: Epochs = _DEFAULT_CHECKPOINTS,
    subset: Population = 128,
    per_epoch: Count = 10,
    reach: Positive = 1.0,
    balanced_subset: bool = True,
) -> Training:
    """Train each network by searching all its weights with an optimizer, as in WSCA-RMDL.

    The fitness is the mean squared error on a fixed subset of the training images.
    Each network's budget is `per_epoch` * (the last checkpoint + 1) evaluations, because the
    initial population comes before the first epoch.

    Parameters
    ----------
    ensemble
        The networks to train.
    train, validation
        The training and validation images, which must be square, and their classes.
    test
        The test images. They do not influence the training.
    shared_seed
        The seed that all methods share in this repeat.
    optimizer
        The optimizer that searches the weights, with its settings.
    checkpoints
        The epochs at which the networks are kept for the step `checkpoint`. Training ends at the
        largest.
    subset
        The most images in the subset on which the fitness is computed.
    per_epoch
        Number of fitness evaluations that count as one epoch.
    reach
        The largest absolute value of a weight, as a multiple of He's initialisation bound, sqrt(6 /
        the node's number of inputs).
    balanced_subset
        Whether the subset has equally many images of each class. If not, it is a plain random draw.
        With a rare class, always answering with the other class then has a low error.

    Returns
    -------
    Training
        The networks at each checkpoint.

    References
    ----------
    He et al. 2015, Delving deep into rectifiers.
    """
    with off_the_clock():
        from qseg_bench.classifiers import torch_training

    data = torch_training.standardised(
        train, validation, test, subset, shared_seed, balanced_subset
    )
    method = partial(
        torch_training.by_search, optimizer=optimizer, per_epoch=per_epoch, reach=reach
    )
    return torch_training.train_ensemble(ensemble, data, checkpoints, shared_seed, method)


@step
def checkpoint(training: Training, *, epochs: Count = 100) -> Checkpoint:
    """Take each network at its lowest validation error within the first `epochs` epochs.

    The validation error is measured every 5 epochs and at each checkpoint. Both classes have the
    same weight in it.

    Parameters
    ----------
    training
        The result of `train_by_adam` or `train_by_search`.
    epochs
        Number of epochs. It must be one of the training's `checkpoints`.

    Returns
    -------
    Checkpoint
        The trained networks.
    """
    if epochs not in training.checkpoints:
        kept = list(training.checkpoints)
        raise ValueError(f"epochs is {epochs}, but the training's checkpoints are {kept}")
    return training.checkpoints[epochs]


@step
def refine_outputs(
    checkpoint: Checkpoint,
    shared_seed: int,
    *,
    optimizer: OptimizerChoice,
    budget: Budget = 1010,
    reach: Positive = 1.0,
) -> Checkpoint:
    """Refine each trained network's output layer with an optimizer.

    The search starts from the trained weights. It minimises the mean squared error on the
    subset of the training images that the training drew. The hidden layers stay as they are.

    Parameters
    ----------
    checkpoint
        The trained networks.
    shared_seed
        The seed that all methods share in this repeat.
    optimizer
        The optimizer that searches the weights, with its settings.
    budget
        Number of fitness evaluations for each network.
    reach
        The largest change of a weight, as a multiple of He's initialisation bound, sqrt(6 / the
        output's number of inputs).

    Returns
    -------
    Checkpoint
        The networks with their refined output layers.

    References
    ----------
    He et al. 2015, Delving deep into rectifiers.
    """
    rng = generator(seed_from(shared_seed, "refine"))
    return weight_search.refine_output_layers(checkpoint, optimizer, rng, reach, budget)


@step
def vote(checkpoint: Checkpoint) -> Prediction:
    """Classify each test image by the majority vote of the networks.

    Parameters
    ----------
    checkpoint
        The trained networks.

    Returns
    -------
    Prediction
        A decision for each test image. The score is the networks' mean probability of the positive
        class, which also decides a tied vote.

    References
    ----------
    Kowsari et al. 2018, RMDL: random multimodel deep learning for classification.
    """
    return majority_vote(checkpoint)
