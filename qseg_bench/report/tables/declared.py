"""The tables that a config declares, and the summary that every run has."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.analysis.ablation import tuned
from qseg_bench.analysis.caveats import (
    caveats,
    method_label,
    metric_label,
    phantom_mark,
    truth_note,
)
from qseg_bench.analysis.common_runs import Scores, Where
from qseg_bench.analysis.scores import count_wins, grid_points, keep
from qseg_bench.experiment.config.schema import TableSpec
from qseg_bench.experiment.storage.columns import LEVELS
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run
from qseg_bench.report.labels import label, labels_of, method_text, metric_text, point_text
from qseg_bench.report.tables.best import BOLD_NOTE, Meaning, best_cells
from qseg_bench.report.tables.levels import levels_table
from qseg_bench.report.tables.numbers import number_format
from qseg_bench.report.tables.table import Table

Labels = dict[str, list[Any]]
AVERAGE = "Average"
_STATISTICS: dict[str, Callable[[Any], pd.Series]] = {
    "q1": lambda groups: groups.quantile(0.25),
    "q3": lambda groups: groups.quantile(0.75),
}


def _headings(run: Run, spec: TableSpec, scores: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The row and column headings, with any added that keep methods, metrics and points apart."""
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
) -> tuple[pd.DataFrame, Labels]:
    """The scores in long form, with each one's position under each heading, and their labels."""
    metrics = list(dict.fromkeys(spec.metric))
    labels: Labels = {"metric": metrics, "statistic": list(dict.fromkeys(spec.statistic))}
    places = {"metric": np.arange(len(metrics)).repeat(len(scores))}
    for name in (name for name in headings if name not in labels):
        order = methods if name == "method" else scores[name].dropna().unique().tolist()
        labels[name] = [*(sorted(order) if name in run.attributes else order), None]
        found = pd.Index(labels[name][:-1], dtype=object).get_indexer(scores[name].to_numpy(object))
        places[name] = np.tile(found % len(labels[name]), len(metrics))  # blanks go last
    return pd.DataFrame(places | {"score": scores[metrics].to_numpy(float).ravel("F")}), labels


def _ranked(run: Run, spec: TableSpec, scores: pd.DataFrame) -> list[str]:
    means = scores.groupby("method")[spec.metric[0]].mean()
    ascending = not run.higher_is_better(spec.metric[0], grid_points(scores, run.grid)[0])
    return list(means.sort_values(ascending=ascending, kind="stable").index)


def _cells(
    long: pd.DataFrame, labels: Labels, rows: list[str], columns: list[str]
) -> dict[tuple[Any, ...], dict[tuple[Any, ...], float]]:
    """Values by row label and column label, each in order."""
    headings = [name for name in rows + columns if name != "statistic"]
    groups, found = long.groupby(headings)["score"], {}
    for number, name in enumerate(labels["statistic"]):
        values = _STATISTICS[name](groups) if name in _STATISTICS else groups.agg(name)
        for key, value in values.items():
            place = dict(zip(headings, key if headings[1:] else [key], strict=True))
            place["statistic"] = number
            found[tuple(place[n] for n in rows), tuple(place[n] for n in columns)] = value

    def in_order(side: int, names: list[str]) -> dict[tuple[int, ...], tuple[Any, ...]]:
        return {
            places: tuple(labels[name][n] for name, n in zip(names, places, strict=True))
            for places in sorted({key[side] for key in found})
        }

    across = in_order(1, columns).items()
    return {
        label: {heading: found.get((row, column), np.nan) for column, heading in across}
        for row, label in in_order(0, rows).items()
    }


def _finished(
    run: Run,
    name: str,
    spec: TableSpec,
    frame: pd.DataFrame,
    methods: list[str],
    own_notes: list[str],
    footer_rows: int = 0,
) -> Table:
    metrics = ", ".join(metric_text(run, metric) for metric in spec.metric)
    notes = [own_notes[0].replace("{}", metrics, 1), *own_notes[1:]]
    notes += [*caveats(run, spec.metric, methods), *truth_note(run, methods, spec.metric)]
    title = (spec.title or f"{name}: {metrics}") + phantom_mark(run)
    return Table(name, title, frame, notes, footer_rows, labels=labels_of(run))


