"""The thresholding study: thresholds as a setting, stored levels, directions and colour."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data
from support import qseg, write_config, write_folder, write_nifti
from thresholding_definitions import value

import qseg_bench
from qseg_bench import ConfigError
from qseg_bench.core.runtime.clock import add_to_clock
from qseg_bench.experiment.planning.plan import Options, make_plan
from qseg_bench.experiment.storage.run_folder import open_run
from qseg_bench.objectives.thresholding.class_sums import least_sum

COLOUR = data.astronaut()[::8, ::8]
SMALL = {"dataset": {"name": "folder", "path": "images"}, "shared.thresholds": [2, 5]}


@pytest.fixture(autouse=True)
def _pictures():
    Path("images").mkdir()
    Image.fromarray(data.camera()[::8, ::8]).save("images/grey.png")
    Image.fromarray(COLOUR).save("images/colour.png")


def study(changes=(), **options):
    defaults = {"methods": "de,random_search,exact", "repeats": 3, "jobs": 1, "report": False}
    changes = SMALL | {"shared.budget": 200} | dict(changes)
    return qseg_bench.run("threshold_study", out="out", set=changes, **defaults | options)


def test_each_run_stores_thresholds_that_give_its_value():
    rows = study()
    assert open_run("out").rows["levels"].tolist() == rows["levels"].tolist()
    for row in rows.to_dict("records"):
        image = np.atleast_3d(Image.open(f"images/{row['case']}.png"))
        values = []
        for channel, text in enumerate(row["levels"].split(" / ")):
            levels, counts = np.unique(image[..., channel], return_counts=True)
            assert len(text.split()) == row["thresholds"]
            values.append(value(row["cost"], levels * 1.0, counts, np.array(text.split(), float)))
        assert len(values) == image.shape[2]
        assert row["objective"] == pytest.approx(np.mean(values))


def test_better_follows_each_objective_s_direction():
    wins = {"metric": "objective", "statistic": "wins", "methods": ["random_search", "exact"]}
    rows = study({"tables.wins": wins})
    methods = qseg_bench.compare("out", metric="objective").query("against.isna()")
    assert set(methods.groupby(["cost", "thresholds"])["method"].first()) == {"exact"}
    assert pd.read_csv("out/tables/wins.csv")["wins"].tolist() == [0, 6]
    table = pd.read_csv("out/tables/thresholds.csv").set_index(["cost", "case", "thresholds"])
    for cost, best in (("kapur", pd.Series.idxmax), ("cross_entropy", pd.Series.idxmin)):
        own = rows.query(f"cost == '{cost}' and case == 'grey' and thresholds == 5")
        own = own[own["method"] == "de"]
        assert table.loc[(cost, "grey", 5), "de"] == own["levels"][best(own["objective"])]


def test_a_method_with_another_objective_is_not_ranked_by_it(capsys):
    study({"methods.kmc": {"steps": "kmeans", "postprocess": []}}, methods="kmc,de,exact")
    assert qseg("compare", "out") == 0
    assert "another objective or none: kmc" in capsys.readouterr().out


def test_tables_give_the_objective_eight_digits():
    rows = study().query("case == 'grey' and method == 'exact' and cost == 'kapur'")
    assert f"{rows['objective'].iloc[0]:.6f}" in Path("out/tables/objective.md").read_text()
    assert re.search(r"\| 1\.0{3,4} \|", Path("out/tables/summary.md").read_text())


def test_the_colour_result_is_scored_saved_and_pictured():
    rows = study({"shared.cost": "otsu", "shared.thresholds": 3}, save_masks=True, report=True)
    [row] = rows.query("case == 'colour' and method == 'de' and repeat == 0").to_dict("records")
    saved = np.array(Image.open(next(Path("out/masks/de").rglob("colour.png"))))
    assert [np.unique(saved[..., channel]).size for channel in range(3)] == [4, 4, 4]
    expected = 10 * np.log10(255**2 / np.mean((saved - COLOUR * 1.0) ** 2))
    assert row["psnr"] == pytest.approx(expected, abs=0.01)
    assert row["evaluations"] == 200
    assert Path("out/figures/segmented.png").exists()
    notes = Path("out/tables/summary.md").read_text()
    assert "Each colour channel" in notes and "converted to grey" not in notes


def test_the_painting_is_a_grid_over_the_same_searches():
    rows = study({"shared.painting": ["mean", "threshold"], "shared.cost": "otsu"})
    mean, threshold = (each.reset_index() for _, each in rows.groupby("painting"))
    assert mean[["levels", "objective", "gap"]].equals(threshold[["levels", "objective", "gap"]])
    assert (mean["psnr"] > threshold["psnr"]).all()


def test_centres_are_stored_too_and_a_minus_sign_survives_the_file():
    write_nifti("ct/a.nii.gz", np.array([-700, -100, 50], np.int16).repeat(20).reshape(3, 4, 5))
    options = {"preprocess": [], "postprocess": [], "metrics": ["mse"], "repeats": 1}
    write_config(dataset={"name": "folder", "path": "ct"}, methods={"m": "exact_kmeans"}, **options)
    qseg_bench.run("config.yaml", out="out", jobs=1, report=False)
    assert open_run("out").rows["levels"].tolist() == ["-700 -100 50"]


def clusters_of(**config):
    write_folder()
    variants = make_plan(Options(config=write_config(**config))).variants
    return [
        next(s for s in v.steps if s.output == "clustering").choice.settings["clusters"]
        for v in variants
    ]


def test_thresholds_stand_for_the_clusters_of_any_step():
    methods = {"a": "kmeans", "b": {"fcm": {"thresholds": 1}}, "c": {"kmeans": {"clusters": 9}}}
    assert clusters_of(shared={"thresholds": [2, 4]}, methods=methods) == [3, 5, 2, 9]
    assert clusters_of(shared={"thresholds": 3, "clusters": None}) == [4] * 4


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"shared": {"thresholds": 2, "clusters": 3}}, "not both"),
        (
            {
                "shared": {"thresholds": 8},
                "methods": {"a": "kmeans", "b": "grow_to_truth"},
                "postprocess": [],
            },
            "own setting",
        ),
        ({"preprocess": ["window", "each_channel"]}, "must be its first step"),
        ({"preprocess": ["each_channel"]}, "'select_cluster' needs one grey image"),
        ({"methods": {"a": {"cluster": {"optimizer": "MFO"}}}}, "mealpy: .algorithm: OriginalMFO"),
        (
            {"methods": {"a": {"cluster": {"optimizer": "harmony_search"}}}},
            "niapy: .algorithm: Harm",
        ),
        ({"methods": {"a": {"cluster": {"optimizer": "lshaed"}}}}, "did you mean 'lshade'"),
        ({"methods": {"a": {"minimise": {"optimizer": "de"}}}}, "dataset of test functions"),
    ],
)
def test_a_config_that_cannot_work_says_why(config, message):
    with pytest.raises(ConfigError, match=message):
        clusters_of(**config)


def test_init_puts_your_optimizer_into_the_study():
    assert qseg("init", "mine", "--template", "threshold_study") == 0
    source = Path("mine/my_optimizer.py")
    source.write_text(source.read_text().replace("@njit", "#").replace("from numba", "# "))
    changes = {"shared.budget": 50, "shared.thresholds": 2, "shared.cost": "otsu"}
    options = {"limit": 1, "repeats": 1, "jobs": 1, "report": False, "set": changes}
    rows = qseg_bench.run("mine/config.yaml", methods="my_optimizer,exact", **options)
    assert rows["method"].tolist() == ["exact", "my_optimizer"]
    assert rows["objective"][0] == pytest.approx(5187.820006)


def test_the_solver_s_time_goes_to_the_exact_method_whichever_runs_first(monkeypatch):
    def slow(*arguments):
        add_to_clock(1000)
        return least_sum(*arguments)

    monkeypatch.setattr("qseg_bench.objectives.thresholding.class_sums.least_sum", slow)
    rows = study({"shared.cost": "kapur"})
    assert ((rows["seconds"] > 999) == (rows["method"] == "exact")).all()
