"""Infection in whole CT volumes, on phantoms whose truth is known, and on real volumes."""

from dataclasses import replace

import numpy as np
import pytest
from anatomy_phantoms import chest_volume

from qseg_bench.core.scan import Scan
from qseg_bench.imaging.morphology.binary import dilate
from qseg_bench.io.reader import read_sample
from qseg_bench.metrics.overlap import dice
from qseg_bench.steps.segmentation.chest import lung_opacities


@pytest.fixture(scope="module")
def infected():
    return chest_volume()


def millilitres(voxels, scan):
    return voxels * np.prod(scan.spacing) / 1000


@pytest.mark.parametrize("thickness", [2, 4, 8])
def test_lesions_are_found_at_any_slice_thickness(thickness):
    scan, truth, lungs = chest_volume(thickness)
    found = lung_opacities(scan)
    assert dice(found, truth) > 0.8
    assert not (found.pixels & ~dilate(truth, 10, scan.spacing)).any()
    assert found.notes["lung_voxels"] == pytest.approx(lungs.sum(), rel=0.05)


@pytest.mark.parametrize(("thickness", "lung"), [(2, -860), (8, -860), (4, -720)])
def test_a_healthy_chest_gives_an_empty_mask(thickness, lung):
    assert not lung_opacities(chest_volume(thickness, (), lung)[0]).pixels.any()


def test_slice_by_slice_the_same_chest_would_have_lesions():
    scan = chest_volume(8, ())[0]
    apart = replace(scan, spacing=(50, *scan.spacing[1:]))  # too far to be read together
    assert millilitres(lung_opacities(apart).pixels.sum(), scan) > 20


def test_the_window_the_direction_and_an_unknown_spacing_change_little(infected):
    scan = infected[0]
    found = lung_opacities(scan)
    windowed = np.interp(scan.image, (-1250, 250), (0, 255)).astype(np.uint8)
    assert dice(found, lung_opacities(Scan(windowed, scan.spacing)).pixels) > 0.95
    turned = lung_opacities(replace(scan, image=scan.image[::-1, ::-1, ::-1])).pixels
    assert dice(found, turned[::-1, ::-1, ::-1]) > 0.9
    assert dice(found, lung_opacities(replace(scan, spacing=(1.0,) * 3)).pixels) > 0.85


def test_a_spacing_in_the_wrong_unit_is_not_believed(infected):
    scan, truth, _ = infected
    assert dice(lung_opacities(replace(scan, spacing=(0.002,) * 3)), truth) > 0.75


def test_the_smallest_lesion_is_set_in_millilitres(infected):
    scan, truth, _ = infected  # its lesions have 11 and 24 mL
    found = lung_opacities(scan, smallest_ml=15).pixels
    assert found[..., 85:].any()
    assert truth[..., :85].any()
    assert not found[..., :85].any()


def test_a_real_volume_and_its_healthy_lung(real_data):
    folder, name = real_data("ct_volumes"), "radiopaedia_7.nii.gz"
    scan, truth, _ = read_sample(folder / "images" / name, folder / "masks" / name)
    found = lung_opacities(scan)
    assert dice(found, truth) > 0.75
    assert millilitres((found.pixels & ~dilate(truth, 10, scan.spacing)).sum(), scan) < 5
    lungs = np.count_nonzero(read_sample(folder / "lungs" / name).scan.image)
    assert found.notes["lung_voxels"] == pytest.approx(lungs, rel=0.05)
