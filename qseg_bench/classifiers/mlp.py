"""A multilayer perceptron with one hidden layer of tanh nodes and two linear outputs.

Its loss is the mean squared error. All weights are in one vector: first those of each hidden node,
then those of each output. A node's bias comes after its other weights.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from qseg_bench.classifiers.data import Examples
from qseg_bench.classifiers.products import BLOCK, dot, multiply, multiply_transposed
from qseg_bench.core.compiled import allocating_helper, helper
from qseg_bench.core.machine_code.lanes import fma

OUTPUTS = 2  # one for the positive class, then one for the negative class


class Batch(NamedTuple):
    """The training images and then the validation images, with one column for each image.

    Each of the two parts is padded with columns of zeros to a multiple of `BLOCK`. The bias input
    is 0 there too, so the padding adds nothing to the error or the gradient.
    """

    inputs: np.ndarray  # (features + 1, columns); the last row is 1, the input of the biases
    targets: np.ndarray  # (OUTPUTS, columns): 1 for the image's class, and 0 for the other
    validation_start: int  # the column of the first validation image
    train_count: int  # images, without the padding
    validation_count: int


def _padded_columns(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The inputs and the targets of these images, laid out as in `Batch`."""
    values, positive = examples
    rows = np.column_stack([values, np.ones(len(values)), positive, ~positive]).T
    padded = np.pad(rows.astype(float32), [(0, 0), (0, -len(values) % BLOCK)])
    return padded[:-OUTPUTS], padded[-OUTPUTS:]


def new_batch(train: Examples, validation: Examples) -> Batch:
    """Lay out the images for training.

    Parameters
    ----------
    train, validation
        Their values have the shape (images, features).

    Returns
    -------
    Batch
        Both sets of images, in float32.
    """
    parts = _padded_columns(train), _padded_columns(validation)
    inputs, targets = (np.ascontiguousarray(np.hstack(pair)) for pair in zip(*parts, strict=True))
    return Batch(inputs, targets, parts[0][0].shape[1], len(train.values), len(validation.values))


class Network(NamedTuple):
    """A perceptron's weights, and the arrays that its forward and backward passes fill."""

    weights: np.ndarray
    hidden_weights: np.ndarray  # (nodes, features + 1): a view of the weights
    output_weights: np.ndarray  # (OUTPUTS, nodes + 1): a view of the weights
    hidden: np.ndarray  # (nodes + 1, columns): the activations, then the bias row
    errors: np.ndarray  # (OUTPUTS, columns): outputs minus targets
    gradient: np.ndarray  # of the training error, with one entry for each weight
    deltas: np.ndarray  # (nodes, training columns): the error terms of the hidden nodes


def connections(features: int, nodes: int) -> int:
    """Count the weights and biases of a perceptron with these inputs and hidden nodes."""
    return (features + 1) * nodes + (nodes + 1) * OUTPUTS


@allocating_helper
def new_network(batch: Batch, nodes: int, weights: np.ndarray) -> Network:
    """Allocate the arrays for training a perceptron.

    Parameters
    ----------
    batch
        The images that it is trained and validated on.
    nodes
        Number of hidden nodes.
    weights
        The weight vector, in float32. The network uses this array and does not copy it.

    Returns
    -------
    Network
        A network on which `forward` has not yet been called.
    """
    columns = batch.inputs.shape[1]
    hidden, errors = np.empty((nodes + 1, columns), float32), np.empty((OUTPUTS, columns), float32)
    for n in range(columns):
        hidden[nodes, n] = batch.inputs[-1, n]
    hidden_weights = weights[: nodes * len(batch.inputs)].reshape(nodes, len(batch.inputs))
    output_weights = weights[hidden_weights.size :].reshape(OUTPUTS, nodes + 1)
    gradient = np.empty(weights.size, float32)
    deltas = np.empty((nodes, batch.validation_start), float32)
    return Network(weights, hidden_weights, output_weights, hidden, errors, gradient, deltas)


