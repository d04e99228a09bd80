"""A run's headline numbers against a committed baseline."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from qseg_bench.analysis.caveats import coverage
from qseg_bench.analysis.common_runs import Scores
from qseg_bench.analysis.scores import point_name
from qseg_bench.core.errors import DataError
from qseg_bench.experiment.config.schema import describe
from qseg_bench.experiment.storage.folder_writer import write_whole
from qseg_bench.experiment.storage.run_folder import Run

FORMAT = 1
Allowance = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Tolerance(BaseModel):
    """A number has moved if it is off by more than absolute + relative * |baseline|."""

    relative: Allowance = 1e-3
    absolute: Allowance = 1e-5


class DataIdentity(BaseModel):
    dataset: str
    phantom: bool
    coverage: str
    fingerprint: str

    @classmethod
    def of(cls, run: Run) -> "DataIdentity":
        return cls.model_validate(run.data | {"coverage": coverage(run)})

    def __str__(self) -> str:
        return f"{self.dataset}, {self.coverage.removesuffix('.')}, fingerprint {self.fingerprint}"


class Baseline(BaseModel):
    format: int
    command: str  # repeats the run, given the data
    repeats: int
    seed: int
    data: DataIdentity
    tolerance: Tolerance
    scores: dict[str, dict[str, float]]


def headline_scores(run: Run) -> dict[str, dict[str, float]]:
    """The mean of each metric, and of the evaluations, by method and grid point."""
    scores, labels = Scores.of(run).own_means, ["method", *run.grid]
    means = scores.groupby(labels, dropna=False, sort=False)[[*run.metrics, "evaluations"]].mean()
    headline = {}
    for row in means.reset_index().astype(object).to_dict("records"):
        point = {name: row[name] for name in run.grid if not pd.isna(row[name])}
        name = f"{row['method']} ({point_name(point)})" if point else row["method"]
        headline[name] = {m: float(f"{row[m]:.9g}") for m in means if not pd.isna(row[m])}
    return headline


def read_baseline(path: Path) -> Baseline:
    if not path.is_file():
        raise DataError(f"{path}: no such baseline; --update writes one")
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.get("format", FORMAT) > FORMAT:
            raise DataError(f"{path}: was written by a newer qseg (format {content['format']})")
        return Baseline.model_validate(content)
    except ValidationError as error:
        raise DataError(f"{path}: is not a qseg baseline ({describe(error)})") from None
    except (ValueError, TypeError) as error:
        raise DataError(f"{path}: is not a qseg baseline ({error})") from None


def write_baseline(run: Run, path: Path) -> None:
    """Write the run's baseline. An existing one keeps its tolerance; any other file is refused."""
    if run.failures:
        raise DataError(f"{run.folder}: has failed runs, so it cannot be a baseline")
    is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
    config = run.record["config"]
    baseline = Baseline(
        format=FORMAT,
        command=run.record["command_without_data"],
        repeats=config["repeats"],
        seed=config["seed"],
        data=DataIdentity.of(run),
        tolerance=Tolerance() if is_new else read_baseline(path).tolerance,
        scores=headline_scores(run),
    )
    lines = [f" {json.dumps(key)}: {json.dumps(v)}" for key, v in baseline.model_dump().items()]
    entries = (f"  {json.dumps(name)}: {json.dumps(v)}" for name, v in baseline.scores.items())
    lines[-1] = ' "scores": {\n' + ",\n".join(entries) + "\n }"  # a line a method, for diffs
    write_whole(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def moved(run: Run, baseline: Baseline) -> pd.DataFrame:
    """The baseline's numbers that the run lacks, or has outside the tolerance either way."""
    if (data := DataIdentity.of(run)).fingerprint != baseline.data.fingerprint:
        raise DataError(
            f"the baseline was made on other data\n  baseline: {baseline.data}\n  this run: {data}"
            f"\n  Its run is repeated by: {baseline.command}"
        )
    now, tolerance = headline_scores(run), baseline.tolerance
    rows: list[tuple[Any, ...]] = []
    for method, scores in baseline.scores.items():
        for metric, before in scores.items():
            after = now.get(method, {}).get(metric, math.nan)
            allowed = tolerance.absolute + tolerance.relative * abs(before)
            if after == before or abs(after - before) <= allowed < math.inf:
                continue
            change = "missing"
            if not (math.isnan(after) or run.has_direction(metric)):
                change = "higher" if after > before else "lower"
            elif not math.isnan(after):
                change = "better" if (after > before) == run.higher_is_better(metric) else "worse"
            rows.append((method, metric, before, after, after - before, allowed, change))
    columns = ["method", "metric", "baseline", "now", "moved_by", "allowed", "change"]
    return pd.DataFrame(rows, columns=columns)
