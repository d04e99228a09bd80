"""How a search calls its cost, in the same way from Python and from compiled code.

A cost is a named tuple with the method `value(x)`. It may also have `descend(x)`, a local step, and
`score_together(points, costs)`, which scores a population in one call.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from qseg_bench.core.compiled import HELPER_OPTIONS, kernel
from qseg_bench.core.machine_code import by_address


class PythonCost(NamedTuple):
    """A cost for an optimizer that runs as plain Python."""

    value: Callable[[np.ndarray], float]
    values: Callable[[np.ndarray], np.ndarray] | None = None  # of many points, in one call


def value_of(cost: Any, x: np.ndarray) -> float:
    """The cost at one point."""
    return cost.value(x)


@overload(value_of, jit_options=HELPER_OPTIONS, strict=False)
def _inline_value(cost: Any, x: Any) -> Any:
    return cost.instance_class.value


@kernel
def cost_of(cost: Any, x: np.ndarray) -> float:
    """The value of a compiled cost at `x`, outside any problem's budget."""
    return value_of(cost, x)


@kernel
def costs_of(cost: Any, points: np.ndarray) -> np.ndarray:
    """As `cost_of`, for one point in each row."""
    costs = np.empty(len(points))
    for i in range(len(points)):
        costs[i] = value_of(cost, points[i])
    return costs


def descend(cost: Any, x: np.ndarray) -> bool:
    """Move `x` by the cost's own local step (Lloyd's, for k-means). False if it stays put."""
    return hasattr(cost, "descend") and cost.descend(x)


@overload(descend, jit_options=HELPER_OPTIONS, strict=False)
def _inline_descend(cost: Any, x: Any) -> Any:
    return getattr(cost.instance_class, "descend", lambda cost, x: False)


def score_together(cost: Any, points: np.ndarray, costs: np.ndarray) -> bool:
    """Fill in all the points' costs and return True, if the cost can score them in one call."""
    if not isinstance(cost, PythonCost) or cost.values is None:
        return False
    costs[:] = cost.values(points)
    return True


@overload(score_together, jit_options=HELPER_OPTIONS, strict=False)
def _inline_score_together(cost: Any, points: Any, costs: Any) -> Any:
    return getattr(cost.instance_class, "score_together", lambda cost, points, costs: False)


def _value_entry(cost: Any, x: np.ndarray) -> float:
    return value_of(cost, x)


def _descend_entry(cost: Any, x: np.ndarray) -> bool:
    return descend(cost, x)


def _together_entry(cost: Any, points: np.ndarray, costs: np.ndarray) -> bool:
    if not score_together(cost, points, costs):  # one call by address is quicker than many
        for i in range(len(points)):
            costs[i] = value_of(cost, points[i])
    return True


_ROW, _ROWS = types.float64[::1], types.float64[:, ::1]
_value_address, _call_value = by_address.virtual(_value_entry, types.float64, _ROW)
_descend_address, _call_descend = by_address.virtual(_descend_entry, types.boolean, _ROW)
_together_address, _call_together = by_address.virtual(_together_entry, types.boolean, _ROWS, _ROW)


class AnyCost(NamedTuple):
    """Any compiled cost under one type: the addresses of its fields and of its three methods."""

    fields: int
    value_at: int
    descend_at: int
    together_at: int

    def value(self, x: np.ndarray) -> float:
        return _call_value(self.value_at, self.fields, (x,))

    def descend(self, x: np.ndarray) -> bool:
        return _call_descend(self.descend_at, self.fields, (x,))

    def score_together(self, points: np.ndarray, costs: np.ndarray) -> bool:
        return _call_together(self.together_at, self.fields, (points, costs))


@kernel
def _addresses(cost: Any, fields: int) -> tuple[int, int, int]:
    by_address.store_fields(cost, fields)
    return _value_address(cost), _descend_address(cost), _together_address(cost)


class Addressed(NamedTuple):
    """A cost as an `AnyCost`, with what its addresses point to. Keep this while that is in use."""

    any_cost: AnyCost
    cost: Any
    memory: np.ndarray


_latest: list[Addressed | None] = [None]  # the repeats of a search come in turn, and share one cost


def addressed(cost: Any) -> Addressed:
    """Give a compiled cost the one type for which qseg's optimizers are compiled."""
    found = _latest[0]
    if found is None or found.cost is not cost:
        memory = np.empty(by_address.MOST_BYTES, np.uint8)
        fields = memory.ctypes.data
        found = Addressed(AnyCost(fields, *_addresses(cost, fields)), cost, memory)
        _latest[0] = found
    return found
