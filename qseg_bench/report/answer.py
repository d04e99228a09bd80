"""The few sentences with which the report, the paper's section and the terminal give the answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.analysis import roles, statistics
from qseg_bench.analysis.audit.wording import listed
from qseg_bench.analysis.caveats import count
from qseg_bench.analysis.claims import NOT_COMPARABLE, verdict_of
from qseg_bench.analysis.common_runs import Scores
from qseg_bench.analysis.comparison import (
    can_answer,
    compare_pairs,
    contest,
    overlap_of,
    scored_points,
    unit_name,
    unit_scores,
)
from qseg_bench.analysis.per_case import PerCase
from qseg_bench.analysis.pooled_ranks import PooledRanks, contenders
from qseg_bench.analysis.pooling import Pool
from qseg_bench.analysis.scores import only
from qseg_bench.experiment.storage.columns import optimum_column
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run
from qseg_bench.report.labels import (
    label,
    labelled_words,
    labels_of,
    method_text,
    metric_text,
    point_text,
)
from qseg_bench.report.tables.numbers import display

_MOST_NAMED = 5
_MOST_CLAIMS = 3


def _names(run: Run, methods: Iterable[str]) -> str:
    texts = [method_text(run, method) for method in methods]
    if len(texts) > _MOST_NAMED + 1:
        texts = [*texts[:_MOST_NAMED], f"{len(texts) - _MOST_NAMED} more"]
    return listed(texts)


@dataclass(frozen=True, eq=False)
class _Standing:
    """The competing methods' scores on each patient: the metric or, on a grid, its mean rank."""

    units: pd.DataFrame
    sign: int  # 1 if higher is better
    overlap: float
    point: dict[str, Any] | None  # None for the ranks over a whole grid

    @property
    def means(self) -> pd.Series:
        """Best first."""
        means = pd.Series(statistics.mean(self.units.to_numpy()), self.units.columns)
        return means.sort_values(ascending=self.sign < 0, kind="stable")

    def tests(self, method: str) -> pd.DataFrame:
        pairs = [(method, rival) for rival in self.means.index if rival != method]
        return compare_pairs(self.units, pairs, self.sign, self.overlap)


def _standing(pool: Pool, metric: str, pooled: PooledRanks) -> _Standing:
    [first, *others] = scored_points(pool, metric)
    # Another grid point of a classification can have other splits, which no test could pool.
    if others and not pool.runs[0].classifies:
        return _Standing(pooled.ranks.groupby(level="patient").mean(), -1, 0, None)
    scores = pool.scores.case_means(only(first), [metric]).scores
    units, _ = unit_scores(scores, metric, list(pooled.ranks))
    return _Standing(units, contest(pool, metric, first)[1], overlap_of(scores), first)


def _what_ran(run: Run, points: int) -> str:
    data, repeats = run.data, run.record["config"]["repeats"]
    at = f" at {points} grid points" * (points > 1) + f", with {repeats} repeats" * (repeats > 1)
    methods = count(len(run.methods), "method")
    if run.from_table:
        return f"The table has {methods} on {data['coverage']}{at}."
    source = f"from {data['dataset']}" + " (a stand-in for the official data)" * bool(
        data["stand_in"]
    )
    if data["phantom"]:
        source = f"generated in place of {data['dataset']}"
    failed = f" {run.failures:,} of the {len(run.rows):,} runs failed." * bool(run.failures)
    return f"{methods} ran on {data['coverage']} {source}{at}.{failed}"


def _described(pool: Pool, metric: str) -> str:
    """The means of a metric in which no method is best."""
    run, point = pool.runs[0], scored_points(pool, metric)[0]
    scores = pool.scores.case_means(only(point), [metric]).scores
    means = unit_scores(scores, metric, run.methods)[0].mean().head(_MOST_NAMED).dropna()
    each = [f"{display(mean)} for {method_text(run, str(name))}" for name, mean in means.items()]
    at = f" at {point_text(point, labels_of(run))}" * bool(point)
    found = f"The mean {metric_text(run, metric)}{at} is {listed(each)}. " if each else ""
    return f"{found}Neither direction of this metric is better, so no method is ranked."


