"""Method against method, on one metric at one grid point."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.analysis import rank_tests, statistics
from qseg_bench.analysis.caveats import count
from qseg_bench.analysis.intervals import mean_interval
from qseg_bench.analysis.pooling import Pool
from qseg_bench.analysis.results_table.columns import DIRECTION_ADVICE, column_key
from qseg_bench.analysis.scores import (
    TIE_TOLERANCE,
    at_point,
    grid_points,
    only,
    with_one_objective,
)
from qseg_bench.core.errors import ConfigError, DataError, unknown_name
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run

PAIR_COLUMNS = ["method", "against", "difference", "low", "high"]
PAIR_COLUMNS += ["wins", "ties", "losses", "effect", "p", "p_holm", "verdict"]


class NothingInCommon(DataError):
    """Each run lacks some method's score."""


@dataclass(frozen=True, eq=False)
class Comparison:
    metric: str
    point: dict[str, Any]
    methods: pd.DataFrame  # best mean rank first
    pairs: pd.DataFrame
    friedman: tuple[float, float] | None
    notes: list[str]


def unit_scores(scores: pd.DataFrame, metric: str, methods: list[str]) -> tuple[pd.DataFrame, int]:
    """A table of patients by methods, and the number of cases left out for a missing score."""
    by_case = scores.pivot(index=["patient", "case"], columns="method", values=metric)
    by_case = by_case.reindex(columns=methods).dropna(axis="columns", how="all")
    complete = by_case.dropna()
    return complete.groupby(level="patient").mean(), len(by_case) - len(complete)


def overlap_of(scores: pd.DataFrame) -> float:
    """The ratio of test to training images, for the corrected t-test. It is 0 for patients."""
    if "test_size" not in scores:
        return 0.0
    return float(scores["test_size"].sum() / scores["train_size"].sum())


def _verdict(test: statistics.PairedTest, p: float, mean_gain: float) -> str:
    if p < statistics.ALPHA:
        if test.effect * mean_gain < 0:  # ahead in most cases, and yet behind on average
            return "mixed"
        return "better" if mean_gain > 0 else "worse"
    return "not significant" if test.wins or test.losses else "no difference"


def compare_pairs(
    units: pd.DataFrame, pairs: list[tuple[str, str]], sign: int, overlap: float
) -> pd.DataFrame:
    """Test each pair, with Holm's correction over all. `sign` is 1 if higher is better, else -1."""
    if not pairs:
        return pd.DataFrame(columns=PAIR_COLUMNS)
    first, second = (units[list(side)].to_numpy() for side in zip(*pairs, strict=True))
    gaps = statistics.differences(first, second)
    tests = [statistics.paired_test(sign * gap, overlap) for gap in gaps.T]
    adjusted = statistics.holm(np.array([test.p for test in tests]))
    means, intervals = statistics.mean(gaps).tolist(), mean_interval(gaps, overlap).T
    rows = [
        (*pair, mean, *interval, *test, p, _verdict(test, p, sign * mean))
        for pair, mean, interval, test, p in zip(
            pairs, means, intervals, tests, adjusted, strict=True
        )
    ]
    return pd.DataFrame(rows, columns=PAIR_COLUMNS)


def unit_name(run: Run) -> str:
    """What the paired tests treat as independent."""
    if run.classifies or run.record["holds_functions"]:
        return "split" if run.classifies else "function"
    return "patient" if run.data["patients_known"] else "case"


def unit_note(run: Run, units: int) -> str:
    unit = f"Unit: {count(units, unit_name(run))}"
    if run.classifies:
        return f"{unit}. Splits overlap, so tests and 95% intervals use the corrected resampled t."
    if unit_name(run) == "case":
        unit += "; patients are unknown, so the p-values treat cases as independent"
    return f"{unit}. Wilcoxon signed-rank tests, and 95% t intervals that allow for skew."


def contest(pool: Pool, metric: str, point: dict[str, Any]) -> tuple[list[str], int]:
    """The methods that can be compared at a grid point, and 1 if higher is better, else -1."""
    compared = list(pool.uses_truth)
    if metric == OBJECTIVE:
        origins = pool.origins.items()
        compared = with_one_objective({m: of.objective_of(own, point) for m, (of, own) in origins})
    origin, own_name = pool.origins[compared[0]]
    return compared, 1 if origin.higher_is_better(metric, point, own_name) else -1


def can_answer(pairs: int, units: int) -> bool:
    """Whether a win on every unit would be significant, after Holm's correction."""
    return pairs * 2 * 0.5**units < statistics.ALPHA


