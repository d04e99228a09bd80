"""A paper's claims beside what a run measured. docs/statistics.md gives the rule for verdicts."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.analysis import intervals, statistics
from qseg_bench.analysis.audit.published import audit_published, objection
from qseg_bench.analysis.caveats import method_label, metric_label, run_obstacle
from qseg_bench.analysis.common_runs import Scores
from qseg_bench.analysis.comparison import compare_pairs, overlap_of, unit_scores
from qseg_bench.analysis.scores import count_wins, grid_points, keep, only, point_name, tied
from qseg_bench.experiment.config.schema import Claim, Claims
from qseg_bench.experiment.storage.columns import optimum_column
from qseg_bench.experiment.storage.run_folder import Run

AGREEMENT = 0.01  # of the published value
NOT_COMPARABLE = "not comparable"
BEYOND = "beyond the optimum"
CONTRADICTED = "contradicted by the paper's other numbers"
COLUMNS = ["source", "claim", "published", "ours", "low", "high", "baseline", "optimum"]
COLUMNS += ["p_holm", "finding", "verdict", "reason"]
_VERDICTS = {"agrees": "reproduced", "better": "better than published", "holds": "reproduced"}
_VERDICTS[BEYOND] = _VERDICTS[CONTRADICTED] = "impossible"
_PAIR_FINDINGS = {"better": "holds", "worse": "reversed"}


def verdict_of(finding: str) -> str:
    return _VERDICTS.get(finding, "not reproduced")


def _estimate(scores: pd.DataFrame, metric: str, statistic: str) -> tuple[float, float, float]:
    """The mean or median over cases, as papers report it, and its 95% interval over patients."""
    scores = scores.dropna(subset=metric)
    values, (patients, names) = scores[metric].to_numpy(), pd.factorize(scores["patient"])
    ours = float(np.median(values) if statistic == "median" else statistics.mean(values))
    if len(names) < 2 or not np.isfinite(ours):
        return ours, np.nan, np.nan
    if overlap := overlap_of(scores):
        low, high = intervals.mean_interval(values, overlap) + ours - values.mean()
    elif statistic == "median":
        low, high = intervals.median_interval(values, patients)
    else:
        low, high = intervals.clustered_mean_interval(values, patients)
    return ours, float(low), float(high)


def _rounding(published: float) -> float:
    """Half a unit of the last printed digit. A round number, such as 1.4e8, has three digits."""
    number = Decimal(repr(published)).normalize()
    last = int(number.as_tuple().exponent)
    return 0.5 * 10.0 ** min(last, max(number.adjusted() - 2, 0))


def _finding(published: float, ours: float, low: float, high: float, sign: int) -> str:
    if low <= published <= high or abs(ours - published) <= AGREEMENT * abs(published):
        return "agrees"
    return "better" if sign * (ours - published) > 0 else "worse"


class _Judge:
    def __init__(self, run: Run, claims: Claims) -> None:
        self.run, self.claims, self.scores = run, claims, Scores.of(run)
        self.audit = audit_published(run)

    def _published(self, claim: Claim, method: str) -> float:
        """The paper's figure for the method, from another claim or from its table's Average row."""
        for other in self.claims.claims:
            same = (other.metric, other.method, other.where) == (claim.metric, method, claim.where)
            if same and other.value is not None and other.statistic == "mean":
                return other.value
        for name, table in self.run.record["published"].items():
            last = dict(zip(table["columns"], table["rows"][-1], strict=True))
            is_average = table["rows"][-1][0].lower() == "average" and not claim.where
            if is_average and self.run.record["config"]["tables"][name]["metric"] == claim.metric:
                return float(pd.to_numeric(last.get(method, ""), errors="coerce"))
        return np.nan

    def _reference_methods(self, claim: Claim) -> dict[str, str | None]:
        return {
            "baseline": claim.floor or self.claims.floor,
            "optimum": claim.ceiling or self.claims.ceiling,
        }

    def _references(self, claim: Claim, scores: pd.DataFrame) -> dict[str, float]:
        by_method = scores.groupby("method")[claim.metric[0]].agg(claim.statistic)
        methods = self._reference_methods(claim).items()
        return {column: by_method.get(method, np.nan) for column, method in methods}

    def _certified(self, claim: Claim, scores: pd.DataFrame) -> float:
        """The best figure that any method could have on the claim's problem; NaN if unknown."""
        column = optimum_column(claim.metric[0])
        own = scores[(scores["method"] == claim.method) & scores[claim.metric[0]].notna()]
        return float(own[column].agg(claim.statistic, skipna=False)) if column in own else np.nan

    def _sign(self, claim: Claim, scores: pd.DataFrame) -> int:
        """1 if higher is better for the claim's method at the grid point of `scores`, else -1."""
        [point, *_] = grid_points(scores[scores["method"] == claim.method], self.run.grid)
        return 1 if self.run.higher_is_better(claim.metric[0], point, claim.method) else -1

    def _value(self, claim: Claim, scores: pd.DataFrame, published: float) -> dict[str, Any]:
        [metric] = claim.metric
        ours, *ends = _estimate(scores[scores["method"] == claim.method], metric, claim.statistic)
        low, high = np.clip(ends, *self.run.limits(metric))
        row = {"ours": ours, "low": low, "high": high} | self._references(claim, scores)
        certified = self._certified(claim, scores)
        sign = self._sign(claim, scores)
        if metric == "fitness" and ours < 0 < published:
            # Papers print a criterion that they maximise, such as Kapur's, without our minus.
            row = {name: -value for name, value in (row | {"low": high, "high": low}).items()}
            certified, sign = -certified, 1
        if np.isnan(row["optimum"]):
            row["optimum"] = certified
        is_beyond = sign * (published - certified) > _rounding(published)
        if is_beyond and not tied(published, certified):
            return row | {"finding": BEYOND, "reason": f"the optimum is {certified:.7g}"}
        return row | {"finding": _finding(published, row["ours"], row["low"], row["high"], sign)}

    def _wins(self, claim: Claim, scores: pd.DataFrame, published: float) -> dict[str, Any]:
        if claim.among:
            scores = scores[scores["method"].isin([claim.method, *claim.among])]
        wins = count_wins(self.run, scores, claim.metric, claim.wins_by)
        ours = float(wins.loc[claim.method, "wins"])
        return {"ours": ours, "finding": _finding(published, ours, ours, ours, 1)}

    def _beats(self, claim: Claim, scores: pd.DataFrame) -> dict[str, dict[str, Any]]:
        [metric] = claim.metric
        units, _ = unit_scores(scores, metric, [claim.method, *claim.beats])
        if claim.method not in units or units.empty:
            return {}
        pairs = [(claim.method, rival) for rival in claim.beats if rival in units]
        sign = self._sign(claim, scores)
        rows, references = {}, self._references(claim, scores)
        for pair in compare_pairs(units, pairs, sign, overlap_of(scores)).to_dict("records"):
            rivals = scores.loc[scores["method"] == pair["against"], metric].mean()
            rows[pair["against"]] = {
                "ours": pair["difference"],
                **{key: pair[key] for key in ("low", "high", "p_holm")},
                **{column: value - rivals for column, value in references.items()},
                "finding": _PAIR_FINDINGS.get(pair["verdict"], pair["verdict"]),
            }
            is_ceiling = pair["against"] == self._reference_methods(claim)["optimum"]
            if is_ceiling and tied(rivals, self._certified(claim, scores)):
                reason = f"{pair['against']} is the optimum"
                rows[pair["against"]] |= {"finding": BEYOND, "reason": reason}
        return rows

    def _named(self, method: str) -> str:
        return method_label(self.run, method) if method in self.run.methods else method

    def _rows_at(self, claim: Claim, scores: pd.DataFrame, where: str) -> Iterator[dict[str, Any]]:
        known = all(metric in scores for metric in claim.metric)
        metrics = ", ".join(metric_label(self.run, m) if known else m for m in claim.metric)
        own = scores[scores["method"] == claim.method]
        measured = known and own[claim.metric].notna().any(axis=None)
        if claim.value is not None:
            measure = self._wins if claim.statistic == "wins" else self._value
            text = f"{self._named(claim.method)}: {claim.statistic} {metrics}{where}"
            found = measure(claim, scores, claim.value) if measured else {}
            yield {"claim": text, "published": claim.value, "rival": ""} | found
            return
        tested = self._beats(claim, scores) if measured else {}
        for rival in claim.beats:
            text = f"{self._named(claim.method)} beats {self._named(rival)}: {metrics}{where}"
            margin = self._published(claim, claim.method) - self._published(claim, rival)
            yield {"claim": text, "published": margin, "rival": rival} | tested.get(rival, {})

    def rows(self, number: int, claim: Claim) -> Iterator[dict[str, Any]]:
        """The claim's rows. If it does not name a grid point, there is one for each point."""
        scores = keep(self.scores.own_means, claim.where)
        involved = scores[scores["method"].isin([claim.method, *claim.beats])]
        counts_wins = claim.statistic == "wins"
        points = [{}] if counts_wins else grid_points(involved, self.run.grid)
        rivals = (claim.among or self.run.methods) if counts_wins else claim.beats
        shown = {"method": [claim.method, *rivals, *self._reference_methods(claim).values()]}
        metrics = [name for name in claim.metric if name in scores]
        failed = set(self.run.rows.loc[self.run.rows["status"] != "ok", "method"])
        contradiction = objection(self.audit, self.run, claim)
        for point in points:
            stated = {name: "/".join(map(str, values)) for name, values in claim.where.items()}
            where = f" ({point_name(stated | point)})" if stated or point else ""
            here, left_out = self.scores.case_means(claim.where | only(point) | shown, metrics)
            for row in self._rows_at(claim, _one_point(here, claim), where):
                own_obstacle = (
                    claim.not_comparable
                    or "some runs failed" * bool(failed & {claim.method, *rivals})
                    or "some runs have no score" * bool(left_out)
                )
                is_run = "finding" in row
                obstacle = (
                    run_obstacle(self.run, self.claims) or own_obstacle if is_run else "not run"
                )
                if contradiction:  # this holds whatever data we have
                    row, obstacle = row | {"finding": CONTRADICTED, "reason": contradiction}, ""
                yield row | {
                    "source": claim.source,
                    "verdict": NOT_COMPARABLE if obstacle else verdict_of(row["finding"]),
                    "reason": obstacle or row.get("reason", ""),
                    "method": claim.method,
                    "is_judged": is_run and not own_obstacle,
                    # A reading may move a claim's only grid point.
                    "place": (number, row["rival"], where if points[1:] else ""),
                }


def _one_point(scores: pd.DataFrame, claim: Claim) -> pd.DataFrame:
    """Leave out any other method that still has several grid points, and so no single figure."""
    if claim.statistic == "wins":
        return scores
    spanning = scores.loc[scores.duplicated(["case", "method"]), "method"]
    return scores[~scores["method"].isin(spanning)]


def claim_rows(run: Run) -> list[dict[str, Any]]:
    """The rows of `judge_claims`, with what is needed to find them again under another reading."""
    judge = _Judge(run, Claims(**run.record["claims"]))
    return [row for each in enumerate(judge.claims.claims) for row in judge.rows(*each)]


def judge_claims(run: Run) -> pd.DataFrame | None:
    """Each published claim with our figure and its verdict; None if the config has no claims."""
    if run.record["claims"] is None:
        return None
    return pd.DataFrame(claim_rows(run), columns=COLUMNS)
