"""Convergence on each single case, in the objective's own units."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from qseg_bench.analysis import roles
from qseg_bench.analysis.scores import at_point
from qseg_bench.experiment.storage.pictured import cases_in_grid, evenly
from qseg_bench.experiment.storage.run_folder import OBJECTIVE, Run
from qseg_bench.experiment.storage.safe_text import path_part
from qseg_bench.report.figures.canvas import (
    OPTIMUM_LINE,
    Plate,
    add_legend,
    line_style,
    name_axes,
    name_case,
    panels,
    plain_ticks,
)
from qseg_bench.report.figures.traces import Problem, Traces
from qseg_bench.report.labels import label, labels_of, point_text

_MOST_FIGURES = 3
_CLOSE = 1e-7  # relative


def objective_scale(costs: np.ndarray, objectives: np.ndarray) -> tuple[float, float] | None:
    """The slope and the offset that turn a case's costs into its objective, if the runs show them.

    Most objectives are the cost or its negative. Otsu's is a constant less the cost for a pixel.
    """
    for sign in (1, -1):
        if np.allclose(sign * costs, objectives, rtol=_CLOSE, atol=0):
            return sign, 0
    low, high = costs.argmin(), costs.argmax()
    if np.isclose(costs[low], costs[high], rtol=_CLOSE, atol=0):
        return None
    slope = (objectives[high] - objectives[low]) / (costs[high] - costs[low])
    offset = objectives[low] - slope * costs[low]
    return (slope, offset) if np.allclose(slope * costs + offset, objectives, _CLOSE) else None


def _least_cost(rows: pd.DataFrame) -> float:
    """The optimum, where the runs' gaps all lead to the same; otherwise NaN."""
    if "gap" not in rows:
        return np.nan
    costs, gaps = rows["final"].to_numpy(), rows["gap"].to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        least = np.where(costs == gaps, 0, costs / (1 + np.sign(costs) * gaps))
    # A cost with no exact solver has its gap in another cost, and equal runs would not show that.
    is_shown = np.ptp(costs) > 0 or not gaps.any()
    return float(least[0]) if is_shown and np.allclose(least, least[0], _CLOSE, 0) else np.nan


def _solved_exactly(run: Run, problem: Problem, column: str) -> pd.Series:
    """Each case's value of `objective` or `fitness` from an exact solver of the same cost."""
    exact = [
        method
        for method in run.methods
        if roles.is_optimum(run, method, column)
        and (run.objective_of(method, problem.point) or [""])[0] == problem.cost
    ]
    rows = at_point(run.rows[run.rows["method"].isin(exact)], problem.point)
    return rows.groupby("case")[column].first() if column in run.metrics else pd.Series()


def _draw(
    axes: Axes,
    run: Run,
    traces: Traces,
    rows: pd.DataFrame,
    scale: tuple[float, float],
    optimum: float,
) -> None:
    later = [] if np.isnan(optimum) else [optimum]
    curves = {method: traces.curves(own) for method, own in rows.groupby("method")}
    early = max(steps[-1] for steps, _ in curves.values()) / 30
    for method, (steps, costs) in curves.items():
        medians = scale[0] * np.median(costs, axis=0) + scale[1]
        axes.plot(steps, medians, **line_style(run, str(method)))
        later += medians[(steps >= min(early, steps[-1])) & np.isfinite(medians)].tolist()
    if not np.isnan(optimum):
        axes.axhline(optimum, **OPTIMUM_LINE)
    if (span := max(later) - min(later)) > 0:  # the first guesses would flatten the rest
        axes.set_ylim(min(later) - span / 15, max(later) + span / 15)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    plain_ticks(axes.yaxis)


def _plate(run: Run, traces: Traces, problem: Problem, name: str) -> Plate:
    labels, by_case = labels_of(run), problem.rows.groupby("case", sort=False)
    cases = {
        case: by_case.get_group(case) for case in cases_in_grid(list(problem.rows["case"].unique()))
    }
    scales = {
        case: objective_scale(rows["final"].to_numpy(), rows[OBJECTIVE].to_numpy())
        for case, rows in cases.items()
        if OBJECTIVE in run.metrics
    }
    is_objective = bool(scales) and all(scales.values())
    exact = _solved_exactly(run, problem, OBJECTIVE if is_objective else "fitness")
    figure, every_axes = panels(len(cases), 2.2 if len(cases) < 3 else 1.6, across=4)
    optima = []
    for axes, (case, rows) in zip(every_axes, cases.items(), strict=True):
        scale = (is_objective and scales[case]) or (1, 0)
        optima.append(exact.get(case, scale[0] * _least_cost(rows) + scale[1]))
        _draw(axes, run, traces, rows, scale, optima[-1])
        name_case(axes, case)
    name_axes(every_axes, "Evaluations", "Objective" if is_objective else "Cost")
    add_legend(run, figure, set(problem.rows["method"]), optimum=not np.isnan(optima).all())
    subject = point_text(problem.point | {"cost": problem.cost}, labels)
    measure = "value of the objective" if is_objective else "cost that was minimised"
    caption = (
        f"The best {measure} so far on each case ({subject}), as the median over repeats. The "
        "first evaluations lie off the scale."
    )
    caption += f" {len(cases)} of {len(by_case):,} cases are shown." * (len(cases) < len(by_case))
    return Plate(name, f"Convergence on each case: {label(problem.cost, labels)}", caption, figure)


def case_convergence(run: Run, traces: Traces) -> Iterator[Plate]:
    """A figure for each cost, at its last grid point, which is usually the hardest."""
    last = {problem.cost: problem for problem in traces.problems}
    for cost in evenly(list(last), _MOST_FIGURES):
        name = "convergence_per_case" + f"_{path_part(cost)}" * (len(last) > 1)
        yield _plate(run, traces, last[cost], name)
