from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from qseg_bench.datasets.figshare import read_mat
from qseg_bench.datasets.phantoms.brain import head_slice, stripped_volume
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.io.meaning.hounsfield import offset_if_ct, pixel_sample
from qseg_bench.io.meaning.interpretation import scan_from, with_modality
from qseg_bench.io.reader import read_sample
from qseg_bench.io.sample import Header

HU, LUNGS, _ = chest_slice(1, 0.5, 128)
HU = HU.clip(-1024)
OUTSIDE = np.hypot(*np.ogrid[-63.5:64, -63.5:64]) > 64
BRAIN = stripped_volume(1, "flair", (24, 48, 48)).scan.image.astype(np.float32)
RIPPLED = ndimage.shift(BRAIN, 0.5, order=3)
HEAD = head_slice(1).scan.image[::2, ::2].astype(np.float32)


def read(pixels, **header):
    return scan_from(pixels, (1.0,) * pixels.ndim, Header(**header))


@pytest.mark.parametrize("offset", [0, 1024, 32768])
@pytest.mark.parametrize("padding", [None, -2000, -2048, -3024])
def test_ct_is_recognised_whatever_its_offset_and_padding(offset, padding):
    hu = HU if padding is None else np.where(OUTSIDE, padding, HU)
    scan = read((hu.astype(int) + offset).astype(np.uint16 if offset > 1024 else np.int16))
    assert scan.hounsfield
    assert np.array_equal(scan.inside, hu > -1500)
    assert np.array_equal(scan.image[scan.inside], hu[scan.inside])
    assert scan.image.min() == -1024


@pytest.mark.parametrize("outside", [0, -1000, -1024, -2000, -32768])
def test_masked_lungs_are_ct(outside):
    assert read(np.where(LUNGS, HU, outside).astype(np.int16)).hounsfield


@pytest.mark.parametrize("modality", ["", "CT"])
@pytest.mark.parametrize("noise", [0, 10, 40])
@pytest.mark.parametrize("levels", [(-1000, 0), (-1000, 40, 1000), (-1000, 40, 400, 1000)])
def test_a_calibration_phantoms_bone_is_not_taken_for_shifted_tissue(levels, noise, modality):
    hu = np.repeat(levels, 400).reshape(-1, 40)
    hu = hu + np.random.default_rng(0).normal(0, noise, hu.shape)
    scan = read(hu, modality=modality)
    assert scan.hounsfield
    assert np.array_equal(scan.image, hu)
    assert scan.region is None


def test_a_crop_with_one_bubble_of_gas_is_ct():
    liver = np.random.default_rng(0).normal(60, 20, (100, 100))
    assert not read(liver).hounsfield
    liver[:6, :6] -= 1050
    assert read(liver).hounsfield


@pytest.mark.parametrize("image", [BRAIN, RIPPLED, HEAD], ids=["brain", "rippled", "head"])
@given(st.floats(-2.5, 2), st.integers(-32768, 0))
def test_negative_voxels_never_put_an_mri_in_hounsfield_units(image, exponent, stray):
    image = image * np.float32(10**exponent)
    image.flat[:: image.size // 5] = stray
    assert offset_if_ct(pixel_sample(image)) != 0


@pytest.mark.parametrize("image", [BRAIN, RIPPLED])
def test_a_stripped_brain_is_not_ct_as_z_scores_or_with_tissue_near_1024(image):
    assert not read((image - image.mean()) / image.std()).hounsfield
    for level in range(900, 1200, 20):
        assert not read(image * level / np.median(image[image > 200])).hounsfield


@pytest.mark.parametrize("deviation", [100, 200, 400, 600, 800, 1200, 2000])
def test_a_subtraction_image_is_not_ct(deviation):
    assert not read(np.random.default_rng(0).normal(0, deviation, (200, 200))).hounsfield


def test_a_header_outweighs_the_grey_levels():
    assert not read(HU, modality="MR").hounsfield
    assert read(HU, modality="OT").hounsfield
    assert read(HU.clip(-160, 240), modality="CT").hounsfield
    assert not read(np.uint8(HU // 8 + 128), modality="CT").hounsfield
    assert np.array_equal(read(HU + 1024, modality="CT").image, HU)


def test_stating_other_gives_back_the_stored_values():
    scan = with_modality(read(HU + 1024), "other", "stated")
    assert not scan.hounsfield
    assert np.array_equal(scan.image, HU + 1024)


def test_declared_padding_is_only_what_surrounds_the_image():
    image = np.where(OUTSIDE, 4095, HEAD).astype(np.uint16)
    image[64, 64] = 4095
    assert np.array_equal(read(image, modality="DX", padding=(4095, 4095)).region, ~OUTSIDE)
    assert read(image, modality="DX").region is None


def test_an_mri_with_padding_is_no_ct_but_loses_its_padding():
    scan = read(np.where(OUTSIDE, -32768, HEAD).astype(np.int16))
    assert not scan.hounsfield
    assert np.array_equal(scan.region, ~OUTSIDE)


def test_a_real_ct_and_its_slices_are_ct_and_a_real_flair_is_not(real_data):
    ct = read_sample(next(Path(real_data("ct_volumes"), "images").glob("coronacases*"))).scan
    assert all(read(image).hounsfield for image in (ct.image, *ct.image))
    flair = read_sample(next(real_data("brats2019").rglob("*_flair.nii*"))).scan.image[70:80]
    assert not read(ndimage.shift(flair / flair.max() * 32767, 0.5, order=3)).hounsfield


def test_real_mri_slices_of_heads_are_not_ct(real_data):
    paths = [path for path in real_data("figshare").rglob("*.mat") if path.stem.isdigit()][:62]
    assert [path.name for path in paths if read(read_mat(path).scan.image).hounsfield] == []
