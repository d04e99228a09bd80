"""Write results/reference_rivals.md: the usual rivals beside other libraries' versions of them."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

import cma
import minionpy
import niapy.problems
import niapy.task
import numpy as np
from scipy.stats import mannwhitneyu
from skimage.data import camera

from qseg_bench.core import registry
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.seeds import generator
from qseg_bench.objectives.benchmark_functions import REACH, sphere
from qseg_bench.objectives.objective import Objective
from qseg_bench.objectives.thresholding.criteria import kapur, otsu
from qseg_bench.optimizers.borrowed.libraries import algorithms
from qseg_bench.optimizers.cost_calls import PythonCost, cost_of
from qseg_bench.optimizers.problem import minimize, new_problem

PAGE = Path(__file__).parents[1] / "results/reference_rivals.md"
BUDGET, POPULATION, LEVEL = 3000, 30, 0.01
HHO_GENERATIONS = 60  # fewer than 100, since a dive costs further evaluations
Cost = Callable[[np.ndarray], float]
Problem = tuple[Cost, np.ndarray, np.ndarray]  # the distance from the optimum, and the bounds


class BudgetSpent(Exception):
    pass


def gap(objective: Objective, x: np.ndarray) -> float:
    return (cost_of(objective.cost, x) - objective.optimum) / abs(objective.optimum)


def problems() -> dict[str, Problem]:
    histogram, bound = Histogram.of(camera()), np.full(10, REACH)
    on_camera = {"otsu, 10 thresholds": otsu(histogram, 11), "kapur, 20": kapur(histogram, 21)}
    found = {name: (partial(gap, of), of.lower, of.upper) for name, of in on_camera.items()}
    found["shifted sphere"] = partial(cost_of, sphere(10, shifted=True)), -bound, bound
    rosenbrock = minionpy.CEC2022Functions(2, 10)
    found["CEC 2022 F2"] = lambda x: rosenbrock([x.tolist()])[0] - rosenbrock.f_opt, -bound, bound
    return found


def in_qseg(name: str, cost: Cost, lower: np.ndarray, upper: np.ndarray, seed: int) -> None:
    problem = new_problem(PythonCost(cost), lower, upper, BUDGET)
    minimize(registry.resolve("optimizer", name).function, problem, generator(seed))


def in_mealpy(name: str, cost: Cost, lower: np.ndarray, upper: np.ndarray, seed: int) -> None:
    from mealpy import FloatVar

    epochs = HHO_GENERATIONS if name == "OriginalHHO" else BUDGET // POPULATION
    solver = algorithms("mealpy")[name](epoch=epochs, pop_size=POPULATION)
    solver.solve({"obj_func": cost, "bounds": FloatVar(lower, upper), "log_to": None}, seed=seed)


def in_niapy(name: str, cost: Cost, lower: np.ndarray, upper: np.ndarray, seed: int) -> None:
    class Function(niapy.problems.Problem):
        def _evaluate(self, x: np.ndarray) -> float:
            return cost(x)

    task = niapy.task.Task(Function(lower.size, lower, upper), max_iters=HHO_GENERATIONS)
    algorithms("niapy")[name](population_size=POPULATION, seed=seed).run(task)


def in_minionpy(name: str, cost: Cost, lower: np.ndarray, upper: np.ndarray, seed: int) -> None:
    bounds, options = list(zip(lower, upper, strict=True)), {"population_size": 18 * lower.size}

    def costs(points: list[list[float]]) -> list[float]:
        try:
            return [cost(np.array(x)) for x in points]
        except BudgetSpent:  # it finishes its last generation, and then stops by itself
            return [np.inf] * len(points)

    getattr(minionpy, name)(costs, bounds, maxevals=BUDGET, seed=seed, options=options).optimize()


def in_pycma(name: str, cost: Cost, lower: np.ndarray, upper: np.ndarray, seed: int) -> None:
    rng = generator(seed)
    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9}
    cma.fmin2(
        lambda x: cost(lower + x * (upper - lower)),
        lambda: rng.random(lower.size),
        0.3,
        options,
        restarts=9,
    )


REFERENCES = [
    ("gwo", in_mealpy, "OriginalGWO"),
    ("woa", in_mealpy, "OriginalWOA"),
    ("hho", in_niapy, "HarrisHawksOptimization"),
    ("hho", in_mealpy, "OriginalHHO"),
    ("sma", in_mealpy, "OriginalSMA"),
    ("lshade", in_minionpy, "LSHADE"),
    ("cmaes", in_pycma, "IPOP-CMA-ES"),
]


def results(search: Callable[..., None], name: str, problem: Problem, seeds: int) -> list[float]:
    """The least cost of each seed's run, within the budget."""
    (cost, lower, upper), found = problem, []
    for seed in range(seeds):
        costs: list[float] = []

        def counted(x: np.ndarray, costs: list[float] = costs) -> float:
            if len(costs) == BUDGET:
                raise BudgetSpent
            costs.append(cost(np.clip(x, lower, upper)))
            return costs[-1]

        with suppress(BudgetSpent):
            search(name, counted, lower, upper, seed)
        found.append(max(min(costs), 0.0))
    return found


def page(seeds: int) -> str:
    rows = []
    for title, problem in problems().items():
        floor = np.median(results(in_qseg, "random_search", problem, seeds))
        for name, search, theirs in REFERENCES:
            ours, reference = (
                results(*each, problem, seeds) for each in [(in_qseg, name), (search, theirs)]
            )
            medians = np.median([ours, reference], axis=1)
            differs = mannwhitneyu(ours, reference).pvalue < LEVEL
            verdict = ("better" if medians[0] < medians[1] else "worse") * int(differs)
            library = search.__name__.removeprefix("in_")
            cells = [f"`{name}`", title, f"{medians[0]:.3g}", f"{medians[1]:.3g}"]
            rows.append([*cells, f"{library}'s {theirs}", verdict, f"{floor:.3g}"])
    head = ["Rival", "Problem", "qseg", "Reference", "From", "qseg is clearly", "Random search"]
    rows.sort(key=lambda row: [each[2] for each in REFERENCES].index(row[4].split()[-1]))
    table = "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
    return f"""# The usual rivals, beside other libraries' versions

`python scripts/reference_rivals.py {seeds}` writes this page.
It used NiaPy {version("niapy")}, mealpy {version("mealpy")},
minionpy {version("minionpy")} and pycma {version("cma")}.
Each figure is the median of {seeds} seeds
after {BUDGET:,} evaluations, with the same population on both sides. It is the relative gap on
scikit-image's camera picture, and the error on a test function in 10 dimensions.
Lower is better. "Clearly" means p < {LEVEL} in a rank-sum test.
[The manual](../docs/thresholding.md#rivals) explains the differences.

{table}
"""


if __name__ == "__main__":
    PAGE.write_text(page(int(sys.argv[1]) if sys.argv[1:] else 15), encoding="utf-8")
