"""An image with what a method may know about it, and a binary prediction on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from qseg_bench.imaging.histogram import Histogram


@dataclass(frozen=True, eq=False)
class Scan:
    """Axes are (row, column) or (slice, row, column), as a radiologist views them."""

    image: np.ndarray
    spacing: tuple[float, ...]  # mm along each axis; 1 where unknown
    hounsfield: bool = False
    region: np.ndarray | None = None  # where set, clustering sees only these pixels

    @cached_property
    def histogram(self) -> Histogram:
        return Histogram.of(self.image, self.region)


@dataclass(frozen=True, eq=False)
class Mask:
    """A binary prediction, with any figures that its step reports, such as iterations."""

    pixels: np.ndarray
    notes: Mapping[str, float] = field(default_factory=dict)

    def view(self, part: Any) -> np.ndarray:
        return self.pixels[part]


class LevelMask(Mask):
    """All pixels of some grey levels. It is scored on the histogram, and painted only on demand."""

    def __init__(self, histogram: Histogram, chosen: np.ndarray) -> None:
        self.histogram = histogram
        self.chosen = chosen  # one flag a bin
        self.__dict__["notes"] = {}

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.view(...)

    def view(self, part: Any) -> np.ndarray:
        return self.histogram.paint(self.chosen, part)
