"""Training an ensemble's networks one after another, by Adam or by a metaheuristic."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from qseg_bench.classifiers.data import Examples
from qseg_bench.classifiers.ensemble import (
    Checkpoint,
    Ensemble,
    Snapshot,
    Training,
    balanced_draw,
    squared_error,
)
from qseg_bench.classifiers.torch_networks import Network, reproducible
from qseg_bench.classifiers.weight_search import he_limit, search_weights
from qseg_bench.core.registry import Choice
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.core.seeds import generator, seed_from
from qseg_bench.optimizers.problem import Problem

_VALIDATE_EVERY = 5  # epochs
_INFERENCE_BATCH = 128  # images that pass through a network together, outside training


class Data(NamedTuple):
    """The images, standardised with the mean and standard deviation of the training pixels."""

    train: Examples
    subset: Examples  # the part of `train` on which the fitness is computed
    validation: Examples
    test: np.ndarray


def standardised(
    train: Examples,
    validation: Examples,
    test: np.ndarray,
    subset: int,
    seed: int,
    balanced: bool = True,
) -> Data:
    """Standardise the images, and draw the subset of the training images.

    Parameters
    ----------
    train, validation, test
        Square images, of shape (images, side, side).
    subset
        The most images in the subset.
    seed
        Seed of the draw.
    balanced
        Whether the subset has equally many images of each class, or is a plain random draw.

    Returns
    -------
    Data
        The images, in float32.
    """
    if train.values.ndim != 3 or train.values.shape[1] != train.values.shape[2]:
        shape = train.values.shape[1:]
        raise ValueError(f"the networks need square images, but the features have shape {shape}")
    mean, deviation = float(train.values.mean()), float(train.values.std()) or 1.0
    train_images, validation_images, test_images = (
        np.subtract(values, mean, dtype=np.float32) / deviation
        for values in (train.values, validation.values, test)
    )
    rng = generator(seed_from(seed, "subset"))
    if balanced:
        chosen = balanced_draw(rng, train.positive, subset)
    else:
        chosen = rng.permutation(train.positive.size)[:subset]
    # Stored in the order of `images_last`, which then need not transpose it at every evaluation.
    subset_images = np.moveaxis(np.moveaxis(train_images[chosen], 0, -1).copy(), -1, 0)
    return Data(
        Examples(train_images, train.positive),
        Examples(subset_images, train.positive[chosen]),
        Examples(validation_images, validation.positive),
        test_images,
    )


class TrainingState:
    """One network during its training, with its best weights so far.

    Parameters
    ----------
    network
        The network.
    data
        The images.
    checkpoints
        The epochs at which a snapshot is taken. A snapshot uses the weights with the lowest
        validation error up to that epoch.
    """

    def __init__(self, network: Network, data: Data, checkpoints: Sequence[int]) -> None:
        self.network, self.data, self.checkpoints = network.eval(), data, checkpoints
        self.snapshots: dict[int, Snapshot] = {}
        self._best_error = math.inf
        self._best_weights: dict[str, torch.Tensor] = {}

    @torch.inference_mode()
    def _hidden(self, images: np.ndarray) -> np.ndarray:
        parts = torch.from_numpy(images).split(_INFERENCE_BATCH)
        return np.concatenate([self.network.body(part).numpy() for part in parts])

    def _output_layer(self) -> np.ndarray:
        return parameters_to_vector(self.network.output_layer.parameters()).detach().numpy()

    def _copy_weights(self) -> dict[str, torch.Tensor]:
        return {name: values.clone() for name, values in self.network.state_dict().items()}

    def fitness(self) -> float:
        """Give the mean squared error of the current weights on the subset."""
        images, positive = self.data.subset
        return squared_error(self._output_layer(), self._hidden(images), positive)

    def _validation_error(self) -> float:
        """The sum of the two classes' mean squared errors, so that both count equally.

        If the validation images lack a class, the error is 0 at every epoch, and the latest weights
        are kept.
        """
        images, positive = self.data.validation
        if positive.all() or not positive.any():
            return 0.0
        output_layer, hidden = self._output_layer(), self._hidden(images)
        return sum(
            squared_error(output_layer, hidden[c], positive[c]) for c in (positive, ~positive)
        )

    def validates_at(self, epoch: int) -> bool:
        return epoch in self.checkpoints or epoch % _VALIDATE_EVERY == 0

    def validate(self, epoch: int) -> None:
        """Keep the current weights if they are the best so far, and take a snapshot if due."""
        if not math.isfinite(error := self._validation_error()):
            raise FloatingPointError("training diverged; lower the learning rate")
        if error <= self._best_error:
            self._best_error, self._best_weights = error, self._copy_weights()
        if epoch in self.checkpoints:
            current = self._copy_weights()
            self.network.load_state_dict(self._best_weights)
            hidden = map(self._hidden, (self.data.subset.values, self.data.test))
            self.snapshots[epoch] = Snapshot(self._output_layer(), *hidden)
            self.network.load_state_dict(current)


def by_adam(
    state: TrainingState, rng: np.random.Generator, batch: int, learning_rate: float
) -> dict[int, int]:
    """Train one network by Adam on the binary cross-entropy.

    Each epoch uses all images of the rarer class, and a new draw of as many from the other class.

    Parameters
    ----------
    state
        The network and its data. Its snapshots are filled in.
    rng
        The random generator.
    batch
        The most images in a mini-batch.
    learning_rate
        Adam's step size.

    Returns
    -------
    dict
        The fitness evaluations spent by each checkpoint, which are 0 for Adam.
    """
    network, (images, positive) = state.network, state.data.train
    with off_the_clock():  # creating the first optimizer imports torch's compiler, which is slow
        adam = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    for epoch in range(1, max(state.checkpoints) + 1):
        network.train()
        drawn = balanced_draw(rng, positive, positive.size)
        for part in np.array_split(drawn, math.ceil(drawn.size / batch)):
            logits, labels = (
                network(torch.from_numpy(images[part])),
                torch.from_numpy(positive[part]),
            )
            adam.zero_grad()
            binary_cross_entropy_with_logits(logits, labels.float()).backward()
            adam.step()
        if state.validates_at(epoch):
            network.eval()
            state.validate(epoch)
    return dict.fromkeys(state.checkpoints, 0)


def _he_limits(network: Network) -> np.ndarray:
    """Give `he_limit` for each weight. A bias gets the limit of the weight matrix before it."""
    limits, limit = [], 1.0
    for values in network.parameters():
        limit = he_limit(values[0].numel()) if values.ndim > 1 else limit
        limits.append(np.full(values.numel(), limit, np.float32))
    return np.concatenate(limits)


def by_search(
    state: TrainingState, rng: np.random.Generator, optimizer: Choice, per_epoch: int, reach: float
) -> dict[int, int]:
    """Train one network by searching all its weights with an optimizer.

    Parameters
    ----------
    state
        The network and its data. Its snapshots are filled in.
    rng
        The random generator.
    optimizer
        The optimizer, with its settings.
    per_epoch
        Number of fitness evaluations that count as one epoch. The first `per_epoch` evaluations are
        for the initial population, and count as epoch 0.
    reach
        The largest absolute value of a weight, as a multiple of `he_limit`.

    Returns
    -------
    dict
        The fitness evaluations spent by each checkpoint.
    """
    limits = reach * _he_limits(state.network)
    weights = np.empty_like(limits)
    # The network's parameters become views of `weights`, so writing there changes the network.
    vector_to_parameters(torch.from_numpy(weights), state.network.parameters())
    last = max(state.checkpoints)

    def validate(epoch: int, best: np.ndarray) -> None:
        candidate = weights.copy()
        weights[:] = best
        state.validate(epoch)
        weights[:] = candidate

    def fitness(problem: Problem) -> float:
        epoch, within = divmod(int(problem.spent[0]) - per_epoch, per_epoch)
        if epoch > 0 and not within and state.validates_at(epoch):
            validate(epoch, problem.best)
        return state.fitness()

    budget = per_epoch * (last + 1)
    validate(last, search_weights(optimizer, rng, weights, limits, budget, fitness))
    return {epoch: per_epoch * (epoch + 1) for epoch in state.checkpoints}


def train_ensemble(
    ensemble: Ensemble,
    data: Data,
    checkpoints: Sequence[int],
    seed: int,
    method: Callable[[TrainingState, np.random.Generator], dict[int, int]],
) -> Training:
    """Build and train each network of an ensemble.

    Parameters
    ----------
    ensemble
        The networks to build.
    data
        The images.
    checkpoints
        The epochs at which the networks are kept.
    seed
        The seed from which each network's own seed is derived.
    method
        Trains one network: `by_adam` or `by_search`, with its settings filled in.

    Returns
    -------
    Training
        The networks at each checkpoint.
    """
    networks = []
    for number, spec in enumerate(ensemble.specs):
        own_seed = seed_from(seed, "network", number)
        with reproducible(own_seed):
            state = TrainingState(Network(spec, data.test.shape[1]), data, checkpoints)
            spent = method(state, generator(own_seed))
        networks.append(state.snapshots)
    return Training(
        {
            epoch: Checkpoint(
                [each[epoch] for each in networks], data.subset.positive, count * len(networks)
            )
            for epoch, count in spent.items()
        }
    )
