from dataclasses import dataclass

import numpy as np
import pytest
from transcribed_search import DIMENSIONS, RANGE, clipped, compare

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.acso import acso
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem


@dataclass
class Cell:
    x: np.ndarray
    cost: float
    age: int = 0
    lifespan: int | None = None


def transcribed_acso(search, size, offspring, lifespan, reach):
    cells = [Cell(x, search.evaluate(x)) for x in search.random_points(size)]
    while True:
        swarm, cells = sorted(cells, key=lambda cell: cell.cost)[:size], []
        remaining = 1 - search.progress
        for cell, q in zip(swarm, np.linspace(1, 0, size), strict=True):
            cell.age += 1
            cell.lifespan = cell.lifespan or 1 + round((lifespan - 1) * q)
            if cell.age < cell.lifespan:
                cells.append(cell)
            else:
                search.branches.add("dies at once" if cell.age == 1 else "dies later")
            distance = reach * np.linalg.norm(np.ones(DIMENSIONS)) * remaining / (1 + 9 * q)
            for _ in range(1 + round((offspring - 1) * q)):
                direction = search.rng.standard_normal(DIMENSIONS)
                x = cell.x + distance * RANGE * direction / np.linalg.norm(direction)
                search.branches.add("inside" if (clipped(x) == x).all() else "clipped")
                cells.append(Cell(clipped(x), search.evaluate(clipped(x))))


def test_acso_follows_its_equations():
    branches = compare(acso, transcribed_acso, 6, 4, 3, 0.4, budget=200)
    assert branches == {"dies at once", "dies later", "inside", "clipped"}


def cells_tried(cost, budget, *settings):
    seen = []
    recording = PythonCost(lambda x: seen.append(x.copy()) or cost(len(seen)))
    minimize(acso, new_problem(recording, np.zeros(4), np.ones(4), budget), generator(0), *settings)
    return np.array(seen)


def test_fitter_cells_have_more_offspring_and_keep_them_nearer():
    cells = cells_tried(float, 100, 3, 3, 5, 1e-3)  # three founders, the first the fittest
    distances = np.linalg.norm(cells[3:9] - cells[[0, 0, 0, 1, 1, 2]], axis=1)
    farthest = 1e-3 * 2 * (1 - 3 / 100)
    assert distances == pytest.approx(farthest / np.array([10, 10, 10, 5.5, 5.5, 1]))


@pytest.mark.parametrize("lifespan", [1, 4])
def test_even_the_fittest_cell_expires(lifespan):
    cells = cells_tried(float, 20, 2, 1, lifespan, 1e-3)
    steps = np.linalg.norm(cells[2::2] - cells[0], axis=1)  # to the fitter cell's offspring
    is_founders_child = np.isclose(steps, 2e-4 * (1 - np.arange(2, 20, 2) / 20))
    assert is_founders_child.tolist() == [generation < lifespan for generation in range(9)]
