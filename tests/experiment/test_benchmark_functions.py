"""Test functions as a dataset."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import qseg

import qseg_bench
from qseg_bench.core.seeds import generator
from qseg_bench.objectives.benchmark_functions import BenchmarkFunction, sphere
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.de import de
from qseg_bench.optimizers.problem import minimize, new_problem


def test_the_spheres_differ_only_in_where_the_optimum_lies():
    centred, moved = sphere(16, False), sphere(16, True)
    assert (abs(abs(moved.middle) - 50) <= 20).all()
    assert centred.value(np.full(16, 2.0)) == 64 == pytest.approx(moved.value(moved.middle + 2))


def test_the_bias_table_needs_no_data_and_shows_a_bias():
    options = {"methods": "de,sma", "repeats": 3, "jobs": 1}
    rows = qseg_bench.run("arena_bias", out="out", **options)
    assert len(rows) == 2 * 6 * 3 and "levels" not in rows
    table = pd.read_csv("out/tables/bias.csv", index_col="method")
    gain = table["dimensions=16 shifted_sphere"] - table["dimensions=16 sphere"]
    assert gain["sma"] > 5 > abs(gain["de"])
    assert Path("out/figures/convergence.png").exists()
    assert "Unit: 6 functions" in Path("out/report.html").read_text()
    assert qseg("data", "check", "spheres") == 0


@pytest.mark.parametrize(("suite", "least"), [("cec2017", 500), ("cec2022", 900)])
def test_a_compiled_search_gets_the_library_s_values(suite, least):
    theirs = getattr(pytest.importorskip("minionpy"), f"{suite.upper()}Functions")(5, 10)
    bound = np.full(10, 100.0)
    plain = new_problem(PythonCost(lambda x: theirs([x.tolist()])[0] - least), -bound, bound, 700)
    minimize(de, plain, generator(0), 150, 0.5, 0.9)
    with BenchmarkFunction(suite, 5, 10).opened() as (cost, value):
        minimize(de, compiled := new_problem(cost, -bound, bound, 700), generator(0), 150, 0.5, 0.9)
    assert value == least
    assert compiled.trace == pytest.approx(plain.trace)


def test_the_gap_of_a_cec_function_is_its_error():
    pytest.importorskip("minionpy")
    options = {"methods": "de", "repeats": 1, "jobs": 1, "report": False}
    rows = qseg_bench.run("cec_study", set={"shared.budget": 200}, **options)
    least = [300, 400, 600, 800, 900, 1800, 2000, 2200, 2300, 2400, 2600, 2700]
    assert (rows["objective"] - rows["gap"]).tolist() == pytest.approx(least)
