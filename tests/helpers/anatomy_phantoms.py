"""Generated scans with the features that mislead a label-free method."""

import numpy as np
from scipy import ndimage

from qseg_bench.core.scan import Scan

PIXEL = 2.0  # mm


def chest_volume(thickness=2, lesions=((30, 35, -95, 14), (-20, 40, 70, 18)), lung=-860):
    """A chest with domes, an apex, vessels and a stomach bubble; also its lesions and its lungs.

    Each lesion is a ball of ground glass: its slice, row and column, and its radius, in mm.
    """
    z, y, x = np.ix_(*(np.arange(-half, half, PIXEL) for half in (140, 130, 170)))

    def ellipsoid(centre, radii):
        parts = zip((z, y, x), centre, radii, strict=True)
        return sum(((axis - middle) / radius) ** 2 for axis, middle, radius in parts) < 1

    hu = np.where(ellipsoid((0, 0, 0), (1e6, 115, 160)), np.float32(40), np.float32(-1000))
    lungs = np.zeros(hu.shape, bool)
    for side in (-1, 1):
        dome = ellipsoid((-150, 0, 70 * side), (90, 110, 90))
        lungs |= ellipsoid((-50, 0, 75 * side), (170, 85, 58)) & ~dome
    hu[lungs] = lung
    truth = np.zeros_like(lungs)
    for *centre, radius in lesions:
        truth |= lungs & ellipsoid(centre, [radius] * 3)
    hu[truth] = -500
    for side in (-1, 1):
        for row, column in ((-30, 60), (0, 90), (20, 50)):
            hu[lungs & ellipsoid((0, row, column * side), (1e6, 2.5, 2.5))] = 40
        hu[lungs & ellipsoid((50, -10, 0), (3, 5, 1e6))] = 40  # it runs within the slices
    hu[ellipsoid((-82, 0, 70), (16, 30, 30))] = -1000  # just under the dome

    def thick(volume):
        return volume.reshape(-1, round(thickness / PIXEL), *volume.shape[1:]).mean(axis=1)

    # The diaphragm moves with the breath, which smears it over several slices.
    hu[:55] = ndimage.gaussian_filter1d(hu, 1.5, axis=0)[:55]
    image = thick(hu) + np.random.default_rng(0).normal(0, 25, thick(hu).shape)
    scan = Scan(image.astype(np.int16), (thickness, PIXEL, PIXEL), hounsfield=True)
    return scan, thick(truth) >= 0.5, thick(lungs) >= 0.5


def head_ct():
    """A slice through the maxillary sinuses, in Hounsfield units."""
    y, x = np.ogrid[-125:125, -125:125]
    depth = np.hypot(y / 98, x / 75)
    hu = np.select([depth < 0.88, depth < 0.95, depth < 1], [35, 900, 20], -1000)
    hu[(np.hypot(y + 50, abs(x) - 25) < 17)] = -1000
    return hu + np.random.default_rng(0).normal(0, 10, hu.shape)


def hand_radiograph():
    y, x = np.ogrid[:256, :256]

    def cylinder(start, end, radius):
        along = np.subtract(end, start)
        share = ((y - start[0]) * along[0] + (x - start[1]) * along[1]) / (along @ along)
        nearest = [a + share.clip(0, 1) * b for a, b in zip(start, along, strict=True)]
        return np.sqrt((1 - (np.hypot(y - nearest[0], x - nearest[1]) / radius) ** 2).clip(0))

    image = 90 * np.maximum(
        cylinder((270, 128), (170, 128), 34), cylinder((175, 128), (150, 128), 52)
    )
    for angle, length in ((-0.9, 120), (-0.3, 170), (0, 185), (0.25, 172), (0.5, 140)):
        tip = (205 - length * np.cos(angle), 128 + length * np.sin(angle))
        image = np.maximum(image, 60 * cylinder((205, 128), tip, 11))
        image += 80 * cylinder((205, 128), tip, 5)
    return image + np.random.default_rng(0).normal(10, 3, image.shape)


def folded_brain(fluid, grey, white, tumour=0):
    """A stripped brain of about 1.1 L with sulci and cortex throughout, and its tumour."""
    z, y, x = np.ix_(*(np.arange(-half, half, PIXEL) for half in (64, 90, 76)))
    folds = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(64, 90, 76)), 4)
    from_sulcus = ndimage.distance_transform_edt(abs(folds) > 0.12 * folds.std(), PIXEL)
    image = np.select([from_sulcus == 0, from_sulcus < 4.1], [fluid, grey], white).astype(float)
    truth = np.sqrt(z**2 + (y - 20) ** 2 + (x - 30) ** 2) < 16
    image = np.where(truth & (tumour > 0), tumour, image)
    image = ndimage.gaussian_filter(image, 0.5) + np.random.default_rng(1).normal(0, 8, image.shape)
    inside = (z / 60) ** 2 + (y / 84) ** 2 + (x / 70) ** 2 < 1
    return Scan((abs(image) * inside).astype(np.float32), (PIXEL,) * 3), truth
