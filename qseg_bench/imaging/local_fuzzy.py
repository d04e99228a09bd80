"""Fuzzy local information c-means (FLICM) and its weighted form (FWLICM), for m = 2.

Krinidis and Chatzis 2010, doi:10.1109/TIP.2010.2040763. Rows are worked on whole and in float32,
so that the loops are vectorised and what they read stays in the cache.
"""

import math
from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import helper, kernel

_STRAIGHT, _DIAGONAL = np.float32(1 / 2), np.float32(1 / (1 + math.sqrt(2)))
_ONE, _TINY = np.float32(1), np.float32(1e-12)


class FuzzyPartition(NamedTuple):
    centres: np.ndarray
    memberships: np.ndarray  # (clusters, rows, columns); 0 outside the region
    iterations: int

    def labels(self) -> np.ndarray:
        """The cluster of the largest membership; an argmax across planes is far slower."""
        labels, largest = np.zeros(self.memberships.shape[1:], np.uint8), self.memberships[0]
        for k, plane in enumerate(self.memberships[1:], 1):
            np.maximum(labels, (plane > largest) * np.uint8(k), out=labels)
            largest = np.maximum(largest, plane)
        return labels


class _Field(NamedTuple):
    """The image within a margin of one pixel."""

    grey: np.ndarray
    inside: np.ndarray  # 1 in the region, else 0
    links: np.ndarray
    centres: np.ndarray
    memberships: np.ndarray  # (rows, clusters, columns)


class _Rows(NamedTuple):
    """Work space, zero before each iteration."""

    dissent: np.ndarray  # of three rows in turn
    closeness: np.ndarray
    total: np.ndarray
    mass: np.ndarray  # this and `moment` are summed down each column, for the centres
    moment: np.ndarray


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
    window: tuple[np.ndarray, np.ndarray, np.ndarray],
    from_above: np.ndarray,
    links: np.ndarray,
    out: np.ndarray,
    total: np.ndarray,
) -> None:
    """1 / (squared distance + fuzzy factor) along a row; it is also added to `total`."""
    above, level, below = window
    for x in range(grey.size - 2):
        factor = (
            (from_above[3, x] * above[x] + from_above[2, x + 1] * above[x + 1])
            + (from_above[1, x + 2] * above[x + 2] + links[0, x] * level[x])
        ) + (
            (links[0, x + 1] * level[x + 2] + links[1, x + 1] * below[x])
            + (links[2, x + 1] * below[x + 1] + links[3, x + 1] * below[x + 2])
        )
        away = grey[x + 1] - centre
        out[x + 1] = near = _ONE / (away * away + _TINY + factor)
        total[x + 1] += near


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


@helper
def _sweep(field: _Field, rows: _Rows, tolerance: np.float32) -> bool:
    grey, inside, links, centres, u = field
    dissent, closeness, total, mass, moment = rows
    moving = False
    for y in range(len(grey) - 1):
        above, level, below = dissent[(y + 2) % 3], dissent[y % 3], dissent[(y + 1) % 3]
        for k in range(centres.size):
            _dissent(grey[y + 1], inside[y + 1], u[y + 1, k], centres[k], below[k])
        if y == 0:
            continue
        for x in range(total.size):
            total[x] = _TINY
        for k in range(centres.size):
            window = (above[k], level[k], below[k])
            _closeness(grey[y], centres[k], window, links[y - 1], links[y], closeness[k], total)
        for x in range(total.size):
            total[x] = inside[y, x] / total[x]
        for k in range(centres.size):
            moving |= _update(grey[y], closeness[k], total, u[y, k], mass[k], moment[k], tolerance)
    return moving


@kernel
def _iterate(field: _Field, rows: _Rows, tolerance: np.float32) -> bool:
    """Renew the memberships from their old values, and say whether any moved."""
    return _sweep(field, rows, tolerance)  # as a helper, it counts no references to its rows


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
    scaled = ((centres - floor) / peak).astype(np.float32)
    u = np.ones((len(grey), centres.size, grey.shape[1]), np.float32)
    field = _Field(grey, np.pad(region, 1).astype(np.float32), _links(grey, weighted), scaled, u)
    work = np.zeros((7, *u.shape[1:]), np.float32)
    rows = _Rows(work[:3], work[3], work[4, 0], work[5], work[6])
    _iterate(field, rows, np.float32(tolerance))  # with u = 1 there is no fuzzy factor
    iterations, moving = 0, True
    while moving and iterations < most_iterations:
        work.fill(0)
        moving = _iterate(field, rows, np.float32(tolerance))
        mass, moment = rows.mass.sum(axis=1, dtype=float), rows.moment.sum(axis=1, dtype=float)
        np.divide(moment, mass, out=scaled, where=mass > 0)
        iterations += 1
    centres = floor + peak * scaled.astype(float)
    return FuzzyPartition(centres, u[1:-1, :, 1:-1].swapaxes(0, 1), iterations)
