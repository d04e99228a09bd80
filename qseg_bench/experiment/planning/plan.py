"""From a config and options to the list of cases and variants that a run computes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from qseg_bench.core import global_generators, registry
from qseg_bench.core.errors import ConfigError, DataError
from qseg_bench.core.registry import Choice
from qseg_bench.core.seeds import seed_from
from qseg_bench.datasets.cases import Case, Collection, Dataset
from qseg_bench.datasets.locate import dataset_folder, ensure_present, read_note
from qseg_bench.experiment.config import yaml_text
from qseg_bench.experiment.config.binding import Binder
from qseg_bench.experiment.config.config_file import beside, find_config, load_config, path_in
from qseg_bench.experiment.config.published import read_published
from qseg_bench.experiment.config.readings import claims_measured_as
from qseg_bench.experiment.config.schema import (
    READINGS_TABLES,
    Claims,
    Config,
    check_names,
    validated,
)
from qseg_bench.experiment.planning.other_dataset import claims_for, tables_for
from qseg_bench.experiment.planning.pipeline import Variant, metric_inputs
from qseg_bench.experiment.planning.preparation import prepared
from qseg_bench.experiment.planning.run_facts import FACTS
from qseg_bench.experiment.planning.statements import Statement, as_stated, stated_in
from qseg_bench.experiment.planning.targets import at_each_target, target_grid
from qseg_bench.experiment.planning.variants import build_variants
from qseg_bench.experiment.storage.columns import (
    COMPLETE_MISS,
    IDENTITY,
    LEVELS,
    OUTCOME,
    SPLIT_SIZES,
    optimum_column,
)

MOST_RUNS = 20_000_000
MOST_OTHERS = 256
MOST_READINGS = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `qseg run`."""

    config: str | Path
    data: Path | None = None
    out: Path | None = None
    repeats: int | None = None
    seed: int | None = None
    jobs: int | None = None
    methods: Sequence[str] = ()
    limit: int | None = None
    set: Mapping[str, Any] = field(default_factory=dict)
    phantom: bool = False
    save_masks: bool = False
    scheduler: str | None = None
    readings: bool = False
    reading: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "reading", self.reading.lower() if self.reading else None)
        if self.readings and self.reading:
            raise ConfigError("give either --readings, for all of them, or --reading NAME")
        for name in ("repeats", "jobs", "limit"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ConfigError(f"--{name} should be at least 1, not {value}")


@dataclass(frozen=True)
class Plan:
    """All that a run computes: each variant on each case, for each repeat."""

    options: Options
    config: Config
    dataset: Choice
    collection: Collection
    others: list[Case]  # what supervised steps may learn from; --limit does not change it
    variants: list[Variant]
    attributes: list[str]
    published: dict[str, Any]  # the papers' tables, by the name of ours
    claims: Claims | None
    data_folder: Path | None  # None for phantoms
    note: str  # of the dataset's NOTE.txt
    target_setting: str  # the dataset's setting that is a grid, or ""
    with_target: dict[str, dict[str, Case]]  # by that grid's further values, and the case's name

    def as_scored(self, case: Case, variant: Variant) -> Case:
        """The case with the truth that the variant is scored against."""
        cases = self.with_target.get(variant.point.get(self.target_setting, ""))
        return cases[case.name] if cases else case

    @property
    def facts(self) -> list[str]:
        """The columns that qseg adds to the config's metrics."""
        return [name for name in FACTS if any(name in variant.metrics for variant in self.variants)]

    @property
    def has_levels(self) -> bool:
        return any(variant.gives_levels for variant in self.variants)

    @property
    def holds_functions(self) -> bool:
        return self.dataset.function.holds_functions

    @property
    def grid(self) -> list[str]:
        return _grid_names(self.variants)


@contextmanager
def _naming(origin: object) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{origin}: {error}") from None


def bind_dataset(written: Mapping[str, Any], folder: Path) -> tuple[Choice, Dataset]:
    settings = {key: value for key, value in written.items() if key not in ("name", "path")}
    if "name" not in written:
        check_names("key", [k for k in settings if k.startswith("n")], ["name"], "dataset")
        raise ConfigError("dataset.name: is required")
    name = str(written["name"]).lower()
    check_names("dataset", [name], registry.names("dataset"), "dataset.name")
    stated = stated_in(settings, name)
    own = {key: value for key, value in settings.items() if key not in stated}
    choice = Binder(folder, {}, None).bind_settings("dataset", name, own, "dataset")
    stated = Statement.checked(stated, "dataset").model_dump(exclude_none=True)
    return Choice("dataset", name, choice.settings | stated), choice.function(**choice.settings)


def _grid_names(variants: Sequence[Variant]) -> list[str]:
    return sorted({name for variant in variants for name in variant.point})


def _has_direction(metric: str) -> bool:
    return metric not in registry.names("metric") or bool(registry.resolve("metric", metric).better)


def _check_tables(config: Config, columns: list[str], grid: list[str]) -> None:
    for name, table in config.tables.items():
        place = f"tables.{name}"
        is_ours = name == "claims" or (config.readings and name in READINGS_TABLES)
        if is_ours or name.removesuffix("_published") in config.tables.keys() - {name}:
            raise ConfigError(f"{place}: qseg writes a table of that name; choose another")
        measured = [*config.metrics, "seconds", "evaluations", LEVELS]
        check_names("metric", table.metric, measured, place)
        if LEVELS in table.metric and (table.metric[1:] or table.published):
            raise ConfigError(f"{place}: '{LEVELS}' needs a table of its own, with none published")
        check_names("method", table.methods, config.methods, place)
        check_names("column", table.where, columns, place, "where")
        headings = [*table.rows, *table.columns]
        check_names("column", headings, [*columns, "metric", "statistic"], place)
        check_names("column", table.pool, [c for c in columns if c not in headings], place, "pool")
        free = [name for name in grid if name not in headings + table.pool]
        check_names("setting", table.tuned, free, place, "tuned")
        if table.tuned and (config.splits or LEVELS in table.metric):
            reason = "splits share their patients" if config.splits else f"{LEVELS} are no score"
            raise ConfigError(f"{place}.tuned: nothing can be tuned fairly here, since {reason}")
        if table.tuned and not _has_direction(table.metric[0]):
            raise ConfigError(f"{place}.tuned: neither direction of {table.metric[0]} is better")
        if len(set(headings)) < len(headings):
            raise ConfigError(f"{place}: a name is used twice in 'rows' and 'columns'")


def _check_cases(collection: Collection, config: Config, variants: list[Variant]) -> None:
    names = Counter(case.name.casefold() for case in collection.cases)
    if not names:
        raise ConfigError("dataset: these settings leave no case")
    if (most := names.most_common(1)[0])[1] > 1:
        raise ConfigError(f"dataset: case '{most[0]}' is listed twice")
    if config.splits and any(case.positive is None for case in collection.cases):
        raise ConfigError("splits: this dataset's images have no class; yours need class_folders")
    cells = sum(v.scheme.settings.get("folds", 1) if v.scheme else len(names) for v in variants)
    if (runs := cells * config.repeats) > MOST_RUNS:
        raise ConfigError(f"asks for {runs:,} runs; the limit is {MOST_RUNS:,}")
    readers = [m for m in config.metrics if "truth" in metric_inputs(m)]
    readers += [s.choice.name for v in variants for s in v.steps if "truth" in s.inputs]
    if readers and not (collection.has_truth or config.splits):
        needing = ", ".join(dict.fromkeys(readers))
        raise DataError(f"the dataset has no masks; add them, or leave out {needing}")


def _check_readings(options: Options, config: Config) -> None:
    if options.readings and not config.readings:
        raise ConfigError("--readings: the config lists none; add them under the key 'readings'")
    if len(config.readings) > MOST_READINGS:
        raise ConfigError(
            f"readings: there are {len(config.readings):,}; the limit is {MOST_READINGS}"
        )


def _data_folder(options: Options, path: Path, config: Config, name: str) -> Path | None:
    if options.phantom:
        return None
    in_config = config.dataset.get("path")
    named = path_in(path, options.set, "dataset.path", in_config) if in_config else None
    return dataset_folder(name, options.data or named)


def _collect(choice: Choice, dataset: Dataset, folder: Path | None) -> Collection:
    name = choice.name
    if folder:
        ensure_present(name, dataset, folder)
    # A plugin may take a random sample of its files.
    with (
        global_generators.seeded(0)
        if registry.resolve("dataset", name).is_plugin
        else nullcontext()
    ):
        collection = dataset.cases(folder) if folder else dataset.phantoms()
    if not (folder or collection.cases):
        raise ConfigError(f"--phantom: dataset '{name}' has no phantoms with these settings")
    stated = stated_in(choice.settings, name)
    return as_stated(collection, dataset, stated) if folder else collection


def _with_facts(variant: Variant, claims: Claims | None) -> Variant:
    """The variant also records its complete misses, and the optimum of each claimed metric."""
    inputs = [metric_inputs(name) for name in variant.metrics]
    scores_a_mask = variant.scheme is None and any({"mask", "truth"} <= {*each} for each in inputs)
    claimed = [
        optimum_column(name)
        for claim in (claims.claims if claims else ())
        for name in claim.metric
        if claim.method == variant.method and name in variant.metrics and variant.scheme is None
    ]
    wanted = claimed + [COMPLETE_MISS] * scores_a_mask
    added = (name for name in FACTS if name in wanted and name not in variant.metrics)
    return replace(variant, metrics=(*variant.metrics, *added))


def make_plan(options: Options) -> Plan:
    """Read and check the config, and list its cases. Config errors come before any download."""
    path = find_config(options.config)
    direct = {"repeats": options.repeats, "seed": options.seed}
    changes = {**options.set, **{k: v for k, v in direct.items() if v is not None}}
    config = load_config(path, changes, options.reading)
    origin = f"{path}, under reading '{options.reading}'" if options.reading else path
    selected = [name.strip().lower() for name in options.methods] or list(config.methods)
    check_names("method", selected, config.methods, "--methods")
    with _naming(origin):
        _check_readings(options, config)
        check_names("method", filter(None, [config.stages.method]), config.methods, "stages")
        check_names("method", filter(None, [config.proposed]), config.methods, "proposed")
        target_setting, targets = target_grid(config.dataset)
        bound = {value: bind_dataset(each, path.parent) for value, each in targets.items()}
        choice, dataset = bound.pop(next(iter(bound)))
        variants = at_each_target(build_variants(config, path.parent), target_setting, [*targets])
        # Phantoms have the real cases' columns, so a typo is caught before any download.
        folder = _data_folder(options, path, config, choice.name)
        samples = dataset.phantoms().cases or _collect(choice, dataset, folder).cases
        attributes = list(dict.fromkeys(name for case in samples for name in case.attributes))
        attributes = list(SPLIT_SIZES) if config.splits else attributes
        grid = _grid_names(variants)
        if taken := {*grid} & {*IDENTITY, *OUTCOME, *FACTS, LEVELS, *attributes, *config.metrics}:
            raise ConfigError(f"'{taken.pop()}' cannot be a grid: a column has that name")
        if taken := {*FACTS, LEVELS} & {*attributes, *config.metrics}:
            raise ConfigError(f"qseg writes a column named '{taken.pop()}'; choose another name")
        columns = ["case", "patient", "method", *attributes, *grid]
        config = tables_for(config, columns, options.set)
        _check_tables(config, columns, grid)
        tables = {n: beside(path, t.published) for n, t in config.tables.items() if t.published}
        claims_file = beside(path, config.claims) if config.claims else None
    published = {name: read_published(file) for name, file in tables.items()}
    claims = validated(Claims, yaml_text.read(claims_file), claims_file) if claims_file else None
    claims = claims and claims_for(claims, columns, options.set)
    for name in (name for claim in (claims.claims if claims else ()) for name in claim.metric):
        if not _has_direction(name):
            raise ConfigError(
                f"{claims_file}: neither direction of {name} is better, so it cannot be judged"
            )

    variants = prepared([v for v in variants if v.method in selected], options.phantom)
    collection = _collect(choice, dataset, folder)
    with_target = {v: {c.name: c for c in _collect(*b, folder).cases} for v, b in bound.items()}
    if any(cases.keys() != {c.name for c in collection.cases} for cases in with_target.values()):
        raise ConfigError(f"dataset.{target_setting}: its values should have the same cases")
    if target_setting:
        choice.settings[target_setting] = config.dataset[target_setting]  # for run.json
    if config.stages.case and not options.phantom:
        names = [case.name for case in collection.cases]
        check_names("case", [config.stages.case] * (not options.reading), names, f"{path}: stages")
    shuffled = sorted(collection.cases, key=lambda case: seed_from(case.name))
    others = shuffled[:MOST_OTHERS] if any(v.is_supervised for v in variants) else []
    if config.splits:  # a dataset lists one class after the other, so its first N will not do
        kept = {case.name for case in shuffled[: options.limit]}
        collection = collection._replace(cases=[c for c in collection.cases if c.name in kept])
    collection = collection._replace(cases=collection.cases[: options.limit])
    with _naming(origin):
        _check_cases(collection, config, variants)
    variants = [_with_facts(variant, claims) for variant in variants]
    if claims and options.reading:
        claims = claims_measured_as(claims, config.readings[options.reading])
        variants = [_with_facts(variant, claims) for variant in variants]
    return Plan(
        options=options,
        config=config,
        dataset=choice,
        collection=collection,
        others=others,
        variants=variants,
        attributes=attributes,
        published=published,
        claims=claims,
        data_folder=folder,
        note=read_note(folder) if folder else "",
        target_setting=target_setting,
        with_target=with_target,
    )


def reading_plans(plan: Plan) -> list[Plan]:
    """A plan for each of the config's readings, if the options ask for them all."""
    names = plan.config.readings if plan.options.readings else ()
    return [make_plan(replace(plan.options, readings=False, reading=name)) for name in names]