def _wins_table(run: Run, name: str, spec: TableSpec, scores: Scores, where: Where) -> Table:
    means, left_out = scores.case_means(where, spec.metric)
    wins = count_wins(run, means, spec.metric, spec.wins_by)
    methods = [method for method in spec.methods or run.methods if method in wins.index]
    frame = wins.loc[methods].rename(index=lambda method: method_label(run, method)).reset_index()
    best = f"the best {spec.wins_by} of {{}}"
    note = f"How often a method has {best}, alone or tied, over the grid's points."
    return _finished(run, name, spec, frame, methods, [note, *left_out])


def _tuned_table(run: Run, name: str, spec: TableSpec, where: Where) -> Table | None:
    chosen = tuned(run, keep(run.rows, where), spec.metric[0], spec.tuned)
    table = declared_table(chosen, name, spec.model_copy(update={"tuned": []}), Scores.of(chosen))
    unit = "patient" if run.data["patients_known"] else "case"
    note = (
        f"Each {unit} is scored at the {' and '.join(spec.tuned)} with the best mean "
        f"{metric_text(run, spec.metric[0])} over the other {unit}s."
    )
    return table and replace(table, notes=[table.notes[0], note, *table.notes[1:]])


def _has_one_case_a_cell(means: pd.DataFrame, headings: list[str]) -> bool:
    cells = [means[name] for name in headings if name in means]
    return bool(means["case"].groupby(cells, dropna=False).nunique().max() == 1)


def _for_readers(
    run: Run, table: Table, rows: list[Meaning], columns: dict[str, Meaning], only_one: Meaning
) -> Table:
    """Give the table grouped headings, shared decimals, and bold type for its best values.

    `only_one` holds the metric and the statistic, for a table that has no heading for them.
    """

    def words(name: str, value: Any) -> str:
        if name in ("method", "metric"):
            return (method_text if name == "method" else metric_text)(run, value)
        if name in ("statistic", "cost"):
            return label(value, table.labels)
        return value if isinstance(value, str) else point_text({name: value}, table.labels)

    def quantity(meaning: Meaning) -> tuple[Any, ...]:
        return meaning["metric"], meaning["statistic"] in ("std", "count"), meaning.get("cost")

    full = {name: only_one | meaning for name, meaning in columns.items()}
    is_by_row = any(row.get("metric") == OBJECTIVE for row in rows)
    of_values = {name: each for name, each in full.items() if each["statistic"] != "std"}
    table = replace(
        table,
        precise=[
            name for name, each in of_values.items() if is_by_row or each["metric"] == OBJECTIVE
        ],
        headings={
            name: tuple(words(*part) for part in meaning.items() if part[1] is not None)
            for name, meaning in columns.items()
        },
        alike={name: quantity(meaning) for name, meaning in full.items()},
    )
    if len({row.get("metric") for row in rows}) > 1:  # one huge metric would put all in exponents
        numbers = table.frame[list(columns)].to_numpy(float).ravel()
        table = replace(table, has_mixed_rows=number_format(numbers).endswith("e"))
    best = best_cells(run, table, rows, full)
    return replace(table, best=best, layout_notes=[BOLD_NOTE] * bool(best))


