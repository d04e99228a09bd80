"""A paper's table beside ours."""

from dataclasses import replace
from typing import Any

import pandas as pd

from qseg_bench.analysis.caveats import TRUTH_MARK, count, run_obstacle
from qseg_bench.experiment.config.schema import Claims, TableSpec
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.tables.table import Table


def beside_published(run: Run, table: Table) -> Table:
    """Our table with the paper's figures next to ours, in the rows whose labels match."""
    published = run.record["published"][table.name]
    theirs = pd.DataFrame(published["rows"], columns=published["columns"])
    ours = table.frame.rename(columns=lambda name: name.removesuffix(TRUTH_MARK))
    labels = [name for name, is_number in zip(ours, table.numeric, strict=True) if not is_number]
    values = [name for name in ours if name not in labels]

    def key(row: dict[str, Any], names: list[str]) -> tuple[str, ...]:
        cells = ("" if pd.isna(row[name]) else str(row[name]) for name in names)
        return tuple(cell.removesuffix(TRUTH_MARK).lower() for cell in cells if cell)

    their_labels = [name for name in theirs if name not in values]
    matched_on = [name for name in labels if name in theirs] or their_labels
    waiting = {key(row, matched_on): row for row in theirs.to_dict("records")}
    every = dict(waiting)
    rows = []
    for row in ours.to_dict("records"):
        own_key = key(row, matched_on if set(matched_on) <= set(labels) else labels)
        waiting.pop(own_key, None)
        if own_key in every or not table.footer_rows:  # of per-case tables, only shared cases
            rows.append((row, every.get(own_key, {})))
    if not table.footer_rows:
        rows += [({n: row.get(n) for n in labels}, row) for row in waiting.values()]

    shown = dict(zip(ours, table.frame, strict=True))
    columns: dict[str, Any] = {
        name: pd.Series([row.get(name) for row, _ in rows], dtype=object) for name in labels
    }
    for name in values:
        columns[shown[name]] = [row.get(name, float("nan")) for row, _ in rows]
        if name in theirs:
            printed = pd.Series([row.get(name, "") for _, row in rows], dtype=object)
            columns[f"{name} published"] = pd.to_numeric(printed, errors="coerce")
    headings, alike = dict(table.headings), dict(table.alike)
    for name in (name for name in values if name in theirs and shown[name] in headings):
        above = headings[shown[name]]
        headings |= {shown[name]: (*above, "ours"), f"{name} published": (*above, "published")}
        alike[f"{name} published"] = alike[shown[name]]
    joined = replace(
        table,
        headings=headings,
        alike=alike,
        best=(),
        layout_notes=[],
        name=f"{table.name}_published",
        title=f"{table.title}, beside the paper's",
        frame=pd.DataFrame(columns),
        notes=[*table.notes, "The claims say whether the paper's data is comparable with this."],
        footer_rows=min(table.footer_rows, len(rows)) * (len(rows) > table.footer_rows),
    )
    return _with_floor_marked(run, TableSpec(**run.record["config"]["tables"][table.name]), joined)


def _with_floor_marked(run: Run, spec: TableSpec, table: Table) -> Table:
    """Name, in each row, the methods whose published figure is worse than our trivial baseline.

    This means something only on the paper's own data, and for the means of one metric.
    """
    if run.record["claims"] is None or len(spec.metric) > 1 or spec.statistic != ["mean"]:
        return table
    claims, frame = Claims(**run.record["claims"]), table.frame
    if (
        claims.floor not in frame
        or run_obstacle(run, claims)
        or not run.has_direction(spec.metric[0])
    ):
        return table
    methods = {f"{method} published": method for method in run.methods if method != claims.floor}
    printed = frame.filter(items=methods).rename(columns=methods)
    sign = 1 if run.higher_is_better(spec.metric[0]) else -1
    is_worse = sign * printed.sub(frame[claims.floor], axis=0) < 0
    body = is_worse.head(len(frame) - table.footer_rows)
    if not body.any(axis=None):
        return table
    names = [", ".join(is_worse.columns[row]) for row in is_worse.to_numpy()]
    each = ", ".join(
        f"{method} in {rows} of {count(len(body), 'row')}"
        for method, rows in body.sum().items()
        if rows
    )
    return replace(
        table,
        frame=frame.assign(**{f"published worse than {claims.floor}": names}),
        notes=[*table.notes, f"The published figure is worse than our {claims.floor}: {each}."],
    )
