"""A grid over the dataset's `labels` gives the rows that a run for each value gives."""

from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from support import chest, qseg, write_config, write_folder

import qseg_bench
from qseg_bench.experiment.config.json_schema import config_schema

COLUMNS = ["case", "method", "repeat", "seed", "dice", "lesions_found"]


@pytest.fixture(autouse=True)
def _masks_of_two_classes():
    write_folder()
    for patient, name in enumerate("abc"):
        image, truth = chest(patient)
        Image.fromarray((truth + (image > 230) * 2 * ~truth).astype(np.uint8)).save(
            f"data/masks/{name}.png"
        )


def config(labels, **changes):
    dataset = {"name": "folder", "path": "data", "labels": labels}
    return write_config(dataset=dataset, metrics=["dice", "lesions_found"], **changes)


def test_each_class_is_scored_as_in_a_run_of_its_own():
    together = qseg_bench.run(config([[2], [1], [1, 2]]), out="all", jobs=1)
    jsonschema.validate(yaml.safe_load(Path("config.yaml").read_text()), config_schema())
    assert together["labels"].unique().tolist() == ["2", "1", "1 and 2"]
    assert together.groupby("labels")["dice"].mean().nunique() == 3
    assert Path("all/figures/gallery.png").exists()
    for text, labels in (("1", [1]), ("2", [2]), ("1 and 2", [1, 2])):
        alone = qseg_bench.run(config(labels), out=text, jobs=1, report=False)
        own = together.loc[together["labels"] == text, COLUMNS].reset_index(drop=True)
        pd.testing.assert_frame_equal(own, alone[COLUMNS])
    assert set(qseg_bench.compare("all")["labels"]) == {"1", "2", "1 and 2"}


@pytest.mark.parametrize(
    ("labels", "message"), [([[1], [1]], "twice"), ([[1], []], "empty"), ([[1], ["x"]], "128-255")]
)
def test_a_bad_grid_is_refused(labels, message, capsys):
    assert qseg("run", config(labels), "--out", "run") == 2
    assert message in capsys.readouterr().err


def test_a_named_datasets_target_can_be_a_grid(real_data):
    changes = {"dataset.target": ["ground_glass", "consolidation"]}
    options = {"limit": 2, "methods": "qseg", "repeats": 1, "jobs": 1, "report": False}
    rows = qseg_bench.run("labelfree_ct", data=real_data("medseg"), set=changes, **options)
    assert rows.groupby("target")["dice"].mean().nunique() == 2
