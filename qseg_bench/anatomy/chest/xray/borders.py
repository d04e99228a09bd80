"""The borders of each lung, traced along the image's edges near the fitted model of the rib cage.

A border is the best path through a band around the model's own, found by dynamic programming. A
path gains where it follows an edge, and pays for bending and for leaving the model. The terms
*pixel*, *width* and *half* are those of `rib_cage.py`.
"""

import numpy as np
from scipy import ndimage

from qseg_bench.anatomy.chest.xray.rib_cage import OUTWARD, SIDE, RibCage, Side
from qseg_bench.imaging.filters.gaussian import blurred
from qseg_bench.imaging.filters.resampling import resized

_STEP = 0.5  # pixels between the candidates of a border
_EDGE_SIGMA = 0.7  # pixels; the scale of the gradient
_HALF_GRADIENT = 0.025  # grey levels per pixel; an edge this steep counts half
_PATH_SIGMA = 1  # points; the smoothing of a path
_CORNER_SIGMA = 1  # pixels; rounds the corners where two borders meet
_FINE = 2  # the mask is drawn on a grid with so many times the pixels a side

# For each border: how far it may move, and its penalties per squared pixel of bend and of move
_WALL_REACH, _WALL_STIFFNESS, _WALL_PULL = 8, 0.15, 0.006
_DOME_REACH, _DOME_STIFFNESS, _DOME_PULL = 14, 0.1, 0.002
_HEART_STIFFNESS, _HEART_PULL = 0.03, 0.001

# The chest wall is traced on rays from a point low in the lung
_RAY_ORIGIN = (0.2, 0.3)  # widths above the dome, and from the spine
_RAY_ANGLES = np.linspace(-0.35, 2.3, 48)  # radians from straight up, past the costophrenic angle
_WALL_MARGIN = 0.75  # pixels added to the path, as the edge is steepest just inside the ribs

# The border of the heart and the mediastinum, in widths from the spine
_USUAL_HEART = ((0.12, 0.14, 0.22), (0.12, 0.14, 0.5))  # in each half, at these heights:
_HEART_HEIGHTS = (0.0, 0.35, 1.0)  # fractions of the way from the apex to the dome
_MAX_HEART = 0.8
_MEDIASTINUM = 0.25  # within this, the brightest pixel of a row is the mediastinum's level
_LUNG_PERCENTILE = 15  # of a row beyond the mediastinum; this is taken as the lung's level
_HEART_LEVEL = 0.35  # fraction of the way from lung to mediastinum; what is brighter is heart
_HEART_REGION_WEIGHT = 0.2  # in the score, for each pixel of heart; an edge has weight 1
_LEVEL_SIGMA = 4  # rows; the smoothing of those two levels
_MIN_LEVEL_GAP = 0.1  # grey levels; keeps the noise in a flat row from counting as contrast


def draw_lungs(cage: RibCage, shape: tuple[int, ...], spine: float, heart: bool) -> np.ndarray:
    """Refine the fitted model against the image, and draw both lungs.

    Parameters
    ----------
    cage
        The fitted model.
    shape
        The image's shape.
    spine
        With `heart`, the distance from the midline to a lung's inner border, in widths.
    heart
        Whether to include the lung behind the heart.

    Returns
    -------
    np.ndarray
        The mask of the lungs.
    """
    y, x = np.ix_(*[(np.arange(_FINE * SIDE) + 0.5) / _FINE - 0.5] * 2)
    x = x - np.interp(y, np.arange(SIDE), cage.spine)
    lungs = np.zeros(x.shape, np.float32)
    for outward, side, usual in zip(OUTWARD, cage.sides, _USUAL_HEART, strict=True):
        from_spine, edges = outward * x, _edges(side.half)
        inner = spine * side.width if heart else np.interp(y, *_trace_heart(side, edges, usual))
        inside = _inside_wall(side, edges, y, from_spine) & (from_spine > inner)
        inside &= y < np.interp(from_spine, *_trace_dome(side, edges))
        np.maximum(lungs, blurred(inside, _CORNER_SIGMA * _FINE), out=lungs)
    return resized(lungs, shape) > 0.5


