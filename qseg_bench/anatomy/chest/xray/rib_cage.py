"""The lungs in an upright frontal radiograph, as a geometric model fitted to the image's edges.

A lung lies beside the spine, under a quarter ellipse of ribs and above a parabolic diaphragm.
Pneumonia whitens the lung and the heart hides it, but neither moves these three borders. Each is
fitted by an exhaustive search, and `borders.py` then refines it. docs/labelfree-chest.md describes
the method.

Lengths are in *pixels* of a coarse square grid, or in *widths*: the distance from the spine to the
side of the rib cage. Grey levels run from 0 for black to 1 for white. A *half* is one side of the
image, resampled so that its columns count outward from the spine.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from qseg_bench.core.errors import WrongScan
from qseg_bench.imaging.filters.gaussian import blurred, steepness
from qseg_bench.imaging.filters.resampling import resized

# The grid
SIDE = 128  # pixels
_GREY_RANGE = (2, 98)  # the percentiles that are taken as black and white
_MIN_CONTRAST = 1e-5  # grey range over the level of white; with less, the image is constant
OUTWARD = (-1, 1)  # the direction of each half: the image's left, and then its right

# The spine
_SPINE_COLUMNS = range(44, 85)  # the candidates: the middle third of the grid
_SPINE_TILTS = np.linspace(-1, 1, 21) / 4  # the candidates, in columns per row
_SPINE_ROWS = np.arange(16, 80, 2)  # the upper chest, where a candidate is scored
_SPINE_SIGMA = 2.5  # pixels; the smoothing of the image
_LUNG_OFFSET = 18  # pixels from the spine to the middle of a lung
_MIRROR_OFFSETS = range(4, 60, 4)  # pixels from the spine, at which the two sides are compared
_ASYMMETRY_WEIGHT = 2  # in the score; the spine's brightness and its squared tilt have weight 1

# The ribs
_RIB_TOPS = np.arange(-14, 48, 2.0)  # the candidate rows of the apex; a crop may cut it off
_RIB_WIDTHS = np.arange(21, 82, 1.5)  # the candidate widths, in pixels
_RIB_HEIGHTS = np.array([1.3, 1.6, 1.9])  # the candidate vertical semi-axes, in widths
_APEX_POSITION = 0.3  # widths from the spine to the lung's highest point
_ARC_ANGLES = np.linspace(0, 1.4, 24)  # radians from the apex, at which an ellipse is scored
_RIB_HALF_GRADIENT = 0.005  # grey levels per pixel; counts half as much as the edge of a wire
_RIB_THICKNESS = 4  # pixels from a rib's inner edge to its outer edge
_OUTER_EDGE_WEIGHT = 0.5  # in the score; the inner edge has weight 1

# The diaphragm
_DOME_ROWS = np.arange(48.0, SIDE)  # the candidate rows of its highest point
_DOME_POSITION = 0.4  # widths from the spine to that point
_DOME_SAMPLES = np.linspace(0.45, 0.85, 16)  # widths from the spine; clear of most of the heart
_DOME_HALF_GRADIENT = 0.02  # grey levels per pixel; counts half as much as the steepest edge
_DOME_BAND = np.arange(1, 12)  # pixels above and below it, over which grey levels are averaged
_DOME_EDGE_WEIGHT = 0.5  # in the score; the grey level of the abdomen has weight 1
_DOME_CONTRAST_WEIGHT = 2  # in the score, for the abdomen's grey level minus the lung's
_DOME_RELIABILITY = (1.0, 0.5)  # each half's weight; the heart and the stomach obscure the second

# The coupling between the two halves
_ASYMMETRY_PENALTY = 0.05 / 6**2  # per squared pixel: a difference of 6 costs 0.05 of the score
_TOP_DIFFERENCE_SCALE = 1.5  # a pixel of difference between the apices counts as so many

# What a chest radiograph looks like
_CHEST_BOX = np.s_[20:96, 28:100]  # the middle of the grid, which a chest fills
_BLACK = 0.06  # grey level of the air around a body
_MAX_BLACK = 0.3  # fraction of that middle
_SHARPNESS_SIGMA = 0.7  # pixels
_MAX_SHARPNESS = 0.14  # grey levels per pixel, at the 90th percentile; a projection is smooth
_USUAL_BLUR = 1.2  # pixels; the scale at which the fitted ribs are judged
_MIN_RIB_SCORE = 0.55  # of at most 1.5; a chest has over 0.65
_MIN_LUNG_CONTRAST = 0.07  # grey levels by which a lung is darker than the spine and the abdomen


class RibCageSettings(NamedTuple):
    """The settings of the step `rib_cage_lungs`, which explains them."""

    height: float
    firmness: float
    arch: float
    drop: float
    symmetry: float
    blur: float


class _Ribs(NamedTuple):
    """The quarter ellipse that bounds one lung above and at the side."""

    top: float  # the row of the apex
    width: float  # pixels
    height: float  # the vertical semi-axis, in widths


class Side(NamedTuple):
    """The fitted model of one lung, in the coordinates of its half."""

    half: np.ndarray
    top: float  # the row of the apex
    width: float  # pixels
    height: float  # the ellipse's vertical semi-axis, in widths
    dome: float  # the row of the diaphragm's highest point, before `drop` lowers it
    drop: float  # widths
    arch: float  # widths

    def inside_ribs(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        from_apex = (rows - self.top) / (self.height * self.width)  # semi-axes
        ellipse = np.sqrt(1 - (1 - from_apex.clip(0, 1)) ** 2)
        wall = _APEX_POSITION + (1 - _APEX_POSITION) * ellipse
        return (from_apex > 0) & (columns < wall * self.width)

    def diaphragm(self, columns: np.ndarray) -> np.ndarray:
        """The diaphragm's row in each column."""
        return self.dome + self.width * (_dome_curve(columns / self.width, self.arch) + self.drop)


