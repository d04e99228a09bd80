"""The input through which a supervised step learns from other patients."""

from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar

Summary = TypeVar("Summary")


class Others(Protocol):
    """The dataset's cases from other patients; where patients are unknown, all other cases."""

    def summaries(
        self, summarise: Callable[..., Summary], *settings: Hashable, most: int | None = None
    ) -> list[Summary]:
        """`summarise(scan, truth, *settings)` of each, or of `most` spread over the dataset.

        Each scan has been through the same image steps as the one at hand. A worker keeps the
        summaries for its later cases, so they should be small.
        """
