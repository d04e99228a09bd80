"""The arena as a whole process, its certified optima, and SSIM."""

import tempfile

import numpy as np
from skimage.filters import threshold_multiotsu
from skimage.metrics import structural_similarity

from benchmarks.harness import Limit, qseg_process, race, real_data
from qseg_bench.clustering.thresholds import otsu
from qseg_bench.datasets.chest_phantom import chest_slice
from qseg_bench.imaging import similarity
from qseg_bench.imaging.filters import to_bytes
from qseg_bench.imaging.histogram import Histogram

SLICES = 4  # of 100


def measure():
    image = to_bytes(chest_slice(1, 0.5, 512)[0], -1250, 250)

    def thresholds():
        histogram = Histogram.of(image)
        return histogram.values[otsu(histogram, 4).solution.astype(int)]

    assert np.array_equal(thresholds(), threshold_multiotsu(image, 4))
    work = "Optimal Otsu thresholds, 512x512, 4 classes"
    yield race(work, thresholds, "scikit-image", lambda: threshold_multiotsu(image, 4), 1)

    first, second = image * 1.0, image // 64 * 64.0

    def ours():
        return similarity.structural_similarity(first, second, 255)

    def theirs():
        return structural_similarity(first, second, data_range=255)

    assert abs(ours() - theirs()) < 1e-10
    yield race("SSIM, 512x512", ours, "scikit-image", theirs, 1)

    command = ["run", "arena", "--jobs", 2, *([] if real_data("medseg") else ["--phantom"])]
    times = []
    for options in (["--limit", 1, "--repeats", 1], ["--limit", 2], ["--limit", 2 + SLICES]):
        with tempfile.TemporaryDirectory() as out:  # the first run compiles
            times.append(qseg_process([*command, *options, "--out", out])[0])
    whole = times[1] + (times[2] - times[1]) * 98 / SLICES
    work = f"The arena with its report, two workers, extrapolated from 2 and {2 + SLICES} slices"
    yield Limit(work, whole / 60, 30, "min")