class RibCage(NamedTuple):
    """The fitted model of a chest."""

    spine: np.ndarray  # its column in each row
    sides: list[Side]  # in the order of `OUTWARD`


def fit_rib_cage(image: np.ndarray, aspect: float, settings: RibCageSettings) -> RibCage:
    """Fit the spine, the ribs and the diaphragm to a radiograph.

    Parameters
    ----------
    image
        An upright frontal radiograph in which bone is bright.
    aspect
        The image's physical height over its physical width.
    settings
        The step's settings.

    Returns
    -------
    RibCage

    Raises
    ------
    WrongScan
        If the model does not fit, because the image is not such a radiograph.
    """
    grey = resized(image, (SIDE, SIDE))
    black, white = np.percentile(grey, _GREY_RANGE)
    if white - black <= _MIN_CONTRAST * abs(white):
        raise _not_a_chest("it is blank")
    grey = (grey - black) / (white - black)
    _check_projection(grey)

    spine = _fit_spine(grey)
    halves = [_half_image(grey, spine, outward) for outward in OUTWARD]
    ribs = _fit_ribs(halves, settings)
    domes = _fit_domes(halves, ribs, aspect, settings)
    parts = zip(halves, ribs, domes, _drops(settings), strict=True)
    sides = [Side(half, *arc, dome, drop, settings.arch) for half, arc, dome, drop in parts]
    _check_fit(sides)
    return RibCage(spine, sides)


def _check_projection(grey: np.ndarray) -> None:
    if np.mean(grey[_CHEST_BOX] < _BLACK) > _MAX_BLACK:
        raise _not_a_chest("much of its middle is black, as around a limb")
    if np.percentile(steepness(grey, _SHARPNESS_SIGMA)[_CHEST_BOX], 90) > _MAX_SHARPNESS:
        raise _not_a_chest("it is full of sharp edges, as a slice of CT or MRI is")


