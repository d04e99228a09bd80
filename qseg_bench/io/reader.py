"""Reading an image in any supported format, together with its mask."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from qseg_bench.core.errors import DataError
from qseg_bench.io import matlab
from qseg_bench.io.detached import ANALYZE_SUFFIXES, NRRD_SUFFIXES, header_of
from qseg_bench.io.dicom import open_dicom
from qseg_bench.io.files import (
    ITK_SUFFIXES,
    check_supported,
    is_dicom,
    is_matlab,
    is_nifti,
)
from qseg_bench.io.geometry import Geometry, align, picture_geometry, uncropped, voxel_sizes
from qseg_bench.io.grids import SliceGrid, VolumeGrid
from qseg_bench.io.itk import open_itk
from qseg_bench.io.masks import Labels, read_picture_mask, to_truth
from qseg_bench.io.meaning.interpretation import scan_from
from qseg_bench.io.nifti import open_nifti
from qseg_bench.io.pictures import PictureGrid, read_picture
from qseg_bench.io.sample import Grid, Header, Sample
from qseg_bench.io.voxels import Voxels, compact_dtype, image_values, mask_values


def _open_volume(path: Path, is_mask: bool, labels: Labels = None) -> tuple[Voxels, str] | None:
    """Open a file, and name the format that suits its labels. None for pictures and MATLAB."""
    path = header_of(path)
    name = path.name.lower()
    if path.is_dir() or is_dicom(path):
        voxels = open_dicom(path, is_mask)
        return voxels, ".nii.gz" if voxels.geometry.shape[2] > 1 else ".png"
    check_supported(path)
    if is_nifti(path) or name.endswith(ANALYZE_SUFFIXES):
        return open_nifti(path), ".nii.gz"
    if name.endswith(ITK_SUFFIXES):
        voxels = open_itk(path, lambda label: label in (labels or ()))
        return voxels, ".nrrd" if name.endswith(NRRD_SUFFIXES) else ".mha"
    return None


def _aligned_values(path: Path, mask: Voxels, image: Geometry, voxel_aligned: bool) -> np.ndarray:
    if mask.geometry.is_cropped and mask.geometry.shape == (1, 1, 1):  # Slicer's empty segmentation
        return np.zeros(image.viewed_shape, np.uint8)
    geometry, start = align(path, mask.geometry, image, voxel_aligned)
    values = mask_values(path, mask._replace(geometry=geometry))
    return uncropped(path, values, start, image.viewed_shape) if geometry.is_cropped else values


def _truth(path: Path, values: np.ndarray, labels: Labels) -> np.ndarray:
    return to_truth(path, np.require(values, requirements=["C", "W"]), labels)


def read_nifti(image: Path, mask: Path | None, labels: Labels, voxel_aligned: bool) -> Sample:
    """Read a NIfTI volume and its mask.

    Parameters
    ----------
    image
        The image's file.
    mask
        The mask's file, or None.
    labels
        The mask values that belong to the target, such as (1, 2). None means all values but 0.
    voxel_aligned
        Whether to pair the two files voxel by voxel, and ignore the position in the mask's header.

    Returns
    -------
    Sample
        A volume with three axes, even if it has only one slice.
    """
    voxels, truth = open_nifti(image), None
    geometry = voxels.geometry
    if mask is not None:
        truth = _truth(
            mask, _aligned_values(mask, open_nifti(mask), geometry, voxel_aligned), labels
        )
    volume, header = image_values(image, voxels)
    return Sample(scan_from(volume, geometry.spacing, header), truth, VolumeGrid(geometry))


def array_sample(
    pixels: np.ndarray, is_colour: bool = False, colours: np.ndarray | None = None
) -> Sample:
    """Make a sample from an image or a volume in memory, with a spacing of 1 and no truth."""
    if pixels.dtype.kind == "b":
        pixels = pixels.view(np.uint8)
    pixels = np.ascontiguousarray(pixels, compact_dtype(pixels))
    scan = scan_from(pixels, (1.0,) * pixels.ndim, Header(is_colour=is_colour))
    return Sample(replace(scan, colours=colours), None, PictureGrid())


def _read_image(path: Path) -> Sample:
    if (opened := _open_volume(path, is_mask=False)) is None:
        if is_matlab(path):
            return array_sample(matlab.read_matlab(path, matlab.IMAGE_NAMES))
        return array_sample(*read_picture(path))
    (voxels, suffix), geometry = opened, opened[0].geometry
    volume, header = image_values(path, voxels)
    spacing = geometry.spacing
    if 1 in geometry.shape:  # a single slice, along whichever axis
        axis = geometry.scan_axes[2 - geometry.shape[::-1].index(1)]
        volume, spacing = volume.squeeze(axis), spacing[:axis] + spacing[axis + 1 :]
    grid = PictureGrid() if _is_dicom_picture(path, geometry) else VolumeGrid(geometry, suffix)
    return Sample(scan_from(volume, spacing, header), None, grid)


def _is_dicom_picture(path: Path, geometry: Geometry) -> bool:
    return not geometry.has_position and (path.is_dir() or is_dicom(path))


def _unaligned(path: Path, advice: str) -> DataError:
    return DataError(f"{path}: the mask cannot be aligned with its image without a guess; {advice}")


def _from_picture(path: Path, values: np.ndarray, grid: Grid, shape: tuple[int, ...]) -> np.ndarray:
    """Convert a mask that has no position from the axes of a picture to the scan's axes."""
    if isinstance(grid, VolumeGrid) and grid.geometry.pages is None:
        raise _unaligned(path, "save it as NIfTI or NRRD, with the image's position")
    if values.shape != (wanted := grid.stored(np.empty(shape, bool)).shape):
        raise DataError(f"{path}: the mask is {values.shape}, but its image is {wanted}")
    return grid.from_pages(values) if isinstance(grid, VolumeGrid) else values


