"""Fuzzy local information c-means (FLICM) and its weighted form (FWLICM), for m = 2.

Krinidis and Chatzis 2010, doi:10.1109/TIP.2010.2040763. Rows are worked on whole and in float32,
so that the loops are vectorised and what they read stays in the cache.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import helper, kernel

_STRAIGHT, _DIAGONAL = np.float32(1 / 2), np.float32(1 / (1 + math.sqrt(2)))
_ONE, _TINY = np.float32(1), np.float32(1e-12)


class FuzzyPartition(NamedTuple):
    centres: np.ndarray
    memberships: np.ndarray  # (clusters, rows, columns); 0 outside the region
    iterations: int


@helper
def _link(a: np.float32, b: np.float32, weighted: bool) -> np.float32:
    """The Jaccard similarity of two grey levels, or 1 for FLICM."""
    return min(a, b) / max(a, b) if weighted and a != b else _ONE


@kernel
def _links(grey: np.ndarray, weighted: bool) -> np.ndarray:
    """Each pixel's weight to its neighbours east, south-west, south and south-east."""
    height, width = grey.shape
    links = np.zeros((height, 4, width), np.float32)
    for y in range(height - 1):
        row, below, out = grey[y], grey[y + 1], links[y]
        for x in range(width - 1):
            out[0, x] = _STRAIGHT * _link(row[x], row[x + 1], weighted)
        for x in range(width - 1):
            out[1, x + 1] = _DIAGONAL * _link(row[x + 1], below[x], weighted)
        for x in range(width):
            out[2, x] = _STRAIGHT * _link(row[x], below[x], weighted)
        for x in range(width - 1):
            out[3, x] = _DIAGONAL * _link(row[x], below[x + 1], weighted)
    return links


@helper
def _dissent(
    grey: np.ndarray, inside: np.ndarray, u: np.ndarray, centre: float, out: np.ndarray
) -> None:
    """What each pixel of a row adds to its neighbours' fuzzy factor."""
    for x in range(grey.size):
        away = (_ONE - u[x]) * (grey[x] - centre)
        out[x] = inside[x] * away * away


@helper
def _closeness(
    grey: np.ndarray,
    centre: float,
    above: np.ndarray,
    level: np.ndarray,
    below: np.ndarray,
    from_above: np.ndarray,
    links: np.ndarray,
    out: np.ndarray,
) -> None:
    """1 / (squared distance + fuzzy factor) along a row."""
    for x in range(grey.size - 2):
        factor = (
            (from_above[3, x] * above[x] + from_above[2, x + 1] * above[x + 1])
            + (from_above[1, x + 2] * above[x + 2] + links[0, x] * level[x])
        ) + (
            (links[0, x + 1] * level[x + 2] + links[1, x + 1] * below[x])
            + (links[2, x + 1] * below[x + 1] + links[3, x + 1] * below[x + 2])
        )
        away = grey[x + 1] - centre
        out[x + 1] = _ONE / (away * away + _TINY + factor)


@helper
def _update(
    grey: np.ndarray,
    closeness: np.ndarray,
    scale: np.ndarray,
    u: np.ndarray,
    mass: np.ndarray,
    moment: np.ndarray,
    tolerance: np.float32,
) -> bool:
    """Whether a membership moved by more than the tolerance."""
    moving = False
    for x in range(grey.size):
        new = closeness[x] * scale[x]
        moving |= abs(new - u[x]) > tolerance
        u[x] = new
        mass[x] += new * new
        moment[x] += new * new * grey[x]
    return moving


@kernel
def _iterate(
    grey: np.ndarray,
    inside: np.ndarray,
    links: np.ndarray,
    centres: np.ndarray,
    u: np.ndarray,
    tolerance: np.float32,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Renew `u` from its old values. Returns the centres' sums by column, and whether `u` moved."""
    height, clusters, width = u.shape
    dissent = np.zeros((3, clusters, width), np.float32)  # of three rows in turn
    closeness = np.zeros((clusters, width), np.float32)
    mass, moment = np.zeros_like(closeness), np.zeros_like(closeness)
    scale, moving = np.zeros(width, np.float32), False
    for y in range(height - 1):
        above, level, below = dissent[(y + 2) % 3], dissent[y % 3], dissent[(y + 1) % 3]
        for k in range(clusters):
            _dissent(grey[y + 1], inside[y + 1], u[y + 1, k], centres[k], below[k])
        if y == 0:
            continue
        for x in range(width):
            scale[x] = _TINY
        for k in range(clusters):
            near = closeness[k]
            _closeness(
                grey[y], centres[k], above[k], level[k], below[k], links[y - 1], links[y], near
            )
            for x in range(width):
                scale[x] += near[x]
        for x in range(width):
            scale[x] = inside[y, x] / scale[x]
        for k in range(clusters):
            moving |= _update(grey[y], closeness[k], scale, u[y, k], mass[k], moment[k], tolerance)
    return mass, moment, moving


def local_fuzzy_cmeans(
    image: np.ndarray,
    region: np.ndarray,
    centres: np.ndarray,
    weighted: bool,
    tolerance: float,
    most_iterations: int,
) -> FuzzyPartition:
    """Start from fuzzy c-means' memberships for `centres`.

    Pixels outside the region or the image are nobody's neighbours. An image with negative
    levels is raised to start at 0, since the similarity is a ratio.
    """
    floor = min(float(image.min()), 0.0)
    peak = float(image.max()) - floor or 1.0  # on a scale of 0 to 1, _TINY is always tiny
    grey = np.pad(np.subtract(image, floor, dtype=np.float32) / peak, 1)
    inside = np.pad(region, 1).astype(np.float32)
    links = _links(grey, weighted)
    scaled = ((centres - floor) / peak).astype(np.float32)
    u = np.ones((len(grey), centres.size, grey.shape[1]), np.float32)
    iterate = partial(_iterate, grey, inside, links, scaled, u, np.float32(tolerance))
    iterate()  # with u = 1 there is no fuzzy factor
    iterations, moving = 0, True
    while moving and iterations < most_iterations:
        mass, moment, moving = iterate()
        mass, moment = mass.sum(axis=1, dtype=float), moment.sum(axis=1, dtype=float)
        np.divide(moment, mass, out=scaled, where=mass > 0)
        iterations += 1
    centres = floor + peak * scaled.astype(float)
    return FuzzyPartition(centres, u[1:-1, :, 1:-1].swapaxes(0, 1), iterations)
