"""Which cells of a declared table are in bold."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from qseg_bench.analysis import roles
from qseg_bench.analysis.scores import with_one_objective
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run
from qseg_bench.report.tables.table import Table

BOLD_NOTE = (
    "The best value is in bold, ties included. An exact solver does not compete in what it solves, "
    "and nor does a method that uses the truth."
)
Meaning = dict[str, Any]  # a row's or a column's method, metric, statistic, case and settings


def _leaders(run: Run, meaning: Meaning, printed: dict[str, float]) -> Iterator[str]:
    """Of the competing methods, those whose printed value is the best."""
    metric, methods = meaning["metric"], list(printed)
    point = {n: meaning[n] for n in run.grid if meaning.get(n) is not None}
    if metric == OBJECTIVE:
        methods = with_one_objective(
            {method: run.objective_of(method, point) for method in methods}
        )
    if len(methods) > 1 and run.has_direction(metric):
        choose = max if run.higher_is_better(metric, point, methods[0]) else min
        best = choose(printed[method] for method in methods)
        yield from (method for method in methods if printed[method] == best)


def best_cells(
    run: Run, table: Table, rows: list[Meaning], columns: dict[str, Meaning]
) -> list[tuple[int, str]]:
    """Of the cells that differ only in their method, those with the best value as it is printed."""
    contests: dict[frozenset[tuple[str, Any]], dict[str, tuple[int, str]]] = defaultdict(dict)
    competes = cache(partial(roles.competes, run))
    for name, of_column in columns.items():
        for row in np.flatnonzero(table.frame[name].notna()).tolist():
            meaning = of_column | rows[row]
            is_compared = meaning["statistic"] not in ("std", "count")
            if is_compared and competes(method := meaning.pop("method"), meaning["metric"]):
                contests[frozenset(meaning.items())][method] = row, name
    places, found = {name: place for place, name in enumerate(table.header)}, []
    for meaning_of_all, cells in contests.items():
        printed = {m: float(table.cells[row][places[name]]) for m, (row, name) in cells.items()}
        found += [cells[method] for method in _leaders(run, dict(meaning_of_all), printed)]
    return found
