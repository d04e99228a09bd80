"""Executing one step or metric. Every step that qseg runs goes through `State.execute`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from qseg_bench.core import global_generators
from qseg_bench.core.colour import CHANNELS, ColourClustering, ColourScan
from qseg_bench.core.components import Component
from qseg_bench.core.plugins import files_read
from qseg_bench.core.runtime.clock import working_clock
from qseg_bench.core.scan import LevelMask, Scan
from qseg_bench.core.seeds import generator, seed_from
from qseg_bench.experiment.execution.isolation import Copies, running_plugin
from qseg_bench.experiment.planning.pipeline import DERIVED, Step

Slots = dict[str, Any]  # the values that steps and metrics read, by the names of their parameters


class Seeds(NamedTuple):
    """The seeds of one run."""

    own: int  # of its method
    shared: int  # the same for all methods, so that they can be compared in pairs

    def for_global_generators(self, step: Step, depth: int) -> int:
        # Methods share one call of a step that takes no `rng`, so its seed leaves the method out.
        return seed_from(self.own if "rng" in step.inputs else self.shared, depth, "global")


def _read(names: tuple[str, ...], slots: Slots) -> list[Any]:
    return [getattr(slots[DERIVED[n]], n) if n in DERIVED else slots[n] for n in names]


def _copies(names: tuple[str, ...], slots: Slots) -> Copies:
    return Copies(dict(zip(names, _read(names, slots), strict=True)))


def channel_slots(slots: Slots) -> list[Slots]:
    """For each channel of a colour scan, the slots as a grey image would have them."""
    split = {
        name: value.channels
        for name, value in slots.items()
        if isinstance(value, ColourScan | ColourClustering)
    }
    return [slots | {name: each[n] for name, each in split.items()} for n in range(len(CHANNELS))]


def scorer(metric: Component) -> Callable[[Slots], float]:
    """The metric, as a function of the slots."""
    names, function = metric.inputs, metric.function

    def score(slots: Slots) -> float:
        return float(function(*_read(names, slots)))

    def score_by_plugin(slots: Slots) -> float:
        inputs = _copies(names, slots).values
        with running_plugin(seed=0):  # a metric that samples takes one sample for all methods
            return float(function(*inputs))

    whole = score_by_plugin if metric.is_plugin else score

    def over_channels(slots: Slots) -> float:
        if isinstance(slots.get("scan"), ColourScan):
            return sum(map(whole, channel_slots(slots))) / len(CHANNELS)
        return whole(slots)

    return whole if metric.takes_colour else over_channels


@dataclass(slots=True)
class State:
    """A pipeline part of the way through its steps."""

    slots: Slots
    seconds: float = 0.0
    # Post-processing results, cached for each partition. The states of all methods and repeats
    # share this cache for as long as they differ only in their clustering.
    postprocessed: dict[object, Any] = field(default_factory=dict)

    def branch(self) -> "State":
        """A copy that can go on with other steps."""
        return State(self.slots.copy(), self.seconds, self.postprocessed)

    def execute(self, steps: Sequence[Step], depth: int, seeds: Seeds) -> None:
        """Run `steps[depth]`, and put what it gives into its slot."""
        step, slots = steps[depth], self.slots
        slots["shared_seed"] = seeds.shared
        if "rng" in step.inputs:
            # Each step has a stream of its own, so that grid points can share the earlier steps.
            stream = sum("rng" in earlier.inputs for earlier in steps[:depth])
            slots["rng"] = generator(seeds.own + stream)
        if isinstance(scan := slots.get("scan"), ColourScan):
            results = tuple(self._result(step, each, seeds, depth) for each in channel_slots(slots))
            is_scan = step.output == "scan"
            result = replace(scan, channels=results) if is_scan else ColourClustering(results)
        else:
            result = self._result(step, slots, seeds, depth)
        for name in step.outputs:
            slots[name] = result
        if step.output != "clustering":
            self.postprocessed = {}

    def _result(self, step: Step, slots: Slots, seeds: Seeds, depth: int) -> Any:
        if step.has_plugin:
            return self._call_with_plugin(step, slots, seeds.for_global_generators(step, depth))
        return self._call(step, _read(step.inputs, slots), step.choice.settings)

    def _call(self, step: Step, inputs: list[Any], settings: dict[str, Any]) -> Any:
        started = working_clock()
        result = step.choice.function(*inputs, **settings)
        self.seconds += (working_clock() - started) * step.timed
        if not isinstance(result, step.output_type):
            raise TypeError(f"gave a {type(result).__name__}, not a {step.output_type.__name__}")
        return result

    def _call_with_plugin(self, step: Step, slots: Slots, global_seed: int) -> Any:
        settings = deepcopy(step.choice.settings)
        if step.plugin_texts:
            files_read.note_named(step.plugin_texts, Path())
        if not step.choice.component.is_plugin:  # only its optimizer or its cost is a plugin
            with running_plugin(global_seed):
                return self._call(step, _read(step.inputs, slots), settings)
        copies = _copies(step.inputs, slots)
        with running_plugin(global_seed):
            result = self._call(step, copies.values, settings)
        return copies.adopt(result, slots.get("scan"))


def check_mask(slots: Slots, shape: tuple[int, ...]) -> None:
    """A mask of another type or shape would be scored by broadcasting, or saved off its grid."""
    mask = slots.get("mask")
    if mask is None or isinstance(mask, LevelMask):
        return
    if mask.pixels.dtype != bool or mask.pixels.shape != shape:
        given = f"{mask.pixels.dtype} {mask.pixels.shape}"
        raise TypeError(f"the mask is {given}; it should be bool {shape}")


def run_steps(steps: Sequence[Step], scan: Scan, seed: int) -> Slots:
    """The slots after all these steps on one scan. The global generators are left as they were."""
    state = State({"scan": scan})
    with global_generators.preserved():
        for depth in range(len(steps)):
            state.execute(steps, depth, Seeds(seed_from(seed, "own"), seed))
    check_mask(state.slots, scan.image.shape)
    return state.slots