def declared_table(run: Run, name: str, spec: TableSpec, scores: Scores) -> Table | None:
    """The table that `spec` describes; None if the run has no rows for it."""
    methods = [
        method for method in dict.fromkeys(spec.methods or run.methods) if method in run.methods
    ]
    where = {**spec.where, "method": spec.where.get("method", methods)}
    if spec.tuned:
        return _tuned_table(run, name, spec, where)
    if (present := keep(scores.own_means, where)).empty:
        return None
    if spec.metric == [LEVELS]:
        return levels_table(run, name, spec, where)
    if spec.statistic == ["wins"]:
        return _wins_table(run, name, spec, scores, where)
    rows, columns = _headings(run, spec, present)
    case_columns = ("case", "patient", *run.attributes)
    is_mean = spec.statistic == ["mean"]
    order = methods
    if spec.ranked:
        order = _ranked(run, spec, scores.case_means(where, spec.metric, (), spec.pool).scores)
    notes: list[str] = []

    def is_over_repeats(headings: list[str]) -> bool:
        """One case has no spread over cases. Its mean is the same either way."""
        return not is_mean and _has_one_case_a_cell(present, headings + columns)

    def cells(headings: list[str]) -> dict[tuple[Any, ...], dict[tuple[Any, ...], float]]:
        select = scores.runs if is_over_repeats(headings) else scores.case_means
        within = [name for name in headings + columns if name in case_columns]
        values, left_out = select(where, spec.metric, within, spec.pool)
        # The last cells to be taken are the overall ones, and the note speaks of those.
        notes[:] = left_out
        return _cells(*_long(run, spec, values, headings + columns, order), headings, columns)

    def shown(heading: str, value: Any) -> Any:
        marked = {"method": method_label, "metric": metric_label}
        return marked[heading](run, value) if heading in marked else value

    @cache
    def column_name(key: tuple[Any, ...]) -> str:
        parts = [(h, v) for h, v in zip(columns, key, strict=True) if v is not None]
        return " ".join(str(shown(h, v)) if isinstance(v, str) else f"{h}={v}" for h, v in parts)

    of_rows: list[Meaning] = []
    of_columns: dict[str, Meaning] = {}

    def records(headings: list[str], filler: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for row, values in cells(headings).items():
            of_rows.append(meaning := dict(zip(headings, row, strict=True)))
            for key in (key for key in values if column_name(key) not in of_columns):
                of_columns[column_name(key)] = dict(zip(columns, key, strict=True))
            named = {h: shown(h, v) for h, v in meaning.items()}
            numbers = {column_name(key): value for key, value in values.items()}
            yield dict.fromkeys(rows) | filler | named | numbers

    of_cases = [name for name in rows if name in case_columns]
    kept = [name for name in rows if name not in of_cases]
    body = list(records(rows, {}))
    footer = list(records(kept, {of_cases[0]: AVERAGE if is_mean else "All"})) if of_cases else []
    every = body + footer
    # Labels stay objects, or whole numbers beside a blank would become floats.
    frame = pd.DataFrame(
        {
            n: pd.Series([record[n] for record in every], dtype=object if n in rows else None)
            for n in every[0]
        }
    )
    over = "splits of {}" if run.classifies else "cases of {}, each case's repeats averaged"
    if is_over_repeats(rows) and not run.classifies:
        over = "each case's repeats of {}"
        over += "; in the rows named All, over the cases' means" * (not is_over_repeats(kept))
    method_note = f"{', '.join(spec.statistic).capitalize()} over {over}."
    method_note += f" Pooled over {', '.join(spec.pool)}." * bool(spec.pool)
    table = _finished(run, name, spec, frame, methods, [method_note, *notes], len(footer))
    only_one = {"metric": spec.metric[0], "statistic": spec.statistic[0]}
    return _for_readers(run, table, of_rows, of_columns, only_one)


def summary_table(run: Run, scores: Scores) -> Table:
    metrics = run.metrics + ["seconds"] * bool(not run.from_table or run.rows["seconds"].count())
    spec = TableSpec.model_construct(
        title=f"{run.name}: mean scores", metric=metrics, rows=["method"], columns=["metric"]
    )
    table = declared_table(run, "summary", spec, scores)
    assert table is not None
    return table


def declared_tables(run: Run, scores: Scores) -> list[Table]:
    specs = {name: TableSpec(**spec) for name, spec in run.record["config"]["tables"].items()}
    tables = (declared_table(run, name, spec, scores) for name, spec in specs.items())
    return [table for table in tables if table is not None]
