"""Every NiaPy and mealpy algorithm through qseg, beside the library's own run.

Usage: python scripts/borrowed_rivals.py [SEEDS]. It writes results/borrowed_rivals.md.
"""

import random
import sys
import warnings
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import mealpy
import niapy.problems
import niapy.task
import numpy as np
from scipy.stats import mannwhitneyu

from qseg_bench.core import registry
from qseg_bench.core.errors import ConfigError
from qseg_bench.objectives.benchmark_functions import REACH, sphere
from qseg_bench.optimizers.borrowed import adapters
from qseg_bench.optimizers.borrowed.libraries import Rival, algorithms
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem

BUDGET = 2020
SEEDS = 15
LEVEL = 0.01
LIBRARIES = {"niapy": "NiaPy", "mealpy": "mealpy"}
SPHERE, UPPER = sphere(3, shifted=True), np.full(3, REACH)


class Run(NamedTuple):
    cost: float
    generations: int
    share: float = np.nan  # of the schedule; not a number if the algorithm has none
    restarts: int = 0
    improved: bool = True  # on the best point of the first population


class Row(NamedTuple):
    library: str
    name: str
    refusal: str
    qseg: list[Run]
    limited: list[Run]
    scheduled: list[Run]


class BudgetSpent(Exception):
    pass


def through_qseg(library: str, name: str, seed: int) -> Run:
    problem = new_problem(PythonCost(SPHERE.value), -UPPER, UPPER, BUDGET)
    clocks = []

    def optimizer(problem, rng):
        clocks.extend(adapters.spend(Rival(library, name, {}), problem, rng))

    minimize(optimizer, problem, np.random.default_rng(seed))
    first = clocks[0]
    share = (first.step + 1) / first.schedule.length if first.schedule else np.nan
    improved = problem.trace[-1] < problem.trace[first.starts[0] - 1]
    return Run(problem.trace[-1], len(first.starts), share, len(clocks) - 1, improved)


def own_run(library: str, name: str, seed: int, generations: int | None = None) -> Run:
    """The library alone. The cost is infinite if the library raises an error."""
    seed = int(np.random.default_rng(seed).integers(2**32))  # the one that qseg hands over
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    kind, costs = algorithms(library)[name], []

    def cost(x):
        if len(costs) == BUDGET:
            raise BudgetSpent
        costs.append(SPHERE.value(x))
        return costs[-1]

    class Sphere(niapy.problems.Problem):
        def _evaluate(self, x):
            return cost(x)

    try:
        if library == "niapy":
            problem = Sphere(3, -UPPER, UPPER)
            task = niapy.task.Task(problem, max_evals=BUDGET, max_iters=generations or np.inf)
            kind(seed=seed).run(task)
            return Run(np.nanmin(costs), task.iters)
        solver = kind(epoch=generations) if generations else kind()
        bounds = mealpy.FloatVar(lb=-UPPER, ub=UPPER)
        with suppress(BudgetSpent):
            solver.solve({"obj_func": cost, "bounds": bounds, "log_to": None}, seed=seed)
        return Run(np.nanmin(costs), len(solver.history.list_epoch_time) + 1)
    except Exception:
        return Run(np.inf, 0)


def measure(library: str, name: str, seeds: int) -> Row:
    limited = [own_run(library, name, seed) for seed in range(seeds)]
    try:
        registry.resolve("optimizer", library).prepare(
            {"algorithm": name, "parameters": None}, False
        )
    except ConfigError as error:
        return Row(library, name, str(error), [], limited, [])
    generations = max(round(np.median([run.generations for run in limited])), 2)
    scheduled = [own_run(library, name, seed, generations) for seed in range(seeds)]
    ours = [through_qseg(library, name, seed) for seed in range(seeds)]
    return Row(library, name, "", ours, limited, scheduled)


def costs_of(runs: list[Run]) -> np.ndarray:
    return np.array([run.cost for run in runs])


def median(runs: list[Run]) -> str:
    value = np.median(costs_of(runs))
    return f"{value:.3g}" if np.isfinite(value) else "fails"


def is_worse(runs: list[Run], others: list[Run]) -> bool:
    """Whether a one-sided rank-sum test finds the costs of `runs` higher."""
    if not np.isfinite(np.median(costs_of(others))):
        return False
    return mannwhitneyu(costs_of(runs), costs_of(others), alternative="greater").pvalue < LEVEL


def is_identical(row: Row) -> bool:
    ours = costs_of(row.qseg)
    return any(np.array_equal(ours, costs_of(own)) for own in (row.limited, row.scheduled))


