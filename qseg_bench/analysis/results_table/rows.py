"""A results table in the shape of runs.csv."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from qseg_bench.analysis.audit.printed import is_number
from qseg_bench.analysis.audit.vocabulary import plain
from qseg_bench.analysis.caveats import count
from qseg_bench.analysis.results_table.cells import as_numbers, marks_of
from qseg_bench.analysis.results_table.columns import (
    DIRECTION_ADVICE,
    Directions,
    column_key,
    is_setting,
    known_direction,
    role_of,
)
from qseg_bench.core.errors import unknown_name
from qseg_bench.experiment.storage.columns import IDENTITY

MOST_METHODS, MOST_POINTS, MOST_RUNS = 100, 1000, 5_000_000
COSTS = ("seconds", "evaluations")  # every run has these columns, beside its metrics
_SUMMARIES = {"average", "avg", "mean", "median", "total", "overall", "std", "sd", "best", "worst"}
_RESERVED = (*IDENTITY, "status", "metric", "statistic", "point", "against", "all")


@dataclass(frozen=True, eq=False)
class Results:
    rows: pd.DataFrame
    better: dict[str, str]  # each metric's direction
    headings: dict[str, str]  # of the metrics and settings, as the table has them
    grid: list[str]
    undirected: list[str]  # the columns of numbers whose direction is not known
    patients_known: bool
    notes: list[str]


def _identity_columns(cells: pd.DataFrame, directions: Directions) -> dict[str, str]:
    """The heading of the case, the method and so on."""
    named = {column_key(name) for names in directions for name in names}
    found: dict[str, str] = {}
    for heading in cells:
        if (role := role_of(heading)) in IDENTITY and column_key(heading) not in named:
            if role in found:
                raise ValueError(
                    f"both '{found[role]}' and '{heading}' could name the {role}; rename one or, "
                    "if it is a setting, give it to --by"
                )
            found[role] = heading
    if "method" not in found or not found.keys() & {"case", "patient"}:
        raise ValueError("the case and the method cannot be given to --higher, --lower or --by")
    return found if "case" in found else found | {"case": found["patient"]}


def _essence(name: str) -> str:
    """Names that differ only in capitals, spaces, a last full stop or their encoding are one."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _labels(column: pd.Series) -> pd.Series:
    """Each name in its commonest spelling. A blank means "as above", as in merged cells."""
    if (filled := column.mask(column == "").ffill()).isna().any():
        raise ValueError(f"line {filled.isna().idxmax()} has no {column.name}")
    times, usual = Counter(filled), dict[str, str]()
    spellings = {name: usual.setdefault(_essence(name), name) for name, _ in times.most_common()}
    return filled.map(spellings)


def _setting(column: pd.Series, methods: pd.Series) -> pd.Series:
    """Where the settings are merged cells, a blank is as above.

    Where they are written out, a method that never has one belongs to all of its values.
    """
    is_given = column != ""
    is_written_out = is_given.groupby(methods).all().any()
    has_it = is_given.groupby(methods).transform("any") | (not is_written_out)
    labels = _labels(column[has_it]).reindex(column.index)
    numbers = pd.to_numeric(labels.str.replace(",", "."), errors="coerce")
    return numbers.convert_dtypes() if numbers.count() == labels.count() else labels


def _with_repeats(rows: pd.DataFrame, grid: list[str], unused: list[str]) -> pd.DataFrame:
    """Repeats are numbered from 0. Two rows of one run are refused."""
    cell = ["case", "method", *grid]
    if "repeat" not in rows and not unused:
        return rows.assign(repeat=rows.groupby(cell, dropna=False).cumcount())
    has_repeats = "repeat" in rows
    rows = rows.assign(repeat=pd.factorize(rows["repeat"])[0] if has_repeats else 0)
    if (twice := rows.duplicated([*cell, "repeat"])).any():
        first = rows[twice].iloc[0]
        advice = "give each repeat its own number" + " in a column `repeat`" * (not has_repeats)
        advice += f", or give --by a setting that tells them apart ({', '.join(unused)})" * bool(
            unused
        )
        raise ValueError(
            f"line {first.name} is a second row for {first['method']} on {first['case']}; {advice}"
        )
    return rows


def _with_absent_cases(rows: pd.DataFrame, grid: list[str]) -> pd.DataFrame:
    """Blank rows where a method lacks a case, so that no method's mean covers other cases."""
    variants = rows[["method", *grid]].drop_duplicates()
    runs = rows[["case", "patient", "repeat"]].drop_duplicates()
    if variants["method"].nunique() > MOST_METHODS or len(variants) > MOST_METHODS * MOST_POINTS:
        raise ValueError(f"has over {MOST_METHODS} methods")
    if grid and len(variants[grid].drop_duplicates()) > MOST_POINTS:
        raise ValueError(f"has over {MOST_POINTS:,} combinations of {', '.join(grid)}")
    if len(variants) * len(runs) > MOST_RUNS:
        raise ValueError(f"its cases, methods and repeats make over {MOST_RUNS:,} runs")
    cell = ["case", "method", *grid]
    every = runs.merge(variants, "cross").merge(
        rows[cell].drop_duplicates(), "left", indicator=True
    )
    absent = every[every.pop("_merge") == "left_only"]
    if grid:  # a case that no method has at a grid point is missing from none
        posed = absent.merge(rows[["case", *grid]].drop_duplicates(), "left", indicator=True)
        absent = absent[(posed["_merge"] == "both").to_numpy() | absent[grid].isna().any(axis=1)]
    return pd.concat([rows, absent], ignore_index=True) if len(absent) else rows


