"""Scores picked out by grid point, and ties among them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run

TIE_TOLERANCE = 1e-6
HUGE = 1e140  # stands in for infinity, such as a perfect PSNR, within sums


def keep(frame: pd.DataFrame, where: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """The rows with the wanted values. A method that is not on a grid belongs to all its points."""
    for name, wanted in where.items():
        if name in frame:
            frame = frame[frame[name].isin(wanted) | frame[name].isna()]
    return frame


def grid_points(frame: pd.DataFrame, grid: Sequence[str]) -> list[dict[str, Any]]:
    """The grid points at which the methods are compared. Each sets as many settings as it can."""
    if not grid or frame.empty:
        return [{}]
    labels = frame[list(grid)].drop_duplicates().astype(object).to_dict("records")
    points = [{k: v for k, v in label.items() if not pd.isna(v)} for label in labels]
    shapes: dict[frozenset[str], list[dict[str, Any]]] = {}
    for point in points:
        shapes.setdefault(frozenset(point), []).append(point)
    joined: list[dict[str, Any]] = []
    for names in sorted(shapes, key=len, reverse=True):
        # Methods on different axes meet at each combination of their points that agrees.
        extended, used = [], set()
        for known in joined:
            fitting = [n for n, p in enumerate(shapes[names]) if _agree(known, p)]
            extended += [known | shapes[names][n] for n in fitting] or [known]
            used.update(fitting)
        joined = extended + [p for n, p in enumerate(shapes[names]) if n not in used]
    return joined


def _agree(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    return all(first.get(name, value) == value for name, value in second.items())


def only(point: Mapping[str, Any]) -> dict[str, list[Any]]:
    """A grid point, as the values to keep."""
    return {name: [value] for name, value in point.items()}


def at_point(frame: pd.DataFrame, point: Mapping[str, Any]) -> pd.DataFrame:
    return keep(frame, only(point))


def point_name(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in point.items())


def tied(first: Any, second: Any) -> np.ndarray:
    """Whether two scores differ by at most a millionth of the larger, or of 1 if that is more."""
    with np.errstate(invalid="ignore"):
        scale = np.maximum(1, np.maximum(np.abs(first), np.abs(second)))
        near = np.isfinite(scale) & (np.abs(first - second) <= TIE_TOLERANCE * scale)
    return near | (first == second)


def with_one_objective(objectives: Mapping[str, object]) -> list[str]:
    """The methods that have the commonest objective. Others' values cannot be set beside theirs."""
    commonest = max(
        filter(None, objectives.values()), key=[*objectives.values()].count, default=None
    )
    return [method for method, objective in objectives.items() if objective == commonest]


def count_wins(run: Run, scores: pd.DataFrame, metrics: Sequence[str], by: str) -> pd.DataFrame:
    """Count, over all metrics and grid points, how often a method has the best mean or median."""
    methods = pd.Index(scores["method"].unique(), name="method")
    counts = pd.DataFrame(0, methods, ["wins", "tied", "of"])
    directed = list(filter(run.has_direction, metrics))
    for point in grid_points(scores, run.grid) if directed else ():
        for metric, means in at_point(scores, point).groupby("method")[directed].agg(by).items():
            if metric == OBJECTIVE:
                means = means.loc[
                    with_one_objective({m: run.objective_of(m, point) for m in means.index})
                ]
            best = (
                means.max()
                if run.higher_is_better(str(metric), point, means.index[0])
                else means.min()
            )
            leaders = means.index[tied(means.to_numpy(), best)]
            counts.loc[leaders, "wins" if len(leaders) == 1 else "tied"] += 1
            counts.loc[means.dropna().index, "of"] += 1
    return counts