def share(row: Row) -> float:
    return np.median([run.share for run in row.qseg])


def table(header: list[str], lines: list[list[str]]) -> str:
    if not lines:
        return "None."
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


def results_table(rows: list[Row]) -> str:
    header = ["Algorithm", "qseg", "Own, limit only", "Own, with schedule", "Identical"]
    lines = [
        [
            f"`{row.name}`",
            *map(median, (row.qseg, row.limited, row.scheduled)),
            "yes" if is_identical(row) else "",
            f"{np.median([run.generations for run in row.qseg]):.0f}",
            "none" if np.isnan(share(row)) else f"{share(row):.0%}",
            str(max(run.restarts for run in row.qseg)),
        ]
        for row in rows
    ]
    return table([*header, "Generations", "Schedule", "Restarts"], lines)


def page(rows: list[Row], seeds: int) -> str:
    ran = [row for row in rows if not row.refusal]
    refused = [[f"`{row.name}`", median(row.limited), row.refusal] for row in rows if row.refusal]
    below_limited = [row for row in ran if is_worse(row.qseg, row.limited)]
    below_scheduled = [row for row in ran if is_worse(row.qseg, row.scheduled)]
    stuck = [row for row in ran if np.mean([run.improved for run in row.qseg]) < 0.5]
    counts = {
        "Algorithms": rows,
        "Refused": [row for row in rows if row.refusal],
        "Identical to an own run on every seed": list(filter(is_identical, ran)),
        "Restarted on any seed": [row for row in ran if any(run.restarts for run in row.qseg)],
        "No better than their first population on most seeds": stuck,
        "Have a schedule": [row for row in ran if not np.isnan(share(row))],
        "Reach less than 90% of it": [row for row in ran if share(row) < 0.9],
        "Clearly worse than the own run with a schedule": below_scheduled,
        "Clearly worse than the own run with a limit only": below_limited,
        "Clearly better than the own run with a limit only": [
            row for row in ran if is_worse(row.limited, row.qseg)
        ],
    }
    summary = [
        [what, *(str(sum(row.library == each for row in some)) for each in LIBRARIES)]
        for what, some in counts.items()
    ]
    sections = [
        f"## {title}\n\n{results_table([row for row in ran if row.library == library])}"
        for library, title in LIBRARIES.items()
    ]
    every_algorithm = "\n\n".join(sections)
    return f"""# NiaPy and mealpy through qseg, beside their own runs

`python scripts/borrowed_rivals.py {seeds}` writes this page. It used NiaPy {version("niapy")} and
mealpy {version("mealpy")}. Each cost is the median of {seeds} seeds on the 3-D shifted sphere,
after {BUDGET:,} evaluations. The optimum is 0. All other parameters keep the library's defaults.
[The manual](../docs/borrowed-rivals.md) explains the method and the differences.

{table(["", *LIBRARIES.values()], summary)}

"Clearly" means p < {LEVEL} in a one-sided rank-sum test, without a correction for the many tests.

| Column | Meaning |
|---|---|
| qseg | The run through qseg's adapter. |
| Own, limit only | The library alone, stopped after {BUDGET:,} evaluations. NiaPy gets \
`Task(max_evals={BUDGET})`, and mealpy keeps its default `epoch`. A schedule that counts \
generations stays near its beginning. |
| Own, with schedule | The same, with `max_iters` or `epoch` set to the median number of \
generations that the previous column began, and at least 2. This run can end before the budget \
does. "fails" means that the library raises an error. |
| Identical | On every seed, qseg's cost is exactly that of one of the own runs. All three \
columns give the library the same seeds. |
| Generations | The median number of generations begun through qseg. |
| Schedule | The median of the last step begun, as a share of the schedule. "none" means that the \
algorithm never asks for the number of generations. |
| Restarts | The most restarts on any seed. |

## Refused

{table(["Algorithm", "Own, limit only", "qseg's message"], refused)}

## Clearly worse than the own run with a schedule

{results_table(below_scheduled)}

## Clearly worse than the own run with a limit only

{results_table(below_limited)}

## No better than their first population on most seeds

These do evaluate new points, so qseg runs them.

{results_table(stuck)}

{every_algorithm}
"""


def main(seeds: int) -> None:
    warnings.simplefilter("ignore", RuntimeWarning)
    rows = []
    for library in LIBRARIES:
        for name in sorted(algorithms(library)):
            print(library, name, file=sys.stderr)
            rows.append(measure(library, name, seeds))
    (Path(__file__).parents[1] / "results/borrowed_rivals.md").write_text(page(rows, seeds))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else SEEDS)
