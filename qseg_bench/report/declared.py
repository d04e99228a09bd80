"""The tables that a config declares, and the summary that every run has."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.analysis.caveats import (
    caveats,
    method_label,
    metric_label,
    phantom_mark,
    truth_note,
)
from qseg_bench.analysis.scores import count_wins, keep
from qseg_bench.experiment.run_folder import Run
from qseg_bench.experiment.schema import TableSpec
from qseg_bench.report.table import Table

AVERAGE = "Average"
_STATISTICS: dict[str, Callable[[Any], pd.Series]] = {
    "q1": lambda groups: groups.quantile(0.25),
    "q3": lambda groups: groups.quantile(0.75),
}


def _headings(run: Run, spec: TableSpec, scores: pd.DataFrame) -> tuple[list[str], list[str]]:
    """What the spec leaves out is added: methods, metrics and grid points are kept apart."""
    present = [*scores.columns, "metric", "statistic"]  # --methods may have removed a grid
    rows, columns = ([n for n in names if n in present] for names in (spec.rows, spec.columns))
    rows += [n for n in run.grid if n not in rows + columns + spec.pool and scores[n].nunique() > 1]
    sizes = {"method": 2, "metric": len(spec.metric), "statistic": len(spec.statistic)}
    columns += [name for name, size in sizes.items() if size > 1 and name not in rows + columns]
    if not rows or not columns:
        spare = next(name for name in ("metric", "statistic", "case") if name not in rows + columns)
        (columns if rows else rows).append(spare)
    return rows, columns


def _long(
    run: Run, spec: TableSpec, scores: pd.DataFrame, headings: list[str], methods: list[str]
) -> pd.DataFrame:
    """One value a row; labels are ordered categories, so that grouping sorts them."""
    count, columns = len(spec.metric), {}
    for name in headings:
        if name in scores:
            order = pd.Index(methods) if name == "method" else scores[name].dropna().unique()
            order = pd.Index(sorted(order) if name in run.attributes else order, dtype=object)
            codes = order.get_indexer(scores[name].to_numpy(object))
            columns[name] = pd.Categorical.from_codes(np.tile(codes, count), order)
    places, metrics = pd.factorize(pd.Index(spec.metric))
    columns["metric"] = pd.Categorical.from_codes(places.repeat(len(scores)), metrics)
    return pd.DataFrame(columns | {"score": scores[spec.metric].to_numpy(float).ravel("F")})


def _ranked(run: Run, spec: TableSpec, scores: pd.DataFrame) -> list[str]:
    means = scores.groupby("method")[spec.metric[0]].mean()
    ascending = not run.higher_is_better(spec.metric[0])
    return list(means.sort_values(ascending=ascending, kind="stable").index)


def _cells(
    long: pd.DataFrame, spec: TableSpec, rows: list[str], columns: list[str]
) -> dict[tuple[Any, ...], dict[tuple[Any, ...], float]]:
    """Values by row label and column label, each in order."""
    headings = [name for name in rows + columns if name != "statistic"]
    groups = long.groupby(headings, observed=True, dropna=False)["score"]
    parts = [
        (_STATISTICS[name](groups) if name in _STATISTICS else groups.agg(name))
        .reset_index()
        .assign(statistic=name)
        for name in spec.statistic
    ]
    values = pd.concat(parts, ignore_index=True)
    values["statistic"] = pd.Categorical(values["statistic"], list(dict.fromkeys(spec.statistic)))

    def labels(frame: pd.DataFrame, names: list[str]) -> list[tuple[Any, ...]]:
        plain = frame[names].astype(object)
        return [tuple(each) for each in plain.where(plain.notna(), None).to_numpy()]

    every_column = dict.fromkeys(labels(values.sort_values(columns), columns), float("nan"))
    values = values.sort_values(rows, kind="stable") if rows else values
    cells: dict[tuple[Any, ...], dict[tuple[Any, ...], float]] = {}
    for row, column, score in zip(
        labels(values, rows), labels(values, columns), values["score"], strict=True
    ):
        cells.setdefault(row, dict(every_column))[column] = score
    return cells


def _finished(
    run: Run,
    name: str,
    spec: TableSpec,
    frame: pd.DataFrame,
    methods: list[str],
    method_note: str,
    footer_rows: int = 0,
) -> Table:
    metrics = ", ".join(metric_label(run, metric) for metric in spec.metric)
    notes = [method_note.format(metrics), *caveats(run), *truth_note(run, methods, spec.metric)]
    title = (spec.title or f"{name}: {metrics}") + phantom_mark(run)
    return Table(name, title, frame, notes, footer_rows)


def _wins_table(run: Run, name: str, spec: TableSpec, scores: pd.DataFrame) -> Table:
    wins = count_wins(run, scores, spec.metric)
    methods = [method for method in spec.methods or run.methods if method in wins.index]
    frame = wins.loc[methods].rename(index=lambda method: method_label(run, method)).reset_index()
    note = "How often a method has the best mean of {}, alone or tied, over the grid's points."
    return _finished(run, name, spec, frame, methods, note)


def declared_table(run: Run, name: str, spec: TableSpec, scores: pd.DataFrame) -> Table | None:
    """None if the run has nothing for it."""
    methods = [
        method for method in dict.fromkeys(spec.methods or run.methods) if method in run.methods
    ]
    scores = keep(scores, {**spec.where, "method": spec.where.get("method", methods)})
    if scores.empty:
        return None
    if spec.statistic == ["wins"]:
        return _wins_table(run, name, spec, scores)
    rows, columns = _headings(run, spec, scores)
    long = _long(
        run, spec, scores, rows + columns, _ranked(run, spec, scores) if spec.ranked else methods
    )

    def shown(heading: str, value: Any) -> Any:
        marked = {"method": method_label, "metric": metric_label}
        return marked[heading](run, value) if heading in marked else value

    def column_name(label: tuple[Any, ...]) -> str:
        parts = [(h, v) for h, v in zip(columns, label, strict=True) if v is not None]
        return " ".join(str(shown(h, v)) if isinstance(v, str) else f"{h}={v}" for h, v in parts)

    def records(headings: list[str], filler: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            dict.fromkeys(rows)
            | filler
            | {h: shown(h, v) for h, v in zip(headings, row, strict=True)}
            | {column_name(label): value for label, value in values.items()}
            for row, values in _cells(long, spec, headings, columns).items()
        ]

    of_cases = [name for name in rows if name in ("case", "patient", *run.attributes)]
    is_mean = spec.statistic == ["mean"]
    kept = [name for name in rows if name not in of_cases]
    footer = records(kept, {of_cases[0]: AVERAGE if is_mean else "All"}) if of_cases else []
    every = records(rows, {}) + footer
    frame = pd.DataFrame(every)
    for heading in rows:  # or whole numbers beside a blank would become floats
        frame[heading] = pd.Series([record[heading] for record in every], dtype=object)

    over = "splits of {}" if run.classifies else "cases of {}, each case's repeats averaged"
    method_note = f"{', '.join(spec.statistic).capitalize()} over {over}."
    method_note += f" Pooled over {', '.join(spec.pool)}." * bool(spec.pool)
    return _finished(run, name, spec, frame, methods, method_note, len(footer))


def summary_table(run: Run, scores: pd.DataFrame) -> Table:
    spec = TableSpec(
        title=run.name, metric=[*run.metrics, "seconds"], rows=["method"], columns=["metric"]
    )
    table = declared_table(run, "summary", spec, scores)
    assert table is not None
    return table


def declared_tables(run: Run, scores: pd.DataFrame) -> list[Table]:
    specs = {name: TableSpec(**spec) for name, spec in run.record["config"]["tables"].items()}
    tables = (declared_table(run, name, spec, scores) for name, spec in specs.items())
    return [table for table in tables if table is not None]
