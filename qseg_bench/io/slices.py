"""Reading single slices of a NIfTI volume and its mask, without holding the volume in memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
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
    """The slices that will be asked of a volume, so that one pass over its file finds them all.

    They change no result, so they stay out of the `repr` by which a stored case is known.
    """

    numbers: frozenset[int] = field(repr=False)


class _Kept(NamedTuple):
    """What is left of a volume after one pass over its file."""

    geometry: Geometry
    header: Header
    planes: dict[int, np.ndarray]  # by their numbers, counted from 1
    sample: np.ndarray  # voxels from all over the volume

    def alone(self, number: int) -> Voxels:
        """One slice, as a volume with the same orientation as the whole."""
        plane = replace(self.geometry, file_shape=self.geometry.shape[:2])
        return Voxels(plane, self.header, iter([(0, self.planes[number])]))


def _read_through(voxels: Voxels, numbers: frozenset[int]) -> _Kept:
    """The file is read to its end, because only there can gzip tell that it is undamaged."""
    shape = voxels.geometry.shape
    step, planes, sample = sampling_step(math.prod(shape)), {}, []
    for k, values in voxels.slices:
        if k + 1 in numbers:
            planes[k + 1] = values
        grey = to_grey(values)[0] if values.ndim == 3 else values
        sample.append(grey.ravel("F")[-k * grey.size % step :: step].real.astype(np.float32))
    return _Kept(voxels.geometry, voxels.header, planes, np.concatenate(sample))


def _version(path: Path) -> Iterator[int]:
    with reading(path):
        status = path.stat()
    yield from (status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=1)
def _kept(image: Path, mask: Path, numbers: frozenset[int], *_version: int) -> tuple[_Kept, _Kept]:
    voxels, labels = open_nifti(image), open_nifti(mask)
    aligned, _ = align(mask, labels.geometry, voxels.geometry, voxel_aligned=True)
    return _read_through(voxels, numbers), _read_through(labels._replace(geometry=aligned), numbers)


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
    volume, masks = _kept(image, mask, numbers, *_version(image), *_version(mask))
    geometry = volume.geometry
    if number not in volume.planes:
        raise DataError(f"{image}: has {geometry.shape[2]} slices, so there is no slice {number}")
    axis, plane = geometry.scan_axes[2], volume.alone(number)
    pixels, header = image_values(image, plane)
    spacing = geometry.spacing[:axis] + geometry.spacing[axis + 1 :]
    scan = scan_from(pixels.squeeze(axis), spacing, header, volume.sample)
    truth = to_truth(mask, mask_values(mask, masks.alone(number)).squeeze(axis), labels)
    return Sample(scan, truth, SliceGrid(plane.geometry))
