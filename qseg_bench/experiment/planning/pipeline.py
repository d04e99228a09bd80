"""A method at one grid point: its steps, what flows between them, and the metrics it can have.

A step's or a metric's parameters name what it reads, and a step's return type names what it
gives. So the flow is checked before anything runs, and whoever reads the truth is known.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from qseg_bench.core import registry
from qseg_bench.core.components import Component
from qseg_bench.core.registry import Choice
from qseg_bench.experiment.config.binding import plain
from qseg_bench.experiment.planning.run_facts import FACTS

# An input that is an attribute of another, by the name of that other.
DERIVED = {"histogram": "scan", "partition": "clustering"}
EACH_CHANNEL = "each_channel"
_OF_EACH_RUN = {"clustering", "search"}  # these differ even among runs with the same partition


@dataclass(frozen=True)
class Step:
    """One step of a method, with its settings."""

    choice: Choice
    timed: bool  # the config's preprocessing is the same for all, and is left out of `seconds`
    draws_globally: bool = False  # a plugin's step that was seen to use `np.random` or the like

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return self.choice.component.inputs

    @cached_property
    def output_type(self) -> type:
        return self.choice.component.signature.return_annotation

    @cached_property
    def output(self) -> str:
        return getattr(self.output_type, "slot", self.output_type.__name__.lower())

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """The names under which later steps and metrics read its result."""
        return (self.output, "search") if self.output == "clustering" else (self.output,)

    @cached_property
    def is_random(self) -> bool:
        return "rng" in self.inputs or "shared_seed" in self.inputs or self.draws_globally

    @cached_property
    def _plugins(self) -> list[Choice]:
        return [each for each in self.choice.with_nested() if each.component.is_plugin]

    @cached_property
    def has_plugin(self) -> bool:
        """Whether the step, or a component among its settings, is a plugin's."""
        return bool(self._plugins)

    @cached_property
    def plugin_texts(self) -> list[str]:
        """The plugins' settings that are text, and so may name files."""
        return [v for each in self._plugins for v in each.settings.values() if isinstance(v, str)]

    @cached_property
    def key(self) -> str:
        plugins = [registry.plugin_digest(c.kind, c.name) for c in self.choice.with_nested()]
        return json.dumps([plain(self.choice), self.timed, plugins], default=repr)


def metric_named(name: str) -> Component:
    return FACTS[name] if name in FACTS else registry.resolve("metric", name)


def metric_inputs(name: str) -> tuple[str, ...]:
    return metric_named(name).inputs


@dataclass(frozen=True, eq=False)
class Variant:
    """A method at one point of the grid."""

    method: str
    point: Mapping[str, Any]
    steps: tuple[Step, ...]
    metrics: tuple[str, ...]  # the config's that it can have, and then any of `FACTS`
    # In classification, `steps` run once a split, on features from `image_steps`.
    image_steps: tuple[Step, ...] = ()
    scheme: Choice | None = None
    targets: tuple[float, ...] = ()

    @property
    def all_steps(self) -> tuple[Step, ...]:
        return self.image_steps + self.steps

    def for_features(self) -> "Variant":
        """The steps up to the features. They have no method's name, so methods can share them."""
        return Variant("", {}, tuple(replace(step, timed=False) for step in self.image_steps), ())

    @cached_property
    def choices_with_paths(self) -> list[Choice]:
        choices = (choice for step in self.all_steps for choice in step.choice.with_nested())
        return [c for c in choices if any(isinstance(v, Path) for v in c.settings.values())]

    @cached_property
    def is_supervised(self) -> bool:
        return any("others" in step.inputs for step in self.steps)

    @cached_property
    def is_random(self) -> bool:
        return any(step.is_random for step in self.steps)

    @cached_property
    def keeps_colour(self) -> bool:
        return any(step.choice.name == EACH_CHANNEL for step in self.steps)

    @cached_property
    def gives_levels(self) -> bool:
        """Whether its runs have thresholds or centres to store."""
        return any(step.output == "clustering" for step in self.steps)

    @cached_property
    def uses_truth(self) -> bool:
        return any("truth" in step.inputs for step in self.steps)

    @cached_property
    def uses_spacing(self) -> bool:
        """Whether a step has a setting that its docstring gives in mm."""
        meanings = (s.choice.component.docstring.parameters.values() for s in self.all_steps)
        return any(re.search(r"\bmm\b", text) for texts in meanings for text in texts)

    @cached_property
    def measures_volumes(self) -> bool:
        """Whether a metric is a size in mL or cm²."""
        return any(metric_named(name).uses_spacing for name in self.metrics)

    @cached_property
    def centre_metrics(self) -> tuple[str, ...]:
        """The metrics that read the cluster centres, and so are computed for every run."""
        return tuple(name for name in self.metrics if _OF_EACH_RUN & {*metric_inputs(name)})

    @cached_property
    def partition_metrics(self) -> tuple[str, ...]:
        """The other metrics. Runs that reach the same partition share their scores."""
        return tuple(name for name in self.metrics if name not in self.centre_metrics)

    @cached_property
    def plugin_metrics(self) -> list[str]:
        return [name for name in self.metrics if metric_named(name).is_plugin]

    @cached_property
    def has_plugin(self) -> bool:
        return bool(self.plugin_metrics) or any(step.has_plugin for step in self.all_steps)

    @cached_property
    def postprocessing_start(self) -> int | None:
        """The index of the first step after the clustering, if runs can share the steps from there.

        They can if those steps read only the partition, not its centres, and are not random.
        Otherwise this is None.
        """
        outputs = [step.output for step in self.steps]
        if "clustering" not in outputs:
            return None
        start = len(outputs) - outputs[::-1].index("clustering")
        if any(step.is_random or _OF_EACH_RUN & {*step.inputs} for step in self.steps[start:]):
            return None
        read_with_centres = {each for name in self.centre_metrics for each in metric_inputs(name)}
        return (
            None if {DERIVED.get(n, n) for n in read_with_centres} & {*outputs[start:]} else start
        )

    @cached_property
    def postprocessing_key(self) -> str:
        return repr(([step.key for step in self.steps[self.postprocessing_start :]], self.metrics))

    @cached_property
    def key(self) -> str:
        steps = [step.key for step in self.all_steps]
        plugins = [registry.plugin_digest("metric", name) for name in self.plugin_metrics]
        return json.dumps([self.method, steps, self.metrics, plugins, self.targets])
