"""The table of the thresholds or centres that each method found."""

import pandas as pd

from qseg_bench.analysis.caveats import caveats, method_label, phantom_mark
from qseg_bench.analysis.common_runs import Where
from qseg_bench.analysis.scores import keep
from qseg_bench.experiment.config.schema import TableSpec
from qseg_bench.experiment.storage.columns import LEVELS
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.labels import labels_of
from qseg_bench.report.tables.table import Table


def levels_table(run: Run, name: str, spec: TableSpec, where: Where) -> Table | None:
    """A row for each case and grid point, and a column for each method, from its best repeat."""
    if not run.record["has_levels"]:
        return None
    metric, rows = run.metrics[0], keep(run.rows, where).dropna(subset=LEVELS)
    needed = ["case", *(name for name in run.grid if rows[name].notna().any())]
    labels = sorted(needed, key=[*spec.rows, *needed].index)
    rows = rows.sort_values(labels, key=lambda column: pd.factorize(column)[0], kind="stable")
    cells: dict[tuple[object, ...], dict[str, str]] = {}
    for (*label, method), repeats in rows.groupby([*labels, "method"], dropna=False, sort=False):
        point = {n: value for n, value in zip(labels, label, strict=True) if not pd.isna(value)}
        sign = -1 if run.higher_is_better(metric, point, str(method)) else 1
        best = (sign * repeats[metric]).fillna(float("inf")).idxmin()
        key = tuple(point.get(n) for n in labels)
        cells.setdefault(key, {})[str(method)] = repeats[LEVELS][best]
    if not cells:
        return None
    methods = [m for m in where["method"] if any(m in row for row in cells.values())]
    frame = pd.DataFrame(
        [[*key, *map(row.get, methods)] for key, row in cells.items()],
        columns=[*labels, *(method_label(run, method) for method in methods)],
        dtype=object,
    )
    note = (
        f"The thresholds, or else the centres, of the repeat with the best {metric}. A threshold "
        "is the brightest level of its class. For colour, they are given as red / green / blue."
    )
    title = (spec.title or f"{name}: {LEVELS}") + phantom_mark(run)
    notes = [note, *caveats(run, [], methods)]
    return Table(name, title, frame, notes, labels=labels_of(run), key_columns=len(labels))
