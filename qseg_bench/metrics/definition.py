"""What tables and statistics need to know of a metric."""

from collections.abc import Callable
from typing import Literal

from qseg_bench.settings import Marked


def metric(
    better: Literal["higher", "lower"], chosen_by_truth: bool = False
) -> Callable[[Marked], Marked]:
    """`chosen_by_truth` marks a score for which the truth picks among a method's outputs."""

    def mark(function: Marked) -> Marked:
        vars(function).update(better=better, chosen_by_truth=chosen_by_truth)
        return function

    return mark
