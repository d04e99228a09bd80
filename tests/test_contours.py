import numpy as np
import pytest

from qseg_bench.imaging.scan import Mask, Scan
from qseg_bench.metrics.overlap import dice
from qseg_bench.seeds import generator
from qseg_bench.steps.active_contours import chan_vese, geodesic_contour

pytestmark = pytest.mark.parametrize("step", [chan_vese, geodesic_contour])

RADIUS = np.hypot(*np.mgrid[-40:40, -40:40])
LESION, LUNG = RADIUS < 15, RADIUS < 34
IMAGE = np.select([LESION, LUNG], [150, 50], 230) + generator(0).normal(0, 5, RADIUS.shape)
SCAN = Scan(IMAGE, (1, 1), region=LUNG)


def test_a_loose_outline_finds_the_lesion_and_ignores_the_chest_wall(step):
    start = Mask(RADIUS < 21)
    assert dice(step(SCAN, start), LESION) > 0.9 > dice(start, LESION)
    assert np.array_equal(start.pixels, RADIUS < 21)


def test_slices_of_a_volume_evolve_alone(step):
    volume = Scan(np.stack([IMAGE] * 3), (1, 1, 1), region=np.stack([LUNG] * 3))
    start = np.stack([RADIUS < 21, RADIUS < 0, RADIUS < 21])
    plane = step(SCAN, Mask(start[0])).pixels
    assert np.array_equal(step(volume, Mask(start)).pixels, [plane, start[1], plane])
