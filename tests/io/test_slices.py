"""Single slices of a volume, against the same volume read as a whole."""

from itertools import permutations
from pathlib import Path

import nibabel
import numpy as np
import pytest

from qseg_bench import DataError
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.io.reader import read_nifti
from qseg_bench.io.slices import OtherSlices, read_slice

IMAGE, MASK = Path("image.nii.gz"), Path("mask.nii.gz")
HU = chest_slice(1, 0.5, 96)[0].astype(np.int16)


def write(image, mask=None, affine=None):
    mask = np.zeros(image.shape, np.uint8) if mask is None else mask
    for path, values in ((IMAGE, image), (MASK, mask)):
        nibabel.save(nibabel.Nifti1Image(values, np.eye(4) if affine is None else affine), path)


@pytest.mark.parametrize("axes", list(permutations(range(3))))
@pytest.mark.parametrize("signs", [(1, 1, 1), (-1, 1, -1), (1, -1, -1)])
def test_a_slice_is_that_of_the_whole_volume_in_any_orientation(axes, signs):
    rng, affine = np.random.default_rng(0), np.eye(4)
    affine[:3, :3] = np.eye(3)[list(axes)] * signs * (0.5, 0.7, 3)
    stored = rng.integers(0, 200, (6, 5, 4), np.uint8)
    write(stored, labels := rng.integers(0, 3, stored.shape, np.uint8), affine)
    whole = read_nifti(IMAGE, MASK, (2,), voxel_aligned=True).scan
    axis = whole.spacing.index(3)
    for number in range(1, 5):
        scan, truth, grid = read_slice(IMAGE, MASK, (2,), number)
        assert any(np.array_equal(scan.image, plane) for plane in np.moveaxis(whole.image, axis, 0))
        assert scan.spacing == whole.spacing[:axis] + whole.spacing[axis + 1 :]
        assert np.array_equal(grid.stored(scan.image), stored[:, :, number - 1])
        assert np.array_equal(grid.stored(truth), labels[:, :, number - 1] == 2)


@pytest.mark.parametrize("offset", [0, 1024])
def test_a_slice_has_its_volumes_scale_even_if_it_shows_nothing_of_it(offset):
    write(np.dstack([HU, HU, HU, np.full_like(HU, 40)]) + np.int16(offset))
    scan = read_slice(IMAGE, MASK, None, 4).scan
    assert scan.hounsfield
    assert (scan.image == 40).all()


def test_each_slice_has_its_own_padding():
    padded = HU.copy()
    padded[:10] = -3024
    write(np.dstack([padded, HU]))
    scan, _, grid = read_slice(IMAGE, MASK, None, 1)
    assert np.array_equal(grid.stored(scan.region), padded != -3024)
    assert read_slice(IMAGE, MASK, None, 2).scan.region is None


def test_the_other_slices_change_neither_the_result_nor_the_name_it_is_stored_by():
    write(np.dstack([HU, HU * np.float32(0.999)]))
    few, many = OtherSlices(frozenset({1})), OtherSlices(frozenset({1, 2}))
    assert repr(few) == repr(many)
    assert len({read_slice(IMAGE, MASK, None, 1, each).digests() for each in (few, many)}) == 1


def test_a_file_that_was_replaced_is_read_again():
    for level in (3, 200):
        write(np.full((4, 4 + level, 2), level, np.uint8))
        assert read_slice(IMAGE, MASK, None, 1).scan.image.max() == level


def test_damage_after_the_wanted_slice_is_still_found():
    write(np.dstack([HU] * 3))
    content = bytearray(IMAGE.read_bytes())
    content[-6] ^= 1  # in gzip's checksum
    IMAGE.write_bytes(content)
    with pytest.raises(DataError, match=r"image\.nii\.gz"):
        read_slice(IMAGE, MASK, None, 1)


def test_a_slice_past_the_end_is_refused():
    write(np.dstack([HU] * 3))
    with pytest.raises(DataError, match="has 3 slices, so there is no slice 4"):
        read_slice(IMAGE, MASK, None, 4)


def test_reading_a_slice_for_one_target_leaves_it_whole_for_the_next():
    write(np.dstack([HU]), labels := np.dstack([np.indices(HU.shape, np.uint8)[0] // 32]))
    for label in (1, 2, 1):
        _, truth, grid = read_slice(IMAGE, MASK, (label,), 1)
        assert np.array_equal(grid.stored(truth), labels[..., 0] == label)