def _best(run: Run, metric: str, standing: _Standing) -> str:
    means, units = standing.means, count(len(standing.units), unit_name(run))
    best, tests = means.index[0], standing.tests(means.index[0])
    measure = f"mean {metric_text(run, metric)}, {display(means[best], metric == OBJECTIVE)}"
    if standing.point is None:
        measure = f"mean rank by {metric_text(run, metric)}, {means[best]:.2f} of {len(means)}"
    if tests.empty:
        score = display(means[best], metric == OBJECTIVE)
        alone = f"{method_text(run, best)} has a mean {metric_text(run, metric)} of {score}."
        return alone * (standing.point is not None)
    if equals := tests.loc[tests["verdict"] == "no difference", "against"].tolist():
        return f"{_names(run, [best, *equals])} share the best {measure}."
    # To be ahead of all the others, it must pass every test, so these need no correction.
    holds = (tests["p"] < statistics.ALPHA) & (tests["effect"] > 0)
    found = f"{method_text(run, best)} has the best {measure}. Over {units}, its lead over "
    if holds.all():
        return f"{found}every other method is significant (highest p = {tests['p'].max():.2g})."
    rival, p = tests.loc[~holds, ["against", "p"]].iloc[0]
    return f"{found}{method_text(run, rival)} is not significant (p = {p:.2g})."


def _proposed(run: Run, standing: _Standing, method: str) -> str:
    tests, gains = standing.tests(method), standing.sign * standing.means
    name = f"The proposed method, {method_text(run, method)},"
    if ahead := int((gains > gains[method]).sum()):
        name += f" is in place {ahead + 1} of {len(gains)}. It"
    found = {v: tests.loc[tests["verdict"] == v, "against"] for v in ("better", "worse")}
    parts = [f"{way} than {_names(run, rivals)}" for way, rivals in found.items() if len(rivals)]
    if parts:
        return f"{name} is significantly {', and '.join(parts)}, after Holm's correction."
    units = count(len(standing.units), unit_name(run))
    if not standing.overlap and not can_answer(len(tests), len(standing.units)):
        rivals = count(len(tests), "rival")
        return f"{name} has {rivals}, and {units} cannot make a corrected test significant."
    return f"{name} differs significantly from no rival, after Holm's correction."


def _on_each_case(run: Run, found: PerCase, competing: Sequence[str]) -> str:
    tests = found.tests[found.tests["method"].isin(competing)]
    if found.repeats < 4 or tests["against"].nunique() != 1:
        return ""
    signs = tests["sign"].value_counts()
    return (
        f"Over the repeats on each case, {method_text(run, tests['against'].iloc[0])} is better "
        f"than a rival in {signs.get('-', 0):,} of {count(len(tests), 'test')} and worse in "
        f"{signs.get('+', 0):,}; this holds for these cases only."
    )


