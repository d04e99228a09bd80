"""qseg optimum, and qseg segment with an objective as its method."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data
from support import qseg, write_nifti
from thresholding_definitions import value

import qseg_bench

COLOUR = data.astronaut()[::8, ::8]
YEN = """
import numpy as np
from numba import njit
from qseg_bench.plugin import cost

@cost("higher")
def yen(levels, counts):
    return -np.log(np.sum((counts / counts.sum()) ** 2))

@cost("lower")
@njit
def variance(levels, counts, pixels, factor=1.0):
    mean = (levels * counts).sum() / counts.sum()
    counts *= factor  # its own copy
    return (counts * (levels - mean) ** 2).sum() / pixels
"""


@pytest.fixture(autouse=True)
def _pictures():
    Path("images").mkdir()
    Image.fromarray(data.camera()).save("images/camera.png")
    Image.fromarray(COLOUR).save("images/colour.png")


def optimum(capsys, *arguments):
    assert qseg("optimum", *arguments, "--format", "csv") == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"levels": str})


def test_the_table_has_a_row_for_each_image_objective_count_and_channel(capsys):
    rows = optimum(capsys, "images", "--objective", "Otsu, kapur", "--thresholds", "2,4")
    columns = "image channel objective thresholds value levels psnr ssim fsim"
    assert list(rows) == columns.split()
    assert rows["channel"].tolist() == ["grey"] * 4 + ["red", "green", "blue"] * 4
    assert rows["value"][:4].tolist() == pytest.approx(
        [5187.820006, 5313.812862, 12.25383, 18.533305]
    )
    green = rows.query("channel == 'green' and objective == 'kapur' and thresholds == 4").iloc[0]
    alone = qseg_bench.optimum(COLOUR[..., 1], "kapur", 4).iloc[0]
    assert (green["value"], green["levels"]) == (pytest.approx(alone["value"]), alone["levels"])
    assert optimum(capsys, "images/colour.png", "--grey")["channel"].tolist() == ["grey"]


@pytest.mark.parametrize("form", ["table", "md", "tex"])
def test_a_value_is_printed_with_eight_digits(form, capsys):
    assert qseg("optimum", "images/camera.png", "--thresholds", 4, "--format", form) == 0
    assert "5313.8129" in capsys.readouterr().out


def test_each_objective_takes_the_settings_that_it_has(capsys):
    rows = optimum(capsys, "images/camera.png", "--objective", "otsu,tsallis", "--set", "q=4")
    levels, counts = np.unique(data.camera(), return_counts=True)
    expected = max(value("tsallis", levels, counts, [t], q=4) for t in levels[:-1])
    assert rows["value"][1] == pytest.approx(expected)


def test_a_cost_of_one_class_has_an_exact_solver(capsys):
    Path("own.py").write_text(YEN)
    names = ["--objective", "yen,renyi,variance,otsu", "--thresholds", 5, "--set", "alpha=2"]
    rows = optimum(capsys, "images/camera.png", *names, "--plugin", "own.py", "--set", "factor=2")
    yen, renyi, variance, otsu = rows["value"]  # Yen's criterion is Renyi's of order 2
    assert (yen, variance) == pytest.approx((renyi, 2 * (data.camera().var() - otsu)))
    assert rows["levels"][0] == rows["levels"][1]
    changes = {"plugins": "own.py", "shared.cost": "yen", "shared.thresholds": 5}
    options = {"methods": "de", "limit": 1, "repeats": 2, "jobs": 1, "report": False}
    runs = qseg_bench.run("threshold_study", set=changes, **options)
    assert runs["gap"].to_numpy() == pytest.approx(1 - runs["objective"].to_numpy() / yen)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--thresholds", "0"], "greater than or equal to 1"),
        (["--thresholds", "64"], "less than or equal to 63"),
        (["--thresholds", "2.5"], "whole numbers"),
        (["--objective", "kapoor"], "did you mean 'kapur'"),
        (["--objective", "mape"], "no certified optimum"),
        (["--objective", "renyi", "--set", "alpha=1"], "undefined at 1"),
        (["--objective", "masi", "--set", "r=3"], "undefined at every point"),
        (["--set", "q=2"], "unknown setting 'q'"),
        (["--painting", "red"], "'mean' or 'threshold'"),
        (["two.png", "--thresholds", "2"], "two.png: otsu: the image has 2 grey levels"),
        (["absent.png"], "absent.png"),
    ],
)
def test_a_bad_request_gets_a_message_and_no_table(arguments, message, capsys):
    Image.fromarray(np.eye(8, dtype=np.uint8)).save("two.png")
    assert qseg("optimum", "images/camera.png", *arguments) == 2
    out, error = capsys.readouterr()
    assert message in error and not out


def test_a_tiny_image_has_an_optimum_but_no_similarity():
    [row] = qseg_bench.optimum(np.array([[0, 1, 9, 10]], np.uint8)).to_dict("records")
    assert (row["levels"], row["value"]) == ("1", 4.5**2)
    assert np.isnan([row["ssim"], row["fsim"]]).all()


def test_segment_applies_the_thresholds_to_a_ct_as_it_is():
    levels = np.array([-1000, 0, 400, 1500], np.int16)  # a lung window would merge the last two
    volume = levels.repeat(64).reshape(4, 8, 8)
    options = ["--method", "otsu", "--thresholds", 3, "--modality", "ct", "--out", "out.nii.gz"]
    assert qseg("segment", write_nifti("ct.nii.gz", volume), *options) == 0
    found = qseg_bench.segment("out.nii.gz", "otsu", clusters=4)
    assert np.array_equal(found, np.searchsorted(levels, volume) + 1)


@pytest.mark.parametrize("out", ["out.png", "out.tif"])
def test_segment_saves_the_colour_result(out, capsys):
    command = ["segment", "images/colour.png", "--method", "kapur", "--thresholds", 3, "--out", out]
    assert qseg(*command, "--grey") == qseg(*command) == qseg(*command) == 0
    assert "Each colour channel" in capsys.readouterr().out
    assert not Path("out_overlay.png").exists()
    saved = np.array(Image.open(out))
    assert np.array_equal(saved, qseg_bench.segment(COLOUR, "kapur", thresholds=3))
    rows = qseg_bench.optimum("images/colour.png", "kapur", 3)
    for channel, text in enumerate(rows["levels"]):
        labels = np.searchsorted(np.array(text.split(), int), COLOUR[..., channel])
        means = [round(COLOUR[..., channel][labels == k].mean()) for k in range(4)]
        assert np.array_equal(saved[..., channel], np.take(means, labels))


def test_segment_refuses_what_it_cannot_do(capsys):
    Image.fromarray(np.eye(8, dtype=np.uint8)).save("two.png")
    for source, options, message in [
        ("two.png", "--method otsu --thresholds 2 --out x.png", "has 2 grey levels"),
        ("two.png", "--method otsu --thresholds 1 --clusters 2 --out x.png", "either"),
        ("two.png", "--method exact --set q=2 --out x.png", "unknown setting 'q'"),
        ("images/colour.png", "--method otsu --out x.nii.gz", "a colour result needs"),
    ]:
        assert qseg("segment", source, *options.split()) == 2
        assert message in capsys.readouterr().err
    assert not list(Path().glob("x*"))
