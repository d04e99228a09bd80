"""qseg's own label-free steps for the chest: infection in CT, and the lungs in a radiograph."""

from typing import Annotated

import numpy as np
from annotated_types import Interval

from qseg_bench.anatomy.chest.ct.opacities import OpacitySettings, segment_opacities
from qseg_bench.anatomy.chest.xray.borders import draw_lungs
from qseg_bench.anatomy.chest.xray.rib_cage import RibCageSettings, fit_rib_cage
from qseg_bench.core.components import step
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.core.settings import NonNegative, Share

Length = Annotated[float, Interval(ge=0, le=60)]


@step
def lung_opacities(
    scan: Scan,
    *,
    aerated: Share = 0.8,
    dense: Share = 0.7,
    seed: Share = 0.165,
    faint: Share = 0.125,
    edge: Share = 0.18,
    central: Share = 0.45,
    ball_mm: Length = 20.0,
    vessel_mm: Annotated[float, Interval(ge=0, le=15)] = 3.0,
    reach_mm: Length = 15.0,
    smallest_ml: NonNegative = 1.0,
) -> Mask:
    """Segment ground-glass opacity and consolidation in axial chest CT, without labels.

    Density runs from 0 for air to 1 for soft tissue. Opacity is density rescaled so that the
    scan's healthy lung has 0. Haze is the local mean opacity of the parenchyma without its vessels.
    Lesions are detected by a hysteresis threshold on the haze, and are then extended into the
    dense lung beside them. A volume is segmented in three dimensions. This is qseg's own method.

    Parameters
    ----------
    scan
        An axial CT slice or volume of one patient, in Hounsfield units or in a lung window. If its
        spacing is unknown, the lungs are taken to be an average adult's. A scan that does not show
        lungs is refused.
    aerated
        The density under which a pixel is aerated lung, from 0 (air) to 1 (soft tissue).
    dense
        The density above which a pixel in the middle of the chest is taken for a large vessel, from
        0 (air) to 1 (soft tissue). Haze is not measured there.
    seed
        The upper hysteresis threshold: the haze of a lesion's core, from 0 (healthy lung) to 1
        (soft tissue).
    faint
        The lower hysteresis threshold: the haze down to which a lesion is followed, from 0
        (healthy lung) to 1 (soft tissue).
    edge
        The opacity at a lesion's final outline, from 0 (healthy lung) to 1 (soft tissue).
    central
        The fraction by which the haze is reduced in the middle of the chest. The reduction falls
        linearly to 0 at the chest wall.
    ball_mm
        Radius of the morphological closing that adds vessels and consolidation to each lung, in mm.
    vessel_mm
        Radius of the grey-level opening that removes small vessels, in mm.
    reach_mm
        How far a lesion at the chest wall extends into dense lung, in mm. The distance shrinks
        linearly towards the middle of the chest.
    smallest_ml
        The volume that a lesion's core must exceed, in mL. It does not apply to a single slice.

    Returns
    -------
    Mask
        The lesions. Its note "lung_voxels" is the size of the lungs, lesions included.
    """
    settings = OpacitySettings(
        aerated, dense, seed, faint, edge, central, ball_mm, vessel_mm, reach_mm, smallest_ml
    )
    lesions, lung_voxels = segment_opacities(scan, settings)
    return Mask(lesions, {"lung_voxels": lung_voxels})


@step
def rib_cage_lungs(
    scan: Scan,
    *,
    heart: bool = True,
    spine: Share = 0.12,
    height: Annotated[float, Interval(ge=0.5, le=4)] = 1.5,
    firmness: NonNegative = 3.0,
    arch: Share = 0.3,
    drop: Annotated[float, Interval(ge=-1, le=1)] = 0.12,
    symmetry: NonNegative = 1.0,
    blur: Annotated[float, Interval(ge=0.5, le=8)] = 1.2,
) -> Mask:
    """Segment the lungs in a radiograph by fitting the spine, the ribs and the diaphragm.

    The spine is a line, the ribs on each side are a quarter ellipse, and each dome of the
    diaphragm is a parabola. Each border is then moved onto the image's edges nearby. Lengths are in
    half-widths of the chest: the distance from the spine to the side of the rib cage. This is
    qseg's own method, and it needs no labels.

    Parameters
    ----------
    scan
        An upright frontal radiograph in which bone is bright. An image that the model does not fit
        is refused.
    heart
        Whether the mask includes the lung behind the heart. If false, it is the visible lung, as
        in the masks of the Montgomery and Shenzhen sets.
    spine
        The distance from the midline to a lung's inner border, in half-widths of the chest. It
        applies only with `heart`.
    height
        The expected height of a lung from its apex to the dome, in half-widths of the chest.
    firmness
        Weight of the penalty on the squared logarithm of a lung's height over `height`. With 0,
        the image alone places the diaphragm.
    arch
        How far a dome falls from its highest point to the ribs, in half-widths of the chest.
    drop
        How much lower the dome on the image's right (the patient's left) is expected to be, in
        half-widths of the chest.
    symmetry
        Weight of the penalty on differences between the two sides. With 0, each side is fitted on
        its own.
    blur
        Standard deviation of the Gaussian derivative that finds edges, in pixels of a 128x128 grid.

    Returns
    -------
    Mask
        Both lungs.
    """
    settings = RibCageSettings(height, firmness, arch, drop, symmetry, blur)
    image_height, image_width = np.multiply(scan.image.shape[-2:], scan.spacing[-2:])
    cage = fit_rib_cage(scan.image, image_height / image_width, settings)
    return Mask(draw_lungs(cage, scan.image.shape, spine, heart))
