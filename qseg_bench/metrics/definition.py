"""What tables and statistics need to know of a metric."""

from collections.abc import Callable
from typing import Literal

from qseg_bench.settings import Marked


def metric(
    better: Literal["higher", "lower"],
    chosen_by_truth: bool = False,
    first_repeat_only: bool = False,
) -> Callable[[Marked], Marked]:
    """`chosen_by_truth` marks a score for which the truth picks among a method's outputs.

    `first_repeat_only` marks a slow one, which the other repeats leave blank.
    """

    def mark(function: Marked) -> Marked:
        vars(function).update(
            better=better, chosen_by_truth=chosen_by_truth, first_repeat_only=first_repeat_only
        )
        return function

    return mark