@helper
def tanh(x: float32) -> float32:
    """Compute tanh to float32 precision, in a form that numba vectorises.

    The Padé approximant p / q gives t = tanh(x / 2), and then tanh(x) = 2t / (1 + t**2).

    With tanh computed from `np.exp`, the default run of `abcnn_ct470` is 33% slower (35 s against
    26 s on two cores). `np.tanh` is slower still.
    """
    # Beyond |x| = 10, tanh is 1 or -1 in float32.
    y = min(max(x * float32(0.5), float32(-5)), float32(5))
    square = y * y
    p = y * fma(square, fma(square, square + float32(378), float32(17325)), float32(135135))
    q = fma(
        square,
        fma(square, fma(square, float32(28), float32(3150)), float32(62370)),
        float32(135135),
    )
    return (p + p) * q / fma(p, p, q * q)


@helper
def forward(batch: Batch, network: Network) -> None:
    """Run the forward pass on all images, which fills `network.hidden` and `network.errors`."""
    hidden_weights, output_weights = network.hidden_weights, network.output_weights
    hidden, errors = network.hidden, network.errors
    multiply(hidden_weights, batch.inputs, hidden)
    for j in range(len(hidden_weights)):
        for n in range(hidden.shape[1]):
            hidden[j, n] = tanh(hidden[j, n])
    multiply(output_weights, hidden, errors)
    for k in range(OUTPUTS):
        for n in range(errors.shape[1]):
            errors[k, n] -= batch.targets[k, n]


@helper
def _mean_square(errors: np.ndarray, start: int, stop: int, count: int) -> float:
    first, second = errors[0, start:stop], errors[1, start:stop]
    return (dot(first, first) + dot(second, second)) / (OUTPUTS * count)


@helper
def training_error(batch: Batch, network: Network) -> float:
    """Give the mean squared error on the training images. Call `forward` first."""
    return _mean_square(network.errors, 0, batch.validation_start, batch.train_count)


@helper
def validation_error(batch: Batch, network: Network) -> float:
    """Give the mean squared error on the validation images. Call `forward` first."""
    return _mean_square(
        network.errors, batch.validation_start, batch.inputs.shape[1], batch.validation_count
    )


@helper
def backward(batch: Batch, network: Network) -> None:
    """Backpropagate the training error, which fills `network.gradient`. Call `forward` first."""
    nodes, fan_in = network.hidden_weights.shape
    hidden, gradient, deltas = network.hidden, network.gradient, network.deltas
    columns = batch.validation_start
    first, second = network.errors[0, :columns], network.errors[1, :columns]
    multiply_transposed(network.errors, hidden, columns, gradient[nodes * fan_in :])
    for j in range(nodes):
        a, b = network.output_weights[0, j], network.output_weights[1, j]
        for n in range(first.size):
            # fma(x, y, z) is x * y + z. The derivative of tanh is 1 - tanh**2.
            derivative = fma(-hidden[j, n], hidden[j, n], float32(1))
            deltas[j, n] = fma(a, first[n], b * second[n]) * derivative
    multiply_transposed(deltas, batch.inputs, columns, gradient)
    for p in range(gradient.size):
        gradient[p] /= float32(batch.train_count)


def outputs(weights: np.ndarray, nodes: int, values: np.ndarray) -> np.ndarray:
    """Apply a trained perceptron to new images, in float64.

    Parameters
    ----------
    weights
        The weight vector.
    nodes
        Number of hidden nodes.
    values
        The inputs, of shape (images, features).

    Returns
    -------
    ndarray
        The outputs, of shape (images, OUTPUTS).
    """
    hidden, output = np.split(weights.astype(np.float64), [nodes * (values.shape[1] + 1)])
    hidden, output = hidden.reshape(nodes, -1), output.reshape(OUTPUTS, -1)
    return np.tanh(values @ hidden[:, :-1].T + hidden[:, -1]) @ output[:, :-1].T + output[:, -1]
