"""Each label-free method refuses another body part or contrast, and says why."""

import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from anatomy_phantoms import folded_brain, hand_radiograph, head_ct
from PIL import Image
from pydicom.data import get_testdata_file
from support import qseg

from qseg_bench.core.errors import DataError, WrongScan
from qseg_bench.core.scan import Scan
from qseg_bench.datasets.phantoms.brain import head_slice
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.datasets.phantoms.radiograph import radiograph
from qseg_bench.io.reader import read_sample
from qseg_bench.steps.segmentation.chest import lung_opacities, rib_cage_lungs
from qseg_bench.steps.segmentation.tumour import flair_tumour, t1_tumour

STEPS = [lung_opacities, rib_cage_lungs, flair_tumour, t1_tumour]
CHEST = chest_slice(1, 0.5, 256)[0]


def picture(image):
    return Scan(image, (1.0, 1.0))


def windowed(hu, low, high):
    return picture(np.interp(hu, (low, high), (0, 255)).astype(np.uint8))


@pytest.mark.parametrize(
    ("step", "scan", "reason"),
    [
        (lung_opacities, Scan(head_ct(), (1.0, 1.0), True), "shape of a head"),
        (lung_opacities, Scan(head_ct().T, (1.0, 1.0), True), "only gas"),
        (lung_opacities, windowed(head_ct(), -1250, 250), "shape of a head"),
        (lung_opacities, windowed(CHEST, -160, 240), "lung window"),
        (lung_opacities, picture(folded_brain(130, 400, 330)[0].image[32]), "chest CT"),
        (rib_cage_lungs, picture(hand_radiograph()), "around a limb"),
        (rib_cage_lungs, windowed(CHEST, -1250, 250), "chest radiograph"),
        (rib_cage_lungs, head_slice(1).scan, "chest radiograph"),
        (rib_cage_lungs, picture(255 - radiograph(1, 1, False).scan.image), "bone is bright"),
        (flair_tumour, folded_brain(150, 400, 520)[0], "as in T1"),
        (flair_tumour, folded_brain(900, 440, 320)[0], "as in T2"),
        (flair_tumour, windowed(CHEST, -1250, 250), "inside is dark"),
        (flair_tumour, radiograph(1, 1, False).scan, "FLAIR"),
        (t1_tumour, picture(folded_brain(900, 440, 320)[0].image[32]), "as in T2"),
        (t1_tumour, Scan(head_ct(), (1.0, 1.0), True), "read as CT"),
        (t1_tumour, windowed(CHEST, -1250, 250), "inside is dark"),
    ],
)
def test_the_reason_is_given(step, scan, reason):
    with pytest.raises(WrongScan, match=reason) as raised:
        step(scan)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("level", [0, 7, -1000.1])
def test_a_blank_image_is_refused(step, level):
    with pytest.raises(WrongScan, match="blank"):
        step(picture(np.full((40, 50), level)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 600), (300, 4), (1, 30, 30), (12, 20, 20)])
def test_noise_of_any_shape_gives_a_mask_or_a_plain_error(shape):
    rng = np.random.default_rng(0)
    images = [rng.integers(0, 256, shape), rng.random(shape) > 0.99, rng.normal(-500, 400, shape)]
    for image, step, is_ct in product(images, STEPS, (False, True)):
        try:
            mask = step(Scan(image.astype(np.float32), (1.0,) * len(shape), is_ct)).pixels
        except DataError:
            continue
        assert (mask.shape, mask.dtype) == (shape, bool)


def test_a_real_head_ct_has_no_lungs():
    with pytest.raises(WrongScan, match="no lungs"):
        lung_opacities(read_sample(Path(get_testdata_file("693_J2KI.dcm", download=False))).scan)


@pytest.mark.parametrize(("sequence", "named"), [("t1", "T1"), ("t1ce", "T1"), ("t2", "T2")])
def test_a_real_patients_other_sequences_are_not_flair(real_data, sequence, named):
    path = next(real_data("brats2019").rglob(f"*_{sequence}.nii*"))
    with pytest.raises(WrongScan, match=f"as in {named}"):
        flair_tumour(read_sample(path).scan)


def test_segment_names_the_file_and_writes_nothing(tmp_path, capsys):
    Image.fromarray(hand_radiograph().clip(0, 255).astype(np.uint8)).save("hand.png")
    options = ["--method", "qseg", "--config", "labelfree_lungs", "--out", "lungs.png"]
    assert qseg("segment", "hand.png", *options) == 2
    assert "hand.png: this method needs an upright frontal chest" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["hand.png"]
