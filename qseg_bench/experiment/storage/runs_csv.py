"""Reading runs.csv back, even after a spreadsheet has sorted it."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.core.errors import damaged
from qseg_bench.experiment.storage.columns import (
    COMPLETE_MISS,
    IDENTITY,
    LEVELS,
    SPLIT_SIZES,
)
from qseg_bench.experiment.storage.run_record import Record
from qseg_bench.experiment.storage.safe_text import unguard
from qseg_bench.io.files import natural_order


def typed(rows: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Whole numbers stay whole in a column that has blanks."""
    extra = [*record["grid"], *record["attributes"], *{COMPLETE_MISS} & {*record["facts"]}]
    return rows.assign(**{name: rows[name].convert_dtypes() for name in extra})


def _check_last_line(path: Path, separator: str, columns: int) -> None:
    """pandas would read a line that was cut in the middle of a number as a whole one."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 65_536, 0))
        line = file.read().rpartition(b"\n")[2].decode(errors="replace")
    cells = next(csv.reader([line.strip("\r").rpartition("\r")[2]], delimiter=separator), [])
    if 0 < len(cells) < columns:
        raise ValueError("its last line is cut short")


def _as_numbers(column: pd.Series, separator: str) -> pd.Series:
    has_commas = separator == ";" and not pd.api.types.is_numeric_dtype(column)
    numbers = pd.to_numeric(column.str.replace(",", ".") if has_commas else column, "coerce")
    _refuse(column, numbers.isna() & column.notna(), "which is not a number")
    return numbers


def _refuse(column: pd.Series, is_wrong: Any, reason: str) -> None:
    if is_wrong.any():
        line, value = next(column[is_wrong].items())
        found = "a blank" if pd.isna(value) else f"'{value}'"
        raise ValueError(f"line {line + 2} has {found} as its {column.name}, {reason}")


def _parse(path: Path, record: Record) -> pd.DataFrame:
    text = ["case", "patient", "method", "status", "error", *record["text_columns"]]
    scores = ["seconds", *record["metrics"], *record["facts"]]
    counts = ["repeat", "evaluations", *(SPLIT_SIZES if record["config"]["splits"] else ())]
    levels = [LEVELS] * record["has_levels"]
    expected = dict.fromkeys([*IDENTITY, *text, *levels, *scores, *counts, *record["grid"]])
    # Where the decimal mark is a comma, spreadsheets save semicolons between the cells.
    separator = ";" if "case" in pd.read_csv(path, sep=";", nrows=0) else ","
    header = list(map(unguard, pd.read_csv(path, sep=separator, nrows=0)))
    if absent := [name for name in [*expected, *record["attributes"]] if name not in header]:
        advice = "the first line must name the columns, with commas between them"
        raise ValueError(f"it has no column '{absent[0]}'; {advice}")
    _check_last_line(path, separator, len(header))
    rows = pd.read_csv(
        path,
        sep=separator,
        header=0,
        names=header,
        index_col=False,
        dtype=dict.fromkeys(text + levels, str),  # 007 is a name, not 7
        keep_default_na=False,  # a case may be named NA
        na_values=[""],
        low_memory=False,
    ).dropna(how="all")
    for name in text:
        rows[name] = rows[name].astype("category").cat.rename_categories(unguard).astype(object)
    for name in levels:  # nearly all differ, and only a minus sign at the start needs a guard
        rows[name] = rows[name].str.removeprefix("'").astype(object)
    for name in [*scores, *counts, *(name for name in record["grid"] if name not in text)]:
        rows[name] = _as_numbers(rows[name], separator)
    for name in counts:
        _refuse(rows[name], ~((rows[name] >= 0) & (rows[name] % 1 == 0)), "which is not a count")
    _refuse(rows["status"], ~rows["status"].isin(["ok", "failed"]), "and not 'ok' or 'failed'")
    _refuse(rows["patient"], rows["patient"].isna(), "which needs a name")
    return typed(rows.astype(dict.fromkeys(scores, float) | dict.fromkeys(counts, int)), record)


def _variant_places(rows: pd.DataFrame, record: Record) -> np.ndarray:
    """The place of each row's method and grid point, among those of a case."""

    def identity(method: str, point: dict[str, Any]) -> tuple[Any, ...]:
        given = {name: point[name] for name in record["grid"] if not pd.isna(point.get(name))}
        as_text = {name: str(given[name]) for name in record["text_columns"] if name in given}
        return method, *(given | as_text).items()

    variants = [
        identity(method, variant["point"])
        for method in sorted(record["methods"])
        for variant in record["methods"][method]["variants"]
    ]
    places = {variant: place for place, variant in enumerate(variants)}
    labels = rows[["method", *record["grid"]]]
    groups = labels.groupby(list(labels), dropna=False, sort=False).ngroup().to_numpy()
    firsts = labels.iloc[np.unique(groups, return_index=True)[1]].astype(object).to_dict("records")
    found = np.array([places.get(identity(each["method"], each), -1) for each in firsts])[groups]
    _refuse(rows["method"], found < 0, "which run.json does not list at that grid point")
    return found


def _case_order(rows: pd.DataFrame, record: Record, variants: np.ndarray) -> list[str]:
    if record["case_order"] is not None:
        return record["case_order"]
    # Format 1 did not record the order. These are the rules by which it was written.
    if record["config"]["splits"]:
        firsts = rows.assign(variant=variants).groupby("case")[["repeat", "variant"]].min()
        return sorted(firsts.index, key=lambda case: (*firsts.loc[case], natural_order(case)))
    order = list(record["data"]["cases"])
    for place, case in enumerate(rows["case"].unique()):
        if case in record["data"]["unreadable"]:
            order.insert(place, case)
    return order


def _in_written_order(rows: pd.DataFrame, record: Record) -> pd.DataFrame:
    """The arrays of a run folder refer to rows by their positions in this order."""
    if len(rows) != record["rows"] or rows.empty:
        raise ValueError(f"it has {len(rows):,} rows, and run.json says {record['rows']:,}")
    variants, repeats = _variant_places(rows, record), rows["repeat"].to_numpy()
    cases = pd.Index(_case_order(rows, record, variants)).unique().get_indexer(rows["case"])
    _refuse(rows["case"], cases < 0, "which run.json does not list")
    _refuse(rows["repeat"], repeats >= record["config"]["repeats"], "which the run did not have")
    places = (cases * (variants.max() + 1) + variants) * record["config"]["repeats"] + repeats
    _refuse(rows["repeat"], pd.Index(places).duplicated(), "as an earlier line of that run does")
    _, firsts, own_case = np.unique(cases, return_index=True, return_inverse=True)
    for name in ["patient", *([] if record["config"]["splits"] else record["attributes"])]:
        codes = pd.factorize(rows[name])[0]
        _refuse(rows[name], codes != codes[firsts][own_case], "unlike the case's earlier lines")
    return rows.iloc[np.argsort(places, kind="stable")].reset_index(drop=True)


def read_rows(folder: Path, record: Record) -> pd.DataFrame:
    try:
        return _in_written_order(_parse(folder / "runs.csv", record), record)
    except (ValueError, TypeError) as error:
        raise damaged(folder, f"runs.csv: {' '.join(str(error).split())}") from None