def _check_fit(sides: list[Side]) -> None:
    ribs = [_rib_scores(s.half, _USUAL_BLUR, [s.top], [s.width], [s.height]) for s in sides]
    if np.mean(ribs) < _MIN_RIB_SCORE:
        raise _not_a_chest("it has no arch of ribs on each side of a spine")
    # Disease may whiten one lung, so the darker one is judged.
    if np.max([_lung_contrasts(side) for side in sides], axis=0).min() < _MIN_LUNG_CONTRAST:
        raise _not_a_chest("it has no dark lung beside a bright spine and above a bright abdomen")


def _lung_contrasts(side: Side) -> tuple[float, float]:
    """How much brighter than the lung the spine is, and the abdomen."""

    def mean(rows: np.ndarray, nearest: float, furthest: float) -> float:
        columns = side.width * np.linspace(nearest, furthest, 8)
        return float(_sample(side.half, rows[:, None], columns).mean())

    chest = side.top + (side.dome - side.top) * np.linspace(0.2, 0.75, 12)
    lung = mean(chest, 0.35, 0.7)
    return mean(chest, 0, 0.1) - lung, mean(side.dome + _DOME_BAND, 0.1, 0.6) - lung


def _not_a_chest(reason: str) -> WrongScan:
    return WrongScan("an upright frontal chest radiograph in which bone is bright", reason)


def _fit_spine(grey: np.ndarray) -> np.ndarray:
    """The spine's column in each row: the bright line about which the chest is most symmetric."""
    smooth = blurred(grey, _SPINE_SIGMA)
    column, tilt = (each.reshape(-1, 1) for each in np.meshgrid(_SPINE_COLUMNS, _SPINE_TILTS))
    lines = column + tilt * (np.arange(SIDE) - _SPINE_ROWS.mean())
    scored_columns = lines[:, _SPINE_ROWS]

    def beside(offset: int) -> np.ndarray:
        return _sample(smooth, _SPINE_ROWS, scored_columns + offset)

    brightness = beside(0) - (beside(_LUNG_OFFSET) + beside(-_LUNG_OFFSET)) / 2
    asymmetry = np.mean([abs(beside(each) - beside(-each)) for each in _MIRROR_OFFSETS], axis=0)
    scores = (brightness - _ASYMMETRY_WEIGHT * asymmetry).mean(axis=1) - tilt[:, 0] ** 2
    return lines[np.argmax(scores)]


def _half_image(grey: np.ndarray, spine: np.ndarray, outward: int) -> np.ndarray:
    rows, columns = np.mgrid[:SIDE, :SIDE]
    coordinates = [rows, spine[:, None] + outward * columns]
    return ndimage.map_coordinates(grey, coordinates, order=1, mode="nearest")


def _fit_ribs(halves: list[np.ndarray], settings: RibCageSettings) -> list[_Ribs]:
    """The best ellipse in each half, with a penalty for differences in their tops and widths."""
    scores = [
        _rib_scores(half, settings.blur, _RIB_TOPS, _RIB_WIDTHS, _RIB_HEIGHTS) for half in halves
    ]
    coupled = [_TOP_DIFFERENCE_SCALE * _RIB_TOPS, _RIB_WIDTHS]
    return [
        _Ribs(_RIB_TOPS[top], _RIB_WIDTHS[width], _RIB_HEIGHTS[height])
        for top, width, height in _best_pair(scores, coupled, settings.symmetry)
    ]


def _rib_scores(half: np.ndarray, sigma: float, *candidates: Any) -> np.ndarray:
    """For each top, width and height: how well the grey level rises at that arc and then falls."""
    gradient_y, gradient_x = (blurred(half, sigma, slope=axis) for axis in (0, 1))
    # Steep edges count nearly alike, so that wires and tubes do not outweigh the ribs.
    scale = np.hypot(gradient_y, gradient_x) + _RIB_HALF_GRADIENT
    gradient_y, gradient_x = gradient_y / scale, gradient_x / scale

    top, width, height, angle = np.ix_(*candidates, _ARC_ANGLES)
    rows = top + width * height * (1 - np.cos(angle))
    columns = width * (_APEX_POSITION + (1 - _APEX_POSITION) * np.sin(angle))
    normal = np.arctan2(-(1 - _APEX_POSITION) * np.cos(angle), height * np.sin(angle))
    normal_y, normal_x = np.sin(normal), np.cos(normal)

    def outward_gradient(distance: int) -> np.ndarray:
        points = rows + distance * normal_y, columns + distance * normal_x
        return _sample(gradient_y, *points) * normal_y + _sample(gradient_x, *points) * normal_x

    inner_edge, outer_edge = outward_gradient(0), -outward_gradient(_RIB_THICKNESS)
    return (inner_edge + _OUTER_EDGE_WEIGHT * outer_edge).mean(axis=-1)