def _bounds(pool: Pool, metric: str, best: str, point: dict[str, Any] | None) -> Iterator[str]:
    run = pool.runs[0]
    columns = [metric, *{"gap"} & {*run.metrics} - {metric}]
    columns += [name for name in run.optima if name == optimum_column(metric)]
    with_optima = Scores.of(run) if run.optima else pool.scores
    scores = with_optima.case_means(only(point or {}), [metric]).scores
    means = scores.groupby(["method", "patient"])[columns].mean().groupby(level="method").mean()
    floor, name = roles.floor(run), method_text(run, best)
    floor = floor if floor != best and floor in means.index else None
    precise = metric == OBJECTIVE
    if point is not None:
        exact = [m for m in means.index if roles.is_optimum(run, m, metric)]
        certified = means.get(optimum_column(metric), {}).get(best, np.nan)
        optimum = means.loc[exact[0], metric] if exact else certified
        if not np.isnan(optimum):
            distance = display(abs(means.loc[best, metric] - optimum))
            yield f"The optimum is {display(optimum, precise)}, and {name} is {distance} from it."
        if floor and not np.isnan(value := means.loc[floor, metric]):
            yield f"The floor, {method_text(run, floor)}, has {display(value, precise)}."
        if not np.isnan(optimum):
            return
    if "gap" in means and not np.isnan(gap := means.loc[best, "gap"]):
        of_floor = means.loc[floor, "gap"] if floor and point is None else np.nan
        if metric != "gap" or point is None:  # otherwise it has just been said
            yield f"The mean relative gap of {name} to the optimum of its cost is {display(gap)}."
        if floor and not np.isnan(of_floor):
            yield f"That of the floor, {method_text(run, floor)}, is {display(of_floor)}."
    elif point is None and floor and not precise:
        ours, theirs = (display(means.loc[method, metric]) for method in (best, floor))
        yield (
            f"Over the grid, the mean {label(metric, labels_of(run))} is {ours} for {name}, and "
            f"{theirs} for the floor, {method_text(run, floor)}."
        )


def _claims(run: Run, claims: pd.DataFrame) -> str:
    verdicts = claims["verdict"].value_counts()
    counted = {verdict: f"{number} {verdict}" for verdict, number in verdicts.items()}
    if is_incomparable := verdicts.index[0] == NOT_COMPARABLE:
        reasons = claims.loc[claims["verdict"] == NOT_COMPARABLE, "reason"]
        counted[NOT_COMPARABLE] += f" (chiefly: {reasons.mode().iloc[0].rstrip('.')})"
    found = f"Published claims: {listed(list(counted.values()))}."
    holds = claims["finding"].map(verdict_of).isin(["reproduced", "better than published"])
    texts = [labelled_words(text, labels_of(run)) for text in claims.loc[holds, "claim"].unique()]
    where = "On this run's data" if is_incomparable else "Under the default reading"
    if not texts:
        return f"{found} {where}, we meet none."
    named = "; ".join(texts[:_MOST_CLAIMS]) + "; and others" * bool(texts[_MOST_CLAIMS:])
    return f"{found} {where}, we meet or better {holds.sum()} of {len(claims)} ({named})."


def answer(
    pool: Pool, pooled: PooledRanks | None, found: PerCase | None, claims: pd.DataFrame | None
) -> list[str]:
    """What ran, which method is best in the first metric, how far off it is, and what holds.

    Parameters
    ----------
    pool
        One run.
    pooled, found
        Its pooled ranks and its tests on each case, where it has them.
    claims
        The rows of its table of claims, if it has one.
    """
    run, metric = pool.runs[0], pool.metrics[0]
    paragraphs = [_what_ran(run, len(scored_points(pool, metric)))]
    if not run.has_direction(metric):
        paragraphs.append(_described(pool, metric))
    elif not contenders(pool, metric):
        paragraphs.append("Each method is an exact solver or uses the truth, so none is ranked.")
    elif pooled is None:
        paragraphs.append(
            f"No methods can be ranked by {metric_text(run, metric)} on the same cases."
        )
    else:
        standing = _standing(pool, metric, pooled)
        competing = list(standing.means.index)
        at = f"At {point_text(standing.point, labels_of(run))}: " if standing.point else ""
        paragraphs.append(at + _best(run, metric, standing))
        paragraphs.append(" ".join(_bounds(pool, metric, competing[0], standing.point)))
        tested = [_on_each_case(run, found, competing)] if found else []
        if pool.proposed in competing and competing[1:]:
            tested.insert(0, _proposed(run, standing, str(pool.proposed)))
        paragraphs.append(" ".join(tested).strip())
    if claims is not None:
        paragraphs.append(_claims(run, claims))
    return list(filter(None, paragraphs))
