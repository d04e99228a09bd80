"""Friedman's ranks of the methods, pooled over the cases and the grid points."""

from dataclasses import dataclass

import pandas as pd

from qseg_bench.analysis import rank_tests, roles, statistics
from qseg_bench.analysis.comparison import contest, scored_points
from qseg_bench.analysis.pooling import Pool
from qseg_bench.analysis.scores import only


@dataclass(frozen=True, eq=False)
class PooledRanks:
    """`ranks` has a column for each method, and a row for each point, patient and case."""

    ranks: pd.DataFrame

    @property
    def means(self) -> pd.Series:
        return self.ranks.mean()

    @property
    def wins(self) -> pd.Series:
        """How often each method has the best mean, alone or tied."""
        return self.ranks.eq(self.ranks.min(axis=1), axis=0).sum()

    @property
    def friedman(self) -> tuple[float, float] | None:
        """Chi-squared and p, if there are three or more methods."""
        return rank_tests.friedman(self.ranks.to_numpy()) if self.ranks.shape[1] > 2 else None


def ranked(losses: pd.DataFrame) -> PooledRanks | None:
    """Rank the methods in each row, with the lowest loss first. Rows with a blank are left out."""
    if (complete := losses.dropna()).empty:
        return None
    ranks = statistics.ranks(complete.to_numpy(float))
    return PooledRanks(pd.DataFrame(ranks, complete.index, complete.columns))


def contenders(pool: Pool, metric: str) -> list[str]:
    """The methods that are ranked. Exact solvers and those that saw the truth are only bounds."""
    if not pool.runs[0].has_direction(metric):
        return []
    return [name for name, (run, own) in pool.origins.items() if roles.competes(run, own, metric)]


def pooled_ranks(pool: Pool, metric: str) -> PooledRanks | None:
    """The ranks of the methods that have scores at every grid point; None if there are none."""
    losses, competing = {}, contenders(pool, metric)
    for place, point in enumerate(scored_points(pool, metric)):
        methods, sign = contest(pool, metric, point)
        means = pool.scores.case_means(only(point), [metric]).scores
        table = means.pivot(index=["patient", "case"], columns="method", values=metric)
        table = table.reindex(columns=[method for method in competing if method in methods])
        losses[place] = -sign * table.dropna(axis="columns", how="all")
    return ranked(pd.concat(losses, join="inner", names=["point"]))