def _fit_domes(
    halves: list[np.ndarray], ribs: list[_Ribs], aspect: float, settings: RibCageSettings
) -> list[float]:
    """The row of each dome's highest point, before the setting `drop` lowers the second."""
    scores = []
    for half, arc, drop, reliability in zip(
        halves, ribs, _drops(settings), _DOME_RELIABILITY, strict=True
    ):
        evidence = _dome_scores(half, arc.width, drop, settings)
        # The lung's height with each candidate row, over the height that is expected.
        height_ratio = (_DOME_ROWS - arc.top) * aspect / (arc.width * settings.height)
        scores.append(reliability * evidence - settings.firmness * np.log(height_ratio) ** 2)
    return [_DOME_ROWS[row] for (row,) in _best_pair(scores, [_DOME_ROWS], settings.symmetry)]


def _drops(settings: RibCageSettings) -> tuple[float, float]:
    """How much each dome is lowered, in widths. The liver lifts the one on the image's left."""
    return 0.0, settings.drop


def _dome_scores(
    half: np.ndarray, width: float, drop: float, settings: RibCageSettings
) -> np.ndarray:
    """For each candidate row: how well an edge parts dark lung above from bright abdomen below."""
    rows = _DOME_ROWS[:, None] + width * (_dome_curve(_DOME_SAMPLES, settings.arch) + drop)
    columns = _DOME_SAMPLES * width
    gradient_y = blurred(half, settings.blur, slope=0)
    edge = _sample(gradient_y / (abs(gradient_y) + _DOME_HALF_GRADIENT), rows, columns)
    band = _DOME_BAND[:, None, None]
    lung = _sample(half, rows - band, columns).mean(axis=0)
    abdomen = _sample(half, rows + band, columns).mean(axis=0)
    scores = _DOME_EDGE_WEIGHT * edge + _DOME_CONTRAST_WEIGHT * (abdomen - lung) + abdomen
    return scores.mean(axis=1)


def _dome_curve(from_spine: np.ndarray, arch: float) -> np.ndarray:
    """How far the diaphragm lies below its highest point. All three lengths are in widths."""
    return arch * ((from_spine - _DOME_POSITION) / (1 - _DOME_POSITION)) ** 2


def _best_pair(scores: list[np.ndarray], coupled: list[np.ndarray], symmetry: float) -> list[tuple]:
    """The index of each half's candidate in the pair with the best total score.

    The total is the sum of the two scores, minus a penalty on the squared differences between the
    two candidates. `coupled` holds the values that are compared, for the first axes of the scores.
    """
    penalty = symmetry * _ASYMMETRY_PENALTY
    best = []
    for own, other in (scores, scores[::-1]):
        # The penalty is a sum over axes, so the other half's best answer to each candidate can be
        # found one axis at a time.
        other = other.max(axis=tuple(range(len(coupled), other.ndim)), keepdims=True)
        for axis, values in enumerate(coupled):
            answers = np.moveaxis(other, axis, -1)[..., None, :]
            answers = answers - penalty * (values[:, None] - values) ** 2
            other = np.moveaxis(answers.max(axis=-1), -1, axis)
        best.append(np.unravel_index(np.argmax(own + other), own.shape))
    return best


def _sample(image: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values of the nearest pixels of the grid. The coordinates are broadcast together."""
    y, x = (np.rint(each).astype(np.intp).clip(0, SIDE - 1) for each in (rows, columns))
    return image.astype(np.float64).take(y * SIDE + x)
