"""Steps that find an initial contour in a rough mask, and move it to the object's edge.

Equation numbers are those of Darwish et al. 2023, doi:10.3390/bioengineering10070819.
"""

from collections.abc import Callable

import numpy as np

from qseg_bench.core.components import Rule, step
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.core.settings import Count, NonNegative, Positive, Share
from qseg_bench.imaging.boxes import embed
from qseg_bench.imaging.contours.fast_marching import arrival_times
from qseg_bench.imaging.contours.guide import Guide
from qseg_bench.imaging.contours.level_set import Evolution, evolve
from qseg_bench.imaging.morphology.binary import erode
from qseg_bench.imaging.morphology.components import Components, fill_holes
from qseg_bench.steps.preprocessing.brain import Millimetres

_MIN_SEED_WEIGHT = 0.02  # the smallest weight of a seed, as a fraction of the main seed's weight
_EDGE_WINDOW = 5  # side of the window over which the gradient is averaged, in pixels


@step
def keep_guide(scan: Scan) -> Guide:
    """Save the current image as the guide, on which the later contour steps work.

    Later steps, such as `equalize`, can then change the image for clustering without changing the
    edges that the contour sees.

    Parameters
    ----------
    scan
        A slice or a volume.

    Returns
    -------
    Guide
        A copy of the image, cropped to its region of interest.
    """
    return Guide.of(scan)


@step
def first_contour(
    mask: Mask,
    guide: Guide,
    *,
    depth: Millimetres = 3.0,
    least_contrast: NonNegative = 0.25,
    rival_contrast: Share = 0.8,
    trim: Share = 0.25,
    by_slice: bool = False,
) -> Mask:
    """Select the bright parts deep inside a rough mask as seeds for a contour.

    The mask is eroded, its dim pixels are removed, and the rest is split into connected components.
    A component's contrast is its mean grey level minus the median of the region of interest. Its
    weight is its size times its squared contrast. The component with the largest weight is the main
    seed. Another component is kept if it has enough contrast and at least 2% of that weight.

    The paper gives no rule for this step, so this one is ours.

    Parameters
    ----------
    mask
        The rough mask, usually the brightest cluster.
    guide
        The image that `keep_guide` saved.
    depth
        The radius of the erosion, in mm.
    least_contrast
        A pixel is kept only if it exceeds the median by more than this fraction of the median.
        Dimmer pixels are taken as healthy tissue.
    rival_contrast
        The contrast that another component needs, as a fraction of the main seed's contrast.
    trim
        The fraction of each seed's pixels that is removed, starting with the darkest.
    by_slice
        Whether to erode each slice of a volume by a disk, instead of the volume by a ball.

    Returns
    -------
    Mask
        The seeds. The mask is empty if no pixel is bright enough.

    References
    ----------
    Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819.
    """
    spacing = guide.spacing[-2:] if by_slice else guide.spacing
    cores = erode(mask.view(guide.box) & guide.region, depth, spacing)
    components = Components(cores & (guide.image > (1 + least_contrast) * guide.median))
    contrast = components.sums(guide.image) / components.sizes - guide.median
    weight = components.sizes * contrast**2
    seeds = np.zeros(guide.image.shape, bool)
    if weight.any():
        main = weight.argmax()
        chosen = contrast >= rival_contrast * contrast[main]
        chosen &= weight >= _MIN_SEED_WEIGHT * weight[main]
        labels = components.paint(np.cumsum(chosen, dtype=np.int32) * chosen)
        seeds = labels > 0
        labels, greys = labels[seeds], guide.image[seeds]
        lower_limits = [np.quantile(greys[labels == n + 1], trim) for n in range(chosen.sum())]
        seeds[seeds] = greys >= np.take(lower_limits, labels - 1)
    return Mask(embed(seeds, guide.box, guide.shape))


def _move_contour(
    mask: Mask, guide: Guide, by_slice: bool, move: Callable[[np.ndarray, Guide], Evolution]
) -> Evolution:
    """Apply `move` to the whole image or to each slice. A slice without a seed stays empty."""
    seed = mask.view(guide.box) & guide.region
    separately = by_slice and seed.ndim == 3
    parts = zip(seed, guide.slices(), strict=True) if separately else [(seed, guide)]
    results = [move(start, part) if start.any() else Evolution(start, 0) for start, part in parts]
    inside = np.reshape([each.inside for each in results], seed.shape) & guide.region
    return Evolution(
        embed(inside, guide.box, guide.shape), max(each.iterations for each in results)
    )


