"""The sizes that `qseg segment` prints and saves."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anatomy_phantoms import chest_volume
from PIL import Image
from support import qseg, write_nifti

import qseg_bench
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.datasets.phantoms.radiograph import radiograph
from qseg_bench.experiment.sizes import sizes_of

LUNGS = ["segment", "x.png", "--method", "qseg", "--config", "labelfree_lungs", "--out", "m.png"]


@pytest.fixture(autouse=True)
def _a_radiograph():
    Image.fromarray(radiograph(1, 1, False).scan.image).save("x.png")


def test_sizes_by_hand():
    pixels = np.zeros((5, 20, 20), bool)
    pixels[1, 2:5, 3:6] = pixels[2:5, 10:15, 10:15] = True
    sizes = sizes_of(Mask(pixels, {"lung_voxels": 840}), Scan(pixels, (5.0, 2.0, 1.0)))
    assert [list(row.values()) for row in sizes.rows()] == [
        ["all", 0.84, 10, None, None, None],
        ["lungs", 8.4, 100, None, None, None],
        ["1", 0.75, 8.93, 3, 12, 12],
        ["2", 0.09, 1.07, 1, 3, 4],
    ]
    assert sizes.sentences()[0] == "The mask has 0.84 mL in 2 regions: 0.75, 0.09"
    empty = sizes_of(Mask(pixels[0]), Scan(pixels[0], (1.0, 1.0)))
    assert empty.sentences() == ["The mask is empty"]
    assert empty.rows() == [{"region": "all", "pixels": 0, "row": None, "column": None}]


def test_a_ct_gives_its_lesions_and_lungs_in_millilitres(capsys):
    scan, truth, lungs = chest_volume(4)
    write_nifti("ct.nii.gz", scan.image[:, ::-1].T, np.diag([-2, 2, 4, 1]))
    options = ["--method", "qseg", "--config", "labelfree_ct", "--out", "m.nii.gz"]
    assert qseg("segment", "ct.nii.gz", *options) == 0
    saved = pd.read_csv("m_sizes.csv", index_col="region")["volume_ml"]
    assert saved.index.tolist() == ["all", "lungs", "1", "2"]
    assert saved["all"] == pytest.approx(truth.sum() * 0.016, rel=0.2)
    assert saved["lungs"] == pytest.approx(lungs.sum() * 0.016, rel=0.05)
    assert f"of which {saved['all'] / saved['lungs']:.1%} is infected" in capsys.readouterr().out

    mask, table = qseg_bench.measure("ct.nii.gz", "qseg", config="labelfree_ct")
    assert table["volume_ml"].tolist() == saved.tolist()
    assert mask.sum() * 0.016 == pytest.approx(saved["all"])


def test_without_a_spacing_sizes_are_in_pixels_and_a_setting_reaches_the_method(capsys):
    assert qseg(*LUNGS) == 0
    with_heart = pd.read_csv("m_sizes.csv")["pixels"][0]
    assert with_heart == np.count_nonzero(Image.open("m.png"))
    assert qseg(*LUNGS, "--set", "heart=false", "--spacing", 2) == 0
    assert pd.read_csv("m_sizes.csv")["area_cm2"][0] < 0.95 * with_heart * 0.04
    assert qseg(*LUNGS, "--set", "hart=false") == 2
    assert "did you mean 'heart'" in capsys.readouterr().err


def test_a_setting_that_the_config_fixes_is_not_passed_over():
    with pytest.raises(qseg_bench.ConfigError, match="would not use"):
        qseg_bench.segment("x.png", "fwlicm", settings={"mode": "edges"})
    with pytest.raises(qseg_bench.ConfigError, match="only a mask"):
        qseg_bench.measure("x.png", "exact")


def test_an_edited_table_is_kept_and_a_stale_one_is_removed():
    assert qseg(*LUNGS) == 0
    edited = (written := Path("m_sizes.csv").read_text()) + "my note\n"
    Path("m_sizes.csv").write_text(edited)
    assert qseg(*LUNGS) == 2
    assert Path("m_sizes.csv").read_text() == edited
    Path("m_sizes.csv").write_bytes(written.encode())
    assert qseg("segment", "x.png", "--method", "exact", "--out", "m.png") == 0
    assert not Path("m_sizes.csv").exists()
