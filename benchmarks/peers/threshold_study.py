"""One repeat of a thresholding study on mealpy, scikit-image and piq: threshold_study.py IMAGE

Its objectives look each class up in a table, which is the fastest form that Python has.
"""

import logging
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import pairwise, product

import numpy as np
from mealpy import ABC, DE, ES, GWO, HHO, PSO, SCA, SHADE, SMA, WOA, FloatVar
from skimage.io import imread

from benchmarks.peers.common import write_scores
from benchmarks.peers.image_quality import painted, qualities

OPTIMIZERS = {
    "gwo": GWO.OriginalGWO,
    "woa": WOA.OriginalWOA,
    "hho": HHO.OriginalHHO,
    "sma": SMA.OriginalSMA,
    "sca": SCA.OriginalSCA,
    "pso": PSO.OriginalPSO,
    "abc": ABC.OriginalABC,
    "de": DE.OriginalDE,
    "lshade": SHADE.L_SHADE,
    "cmaes": ES.CMA_ES,
}
BUDGET, POPULATION = 3000, 30
COSTS, THRESHOLDS = ("otsu", "kapur", "cross_entropy"), (2, 4, 6, 10, 20)


class BudgetSpent(Exception):
    pass


@cache
def class_table(objective: str) -> list[list[float]]:
    """[first][last]: the term of the class of the levels from first up to last."""
    plane = imread(sys.argv[1])
    p, j = np.bincount(plane.ravel(), minlength=256) / plane.size, np.arange(1, 257)

    def over_classes(terms: np.ndarray) -> np.ndarray:
        running = np.r_[0, terms.cumsum()]
        return running - running[:, None]

    w, m = over_classes(p), over_classes(j * p)
    with np.errstate(all="ignore"):
        if objective == "otsu":
            table = w * (m / w - p @ j) ** 2
        elif objective == "kapur":
            table = np.log(w) - over_classes(p * np.log(p.clip(1e-300))) / w
        else:
            table = over_classes(j * p * np.log(j)) - m * np.log(m / w)
    return np.where(w > 1e-12, table, 0).tolist()


def search(table: list[list[float]], sign: int, method: str, count: int, seed: int) -> tuple:
    tried = []

    def cost(x: np.ndarray) -> float:
        if len(tried) == BUDGET:
            raise BudgetSpent
        edges = [0, *sorted(map(int, x.tolist())), 256]
        tried.append((sign * sum(table[first][last] for first, last in pairwise(edges)), edges))
        return tried[-1][0]

    # With any other `log_to`, mealpy draws a progress bar, which slows it down.
    logging.disable()
    bounds = FloatVar([1] * count, [255] * count)
    problem = {"obj_func": cost, "bounds": bounds, "log_to": "console"}
    with suppress(BudgetSpent):
        OPTIMIZERS[method](epoch=BUDGET // POPULATION, pop_size=POPULATION).solve(
            problem, seed=seed
        )
    least, edges = min(tried)
    return sign * least, edges


def one_run(problem: tuple[str, int, str]) -> list[dict]:
    cost, count, method = problem
    image, table = imread(sys.argv[1]), class_table(cost)
    started = time.perf_counter()
    value, edges = search(table, 1 if cost == "cross_entropy" else -1, method, count, 0)
    scores = qualities(np.float64(image), painted(image, edges[1:-1]))
    row = {"cost": cost, "thresholds": count, "method": method, "objective": value}
    return [row | scores | {"seconds": time.perf_counter() - started}]


if __name__ == "__main__":
    write_scores(one_run, list(product(COSTS, THRESHOLDS, OPTIMIZERS)))