def _grey_difference(
    part: Guide, seed: np.ndarray, allowed: float, tissue: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's absolute difference from the seed's mean, and where it exceeds `allowed`.

    If `tissue` is None, `allowed` is in grey levels. Otherwise, it is a fraction of the difference
    between the seed's mean and `tissue`, the grey level of healthy tissue.
    """
    mean = float(part.image[seed].mean())
    difference = np.subtract(part.image, mean, dtype=np.float32)
    np.abs(difference, out=difference)
    return difference, difference > allowed * (1 if tissue is None else abs(mean - tissue))


def _speed_term(guide: Guide, penalty: np.ndarray) -> np.ndarray:
    """Return g of Eq. 22, with 0 outside the region. The array `penalty` is overwritten."""
    term = np.add(guide.gradient, penalty, out=penalty)
    term *= 2
    term += 1
    return np.divide(guide.region, term, out=term)


def _edge_strength(guide: Guide) -> np.ndarray:
    """Scale the local mean gradient to 0-1, so that the region's mean gradient gives 0.5."""
    with off_the_clock():
        from scipy.ndimage import uniform_filter

    nearby = uniform_filter(guide.gradient, _EDGE_WINDOW)
    return nearby / (nearby + (float(guide.gradient[guide.region].mean()) or 1))


@step
def fast_march(
    mask: Mask,
    guide: Guide,
    *,
    threshold: NonNegative = 0.5,
    relative: bool = True,
    reach: Millimetres = 6.0,
    by_slice: bool = False,
) -> Mask:
    """Grow the seeds by fast marching, through pixels of a similar grey level.

    The front moves at a constant speed. It does not leave the region of interest.

    Parameters
    ----------
    mask
        The seeds.
    guide
        The image that `keep_guide` saved.
    threshold
        The front enters only pixels that differ from the seeds' mean grey level by at most this.
        `relative` sets its unit.
    relative
        If true, `threshold` is a fraction of the contrast, which is the difference between that
        mean and the median of the region of interest. If false, it is in grey levels.
    reach
        The longest path that the front travels, in mm.
    by_slice
        Whether to treat each slice of a volume separately, with its own mean grey level.

    Returns
    -------
    Mask
        The seeds and the pixels that the front reached.

    References
    ----------
    Sethian 1996, doi:10.1073/pnas.93.4.1591.

    Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819.
    """

    def move(seed: np.ndarray, part: Guide) -> Evolution:
        _, too_different = _grey_difference(
            part, seed, threshold, guide.median if relative else None
        )
        distances = arrival_times(seed, part.region & ~too_different, part.spacing, reach)
        return Evolution(np.isfinite(distances), 0)

    return Mask(_move_contour(mask, guide, by_slice, move).inside)


@step(
    rules=[
        Rule(
            lambda settings: bool(
                settings["time_step"] or settings["advection"] * settings["curvature"]
            ),
            "set 'time_step': its default is undefined when 'advection' or 'curvature' is 0",
        )
    ]
)
def level_set(
    mask: Mask,
    guide: Guide,
    *,
    advection: float = 2.2,
    curvature: NonNegative = 1.0,
    tolerance: NonNegative = 0.5,
    relative: bool = True,
    time_step: Positive | None = None,
    convergence: NonNegative = 0.005,
    most_iterations: Count = 1000,
    edge_weighted: bool = False,
    by_slice: bool = False,
) -> Mask:
    """Move the boundary of a mask to the object's edge with a level set.

    This follows Eqs. 21-23 of Darwish et al. The boundary moves outward at the speed g (W_a - W_c
    k), where k is its curvature and g = 1 / (1 + 2 (|grad I| + p)). The penalty p is a pixel's
    absolute difference from the initial mask's mean grey level if that exceeds `tolerance`, and 0
    otherwise. Lengths are in pixels of the finest spacing.

    Parameters
    ----------
    mask
        The inside of the initial contour.
    guide
        The image that `keep_guide` saved.
    advection
        The weight of the constant outward force, in pixels per unit of time (W_a). A negative value
        moves the boundary inward.
    curvature
        The weight of the curvature, which smooths the boundary, in squared pixels per unit of time
        (W_c).
    tolerance
        The largest difference from the initial mask's mean grey level that has no penalty.
        `relative` sets its unit.
    relative
        If true, `tolerance` is a fraction of the contrast, which is the difference between that
        mean and the median of the region of interest. If false, it is in grey levels.
    time_step
        The time that one iteration covers (Delta T). By default, it is 1 / (6 |W_a| W_c), as in Eq.
        23.
    convergence
        The level set stops when the boundary moves by less than this on average, in pixels per
        iteration.
    most_iterations
        The largest number of iterations.
    edge_weighted
        Whether to give the curvature more weight near edges, and the advection more weight away
        from them.
    by_slice
        Whether to treat each slice of a volume separately, with its own mean grey level.

    Returns
    -------
    Mask
        The inside of the final contour. It reports the number of iterations to the metric
        `iterations`.

    References
    ----------
    Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819.

    Whitaker 1998, doi:10.1023/A:1008036829907.
    """
    step = time_step or 1 / (6 * abs(advection) * curvature)  # Eq. 23

    def move(seed: np.ndarray, part: Guide) -> Evolution:
        penalty, applies = _grey_difference(
            part, seed, tolerance, guide.median if relative else None
        )
        g = _speed_term(part, np.multiply(penalty, applies, out=penalty))
        weight = 2 * _edge_strength(part) if edge_weighted else 1.0
        growth, stiffness = step * advection * (2 - weight) * g, step * curvature * weight * g
        return evolve(seed, growth, stiffness, part.spacing, most_iterations, convergence)

    inside, iterations = _move_contour(mask, guide, by_slice, move)
    return Mask(inside, {"iterations": iterations})


@step
def fill(mask: Mask) -> Mask:
    """Fill the holes in each slice of a mask, such as a tumour's dark core.

    Parameters
    ----------
    mask
        The prediction.

    Returns
    -------
    Mask
        The prediction without holes.
    """
    return Mask(fill_holes(mask.pixels, by_slice=True), mask.notes)
