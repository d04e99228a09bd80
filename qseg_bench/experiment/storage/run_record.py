"""Reading run.json: its expected shape, and the migrations from earlier formats."""

import json
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from qseg_bench.core.errors import DataError, damaged
from qseg_bench.datasets.duplicates import duplicates
from qseg_bench.experiment.config.schema import Claims, Reading, TableSpec, describe

FORMAT = 2
Record = dict[str, Any]


class _Part(BaseModel):
    """The keys that reports and comparisons read. Any other key is passed over."""

    model_config = ConfigDict(strict=True, defer_build=True)


class _Config(_Part):
    name: str
    description: str
    methods: dict[str, Any]
    repeats: int = Field(ge=1)
    seed: int
    splits: list[Any]
    shared: dict[str, Any]
    targets: list[float]
    tables: dict[str, TableSpec]
    readings: dict[str, Reading] = {}
    proposed: str | None = None
    labels: dict[str, str] = {}


class _Variant(_Part):
    point: dict[str, str | float]
    steps: list[Any]
    cost: str
    better: Literal["higher", "lower"] = "lower"  # the direction of its objective


class _Method(_Part):
    uses_truth: bool
    variants: list[_Variant] = Field(min_length=1)


class _Metric(_Part):
    better: Literal["higher", "lower"] | None
    limits: list[float | None] = Field(min_length=2, max_length=2)
    chosen_by_truth: bool
    reads_truth: bool
    description: str


class _Data(_Part):
    dataset: str
    settings: dict[str, Any]
    phantom: bool
    stand_in: str
    note: str
    coverage: str
    patients_known: bool
    empty_truths: int
    without_spacing: int | None
    uses_spacing: bool = False  # earlier releases lack these two
    image_notes: list[str] = []
    unreadable: list[str]
    duplicates: list[list[str]]
    fingerprint: str
    cases: dict[str, str]


class _Hardware(_Part):
    processor: str
    cores: int | None
    system: str


class _Published(_Part):
    columns: list[str]
    rows: list[list[str]] = Field(min_length=1)


class _Stages(_Part):
    case: str
    method: str


class _Record(_Part):
    versions: dict[str, str]
    git_commit: str | None
    source_hash: str
    hardware: _Hardware
    finished: str
    command: str
    command_without_data: str
    changes: list[str]
    reading: str | None = None
    readings: list[str] = []
    stages: _Stages | None = None
    config: _Config
    methods: dict[str, _Method] = Field(min_length=1)
    metrics: dict[str, _Metric] = Field(min_length=1)
    facts: list[str]
    has_levels: bool = False
    holds_functions: bool = False
    grid: list[str]
    attributes: list[str]
    text_columns: list[str]
    data: _Data
    caveats: list[str]
    published: dict[str, _Published]
    claims: Claims | None
    rows: int
    case_order: list[str] | None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        tables = self.config.tables
        points = (variant.point for each in self.methods.values() for variant in each.variants)
        scored = {*self.metrics, "seconds", "evaluations", "levels"}
        listed_in: dict[str, tuple[Iterable[str], Container[str]]] = {
            "config.methods": (self.methods, self.config.methods),
            "config.readings": (self.readings, self.config.readings),
            "methods": ([self.stages.method] if self.stages else [], self.methods),
            "config.tables": (self.published, tables),
            "metrics": ([name for table in tables.values() for name in table.metric], scored),
            "grid": ([name for point in points for name in point], self.grid),
            "attributes": (self.text_columns, self.grid + self.attributes),
        }
        for key, (used, listed) in listed_in.items():
            if absent := [name for name in used if name not in listed]:
                raise ValueError(f"{key}: '{absent[0]}' is missing")
        for name, table in self.published.items():
            if any(len(row) != len(table.columns) for row in table.rows):
                raise ValueError(f"published.{name}: a row does not fit the columns")
        return self


def _from_format_1(record: Record) -> None:
    """What format 1 did not record is marked as unknown."""
    digests = {case: digest.rstrip("+-") for case, digest in record["data"]["cases"].items()}
    record["data"] |= {"note": "", "without_spacing": None, "duplicates": duplicates(digests)}
    for metric in record["metrics"].values():
        metric["limits"] = [None, None]
    record |= {"facts": [], "case_order": None}


def read_record(folder: Path) -> Record:
    """The folder's run.json, in the current format."""
    try:
        record = json.loads((folder / "run.json").read_bytes())
        if record["format"] > FORMAT:
            raise DataError(f"{folder}: was written by a newer qseg (format {record['format']})")
        if record["format"] == 1:
            _from_format_1(record)
        checked = _Record.model_validate(record)
    except ValidationError as error:
        raise damaged(folder, f"run.json: {describe(error)}") from None
    except KeyError as error:
        raise damaged(folder, f"run.json: {error} is missing") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise damaged(folder, f"run.json: {error}") from None
    # With their defaults filled in, as the reports read these as plain dictionaries.
    record["config"]["tables"] = {n: t.model_dump() for n, t in checked.config.tables.items()}
    record["claims"] = checked.claims and checked.claims.model_dump(mode="json")
    record["config"]["readings"] = {n: r.model_dump() for n, r in checked.config.readings.items()}
    record["config"] |= checked.config.model_dump(include={"proposed", "labels"})
    optional = {"reading", "readings", "stages", "has_levels", "holds_functions"}
    return record | checked.model_dump(include=optional)
