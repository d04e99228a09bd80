"""Networks from blueprints. Each maps (images, rows, columns) to its last hidden layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import torch
from torch import nn

from qseg_bench.classifiers.ensemble import Blueprint

Widths = tuple[int, ...]
_DROPOUT = 0.25


@contextmanager
def reproducible(seed: int) -> Iterator[None]:
    """One thread, since sums depend on how many there are. The caller's state is put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


class _OneChannel(nn.Module):
    def forward(self, images: torch.Tensor) -> torch.Tensor:
        # Channels last in memory: convolution and pooling are several times faster so.
        return images.unsqueeze(-1).permute(0, 3, 1, 2)


class _OverRows(nn.Module):
    """Recurrent layers that read an image row by row. Gives their states, averaged over rows."""

    def __init__(self, cell: type[nn.LSTM | nn.GRU], widths: Widths) -> None:
        super().__init__()
        self.layers = nn.ModuleList(cell(a, b) for a, b in pairwise(widths))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        states = images.transpose(0, 1).contiguous()
        for layer in self.layers:
            states = layer(states)[0]
        return states.mean(dim=0)


class _Joined(nn.Sequential):
    """Its output is set beside its input: a dense connection."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return torch.cat([maps, super().forward(maps)], dim=1)


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1)


def _dense(widths: Widths) -> list[nn.Module]:
    return [nn.Flatten(), *(m for a, b in pairwise(widths) for m in (nn.Linear(a, b), nn.ReLU()))]


def _convolutional(blueprint: Blueprint, side: int) -> list[nn.Module]:
    """A strided convolution, more with pooling between until 2x2 is left, and a dense layer."""
    architecture, widths = blueprint

    def activation(width: int) -> list[nn.Module]:
        if architecture == "cnn":
            return [nn.ReLU()]
        return [nn.BatchNorm2d(width), nn.LeakyReLU(0.1 if architecture == "darknet" else 0.0)]

    channels, side = widths[0], (side + 1) // 2
    layers = [_OneChannel(), _conv(1, channels, stride=2), *activation(channels)]
    for width in widths[1:]:
        if side >= 4:
            layers.append(nn.MaxPool2d(2))
            side //= 2
        block = [_conv(channels, width), *activation(width)]
        layers += [_Joined(*block)] if architecture == "densenet" else block
        channels = channels + width if architecture == "densenet" else width
    return layers + _dense((channels * side * side, widths[-1]))


class Network(nn.Module):
    def __init__(self, blueprint: Blueprint, side: int) -> None:
        super().__init__()
        architecture, widths = blueprint
        if architecture == "dense":
            layers = _dense((side * side, *widths))
        elif architecture in ("lstm", "gru"):
            layers = [_OverRows(nn.LSTM if architecture == "lstm" else nn.GRU, (side, *widths))]
        else:
            layers = _convolutional(blueprint, side)
        self.body = nn.Sequential(*layers, nn.Dropout(_DROPOUT))
        self.head = nn.Linear(widths[-1], 1)
        for layer in self.body.modules():  # torch's default fades through a deep ReLU network
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.head(self.body(images)).squeeze(1)
