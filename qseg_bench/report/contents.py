"""All that is said of a run, before it is put on a page or into a paper."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from qseg_bench.analysis import roles
from qseg_bench.analysis.audit.published import audit_published
from qseg_bench.analysis.comparison import Comparison, NothingInCommon, compare_at, scored_points
from qseg_bench.analysis.per_case import per_case
from qseg_bench.analysis.pooled_ranks import pooled_ranks
from qseg_bench.analysis.pooling import Pool, pool
from qseg_bench.analysis.readings import under_each_reading
from qseg_bench.analysis.scores import grid_points
from qseg_bench.experiment.storage.pictured import evenly
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.answer import answer
from qseg_bench.report.audit_report import published_table
from qseg_bench.report.tables.findings import claims_table
from qseg_bench.report.tables.per_case import ranks_table, standard_tables, totals_table
from qseg_bench.report.tables.readings import readings_tables
from qseg_bench.report.tables.table import Table

_MOST_POINTS = 4
_MOST_CASE_ROWS = 500  # of cases times grid points; `qseg compare --per-case` has no limit


@dataclass(frozen=True, eq=False)
class Contents:
    run: Run
    pool: Pool
    tables: dict[str, Table]
    answer: list[str]
    under_each: pd.DataFrame | None  # the claims under each reading, if the readings were run

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        """All the grid points."""
        return grid_points(self.pool.scores.own_means, self.run.grid)

    @property
    def shown_points(self) -> list[dict[str, Any]]:
        """The few grid points that the paired tests and most figures show."""
        return evenly(self.points, _MOST_POINTS)

    def comparisons(self, against: str | None = None) -> list[Comparison]:
        """Compare the methods on the first metric, at each shown point."""
        found = []
        for point in self.shown_points if self.run.has_direction(self.run.metrics[0]) else ():
            with suppress(NothingInCommon):  # the tables' notes say which runs have no score
                found.append(compare_at(self.pool, self.run.metrics[0], point, against))
        return found


def _claims_tables(run: Run, under_each: pd.DataFrame | None) -> list[Table]:
    tables = [table] if (table := claims_table(run, under_each)) else []
    if run.record["published"] and (audited := audit_published(run)).entries:
        tables.append(published_table(audited))
    return tables + (readings_tables(run, under_each) if run.readings else [])


def contents_of(run: Run, declared: dict[str, Table]) -> Contents:
    """`declared` holds the summary and the config's own tables, whose names come first."""
    pooled, metric = pool([run]), run.metrics[0]
    under_each = under_each_reading(run) if run.readings and run.record["claims"] else None
    added = _claims_tables(run, under_each)
    ranks, found = pooled_ranks(pooled, metric), None
    if ranks and ranks.ranks.shape[1] > 1:
        added.append(ranks_table(pooled, metric, ranks))
    case_rows = len(run.data["cases"]) * len(scored_points(pooled, metric))
    if ranks and not run.classifies and case_rows <= _MOST_CASE_ROWS:
        found = per_case(pooled, metric, roles.lead(run))
        added += [totals_table(pooled, found)] * (found.repeats > 1 and len(found.tests) > 0)
        added += standard_tables(pooled, found)
    tables = declared | {table.name: table for table in added if table.name not in declared}
    claims = tables["claims"].frame if run.record["claims"] else None
    return Contents(run, pooled, tables, answer(pooled, ranks, found, claims), under_each)
