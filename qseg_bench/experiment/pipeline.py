"""A method at one grid point: its steps, what flows between them, and the metrics it can have.

A step's or a metric's parameters name what it reads, and a step's return type names what it
gives. So the flow is checked before anything runs, and whoever reads the truth is known.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Any

from qseg_bench import registry
from qseg_bench.errors import ConfigError
from qseg_bench.experiment.binding import Binder, over_grid, plain
from qseg_bench.experiment.schema import Config, at, check_names
from qseg_bench.registry import Choice

MOST_GRID_POINTS = 10_000
# An input that is an attribute of another, by the name of that other.
DERIVED = {"histogram": "scan", "partition": "clustering"}
_ALWAYS_THERE = {"scan", "truth", "rng", "shared_seed"}


@dataclass(frozen=True)
class Step:
    choice: Choice
    timed: bool  # the config's preprocessing is the same for all, and is left out of `seconds`

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return registry.inputs_of(self.choice.component)

    @cached_property
    def output(self) -> str:
        return registry.signature(self.choice.component).return_annotation.__name__.lower()

    @cached_property
    def is_random(self) -> bool:
        return "rng" in self.inputs or "shared_seed" in self.inputs

    @cached_property
    def key(self) -> str:
        return json.dumps([plain(self.choice), self.timed])


@cache
def metric_inputs(name: str) -> tuple[str, ...]:
    return registry.inputs_of(registry.resolve("metric", name))


@dataclass(frozen=True, eq=False)
class Variant:
    method: str
    point: Mapping[str, Any]
    steps: tuple[Step, ...]
    metrics: tuple[str, ...]

    @cached_property
    def is_random(self) -> bool:
        return any(step.is_random for step in self.steps)

    @cached_property
    def uses_truth(self) -> bool:
        return any("truth" in step.inputs for step in self.steps)

    @cached_property
    def centre_metrics(self) -> tuple[str, ...]:
        return tuple(name for name in self.metrics if "clustering" in metric_inputs(name))

    @cached_property
    def tail_start(self) -> int | None:
        """Where the steps begin that see only the partition, and not the centres behind it.

        Runs that reach the same partition share those steps and their scores.
        """
        outputs = [step.output for step in self.steps]
        if "clustering" not in outputs:
            return None
        start = len(outputs) - outputs[::-1].index("clustering")
        if any(step.is_random or "clustering" in step.inputs for step in self.steps[start:]):
            return None
        read_with_centres = {each for name in self.centre_metrics for each in metric_inputs(name)}
        return (
            None if {DERIVED.get(n, n) for n in read_with_centres} & {*outputs[start:]} else start
        )

    @cached_property
    def tail_key(self) -> str:
        return repr(([step.key for step in self.steps[self.tail_start :]], self.metrics))

    @cached_property
    def key(self) -> str:
        return json.dumps([self.method, [step.key for step in self.steps], self.metrics])


def _missing(inputs: Sequence[str], given: set[str]) -> list[str]:
    return [needed for name in inputs if (needed := DERIVED.get(name, name)) not in given]


def _bind_steps(config: Config, method: str, binder: Binder) -> tuple[Step, ...]:
    spec, steps, given = config.methods[method], [], set(_ALWAYS_THERE)
    for stage in ("preprocess", "steps", "postprocess"):
        written = getattr(spec, stage)
        place = ("methods", method) if stage == "steps" else ("methods", method, stage)
        if written is None:
            written, place = getattr(config, stage), (stage,)  # type: ignore[assignment]
        for each in written:
            step = Step(binder.bind("step", each, *place), timed=stage != "preprocess")
            if missing := _missing(step.inputs, given):
                raise ConfigError(
                    f"{at(*place, step.choice.name)}: needs a {missing[0]}, "
                    f"and no earlier step of method '{method}' gives one"
                )
            given.add(step.output)
            steps.append(step)
    return tuple(steps)


def _variants_of(config: Config, method: str, setting_names: set[str]) -> list[Variant]:
    grid = over_grid(lambda binder: _bind_steps(config, method, binder), config.shared, {})
    variants = []
    for binder, steps in islice(grid, MOST_GRID_POINTS + 1):
        given = _ALWAYS_THERE | {step.output for step in steps}
        metrics = tuple(m for m in config.metrics if not _missing(metric_inputs(m), given))
        if not metrics:
            needed = _missing(metric_inputs(config.metrics[0]), given)[0]
            raise ConfigError(f"methods.{method}: gives no {needed}, so no metric can score it")
        variants.append(Variant(method, binder.point, steps, metrics))
        setting_names |= binder.setting_names
    if len(variants) > MOST_GRID_POINTS:
        raise ConfigError(f"methods.{method}: has more than {MOST_GRID_POINTS:,} grid points")
    if len({repr(variant.point) for variant in variants}) < len(variants):
        raise ConfigError(f"methods.{method}: a grid holds the same value twice")
    return variants


def build_variants(config: Config) -> list[Variant]:
    check_names("metric", config.metrics, registry.names("metric"), "metrics")
    if len(set(config.metrics)) < len(config.metrics):
        raise ConfigError("metrics: a name is repeated")
    setting_names: set[str] = set()
    variants = [v for name in config.methods for v in _variants_of(config, name, setting_names)]
    check_names("setting", config.shared, setting_names, "shared")
    for name in config.metrics:
        if not any(name in variant.metrics for variant in variants):
            needed = _missing(metric_inputs(name), _ALWAYS_THERE)[0]
            raise ConfigError(f"metrics: '{name}' needs a {needed}, and no method gives one")
    return variants
