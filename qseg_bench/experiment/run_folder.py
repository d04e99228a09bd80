"""A finished run, as its folder holds it. docs/run-folder.md describes the format."""

import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.errors import DataError
from qseg_bench.experiment.safe_text import guard, path_part, unguard

FORMAT = 1
IDENTITY = ("case", "patient", "method", "repeat", "seed")
OUTCOME = ("status", "seconds", "evaluations", "error")
SPLIT_SIZES = ("train_size", "test_size")
_ROWS_AT_A_TIME = 50_000
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_COSTS = {
    name: {"better": "lower", "chosen_by_truth": False} for name in ("seconds", "evaluations")
}


def variant_path(method: str, point: Mapping[str, Any]) -> str:
    """The folders that hold a variant's masks or previews."""
    levels = [method, ",".join(f"{name}={point[name]}" for name in sorted(point))]
    return "/".join(path_part(level) for level in levels if level)


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    record: dict[str, Any]  # run.json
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
    def failures(self) -> int:
        return int((self.rows["status"] != "ok").sum())

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        try:
            with np.load(self.folder / name) as file:
                return dict(file)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise DataError(f"{self.folder}: the run folder is damaged ({error})") from None

    def about(self, metric: str) -> dict[str, Any]:
        return (_COSTS | self.record["metrics"])[metric]

    def higher_is_better(self, metric: str) -> bool:
        return self.about(metric)["better"] == "higher"

    def uses_truth(self, method: str) -> bool:
        return self.record["methods"][method]["uses_truth"]


def typed(rows: pd.DataFrame, record: Mapping[str, Any]) -> pd.DataFrame:
    """Whole numbers stay whole in a column that has blanks."""
    extra = [*record["grid"], *record["attributes"]]
    return rows.assign(**{name: rows[name].convert_dtypes() for name in extra})


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = guard(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cells(column: pd.Series) -> list[str]:
    codes, values = pd.factorize(column)  # a blank has the code -1
    texts = map(repr if column.dtype.kind in "if" else _cell, values.tolist())
    return np.array([*texts, ""], object)[codes].tolist()


def rows_as_csv(rows: pd.DataFrame) -> bytes:
    """Several times as fast as pandas, since most values recur and each is formatted once."""
    parts = [(",".join(map(_cell, rows.columns)) + "\n").encode()]
    for first in range(0, len(rows), _ROWS_AT_A_TIME):
        columns = (_cells(c) for _, c in rows.iloc[first : first + _ROWS_AT_A_TIME].items())
        parts.append(("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode())
    return b"".join(parts)


def _read_rows(path: Path, record: Mapping[str, Any]) -> pd.DataFrame:
    text = ["case", "patient", "method", "status", "error", *record["text_columns"]]
    numbers = ["seconds", *record["metrics"]]
    rows = pd.read_csv(
        path,
        dtype=dict.fromkeys(text, str) | dict.fromkeys(numbers, float),  # 007 is a name, not 7
        keep_default_na=False,  # a case may be named NA
        na_values=[""],
    )
    for name in text:
        rows[name] = rows[name].astype("category").cat.rename_categories(unguard).astype(object)
    return typed(rows, record)


def open_run(folder: str | Path) -> Run:
    folder = Path(folder).expanduser()
    for name in ("run.json", "runs.csv"):
        if not (folder / name).is_file():
            raise DataError(f"{folder}: is not a finished run folder; it has no {name}")
    try:
        record = json.loads((folder / "run.json").read_bytes())
        if record["format"] > FORMAT:
            raise DataError(f"{folder}: was written by a newer qseg (format {record['format']})")
        rows = _read_rows(folder / "runs.csv", record)
        if absent := {*IDENTITY, *OUTCOME, *record["metrics"]} - {*rows}:
            raise KeyError(absent.pop())
        if len(rows) != record["rows"]:
            raise ValueError(
                f"runs.csv has {len(rows):,} rows, and run.json says {record['rows']:,}"
            )
    except KeyError as error:
        raise DataError(f"{folder}: the run folder is damaged ({error} is missing)") from None
    except (ValueError, TypeError) as error:
        raise DataError(f"{folder}: the run folder is damaged ({error})") from None
    return Run(folder, record, rows)