def compare_at(
    pool: Pool, metric: str, point: dict[str, Any], against: str | None = None
) -> Comparison:
    """The methods' means and ranks, and the paired tests, on one metric at one grid point.

    Each method is tested against the one that `against` names, or else against every other.
    """
    run = pool.runs[0]
    scores, coverage_notes = pool.scores.case_means(only(point), [metric])
    compared, sign = contest(pool, metric, point)
    units, left_out = unit_scores(scores, metric, compared)
    if units.empty:
        raise NothingInCommon(f"no run has a score of {metric} for all methods")
    overlap = overlap_of(scores)
    values = units.to_numpy()
    unit_ranks = statistics.ranks(-sign * values)
    low, high = mean_interval(values, overlap).clip(*run.limits(metric))
    methods = pd.DataFrame(
        {
            "method": units.columns,
            "mean": statistics.mean(values),
            "std": statistics.spread(values),
            "low": low,
            "high": high,
            "mean_rank": unit_ranks.mean(axis=0),
            "ranked_first": statistics.first_place_shares(-sign * values, overlap),
            "seconds": scores.groupby("method")["seconds"].mean()[units.columns].to_numpy(),
        }
    ).sort_values("mean_rank", kind="stable", ignore_index=True)

    order = list(methods["method"])
    pairs = list(combinations(order, 2))
    if against is not None:
        pairs = [(method, against) for method in order if method != against and against in order]
    direction = f"{'Higher' if sign > 0 else 'Lower'} is better."
    if not run.has_direction(metric):
        direction = "Neither direction is better; ranks and wins count from the highest."
    notes = [
        unit_note(run, len(units)),
        f"{direction} Scores within {TIE_TOLERANCE:g} of each other (relative, above 1) are ties.",
    ]
    if not overlap and not can_answer(len(pairs), len(units)):
        notes.append(
            f"Too few units: over {count(len(pairs), 'pair')}, even a win on every one is not "
            "significant after Holm's correction."
            + " --against tests fewer pairs."
            * (against is None)
        )
    notes += coverage_notes
    if left_out:
        notes.append(f"Left out, as a method has no score there: {count(left_out, 'case')}.")
    present = scores["method"].unique()
    if others := [m for m in present if m not in compared]:
        notes.append(f"Left out, as they have another objective or none: {', '.join(others)}.")
    if absent := [m for m in present if m in compared and m not in order]:
        notes.append(f"No score of {metric}: {', '.join(absent)}.")
    friedman = rank_tests.friedman(unit_ranks) if len(order) > 2 and not overlap else None
    tested = compare_pairs(units, pairs, sign, overlap)
    if not run.has_direction(metric):
        tested["verdict"] = tested["verdict"].replace({"better": "higher", "worse": "lower"})
    return Comparison(metric, point, methods, tested, friedman, notes)


def scored_points(pool: Pool, metric: str) -> list[dict[str, Any]]:
    """The grid points at which any method has the metric. A plugin's may give none at some."""
    points = grid_points(means := pool.scores.own_means, pool.grid)
    return [p for p in points if at_point(means, p)[metric].notna().any()] or points


def metrics_named(pool: Pool, metric: str | None) -> list[str]:
    """The metrics that --metric names: one, several with commas, or "all". None is the first."""
    if not pool.metrics:
        raise DataError("the runs have no metric in common")
    valid = [*pool.metrics, "seconds", "evaluations", "all"]
    typed = metric.split(",") if metric else pool.metrics[:1]
    asked = [n if (n := name.strip().lower()) in valid else column_key(name) for name in typed]
    for name in (name for name in asked if name not in valid):
        if any(name in run.record.get("undirected", ()) for run in pool.runs):
            raise ConfigError(f"--metric: for {name}, {DIRECTION_ADVICE}")
        raise ConfigError(f"--metric: {unknown_name('metric', name, valid)}")
    if "all" in asked:  # the methods that were run may not have every metric
        means = pool.scores.own_means
        return [name for name in pool.metrics if means[name].notna().any()] or pool.metrics
    return asked


def method_named(methods: Collection[str], name: str, option: str) -> str:
    """The method that an option names, in whichever capitals."""
    if not (matches := [method for method in methods if method.lower() == name.strip().lower()]):
        raise ConfigError(f"{option}: {unknown_name('method', name, methods)}")
    return matches[0]


def reference(pool: Pool, against: str | None = None) -> str | None:
    """The method that the others are tested against; None for all pairs.

    It is the one that is named, or else the proposed one. A config that proposes none has all pairs
    tested, unless it has too few patients for so many tests. Then it is the config's first method.
    No score plays a part in this choice.
    """
    methods, run = pool.uses_truth, pool.runs[0]
    if against is not None:
        is_all = against.lower() == "all" and "all" not in methods
        return None if is_all else method_named(methods, against, "--against")
    if pool.proposed or run.from_table or run.classifies:
        return pool.proposed
    patients, rivals = pool.scores.own_means["patient"].nunique(), len(methods) - 1
    helps = can_answer(rivals, patients) and not can_answer(math.comb(rivals + 1, 2), patients)
    return next(iter(methods)) if helps else None


def compare(pool: Pool, metric: str | None = None, against: str | None = None) -> list[Comparison]:
    """Compare the methods on each metric, at each grid point.

    Parameters
    ----------
    pool
        The runs.
    metric
        One name, several with commas between them, or "all". By default, the config's first.
    against
        The method that each other is tested against, or "all" for all pairs. By default, it is the
        proposed method.
    """
    metrics, against = metrics_named(pool, metric), reference(pool, against)
    return [
        compare_at(pool, name, point, against)
        for name in metrics
        for point in scored_points(pool, name)
    ]
