"""A method at one grid point: its steps, what flows between them, and the metrics it can have.

A step's or a metric's parameters name what it reads, and a step's return type names what it
gives. So the flow is checked before anything runs, and whoever reads the truth is known.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from qseg_bench import registry
from qseg_bench.errors import ConfigError
from qseg_bench.experiment.binding import Binder, over_grid, plain
from qseg_bench.experiment.schema import Config, at, check_names, written_name
from qseg_bench.registry import Choice

MOST_GRID_POINTS = 10_000
# An input that is an attribute of another, by the name of that other.
DERIVED = {"histogram": "scan", "partition": "clustering"}
_SEGMENTING = {"scan", "case", "truth", "others", "rng", "shared_seed"}
_DESCRIBING = {"scan"}  # features are computed once an image, so nothing random may enter
_CLASSIFYING = {"train", "validation", "test", "truth", "rng", "shared_seed"}


@dataclass(frozen=True)
class Step:
    choice: Choice
    timed: bool  # the config's preprocessing is the same for all, and is left out of `seconds`

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return registry.inputs_of(self.choice.component)

    @cached_property
    def output_type(self) -> type:
        return registry.signature(self.choice.component).return_annotation

    @cached_property
    def output(self) -> str:
        return getattr(self.output_type, "slot", self.output_type.__name__.lower())

    @cached_property
    def is_random(self) -> bool:
        return "rng" in self.inputs or "shared_seed" in self.inputs

    @cached_property
    def key(self) -> str:
        plugins = [registry.plugin_digest(c.kind, c.name) for c in self.choice.with_nested()]
        return json.dumps([plain(self.choice), self.timed, plugins], default=repr)


def metric_inputs(name: str) -> tuple[str, ...]:
    return registry.inputs_of(registry.resolve("metric", name))


@dataclass(frozen=True, eq=False)
class Variant:
    method: str
    point: Mapping[str, Any]
    steps: tuple[Step, ...]
    metrics: tuple[str, ...]
    # In classification, `steps` run once a split, on features from `image_steps`.
    image_steps: tuple[Step, ...] = ()
    scheme: Choice | None = None
    targets: tuple[float, ...] = ()

    @property
    def all_steps(self) -> tuple[Step, ...]:
        return self.image_steps + self.steps

    @cached_property
    def choices_with_paths(self) -> list[Choice]:
        choices = (choice for step in self.all_steps for choice in step.choice.with_nested())
        return [c for c in choices if any(isinstance(v, Path) for v in c.settings.values())]

    @cached_property
    def streams(self) -> list[int]:
        """For each step, how many before it take a generator."""
        return [0, *accumulate("rng" in step.inputs for step in self.steps)]

    @cached_property
    def is_supervised(self) -> bool:
        return any("others" in step.inputs for step in self.steps)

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
    def tail_metrics(self) -> tuple[str, ...]:
        return tuple(name for name in self.metrics if name not in self.centre_metrics)

    @cached_property
    def first_repeat_metrics(self) -> tuple[str, ...]:
        return tuple(m for m in self.metrics if registry.resolve("metric", m).first_repeat_only)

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
        metrics = [name + registry.plugin_digest("metric", name) for name in self.metrics]
        return json.dumps(
            [self.method, [step.key for step in self.all_steps], metrics, self.targets]
        )


def _missing(inputs: Sequence[str], given: set[str]) -> list[str]:
    return [needed for name in inputs if (needed := DERIVED.get(name, name)) not in given]


def _written_steps(config: Config, method: str) -> Iterator[tuple[Any, tuple[str, ...], bool]]:
    """Each step as written, its place in the config, and whether it is timed."""
    spec = config.methods[method]
    for stage in ("preprocess", "steps", "postprocess"):
        own = getattr(spec, stage)
        place = ("methods", method) if stage == "steps" else ("methods", method, stage)
        for written in getattr(config, stage) if own is None else own:
            yield written, (stage,) if own is None else place, stage != "preprocess"


def _bind_variant(config: Config, method: str, written_scheme: Any, binder: Binder) -> Variant:
    scheme = binder.bind("split", written_scheme, "splits") if config.splits else None
    if scheme and len({written_name(each) for each in config.splits}) > 1:
        binder.point["scheme"] = scheme.name
    image_steps: list[Step] = []
    steps: list[Step] = []
    given = set(_DESCRIBING if scheme else _SEGMENTING)
    for written, place, timed in _written_steps(config, method):
        step = Step(binder.bind("step", written, *place), timed)
        if missing := _missing(step.inputs, given):
            raise ConfigError(
                f"{at(*place, step.choice.name)}: reads '{missing[0]}', which method '{method}' "
                f"does not have at that point{_advice(missing[0], bool(scheme))}"
            )
        steps.append(step)
        given.add(step.output)
        if scheme and step.output == "features":
            image_steps, steps, given = steps, [], set(_CLASSIFYING)
    if scheme and not (image_steps and "mask" in given):
        raise ConfigError(f"methods.{method}: needs a step that gives features, then a classifier")
    metrics = tuple(m for m in config.metrics if not _missing(metric_inputs(m), given))
    if not metrics:
        needed = _missing(metric_inputs(config.metrics[0]), given)[0]
        raise ConfigError(f"methods.{method}: gives no {needed}, so no metric can score it")
    return Variant(
        method,
        binder.point,
        tuple(steps),
        metrics,
        tuple(image_steps),
        scheme,
        tuple(config.targets),
    )


def _advice(missing: str, has_splits: bool) -> str:
    if missing in ("train", "validation", "test"):
        return "; it needs features first" if has_splits else "; a classifier needs 'splits'"
    if missing in _SEGMENTING and has_splits:
        return "; steps up to the features see only the image, and later ones only the features"
    return "; an earlier step must give it"


def _variants_of(
    config: Config, folder: Path, method: str, setting_names: set[str]
) -> list[Variant]:
    grids = (
        over_grid(partial(_bind_variant, config, method, scheme), folder, config.shared, {})
        for scheme in config.splits or [None]
    )
    variants = []
    for binder, variant in islice(chain.from_iterable(grids), MOST_GRID_POINTS + 1):
        variants.append(variant)
        setting_names |= binder.setting_names
    if len(variants) > MOST_GRID_POINTS:
        raise ConfigError(f"methods.{method}: has more than {MOST_GRID_POINTS:,} grid points")
    if len({repr(variant.point) for variant in variants}) < len(variants):
        raise ConfigError(f"methods.{method}: a grid holds the same value twice")
    return variants


def first_variant(config: Config, folder: Path, method: str) -> Variant:
    """A segmentation method at the first point of its grid."""
    bind = partial(_bind_variant, config, method, None)
    return next(over_grid(bind, folder, config.shared, {}))[1]


def build_variants(config: Config, folder: Path) -> list[Variant]:
    check_names("metric", config.metrics, registry.names("metric"), "metrics")
    if len(set(config.metrics)) < len(config.metrics):
        raise ConfigError("metrics: a name is repeated")
    setting_names: set[str] = set()
    variants = [
        v for name in config.methods for v in _variants_of(config, folder, name, setting_names)
    ]
    check_names("setting", config.shared, setting_names, "shared")
    for name in config.metrics:
        if not any(name in variant.metrics for variant in variants):
            needed = _missing(metric_inputs(name), {"truth"})[0]
            raise ConfigError(f"metrics: '{name}' needs a {needed}, and no method gives one")
    return variants
