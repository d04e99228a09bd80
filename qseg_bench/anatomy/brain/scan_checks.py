"""Checks that a scan shows a head, and that it has the MRI contrast that a method is made for.

The contrast is read from the grey levels alone, as few files state their sequence.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from qseg_bench.anatomy.normal_tissue import local_mean
from qseg_bench.core.errors import WrongScan
from qseg_bench.core.scan import Scan
from qseg_bench.imaging.boxes import as_volume, bounding_box
from qseg_bench.imaging.filters.resampling import resized
from qseg_bench.imaging.morphology.binary import closing, dilate, erode
from qseg_bench.imaging.morphology.components import largest_components
from qseg_bench.imaging.morphology.hull import hull

FLAIR = "a FLAIR scan of the brain"
T1 = "a contrast-enhanced T1 slice of the head"

# The outline of a head
_GRID = (96, 96)  # pixels
_GREY_RANGE = (2, 99)  # the percentiles that are taken as black and white
_SKULL_CLOSING = 3  # pixels; joins the scalp and the brain across the dark skull
_WIDE_SLICE = 0.6  # fraction of the largest slice's area; smaller slices are not judged
_CORNER_INSET = 7  # pixels; the neck and shoulders may fill two such corners, but not more
_MAX_HEAD_WIDTH = 260.0  # mm, along the shorter side
_CORE_DEPTH = 0.3  # fraction of the greatest depth; what lies deeper is mostly brain
_MAX_TUMOUR_LEVEL = 1.3  # times the head's median; a tumour does not set the level of tissue
_DARK_LEVEL = 0.55  # fraction of the tissue's grey level, under which it is fluid or air
_MAX_DARK_CORE = 0.3  # fraction of the core; the ventricles take less, and the lungs more

# The contrast
_SULCUS_SIGMA = 4.0  # mm; a sulcus differs from the mean over this distance
_MAX_BRIGHT_DETAIL = 1.3  # thin bright over thin dark structures; about 0.5 in FLAIR, and 2 in T2
_TISSUE_BAND = 0.3  # excess, either way, within which a voxel is white or grey matter
_FOLD_RADIUS = 4.0  # mm; a ball of this size that holds no cortex lies in deep white matter
_SMOOTHEST_SHARE = 0.1  # of the tissue, which is taken as deep white matter
_WHOLE_BRAIN_ML = 800.0
# The share of the tissue that is darker than white matter is about 0.5 in FLAIR, and 0.8 in T1.
_MAX_DARKER_IN_BRAIN = 0.66
_MAX_DARKER_IN_PART = 0.8  # the skull base has much partial volume, which is dark


def check_head(scan: Scan, needed: str) -> None:
    """Refuse a scan that is not an MRI of a head or a brain.

    Parameters
    ----------
    scan
        A slice or a volume.
    needed
        What the method needs, for the message.
    """
    if scan.hounsfield:
        reason = "it was read as CT. If that is wrong, set its modality to 'other'"
        raise WrongScan(needed, reason)
    volume = as_volume(scan.image)
    planes = np.stack([resized(plane, _GRID) for plane in volume[:: 1 + len(volume) // 16]])
    black, white = np.percentile(planes, _GREY_RANGE)
    if white <= black + 1e-5 * abs(white):
        raise WrongScan(needed, "it is blank")
    planes = ((planes - black) / (white - black)).clip(0, 1)
    tissue = planes > threshold_otsu(planes.ravel()) / 2
    areas = tissue.sum(axis=(1, 2))
    widest = np.argsort(-areas)[: np.count_nonzero(areas > _WIDE_SLICE * areas.max())]
    heads = [hull(largest_components(closing(tissue[each], _SKULL_CLOSING))) for each in widest]
    head = heads[0]
    corners = [_CORNER_INSET, -1 - _CORNER_INSET]
    if head[np.ix_(corners, corners)].sum() > 2:
        raise WrongScan(needed, "it fills the image, where a head has air around it")

    extent = np.multiply(volume.shape[1:], scan.spacing[-2:])
    width = (np.divide(head[bounding_box(head)].shape, _GRID) * extent).min()
    # Many files state 1 mm although their pixels are smaller.
    if {*scan.spacing} != {1} and width > _MAX_HEAD_WIDTH and extent.max() < 2 * _MAX_HEAD_WIDTH:
        raise WrongScan(needed, f"it shows a body that is {width:.0f} mm across")
    if np.mean(list(map(_dark_share, planes[widest], heads))) > _MAX_DARK_CORE:
        raise WrongScan(needed, "much of its inside is dark, where a head has the brain")


def _dark_share(plane: np.ndarray, head: np.ndarray) -> float:
    """The fraction of a head's core that is fluid or air."""
    depth = ndimage.distance_transform_edt(np.pad(head, 1))[1:-1, 1:-1]
    core = plane[depth > _CORE_DEPTH * depth.max()]
    # The brighter quarter of the core is brain in a head, and the heart in a chest.
    tissue = min(np.percentile(core, 75), _MAX_TUMOUR_LEVEL * np.median(plane[head]))
    return float(np.mean(core < _DARK_LEVEL * tissue))


def check_dark_fluid(
    image: np.ndarray, brain: np.ndarray, spacing: Sequence[float], needed: str
) -> None:
    """Refuse a T2 scan. Its sulci are thin bright lines, while those of FLAIR and T1 are dark.

    Parameters
    ----------
    image
        A slice or a volume whose grey levels start at 0.
    brain
        The mask of the brain, without its surface.
    spacing
        The size of a voxel along each axis, in mm.
    needed
        What the method needs, for the message.
    """
    surroundings = local_mean(image, brain, np.divide(_SULCUS_SIGMA, spacing))[brain]
    detail = image[brain] / surroundings.clip(np.finfo(np.float32).tiny)
    darkest, usual, brightest = np.percentile(detail, [2, 50, 98])
    if brightest - usual > _MAX_BRIGHT_DETAIL * (usual - darkest) + 0.05:
        raise WrongScan(needed, "its cerebrospinal fluid is bright, as in T2")


def check_dark_white_matter(
    excess: np.ndarray, normal: np.ndarray, spacing: Sequence[float]
) -> None:
    """Refuse a T1 scan for FLAIR. In T1, white matter is brighter than the cortex.

    Parameters
    ----------
    excess
        The brightness over that of normal tissue: 0 is normal, and 0.5 is 50% brighter.
    normal
        The mask of the brain without its surface and without any tumour.
    spacing
        The size of a voxel along each axis, in mm.
    """
    tissue = normal & (abs(excess) < _TISSUE_BAND)
    if not tissue.any():
        return
    roughness = (dilate(excess, _FOLD_RADIUS, spacing) - erode(excess, _FOLD_RADIUS, spacing))[
        tissue
    ]
    levels = excess[tissue]
    white_matter = np.median(levels[roughness <= np.quantile(roughness, _SMOOTHEST_SHARE)])
    is_whole = excess.ndim == 3 and normal.sum() * np.prod(spacing) / 1000 > _WHOLE_BRAIN_ML
    if np.mean(levels < white_matter) > (_MAX_DARKER_IN_BRAIN if is_whole else _MAX_DARKER_IN_PART):
        raise WrongScan(FLAIR, "its white matter is brighter than its cortex, as in T1")
