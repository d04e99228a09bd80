"""The values that flow along a pipeline, and how steps and metrics read them."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from qseg_bench import registry
from qseg_bench.compiled import working_clock
from qseg_bench.experiment.pipeline import DERIVED, Step, Variant
from qseg_bench.imaging.scan import LevelMask, Scan
from qseg_bench.seeds import generator, seed_from

Slots = dict[str, Any]
_SHARED_ARRAYS = {"scan", "mask", "truth", "train", "validation", "test"}


def _own_copy(value: Any) -> Any:
    # `replace` leaves a scan's cached histogram behind.
    return deepcopy(replace(value) if isinstance(value, Scan) else value)


@cache
def reader(component: Any) -> Callable[[Slots], list[Any]]:
    """What picks a step's or a metric's inputs. A plugin gets copies, as it may write to them."""
    names = registry.inputs_of(component)
    copied = _SHARED_ARRAYS if hasattr(component, "qseg_kind") else ()

    def read(slots: Slots) -> list[Any]:
        inputs = []
        for name in names:
            value = getattr(slots[DERIVED[name]], name) if name in DERIVED else slots[name]
            inputs.append(_own_copy(value) if name in copied else value)
        return inputs

    return read


@dataclass(slots=True)
class State:
    """The values that steps read, part of the way along a pipeline."""

    slots: Slots
    seconds: float = 0.0
    # What follows from each partition; shared by the states that differ only in their clustering.
    tails: dict[object, Any] = field(default_factory=dict)

    def branch(self) -> "State":
        return State(self.slots.copy(), self.seconds, self.tails)

    def apply(self, step: Step) -> None:
        component = step.choice.component
        inputs = reader(component)(self.slots)
        started = working_clock()
        result = component(*inputs, **step.choice.settings)
        self.seconds += (working_clock() - started) * step.timed
        if not isinstance(result, step.output_type):
            raise TypeError(f"gave a {type(result).__name__}, not a {step.output_type.__name__}")
        self.slots[step.output] = result
        if step.output != "clustering":
            self.tails = {}


def check_mask(slots: Slots, shape: tuple[int, ...]) -> None:
    """A mask of another type or shape would be scored by broadcasting, or saved off its grid."""
    mask = slots.get("mask")
    if mask is None or isinstance(mask, LevelMask):
        return
    if mask.pixels.dtype != bool or mask.pixels.shape != shape:
        given = f"{mask.pixels.dtype} {mask.pixels.shape}"
        raise TypeError(f"the mask is {given}; it should be bool {shape}")


def run_steps(variant: Variant, scan: Scan, seed: int) -> Slots:
    """The slots after a variant's steps on one scan, outside any experiment."""
    state = State({"scan": scan, "shared_seed": seed})
    for depth, step in enumerate(variant.steps):
        state.slots["rng"] = generator(seed_from(seed, depth))
        state.apply(step)
    check_mask(state.slots, scan.image.shape)
    return state.slots
