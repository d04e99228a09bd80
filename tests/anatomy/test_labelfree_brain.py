"""The label-free brain methods, on phantoms whose truth is known by construction."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anatomy_phantoms import folded_brain
from PIL import Image
from scipy import ndimage
from support import qseg, write_nifti

import qseg_bench
from qseg_bench.core.errors import DataError
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.datasets.phantoms import brain
from qseg_bench.datasets.phantoms.brain import head_slice, stripped_volume
from qseg_bench.imaging.morphology.components import strongest_components
from qseg_bench.io.reader import read_sample
from qseg_bench.metrics.overlap import dice
from qseg_bench.steps.segmentation.tumour import flair_tumour, t1_tumour

VOLUME, SLICE = stripped_volume(1, "flair"), head_slice(2)
BOTH = pytest.mark.parametrize(
    ("step", "sample"), [(flair_tumour, VOLUME), (t1_tumour, SLICE)], ids=["flair", "t1"]
)


def changed(scan, image):
    return replace(scan, image=np.ascontiguousarray(image))


@BOTH
def test_the_tumour_is_found_whatever_the_scale_and_side(step, sample):
    scan, truth, _ = sample
    found = step(scan)
    assert dice(found, truth) > 0.9
    for factor in (1e-4, 37.0):
        assert dice(step(changed(scan, scan.image * factor)), found.pixels) > 0.999
    flipped = step(changed(scan, scan.image[..., ::-1])).pixels[..., ::-1]
    assert dice(found, flipped.copy()) > 0.99


@BOTH
@pytest.mark.parametrize("axis", [-1, -2])
def test_an_uneven_field_and_stray_voxels_do_not_mislead(step, sample, axis):
    scan, truth, _ = sample
    gain = np.exp(np.linspace(-0.35, 0.35, scan.image.shape[axis]))
    image = scan.image * (gain if axis == -1 else gain[:, None])
    image.flat[np.random.default_rng(0).choice(np.flatnonzero(image > 200), 3)] = 5000
    assert dice(step(changed(scan, image)), truth) > 0.85


@BOTH
def test_lengths_are_in_mm(step, sample):
    scan, truth, _ = sample
    thick = Scan(scan.image[::2].copy(), (2 * scan.spacing[0], *scan.spacing[1:]))
    assert dice(step(thick), truth[::2].copy()) > 0.88


@pytest.mark.parametrize(
    ("config", "sample"), [("labelfree_brats", VOLUME), ("labelfree_figshare", SLICE)]
)
def test_scrambling_the_truth_changes_no_prediction(config, sample, monkeypatch):
    maker = "brats2019.stripped_volume" if sample is VOLUME else "figshare.head_slice"
    scrambled = np.random.default_rng(0).permutation(sample.truth.ravel())
    masks, scores = [], []
    for out, truth in (("true", sample.truth), ("false", scrambled.reshape(sample.truth.shape))):
        given = sample._replace(truth=truth)
        monkeypatch.setattr(f"qseg_bench.datasets.{maker}", lambda *_, given=given: given)
        options = ["--phantom", "--limit", 1, "--jobs", 1, "--methods", "qseg", "--no-report"]
        assert qseg("run", config, *options, "--save-masks", "--out", out) == 0
        [path] = Path(out, "masks/qseg").iterdir()
        masks.append(read_sample(path).scan.image)
        scores.append(pd.read_csv(Path(out, "runs.csv"))["dice"].item())
    assert np.array_equal(*masks)
    assert scores[0] > 0.9 > 0.1 > scores[1]


def test_a_necrotic_core_belongs_to_the_tumour():
    for step, (scan, truth, _) in ((flair_tumour, VOLUME), (t1_tumour, SLICE)):
        core = ndimage.distance_transform_edt(truth, scan.spacing) > 7
        assert core.any()
        assert step(changed(scan, np.where(core, 250, scan.image))).pixels[core].all()


def test_a_tumour_that_does_not_enhance_is_found_by_its_darkness():
    scan, truth, _ = SLICE
    assert dice(t1_tumour(changed(scan, scan.image * np.where(truth, 0.4, 1))), truth) > 0.8


def test_a_very_bright_tumour_is_not_taken_for_the_whole_brain():
    scan, truth, _ = VOLUME
    assert dice(flair_tumour(changed(scan, scan.image * np.where(truth, 4, 1))), truth) > 0.9


def test_a_healthy_brain_gives_an_empty_mask(monkeypatch):
    monkeypatch.setitem(brain._BRIGHTNESS, "flair", (130, 330, 390, 330))
    monkeypatch.setitem(brain._BRIGHTNESS, "t1ce", (150, 460, 380, 460))
    assert not flair_tumour(stripped_volume(2, "flair").scan).pixels.any()
    assert not t1_tumour(head_slice(2).scan).pixels.any()


@pytest.mark.parametrize("part", [np.s_[:], np.s_[40:], np.s_[:, :, 20:]])
def test_healthy_cortex_is_no_tumour_although_the_brain_is_not_symmetric(part):
    scan, _ = folded_brain(130, 400, 330)
    assert not flair_tumour(changed(scan, scan.image[part])).pixels.any()


def test_a_tumour_among_the_same_cortex_is_found():
    scan, truth = folded_brain(130, 400, 330, tumour=640)
    assert dice(flair_tumour(scan), truth) > 0.85


def test_a_real_healthy_hemisphere_has_no_tumour(real_data):
    path = next(real_data("brats2019").rglob("*_AME_1_flair.nii*"))
    scan, truth, _ = read_sample(path, next(path.parent.glob("*_seg.nii*")))
    assert not truth[..., 122:].any()
    half = scan.image[..., 122:]
    healthy = changed(scan, np.concatenate([half[..., ::-1], half], axis=-1))
    assert not flair_tumour(healthy).pixels.any()
    assert flair_tumour(healthy, weakest=0).pixels.sum() > 50_000


def test_flair_takes_a_slice_with_or_without_its_skull():
    scan, truth, _ = VOLUME
    assert dice(flair_tumour(Scan(scan.image[25], scan.spacing[1:])), truth[25]) > 0.9
    assert dice(flair_tumour(SLICE.scan), SLICE.truth) > 0.9


def test_scans_of_another_kind_are_refused():
    with pytest.raises(DataError, match="one slice, not a volume"):
        t1_tumour(VOLUME.scan)
    with pytest.raises(DataError, match="CT"):
        t1_tumour(replace(SLICE.scan, hounsfield=True))
    image = VOLUME.scan.image
    with pytest.raises(DataError, match="z-scores"):
        flair_tumour(changed(VOLUME.scan, (image - 340.5) * (image > 0)))


def test_segment_offers_both_methods_and_needs_no_spacing_for_a_picture():
    scan, truth, _ = VOLUME
    path = write_nifti("flair.nii.gz", scan.image.T, np.diag([*scan.spacing[::-1], 1]))
    found = qseg_bench.segment(path, "qseg", config="labelfree_brats")
    assert dice(Mask(found.T.copy() > 0), truth) > 0.9
    twice = np.ones((2, 2), np.uint8)
    Image.fromarray(np.kron((SLICE.scan.image // 4).astype(np.uint8), twice)).save("t1.png")
    found = qseg_bench.segment("t1.png", "qseg", config="labelfree_figshare")
    assert dice(Mask(found > 0), np.kron(SLICE.truth, twice) > 0) > 0.9


def test_only_components_of_enough_weight_are_kept():
    mask, weights = np.array([[1, 0, 1, 1, 0, 1]], bool), np.array([[5.0, 9, 1, 2, 9, 2]])
    assert strongest_components(mask, weights, 0.5).tolist() == [[1, 0, 1, 1, 0, 0]]