def _directions(others: dict[str, str], directions: Directions) -> dict[str, str | None]:
    given = {column_key(name): "higher" for name in directions.higher}
    if both := [name for name in directions.lower if column_key(name) in given]:
        raise ValueError(f"'{both[0]}' is given to both --higher and --lower")
    given |= {column_key(name): "lower" for name in directions.lower}
    for name in [*given, *map(column_key, directions.by)]:
        if name not in others:
            raise ValueError(f"it has an {unknown_name('column', name, others)}")
    return {key: given.get(key, known_direction(heading)) for key, heading in others.items()}


class _Columns(NamedTuple):
    """The columns beside the case, the method and the repeat, each by its key."""

    headings: dict[str, str]
    grid: list[str]
    better: dict[str, str]
    unused: list[str]


def _other_columns(cells: pd.DataFrame, directions: Directions) -> _Columns:
    headings = {column_key(heading): heading for heading in cells}
    known, named = _directions(headings, directions), set(map(column_key, directions.by))
    grid = [
        key
        for key, heading in headings.items()
        if key in named
        or (not known[key] and is_setting(heading, [c for c in cells[heading].unique() if c]))
    ]
    better = {key: way for key, way in known.items() if way and key not in grid}
    if taken := [key for key in [*grid, *better] if key in _RESERVED or key in {*grid} & {*COSTS}]:
        raise ValueError(f"qseg has its own use for the name '{taken[0]}'; rename that column")
    return _Columns(
        headings, grid, better, [key for key in headings if key not in [*better, *grid]]
    )


def _sums_up(cells: pd.DataFrame, identity: dict[str, str]) -> pd.Series:
    """Whether each row is an average or the like, in place of a case or of a repeat."""
    labels = [_labels(cells[identity["case"]])]
    labels += [cells[identity["repeat"]]] if "repeat" in identity else []
    return pd.concat([each.map(plain).isin(_SUMMARIES) for each in labels], axis=1).any(axis=1)


def _labelled_rows(
    cells: pd.DataFrame, identity: dict[str, str], columns: _Columns
) -> pd.DataFrame:
    """Each row's case, method, patient, settings and, if the table tells it, repeat."""
    case = identity["case"]
    rows = pd.DataFrame({name: _labels(cells[identity[name]]) for name in ("case", "method")})
    rows["patient"] = _labels(cells[identity.get("patient", case)])
    if rows.groupby("case")["patient"].nunique().max() > 1:  # each patient's slices count from 1
        rows["case"] = rows["patient"] + "/" + rows["case"]
    for key in columns.grid:
        rows[key] = _setting(cells[columns.headings[key]], rows["method"])
    if "repeat" in identity:
        rows["repeat"] = cells[identity["repeat"]]
    elif "seed" in identity:  # each method may have seeds of its own
        seeds = pd.Series(pd.factorize(cells[identity["seed"]])[0], cells.index)
        cell = [rows[name] for name in ("case", "method", *columns.grid)]
        rows["repeat"] = seeds.groupby(cell, dropna=False).rank("dense")
    return rows


def results_of(cells: pd.DataFrame, directions: Directions) -> Results:
    """Turn the table's cells into rows of scores. A ValueError says what is wrong with them."""
    if twice := [key for key, times in Counter(map(column_key, cells)).items() if times > 1]:
        raise ValueError(f"has two columns for '{twice[0]}'; rename or remove one")
    if {"status", "test_size"} <= set(cells):  # the tests for patients would be too bold on splits
        raise ValueError("holds the splits of a classification by qseg; give its run folder")
    identity, notes = _identity_columns(cells, directions), []
    if summaries := int((is_summary := _sums_up(cells, identity)).sum()):
        notes.append(f"Left out, as they sum up others: {count(summaries, 'row')}.")
    if (cells := cells[~is_summary]).empty:
        raise ValueError("has no rows under its headings")
    columns = _other_columns(cells.drop(columns=list(identity.values())), directions)
    headings, grid, better, unused = columns
    undirected = [key for key in unused if any(map(is_number, cells[headings[key]].unique()[:20]))]
    if not (metrics := {key: way for key, way in better.items() if key not in COSTS}):
        advice = f"for {', '.join(undirected)}, {DIRECTION_ADVICE}"
        raise ValueError(advice if undirected else "has no column of scores")
    if undirected:
        notes.append(f"Not compared: {', '.join(undirected)}. To compare one, {DIRECTION_ADVICE}.")

    rows = _labelled_rows(cells, identity, columns)
    marks = marks_of(cells[[headings[key] for key in better]])
    for key in better:
        rows[key] = as_numbers(cells[headings[key]], marks)
    rows = _with_absent_cases(_with_repeats(rows, grid, unused), grid).reset_index(drop=True)
    rows = rows.assign(status="ok", **{name: rows.get(name, float("nan")) for name in COSTS})
    # qseg's own tables give an unknown patient as the case.
    is_known = (
        identity["case"] == identity.get("patient") or (rows["patient"] != rows["case"]).any()
    )
    return Results(rows, metrics, headings, grid, undirected, bool(is_known), notes)
