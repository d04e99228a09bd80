"""A finished run, as its folder holds it. docs/run-folder.md describes the format."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.core.errors import DataError, damaged
from qseg_bench.experiment.storage.columns import COMPLETE_MISS
from qseg_bench.experiment.storage.folder_writer import READINGS
from qseg_bench.experiment.storage.run_record import Record, read_record
from qseg_bench.experiment.storage.runs_csv import read_rows
from qseg_bench.experiment.storage.safe_text import path_part

OBJECTIVE = "objective"  # the metric whose direction is that of each method's own objective
_COSTS = {
    name: {"better": "lower", "limits": [0, None], "chosen_by_truth": False}
    for name in ("seconds", "evaluations")
}
_ARRAYS = {
    "traces.npz": ("row", "evaluations", "cost"),
    "targets.npz": ("gap", "evaluations"),
    "predictions.npz": ("row", "image", "positive", "predicted", "score"),
}


def variant_path(method: str, point: Mapping[str, Any]) -> str:
    """The folders that hold a variant's masks or previews."""
    levels = [method, ",".join(f"{name}={point[name]}" for name in sorted(point))]
    return "/".join(path_part(level) for level in levels if level)


def reading_path(name: str) -> str:
    """The subfolder that holds a reading's run.json and runs.csv."""
    return f"{READINGS}/{path_part(name)}"


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    record: Record  # run.json
    rows: pd.DataFrame  # runs.csv

    @property
    def name(self) -> str:
        return self.record["config"]["name"]

    @property
    def data(self) -> dict[str, Any]:
        return self.record["data"]

    @property
    def methods(self) -> list[str]:
        """In the config's order."""
        return list(self.record["methods"])

    @property
    def metrics(self) -> list[str]:
        return list(self.record["metrics"])

    @property
    def optima(self) -> list[str]:
        """The columns that hold a metric's certified optimum."""
        return [name for name in self.record["facts"] if name != COMPLETE_MISS]

    @property
    def grid(self) -> list[str]:
        return self.record["grid"]

    @property
    def attributes(self) -> list[str]:
        return self.record["attributes"]

    @property
    def classifies(self) -> bool:
        """If so, a row's case is a split of the images."""
        return bool(self.record["config"]["splits"])

    @property
    def from_table(self) -> bool:
        """If so, it is a table of someone's results: it has rows, but no arrays and no pictures."""
        return self.record.get("from_table", False)

    @cached_property
    def failures(self) -> int:
        return int((self.rows["status"] != "ok").sum())

    @cached_property
    def readings(self) -> dict[str, "Run"]:
        """The runs under the config's other readings, by name, if they were run."""
        return {n: open_run(self.folder / reading_path(n)) for n in self.record["readings"]}

    @property
    def with_readings(self) -> list["Run"]:
        return [self, *self.readings.values()]

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """The content of one of the .npz files, checked against the rows that it refers to."""
        try:
            with np.load(self.folder / name) as file:
                arrays = {key: file[key] for key in _ARRAYS[name]}
        except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise damaged(self.folder, f"{name}: {error}") from None
        if not self._fits(name, arrays):
            raise damaged(self.folder, f"{name} does not match runs.csv")
        return arrays

    def _fits(self, name: str, arrays: dict[str, np.ndarray]) -> bool:
        if name == "targets.npz":
            return len(arrays["evaluations"]) == len(self.rows)
        if arrays["row"].max(initial=0) >= len(self.rows):
            return False
        if name == "predictions.npz":
            return bool(np.isin(np.flatnonzero(self.rows["status"] == "ok"), arrays["row"]).all())
        spent = self.rows["evaluations"].to_numpy()[arrays["row"]]
        return np.array_equal(spent, arrays["evaluations"][:, -1])

    def about(self, metric: str) -> dict[str, Any]:
        return (_COSTS | self.record["metrics"])[metric]

    def objective_of(self, method: str, point: Mapping[str, Any]) -> tuple[str, str] | None:
        """The name and the direction of the method's objective at a grid point, if it has one."""
        for variant in self.record["methods"][method]["variants"]:
            agrees = all(point.get(n, value) == value for n, value in variant["point"].items())
            if agrees and variant["cost"]:
                return variant["cost"], variant.get("better", "lower")
        return None

    def higher_is_better(
        self, metric: str, point: Mapping[str, Any] | None = None, method: str | None = None
    ) -> bool:
        """For `objective`, it depends on the grid point and the method; by default, the first."""
        found = (
            self.objective_of(each, point or {}) for each in ([method] if method else self.methods)
        )
        if metric == OBJECTIVE and (objective := next(filter(None, found), None)):
            return objective[1] == "higher"
        return self.about(metric)["better"] != "lower"  # without a direction, higher comes first

    def has_direction(self, metric: str) -> bool:
        """Whether either higher or lower is better. If not, no method is best in this metric."""
        return self.about(metric)["better"] is not None

    def limits(self, metric: str) -> tuple[float, float]:
        """The lowest and the highest possible score."""
        low, high = self.about(metric)["limits"]
        return -np.inf if low is None else low, np.inf if high is None else high

    def variant_at(self, method: str, point: Mapping[str, Any]) -> str:
        """The folders of the method's masks or previews at a grid point; "" if it has none."""
        points = (variant["point"] for variant in self.record["methods"][method]["variants"])
        fitting = (own for own in points if own.items() <= point.items())
        return next((variant_path(method, own) for own in fitting), "")

    def uses_truth(self, method: str) -> bool:
        return self.record["methods"][method]["uses_truth"]


def open_run(folder: str | Path) -> Run:
    """Read a run folder of this release or of any earlier one."""
    folder = Path(folder).expanduser()
    for name in ("run.json", "runs.csv"):
        if not (folder / name).is_file():
            raise DataError(f"{folder}: is not a finished run folder; it has no {name}")
    record = read_record(folder)
    return Run(folder, record, read_rows(folder, record))
