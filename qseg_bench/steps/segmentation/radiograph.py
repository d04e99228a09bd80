"""Steps from a chest radiograph to its lungs, and to the small image that a network sees."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from qseg_bench.anatomy.chest.xray.basins import chest_region, lung_outlines
from qseg_bench.classifiers.data import Features
from qseg_bench.core.clustering import Partition
from qseg_bench.core.components import Rule, step
from qseg_bench.core.scan import Mask, Scan, single_slice
from qseg_bench.core.settings import NonNegative, Share
from qseg_bench.imaging.filters.laplacian import LaplacianMode, laplacian_filter
from qseg_bench.imaging.filters.resampling import resized

Side = Annotated[int, Interval(ge=8, le=4096)]


@step
def resize(scan: Scan, *, pixels: Side = 256) -> Scan:
    """Resample a picture to a square, for classification.

    The resampling is bilinear, with anti-aliasing. A ground-truth mask is not resampled, so this
    step does not suit a segmentation experiment.

    Parameters
    ----------
    scan
        A single slice or picture.
    pixels
        The side of the square, in pixels.

    Returns
    -------
    Scan
        The resampled picture with its new spacing, and without a region.
    """
    image = resized(scan.image, (pixels, pixels))
    (row_spacing, column_spacing), (rows, columns) = scan.spacing, scan.image.shape
    spacing = (row_spacing * rows / pixels, column_spacing * columns / pixels)
    return Scan(image, spacing, scan.hounsfield)


@step
def chest_roi(scan: Scan, *, depth: Share = 0.02) -> Scan:
    """Set the region of interest of a radiograph to the chest.

    The region is the convex hull of the largest dark basin in each half of the image. A pixel lies
    in a basin if there is something brighter to its left, to its right, above it and below it.

    Parameters
    ----------
    scan
        A frontal radiograph in which bone is bright.
    depth
        How much brighter a basin's walls must be, as a fraction of the grey range between the 2nd
        and the 98th percentile.

    Returns
    -------
    Scan
        The same image with the chest as its region, or with all of it if there is no basin.
    """
    return replace(scan, region=chest_region(scan.image, depth))


@step(
    rules=[
        Rule(
            lambda settings: settings["mode"] != "smooth" or settings["amount"] <= 1,
            "to smooth, 'amount' must be at most 1; repeat the step to smooth more",
        )
    ]
)
def laplacian(scan: Scan, *, mode: LaplacianMode = "sharpen", amount: NonNegative = 1.0) -> Scan:
    """Sharpen a picture, smooth it or show its edges, with its 4-neighbour Laplacian.

    Parameters
    ----------
    scan
        A single slice or picture.
    mode
        "sharpen" subtracts the Laplacian, which amplifies noise. "smooth" adds a fifth of it, which
        reduces noise: each pixel becomes the mean of itself and its four neighbours. "edges" keeps
        only the Laplacian's absolute value.
    amount
        The factor on the Laplacian. With 0, sharpening and smoothing change nothing.

    Returns
    -------
    Scan
        The filtered picture, clipped to its former range of grey levels.
    """
    return replace(scan, image=laplacian_filter(single_slice(scan.image), mode, amount))


@step
def two_lungs(partition: Partition, *, keep: Literal["outline", "pixels"] = "outline") -> Mask:
    """Take as lungs the largest dark region in each half of a clustered radiograph.

    The dark pixels are those of all clusters but the brightest.

    Parameters
    ----------
    partition
        The clusters of the radiograph's grey levels.
    keep
        "outline" keeps the convex hull of each region, with the ribs and opacities in it. "pixels"
        keeps only the dark pixels within those hulls.

    Returns
    -------
    Mask
        Both lungs.
    """

    def dark() -> np.ndarray:
        first_bright_bin = partition.edges[max(len(partition) - 1, 1)]
        return partition.histogram.paint(np.arange(partition.edges[-1]) < first_bright_bin)

    # The outlines are cached for each partition, so both values of `keep` share them.
    outlines = partition.histogram.once(
        ("lung outlines", partition.edges), lambda: lung_outlines(dark())
    )
    return Mask(outlines.copy() if keep == "outline" else outlines & dark())


@step
def lung_image(scan: Scan, mask: Mask, *, side: Side = 32) -> Features:
    """Make a classifier's input: a small square image of the lungs, with all else black.

    Parameters
    ----------
    scan
        A single slice or picture.
    mask
        The lungs.
    side
        The side of the square, in pixels.

    Returns
    -------
    Features
        The small image, on a scale from 0 for the scan's darkest pixel to 1 for its brightest.
    """
    grey = scan.image - np.float32(scan.image.min())
    lungs = grey * mask.pixels / (float(grey.max()) or 1.0)
    return Features(resized(lungs, (side, side)))
