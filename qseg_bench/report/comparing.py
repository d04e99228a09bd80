"""What `qseg compare` gives: tables for readers, and one table for programs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from qseg_bench.analysis import comparison
from qseg_bench.analysis.ablation import ablated, varied_settings
from qseg_bench.analysis.common_runs import Scores
from qseg_bench.analysis.per_case import per_case
from qseg_bench.analysis.pooled_ranks import pooled_ranks
from qseg_bench.analysis.pooling import Pool, pool
from qseg_bench.core.errors import ConfigError, DataError
from qseg_bench.experiment.config.schema import TableSpec
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.tables.declared import declared_table
from qseg_bench.report.tables.findings import comparison_tables, joined_comparisons
from qseg_bench.report.tables.per_case import (
    ranks_table,
    standard_tables,
    tests_table,
    totals_table,
)
from qseg_bench.report.tables.table import Table


@dataclass(frozen=True, eq=False)
class Compared:
    joined: Table  # for programs
    details: Iterable[Table]  # laid out only if they are printed
    summaries: list[Table]  # the totals, the pooled ranks and the tuned score

    def as_frame(self) -> pd.DataFrame:
        """The joined table. Its `attrs` hold the notes, and each summary as a list of rows."""
        frame = self.joined.frame
        frame.attrs = {"notes": self.joined.notes}
        for table in self.summaries:
            frame.attrs.setdefault(table.name, []).extend(table.frame.to_dict("records"))
        return frame


def _ranks(pooled: Pool, metric: str) -> list[Table]:
    found = pooled_ranks(pooled, metric)
    return [ranks_table(pooled, metric, found)] if found and found.ranks.shape[1] > 1 else []


def _over_patients(pooled: Pool, metric: str | None, against: str | None) -> Compared:
    found = comparison.compare(pooled, metric, against)
    tables = [t for each in found for t in comparison_tables(pooled, each) if len(t.frame)]
    metrics = [each.metric for each in found]
    on_grid = [name for name in dict.fromkeys(metrics) if metrics.count(name) > 1]
    ranks = [table for name in on_grid for table in _ranks(pooled, name)]
    return Compared(joined_comparisons(pooled, found), tables, ranks)


def _on_each_case(pooled: Pool, metric: str | None, against: str | None) -> Compared:
    against = pooled.proposed if against is None else comparison.reference(pooled, against)
    names = comparison.metrics_named(pooled, metric)
    if not (directed := list(filter(pooled.runs[0].has_direction, names))):
        raise ConfigError(f"--per-case: neither direction of {names[0]} is better; choose another")
    found = [per_case(pooled, name, against) for name in directed]
    if max(each.repeats for each in found) < 2:
        raise DataError("--per-case tests the repeats on each case, but no case has more than one")
    summaries = [
        table for f in found for table in [totals_table(pooled, f), *_ranks(pooled, f.metric)]
    ]
    details = (table for each in found for table in standard_tables(pooled, each))
    return Compared(tests_table(pooled, found), details, summaries)


def _tuned(run: Run, method: str, settings: list[str], metrics: list[str]) -> list[Table]:
    spec = TableSpec.model_construct(
        title="The setting chosen on the other patients",
        metric=metrics,
        methods=[method],
        tuned=settings,
        rows=["method"],
        columns=["metric"],
    )
    is_tunable = not run.classifies and run.has_direction(metrics[0])
    table = declared_table(run, "tuned", spec, Scores.of(run)) if is_tunable else None
    return [table] if table else []


def compared(
    runs: Sequence[Run],
    metric: str | None,
    against: str | None,
    on_each_case: bool,
    ablation: str | None,
    over: Sequence[str],
) -> Compared:
    """The arguments are those of `qseg_bench.compare`."""
    compare = _on_each_case if on_each_case else _over_patients
    if ablation is None:
        if over:
            raise ConfigError("--over needs --ablation, which names the method")
        return compare(pool(runs), metric, against)
    if runs[1:]:
        raise ConfigError("--ablation compares the grid points of one run")
    method = comparison.method_named(runs[0].methods, ablation, "--ablation")
    settings = varied_settings(runs[0], method, [name.strip().lower() for name in over])
    pooled = pool([ablated(runs[0], method, settings)])
    if against and against.lower() != "all" and "(" not in against:
        against = f"{method} ({against})"
    found = compare(pooled, metric, against)
    tuned = _tuned(runs[0], method, settings, comparison.metrics_named(pooled, metric))
    return replace(found, summaries=found.summaries + tuned)
