"""An image file and its mask, read as one sample."""

from pathlib import Path

import numpy as np

from qseg_bench.datasets import nifti
from qseg_bench.datasets.cases import Sample
from qseg_bench.datasets.files import is_nifti, reading
from qseg_bench.datasets.pictures import PictureGrid, read_picture, read_picture_labels
from qseg_bench.errors import DataError
from qseg_bench.imaging.scan import Scan

Labels = tuple[int, ...] | None  # the mask values that are the target; None for all but 0

_AIR = -500  # CT in HU has air below this; MRI and windowed exports do not
_last_volume: dict[object, Sample] = {}


def _to_truth(values: np.ndarray, labels: Labels) -> np.ndarray:
    """Reuses the memory of `values`."""
    for plane in values.reshape(-1, *values.shape[-2:]):
        plane[...] = plane > 0 if labels is None else np.isin(plane, labels, kind="sort")
    return values.view(bool)


def read_nifti(image: Path, mask: Path | None, labels: Labels, voxel_aligned: bool) -> Sample:
    """A volume, with three axes even if it has one slice."""
    _last_volume.clear()
    grid = nifti.read_grid(image)
    truth = None
    if mask is not None:
        mask_grid = nifti.mask_grid(mask, grid, voxel_aligned)
        truth = _to_truth(nifti.read_labels(mask, mask_grid), labels)
    volume = nifti.read_volume(image, grid)
    return Sample(Scan(volume, grid.spacing, hounsfield=bool(volume.min() < _AIR)), truth, grid)


def _take_slice(volume: Sample, index: int) -> Sample:
    scan, truth, grid = volume
    assert isinstance(grid, nifti.NiftiGrid)
    axis = grid.slice_axis
    position = index if grid.turn[2, 1] > 0 else grid.shape[2] - 1 - index
    spacing = scan.spacing[:axis] + scan.spacing[axis + 1 :]
    return Sample(
        Scan(scan.image.take(position, axis), spacing, scan.hounsfield),
        None if truth is None else truth.take(position, axis),
        nifti.SliceGrid(grid),
    )


def read_slice(image: Path, mask: Path, labels: Labels, number: int) -> Sample:
    """Slice `number`, counted from 1 as stored. The volume is kept for its other slices."""
    key: list[object] = [labels]
    for path in (image, mask):
        with reading(path):
            status = path.stat()
            key += [path, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if tuple(key) not in _last_volume:
        _last_volume[tuple(key)] = read_nifti(image, mask, labels, voxel_aligned=True)
    volume = _last_volume[tuple(key)]
    assert isinstance(volume.grid, nifti.NiftiGrid)
    if number > (count := volume.grid.shape[2]):
        raise DataError(f"{image}: has {count} slices, so there is no slice {number}")
    return _take_slice(volume, number - 1)


def read_sample(image: Path, mask: Path | None = None, labels: Labels = None) -> Sample:
    """Any supported file. A NIfTI file of one slice is a 2-D image."""
    if mask is not None and is_nifti(image) != is_nifti(mask):
        raise DataError(f"{mask}: an image and its mask must both be NIfTI, or neither")
    if is_nifti(image):
        volume = read_nifti(image, mask, labels, voxel_aligned=False)
        assert isinstance(volume.grid, nifti.NiftiGrid)
        if volume.grid.shape[2] > 1:
            return volume
        return _take_slice(volume, 0)._replace(grid=volume.grid)
    pixels = read_picture(image)
    truth = None if mask is None else _to_truth(read_picture_labels(mask), labels)
    if truth is not None and truth.shape != pixels.shape:
        raise DataError(f"{mask}: the mask is {truth.shape}, but its image is {pixels.shape}")
    return Sample(Scan(pixels, (1.0,) * pixels.ndim), truth, PictureGrid())
