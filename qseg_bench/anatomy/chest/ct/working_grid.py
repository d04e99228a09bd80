"""The grid on which a chest CT is segmented, which is the same for every scanner.

Thin slices are averaged into *slabs* about 3 mm thick, which also lowers their noise. Each slab is
cropped to the lungs, and resampled to square pixels of a fixed size.
"""

import math
from dataclasses import dataclass

import numpy as np

from qseg_bench.anatomy.chest.ct.survey import Survey, survey_chest
from qseg_bench.core.scan import Scan
from qseg_bench.imaging.boxes import Box, as_volume, bounding_box
from qseg_bench.imaging.filters.gaussian import blurred
from qseg_bench.imaging.filters.resampling import resized

PIXEL = 1.25  # mm
_SLAB = 3.0  # mm
_DENOISING_SIGMA = 0.75  # mm
_CROP_MARGIN = 20.0  # mm around the aerated lung, which leaves room for consolidation
_MAX_SLICE_GAP = 10.0  # mm; slices that are further apart say nothing about each other

# For a scan whose spacing is unknown
_FINEST_SPACING = 0.1  # mm; a smaller one is in another unit
_ADULT_LUNG_HEIGHT = 250.0  # mm
_MAX_SIZE_RATIO = 2.5  # to an adult's lungs, either way; a spacing that gives more is wrong
_MAX_SIZE_RATIO_AT_1_MM = 1.2  # lower, because many files state 1 mm in place of the true spacing


@dataclass(frozen=True)
class Chest:
    """A chest CT on the working grid."""

    density: np.ndarray  # 0 is air, and 1 is soft tissue
    aerated: np.ndarray  # the part of the lungs that holds air
    thickness: float  # of a slab, in mm
    _shape: tuple[int, ...]  # of the scan
    _box: Box  # the part of a slice that the grid covers
    _slices_per_slab: int

    @property
    def spacing(self) -> tuple[float, float, float]:
        return self.thickness, PIXEL, PIXEL

    @property
    def is_volume(self) -> bool:
        """Whether neighbouring slabs are near enough to be read together."""
        return len(self.density) > 1 and self.thickness <= _MAX_SLICE_GAP

    def scan_voxels(self, mask: np.ndarray) -> float:
        """How many of the scan's voxels a mask of the working grid covers."""
        pixels = math.prod(side.stop - side.start for side in self._box)
        return np.count_nonzero(mask) * self._slices_per_slab * pixels / mask[0].size

    def on_scan_grid(self, mask: np.ndarray) -> np.ndarray:
        """Resample a mask of the working grid to the scan's own."""
        whole = np.zeros(self._shape, bool)
        slices, count = as_volume(whole)[:, *self._box], self._slices_per_slab
        for number in np.flatnonzero(mask.any(axis=(1, 2))):
            slices[number * count : (number + 1) * count] = (
                resized(mask[number], slices.shape[1:]) > 0.5
            )
        return whole


def on_working_grid(scan: Scan, aerated: float) -> Chest:
    """Survey a chest CT, and resample it to the working grid.

    Parameters
    ----------
    scan
        An axial CT slice or volume. If its spacing is unknown or impossible, the lungs are taken
        to be those of an average adult.
    aerated
        The density under which a pixel is aerated lung.

    Returns
    -------
    Chest
    """
    volume = as_volume(scan.image)
    height, width = np.multiply(volume.shape[1:], scan.spacing[-2:])
    has_spacing = scan.has_spacing and min(scan.spacing) >= _FINEST_SPACING
    gap = scan.spacing[0] if has_spacing else _ADULT_LUNG_HEIGHT / len(volume)
    count = min(max(round(_SLAB / gap), 1), len(volume))
    slabs = _slabs(volume, count)
    survey = survey_chest(slabs, height / width, scan.hounsfield, aerated)

    thickness = count * gap
    size_ratio = width / survey.adult_width
    limit = _MAX_SIZE_RATIO_AT_1_MM if {*scan.spacing} == {1} else _MAX_SIZE_RATIO
    if not (has_spacing and 1 / limit < size_ratio < limit):
        width = survey.adult_width
        thickness = _ADULT_LUNG_HEIGHT / np.count_nonzero(survey.aerated.any(axis=(1, 2)))
    density, lungs, box = _cropped(slabs, survey, width)
    return Chest(density, lungs & (density < aerated), thickness, scan.image.shape, box, count)


def _slabs(volume: np.ndarray, count: int) -> np.ndarray:
    """The mean of every `count` slices."""
    if count == 1:
        return volume
    slabs = np.empty((math.ceil(len(volume) / count), *volume.shape[1:]), np.float32)
    for number, slab in enumerate(slabs):
        volume[number * count : (number + 1) * count].mean(axis=0, dtype=np.float32, out=slab)
    return slabs


def _cropped(slabs: np.ndarray, survey: Survey, width: float) -> tuple[np.ndarray, np.ndarray, Box]:
    """The density and the survey's lungs around the lungs, and that part of a slice."""
    footprint = survey.aerated.max(axis=0)
    coarse_pixel = width / footprint.shape[1]
    coarse_box = bounding_box(footprint, round(_CROP_MARGIN / coarse_pixel))
    grid = [max(round(side * coarse_pixel / PIXEL), 1) for side in footprint[coarse_box].shape]
    zooms = np.divide(slabs.shape[1:], footprint.shape)
    box = tuple(
        slice(int(side.start * zoom), min(math.ceil(side.stop * zoom), size))
        for side, zoom, size in zip(coarse_box, zooms, slabs.shape[1:], strict=True)
    )

    density = np.zeros((len(slabs), *grid), np.float32)
    lungs = np.zeros(density.shape, bool)
    has_lung = np.flatnonzero(survey.aerated.any(axis=(1, 2)))
    density[:] = 1  # slabs that are far from the lungs are not read, and count as soft tissue
    for number in range(max(has_lung[0] - 2, 0), min(has_lung[-1] + 3, len(slabs))):
        grey = blurred(resized(slabs[number][box], grid), _DENOISING_SIGMA / PIXEL)
        density[number] = (grey - survey.air) / (survey.tissue - survey.air)
        lungs[number] = resized(survey.aerated[number][coarse_box], grid) > 0.25
    return density, lungs, box