def _mask_values(path: Path, grid: Grid, shape: tuple[int, ...], labels: Labels) -> np.ndarray:
    if (opened := _open_volume(path, is_mask=True, labels=labels)) is None:
        if is_matlab(path):
            return _from_picture(path, matlab.read_matlab(path, matlab.MASK_NAMES), grid, shape)
        return _from_picture(path, read_picture_mask(path, labels), grid, shape)
    mask, geometry = opened[0], opened[0].geometry
    if _is_dicom_picture(path, geometry) or (isinstance(grid, PictureGrid) and is_dicom(path)):
        pixels = VolumeGrid(geometry).as_pages(mask_values(path, mask))
        return _from_picture(path, pixels, grid, shape)
    if isinstance(grid, VolumeGrid):
        pages = grid.geometry.pages or []
        if not geometry.has_position and pages != sorted(pages):  # in the file's order, or sorted?
            raise _unaligned(path, "save it with the image's position")
        return _aligned_values(path, mask, grid.geometry, voxel_aligned=False)
    # A picture has no position, but the programs that are built on ITK all give it the same one.
    picture = picture_geometry(shape, voxel_sizes(geometry.affine))
    if not (geometry.has_position and np.allclose(geometry.affine[:3, :3], picture.affine[:3, :3])):
        raise _unaligned(path, "save it as a picture")
    return _aligned_values(path, mask, picture, voxel_aligned=False)


def read_mask(path: Path, grid: Grid, shape: tuple[int, ...], labels: Labels) -> np.ndarray:
    """Read the mask of an image that has already been read.

    Parameters
    ----------
    path
        The mask's file, or the folder of a DICOM series.
    grid
        The image's grid.
    shape
        The shape of the image's scan.
    labels
        The mask values that belong to the target, such as (1, 2). None means all values but 0.

    Returns
    -------
    ndarray
        A boolean array in the scan's axes.
    """
    if isinstance(grid, SliceGrid):
        stored = read_mask(path, PictureGrid(), grid.plane.shape[:2], labels)
        return grid.plane.as_viewed(stored[..., None]).reshape(shape)
    return _truth(path, _mask_values(path, grid, shape, labels).reshape(shape), labels)


def read_sample(image: Path, mask: Path | None = None, labels: Labels = None) -> Sample:
    """Read an image and, if it has one, its ground-truth mask.

    Parameters
    ----------
    image
        A PNG, JPEG, TIFF, BMP, NIfTI, Analyze, NRRD, MetaImage, DICOM or MATLAB file, or a folder
        that holds a DICOM series. Colour is converted to grey. A single slice gives a 2-D image.
    mask
        The mask's file. It may have another format or orientation than the image, but its voxels
        must be the image's.
    labels
        The mask values that belong to the target, such as (1, 2). None means all values but 0.

    Returns
    -------
    Sample
        The scan, the truth (None without a mask), and the grid on which masks are saved.

    Raises
    ------
    DataError
        If a file is missing or damaged, or if the mask does not fit the image.
    """
    scan, _, grid = _read_image(image)
    truth = None if mask is None else read_mask(mask, grid, scan.image.shape, labels)
    return Sample(scan, truth, grid)
