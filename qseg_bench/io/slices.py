"""Reading single slices of a NIfTI volume and its mask, without holding the volume in memory."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qseg_bench.core.errors import DataError
from qseg_bench.io.files import reading
from qseg_bench.io.geometry import Geometry, align
from qseg_bench.io.grids import SliceGrid
from qseg_bench.io.masks import Labels, to_truth
from qseg_bench.io.meaning.hounsfield import sampling_step
from qseg_bench.io.meaning.interpretation import scan_from
from qseg_bench.io.nifti import open_nifti
from qseg_bench.io.sample import Header, Sample
from qseg_bench.io.voxels import Voxels, image_values, mask_values, to_grey


@dataclass(frozen=True)
class OtherSlices:
    """The numbers of all the slices that a run needs of one volume, so that its file is read once.

    A stored result is found by the `repr` of its case's arguments. These numbers change no result,
    so they are left out of it, and adding a slice to a config does not recompute the others.
    """

    numbers: frozenset[int] = field(repr=False)


class _Kept(NamedTuple):
    """What is left of a volume and its mask after one pass over their files."""

    geometry: Geometry
    images: dict[int, tuple[np.ndarray, Header]]  # by the slices' numbers, counted from 1
    masks: dict[int, np.ndarray]
    sample: np.ndarray  # voxels from all over the image


_latest: dict[object, _Kept] = {}  # holds at most one volume


def _plane(geometry: Geometry) -> Geometry:
    """The grid of one slice, with the orientation of the whole volume."""
    return replace(geometry, file_shape=geometry.shape[:2])


def _read_through(image: Path, mask: Path, numbers: frozenset[int]) -> _Kept:
    """Each file is read to its end, because only there can gzip tell that it is undamaged."""
    voxels, labels = open_nifti(image), open_nifti(mask)
    aligned, _ = align(mask, labels.geometry, voxels.geometry, voxel_aligned=True)
    masks = {
        k + 1: mask_values(mask, Voxels(_plane(aligned), labels.header, iter([(0, values)])))
        for k, values in labels.slices
        if k + 1 in numbers
    }
    step, images, sample = sampling_step(math.prod(voxels.geometry.shape)), {}, []
    for k, values in voxels.slices:
        if k + 1 in numbers:
            alone = Voxels(_plane(voxels.geometry), voxels.header, iter([(0, values)]))
            images[k + 1] = image_values(image, alone)
        grey = to_grey(values)[0] if values.ndim == 3 else values
        sample.append(grey.ravel("F")[-k * grey.size % step :: step].real.astype(np.float32))
    return _Kept(voxels.geometry, images, masks, np.concatenate(sample))


def _kept(image: Path, mask: Path, numbers: frozenset[int]) -> _Kept:
    key: list[object] = [numbers]
    for path in (image, mask):
        with reading(path):
            status = path.stat()
        key += [path, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if tuple(key) not in _latest:
        _latest.clear()
        _latest[tuple(key)] = _read_through(image, mask, numbers)
    return _latest[tuple(key)]


def read_slice(
    image: Path, mask: Path, labels: Labels, number: int, along_with: OtherSlices | None = None
) -> Sample:
    """Read one slice of a NIfTI volume and of its mask.

    Whether the grey levels are Hounsfield units is judged from the whole volume.

    Parameters
    ----------
    image, mask
        The two files. They are paired voxel by voxel.
    labels
        The mask values that belong to the target, such as (1, 2). None means all values but 0.
    number
        The slice's number along the file's third axis, counted from 1.
    along_with
        The other slices that will be read. Those of the last volume stay in memory.

    Returns
    -------
    Sample
        A 2-D image and its truth.
    """
    numbers = (along_with.numbers if along_with else frozenset()) | {number}
    geometry, images, masks, sample = _kept(image, mask, numbers)
    if number not in images:
        raise DataError(f"{image}: has {geometry.shape[2]} slices, so there is no slice {number}")
    axis, (pixels, header) = geometry.scan_axes[2], images[number]
    spacing = geometry.spacing[:axis] + geometry.spacing[axis + 1 :]
    # `take` makes a copy, so what is kept stays as it was read.
    scan = scan_from(pixels.take(0, axis), spacing, header, sample)
    truth = to_truth(mask, masks[number].take(0, axis), labels)
    return Sample(scan, truth, SliceGrid(_plane(geometry)))