def _edges(half: np.ndarray) -> np.ndarray:
    """The gradient downward and outward, scaled so that all steep edges count nearly alike."""
    gradient = np.array([blurred(half, _EDGE_SIGMA, slope=axis) for axis in (0, 1)])
    return gradient / (np.hypot(*gradient) + _HALF_GRADIENT)


def _inside_wall(side: Side, edges: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Which points lie inside the chest wall: a bright band with the dark lung inside it."""
    row, column = side.dome - _RAY_ORIGIN[0] * side.width, _RAY_ORIGIN[1] * side.width
    down, out = -np.cos(_RAY_ANGLES)[:, None], np.sin(_RAY_ANGLES)[:, None]
    along = np.arange(0, SIDE, _STEP)
    fitted = _STEP * side.inside_ribs(row + down * along, column + out * along).sum(axis=1)

    moves = _moves(_WALL_REACH)
    radii = fitted[:, None] + moves
    points = row + down * radii, column + out * radii
    scores = _sample(edges[0], *points) * down + _sample(edges[1], *points) * out
    scores += _sample(side.half, *points) - _WALL_PULL * moves**2
    wall = fitted + _best_path(scores, moves, _WALL_STIFFNESS) + _WALL_MARGIN

    angle = np.arctan2(x - column, row - y)
    is_inside = np.hypot(x - column, row - y) < np.interp(angle, _RAY_ANGLES, wall)
    # Toward the spine there is no wall, and only the apex bounds the lung.
    return is_inside | (angle < _RAY_ANGLES[0]) & (y > row - wall[0])


def _trace_dome(side: Side, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns, and the diaphragm's row in each: an edge with the bright abdomen below."""
    columns, moves = np.arange(side.width + _WALL_REACH), _moves(_DOME_REACH)
    fitted = side.diaphragm(columns)
    scores = _sample(edges[0], fitted[:, None] + moves, columns[:, None]) - _DOME_PULL * moves**2
    return columns, fitted + _best_path(scores, moves, _DOME_STIFFNESS)


def _trace_heart(
    side: Side, edges: np.ndarray, usual: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and in each the column at which the bright mediastinum gives way to lung."""
    top = max(side.top, 0)
    rows = np.arange(top, max(side.dome + side.drop * side.width, top) + 2)[:, None]
    columns = np.arange(1, _MAX_HEART * side.width, _STEP)
    heights = (rows - side.top) / (rows[-1] - side.top)
    expected = side.width * np.interp(heights, _HEART_HEIGHTS, usual)

    grey, is_central = _sample(side.half, rows, columns), columns < _MEDIASTINUM * side.width
    levels = np.percentile(grey[:, ~is_central], _LUNG_PERCENTILE, 1), grey[:, is_central].max(1)
    lung, mediastinum = ndimage.gaussian_filter1d(levels, _LEVEL_SIGMA)[..., None]
    gap = mediastinum - lung
    is_heart = (grey - lung - _HEART_LEVEL * gap) / (abs(gap) + _MIN_LEVEL_GAP)
    scores = _HEART_REGION_WEIGHT * _STEP * is_heart.cumsum(axis=1)
    scores -= _sample(edges[1], rows, columns) + _HEART_PULL * (columns - expected) ** 2
    return rows[:, 0], _best_path(scores, columns, _HEART_STIFFNESS)


def _moves(reach: float) -> np.ndarray:
    return np.arange(-reach, reach + _STEP, _STEP)


def _best_path(scores: np.ndarray, positions: np.ndarray, stiffness: float) -> np.ndarray:
    """One of the positions for each row of `scores`, with the best total less the cost of bends."""
    bends = stiffness * (positions[:, None] - positions) ** 2
    totals, came_from = scores[0], []
    for row in scores[1:]:
        options = totals - bends
        came_from.append(options.argmax(axis=1))
        totals = options.max(axis=1) + row
    path = [totals.argmax()]
    for earlier in reversed(came_from):
        path.append(earlier[path[-1]])
    return ndimage.gaussian_filter1d(positions[path[::-1]], _PATH_SIGMA, mode="nearest")


def _sample(image: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The image's values between its pixels. The coordinates are broadcast together."""
    coordinates = np.broadcast_arrays(rows, columns)
    return ndimage.map_coordinates(image, coordinates, order=1, mode="nearest")
