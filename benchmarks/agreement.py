"""A race on several inputs, once the two sides are seen to give the same answer."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from benchmarks.harness import Ratio, race, worst

# Given an input: our call, the peer's name and call, and how far apart their answers may be.
Pair = tuple[Callable[[], Any], str, Callable[[], Any], float]


def compared(work: str, pair: Callable[[Any], Pair], inputs: Iterable[tuple[str, Any]]) -> Ratio:
    ratios = []
    for name, given in inputs:
        ours, peer, theirs, near = pair(given)
        apart = np.abs(np.subtract(ours(), theirs(), dtype=np.float32)).mean()
        assert apart <= near, f"{work}, {name}: the answers are {apart} apart"
        ratios.append(race(name, ours, peer, theirs, 1, rounds=3))
    return worst(work, ratios)
