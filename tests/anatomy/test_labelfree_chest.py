"""The label-free chest methods, on phantoms whose truth is known by construction."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import chest, qseg, write_folder

import qseg_bench
from qseg_bench import DataError
from qseg_bench.anatomy.chest.ct.lungs import whole_lungs, with_bronchograms
from qseg_bench.anatomy.chest.ct.survey import survey_chest
from qseg_bench.anatomy.chest.ct.working_grid import Chest
from qseg_bench.core.scan import Scan
from qseg_bench.datasets.folder import Folder
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.datasets.phantoms.radiograph import radiograph
from qseg_bench.imaging.boxes import bounding_box
from qseg_bench.imaging.filters.resampling import resized
from qseg_bench.steps.segmentation.chest import lung_opacities, rib_cage_lungs

Y, X = np.ogrid[:256, :256]


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def on(step, image):
    return step(Scan(image, (1.0,) * image.ndim)).pixels


def disc(row, column, radius):
    return np.hypot(Y - row, X - column) < radius


@pytest.mark.parametrize("patient", [1, 2, 3])
def test_lesions_are_found_and_vessels_are_not(patient):
    hu, _, infection = chest_slice(patient, 0.5, 256)
    assert dice(on(lung_opacities, hu), infection) > 0.9
    assert not on(lung_opacities, chest_slice(patient, 0.5, 256, infected=False)[0]).any()


def test_air_and_tissue_are_read_from_the_image():
    hu, lungs, _ = chest_slice(1, 0.5, 256, infected=False)
    hu[~disc(128, 128, 128)] = -3024  # a scanner's padding
    found = survey_chest(hu[None], 1.0, False, 0.8)
    assert found.air == pytest.approx(-860, abs=50)
    assert found.tissue == pytest.approx(45, abs=30)
    assert dice(resized(found.aerated[0], lungs.shape) > 0.5, lungs) > 0.95


def test_hounsfield_units_and_their_window_agree():
    hu, eight_bit = chest_slice(4, 0.5, 256)[0], chest(4, 256)[0]
    masks = [
        qseg_bench.segment(image, "qseg", config="labelfree_ct", hounsfield=is_hu)
        for image, is_hu in ((hu, True), (eight_bit, False))
    ]
    assert dice(*masks) > 0.99
    assert dice(on(lung_opacities, hu), masks[1]) > 0.99


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, np.rot90])
def test_ct_has_no_way_up(turn):
    hu = chest_slice(5, 0.5, 256)[0]
    assert dice(on(lung_opacities, turn(hu)), turn(on(lung_opacities, hu))) > 0.97


def test_a_crop_through_the_lungs_or_a_white_frame_loses_nothing():
    hu, lungs, infection = chest_slice(2, 0.5, 256)
    box = bounding_box(lungs, -2)
    assert dice(on(lung_opacities, hu[box]), infection[box]) > 0.85
    framed = np.pad(hu, 8, constant_values=250)
    assert dice(on(lung_opacities, framed), np.pad(infection, 8)) > 0.9


def test_the_dome_of_the_diaphragm_is_no_lesion():
    hu = chest_slice(1, 0.5, 256, infected=False)[0]
    hu[disc(135, 78, 24)] = -500  # partial volume
    hu[disc(135, 78, 18)] = 45
    assert not on(lung_opacities, hu)[disc(135, 78, 15)].any()


def test_the_ball_mends_a_bite_but_does_not_bridge_touching_lungs():
    bite, thread = disc(128, 30, 10), (abs(Y - 128) < 2) & (abs(X - 128) < 20)
    air = ((disc(128, 75, 45) | disc(128, 181, 45) | thread) & ~bite)[None]
    lungs = whole_lungs(Chest(1.0 - air, air, 1.0, air.shape, (), 1), 25, 0.7).mask[0]
    assert lungs[128, 38]
    assert not lungs[110, 128]


def test_only_a_chain_of_specks_joins_the_lung():
    lung, chain = disc(128, 100, 40), disc(128, 148, 2) | disc(128, 158, 2)
    airy = lung | chain | disc(128, 200, 2)
    assert np.array_equal(with_bronchograms(lung, airy), lung | chain)


def test_a_body_without_lungs_is_refused():
    noise = np.random.default_rng(0).normal(0, 35, (256, 256))
    with pytest.raises(DataError, match="no lungs"):
        on(lung_opacities, np.where(disc(128, 128, 100), 45, -1000) + noise)


@pytest.mark.parametrize("patient", [1, 2, 3, 4])
def test_the_outline_holds_the_lungs_and_little_else(patient):
    scan, truth, _ = radiograph(patient, 1, opacities=patient % 2 == 0)
    mask = rib_cage_lungs(scan).pixels
    assert mask[truth].mean() > 0.95
    assert dice(mask, truth) > 0.75  # the phantom's lungs, unlike real masks, stop at the heart
    assert dice(rib_cage_lungs(scan, heart=False).pixels, truth) > 0.92


@pytest.mark.parametrize(
    ("dataset", "heart", "least"), [("cxr_tuberculosis", False, 0.92), ("cxr_lungs", True, 0.9)]
)
def test_real_radiographs(real_data, dataset, heart, least):
    cases = Folder().cases(real_data(dataset)).cases[::6]
    samples = [case.read() for case in cases]
    assert np.mean([dice(rib_cage_lungs(s, heart=heart).pixels, t) for s, t, _ in samples]) > least


def test_the_outline_follows_the_chest_and_ignores_exposure():
    image = radiograph(1, 1, False).scan.image
    mask = on(rib_cage_lungs, image)
    assert dice(on(rib_cage_lungs, 16.0 * image + 300), mask) > 0.99
    moved = on(rib_cage_lungs, np.pad(image, ((30, 0), (30, 0)), "edge"))
    assert dice(moved, np.pad(mask, ((30, 0), (30, 0)))) > 0.93


def test_a_volume_is_no_radiograph():
    with pytest.raises(DataError, match="not a volume"):
        on(rib_cage_lungs, np.zeros((3, 20, 20)))


@pytest.mark.parametrize("config", ["labelfree_ct", "labelfree_lungs"])
def test_scrambling_the_truth_changes_no_prediction(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(["a"], "true", size=128)
    if config == "labelfree_lungs":
        Image.fromarray(radiograph(1, 1, False).scan.image).resize((128, 128)).save(
            "true/images/a.png"
        )
    shutil.copytree("true", "scrambled")
    Image.fromarray(np.random.default_rng(0).random((128, 128)) < 0.5).save("scrambled/masks/a.png")
    masks = []
    for data in ("true", "scrambled"):
        options = ["--set", "dataset={name: folder}", "--data", data, "--out", f"{data}_run"]
        options += ["--methods", "qseg", "--repeats", 1, "--jobs", 1]
        assert qseg("run", config, *options, "--save-masks", "--no-report") == 0
        masks.append(np.array(Image.open(Path(f"{data}_run/masks/qseg/a.png"))))
    assert masks[0].any()
    assert np.array_equal(*masks)
