"""Types for components' settings. A config's values are checked against them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from annotated_types import Ge, Gt, Interval

from qseg_bench.registry import Choice

Marked = TypeVar("Marked")

Count = Annotated[int, Interval(ge=1, le=1_000_000)]
Population = Annotated[int, Interval(ge=2, le=100_000)]
Clusters = Annotated[int, Interval(ge=1, le=64)]
Budget = Annotated[int, Interval(ge=1, le=100_000_000)]
Share = Annotated[float, Interval(ge=0, le=1)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]


@dataclass(frozen=True)
class OfKind:
    """Marks a setting that names another component, such as a step's optimizer."""

    kind: str


OptimizerChoice = Annotated[Choice, OfKind("optimizer")]
CostChoice = Annotated[Choice, OfKind("cost")]


def requires(rule: Callable[[dict[str, Any]], bool], message: str) -> Callable[[Marked], Marked]:
    """Give a component a rule that spans several settings, checked with the config."""

    def mark(component: Marked) -> Marked:
        vars(component).setdefault("rules", []).append((rule, message))
        return component

    return mark


def needs_extra(extra: str, *modules: str, command: str = "") -> Callable[[Marked], Marked]:
    """Mark a step that imports `modules`, so that a run without them stops before it starts."""

    def mark(step: Marked) -> Marked:
        in_source = f'pip install ".[{extra}]"  # in the folder of qseg\'s source'
        vars(step).update(install_command=command or in_source, extra_modules=modules)
        return step

    return mark
