"""Each segmentation experiment through the Python API, beside a script on existing libraries.

Both sides use one core and the same cases. The scripts get their scans read, and write nothing.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import SimpleITK as sitk
import skfuzzy
from scipy import ndimage, signal
from skimage import filters, segmentation, util
from sklearn.metrics import davies_bouldin_score

import qseg_bench
from benchmarks.harness import Ratio, real_data
from benchmarks.peers import brain, chest, swarms
from qseg_bench import registry
from qseg_bench.datasets.cases import Sample
from qseg_bench.imaging.radiograph import lung_outlines
from qseg_bench.steps.radiograph import chest_roi

PSO = "ParticleSwarmAlgorithm"


def _dice(mask: np.ndarray, truth: np.ndarray) -> float:
    return 2 * np.count_nonzero(mask & truth) / max(mask.sum() + truth.sum(), 1)


def _superpixel_search(
    image: np.ndarray, labels: np.ndarray, algorithm: str, clusters: int, seed: int
) -> np.ndarray:
    """Each pixel's cluster, counted from the darkest. Label 0 is left out."""
    sizes = np.bincount(labels.ravel())
    means = np.bincount(labels.ravel(), image.ravel()) / sizes.clip(1)
    values, weights = means[1:][sizes[1:] > 0], sizes[1:][sizes[1:] > 0]
    cost = partial(swarms.type2_error, values, weights)
    centres = np.sort(swarms.search(algorithm, cost, clusters, np.sort(values), 5020, seed)[0])
    return np.abs(means - centres[:, None]).argmin(axis=0)[labels]


def sufacso_ct(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    """It scores one index of the four."""
    for scan, *_ in samples:
        image = swarms.windowed(scan.image)
        labels = chest.superpixels(image)
        for algorithm, clusters, seed in product(
            chest.NAMESAKES.values(), (3, 5, 7, 9), rows["repeat"].unique()
        ):
            found = _superpixel_search(image, labels, algorithm, clusters, seed)
            yield davies_bouldin_score(image.reshape(-1, 1), found.ravel())


def sufacso_contours(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    for scan, truth, _ in samples:
        image = swarms.windowed(scan.image)
        lungs = chest.lung_field(image)
        labels, box = chest.superpixels(image) * lungs, brain.box_of(lungs)
        for seed in rows["repeat"].unique():
            yield _dice(lungs & (_superpixel_search(image, labels, PSO, 2, seed) == 1), truth)
        start = (lungs & (image > filters.threshold_otsu(image[lungs])))[box]
        grey = np.where(lungs, image, np.median(image[lungs]))[box].astype(np.float32) / 255
        edges = segmentation.inverse_gaussian_gradient(grey)
        for mask in (
            segmentation.chan_vese(grey, init_level_set=2 * start.astype(np.float32) - 1),
            segmentation.morphological_geodesic_active_contour(edges, 50, start) > 0,
        ):
            yield _dice(mask & lungs[box], truth[box])


def sufacso_noise(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    for scan, truth, _ in samples:
        clean = swarms.windowed(scan.image)
        lungs = chest.lung_field(clean)
        for level, seed in product(rows["level"].unique(), rows["repeat"].unique()):
            image = util.img_as_ubyte(util.random_noise(clean, rng=seed, var=level**2))
            labels = chest.superpixels(image) * lungs
            yield _dice(lungs & (_superpixel_search(image, labels, PSO, 2, seed) == 1), truth)
            fuzzy = skfuzzy.cmeans(image[lungs][None], 2, 2, 0.1, 1000, seed=seed)[0]
            for centres in (fuzzy, swarms.lloyd(*swarms.histogram(image[lungs]), 2, seed)):
                yield _dice(lungs & (image > centres.mean()), truth)


def fwlicm_lungs(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    """It is given our region of interest and our outlines of the lungs."""
    for (scan, truth, _), level in product(samples, rows["level"].unique()):
        region = chest_roi(scan).region
        box = brain.box_of(region)
        noisy = 255 * util.random_noise(swarms.windowed(scan.image), rng=0, var=level**2)[box]
        image = (noisy - ndimage.laplace(noisy)).clip(0, 255).astype(np.uint8)
        start = np.sort(swarms.lloyd(*swarms.histogram(image[region[box]]), 3, 0))
        for weighted in (True, False):
            found = chest.local_fuzzy(image, start, weighted, 1e-3, 500).argmax(axis=0)
            dark = region.copy()
            dark[box] &= found < 2
            yield _dice(lung_outlines(dark), truth)


def abcnn_medseg(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    scores = []
    for scan, truth, _ in samples:
        with np.errstate(all="ignore"):
            image = np.nan_to_num(signal.wiener(swarms.windowed(scan.image).astype(float), 3))
        lungs = chest.lung_field(image)
        box = brain.box_of(lungs) if lungs.any() else ...
        masks = (chest.grown(image[box], lungs[box], t) for t in range(4, 256, 8))
        scores.append([_dice(mask & lungs[box], truth[box]) for mask in masks])
    for (own, table), seed in product(enumerate(scores), rows["repeat"].unique()):
        misfits = 1 - np.delete(scores, own, axis=0).mean(axis=0)
        algorithm, ends = "ArtificialBeeColonyAlgorithm", np.array([0, 31.9])
        best, _ = swarms.search(algorithm, lambda x, m=misfits: m[int(x[0])], 1, ends, 930, seed)
        yield table[int(best[0])]


def qda(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    """NiaPy's particle swarm stands in for the dragonflies."""
    iterations = rows.groupby("case", sort=False)["iterations"].mean()
    for (scan, truth, _), count in zip(samples, iterations, strict=True):
        image, step = scan.image, scan.spacing[-1]
        region = image != 0 if image.ndim == 3 else brain.brain_of(image, step)
        head = brain.Head(image, region, truth, step)
        values, weights = swarms.histogram(head.equalized)
        cost = partial(swarms.squared_error, values, weights)
        for seed in rows["repeat"].unique():
            yield head.scores(swarms.search(PSO, cost, 4, values, 4000, seed)[0], int(count))[0]


Script = Callable[[list[Sample], pd.DataFrame], Iterator[float]]
ONE_NOISE = {"preprocess.noise.kind": "gaussian"}
EXPERIMENTS: list[tuple[str, str, Script, dict[str, Any]]] = [
    ("sufacso_ct", "medseg", sufacso_ct, {"limit": 1, "methods": "ga,pso,bat,cuckoo,sufacso"}),
    (
        "sufacso_contours",
        "medseg",
        sufacso_contours,
        {"limit": 2, "methods": "sufacso,chan_vese,geodesic"},
    ),
    (
        "sufacso_noise",
        "medseg",
        sufacso_noise,
        {"limit": 1, "methods": "sufacso,fcm,kmeans", "repeats": 1},
    ),
    (
        "fwlicm_lungs",
        "cxr_lungs",
        fwlicm_lungs,
        {"limit": 8, "methods": "fwlicm,flicm", "set": ONE_NOISE},
    ),
    ("abcnn_medseg", "medseg", abcnn_medseg, {"limit": 100, "methods": "abc_growing_dice"}),
    ("qda_figshare", "figshare", qda, {"limit": 20, "methods": "qda"}),
    ("qda_brats", "brats2019", qda, {"limit": 4, "methods": "qda"}),
]


def _run(config: str, **options: Any) -> tuple[pd.DataFrame, float]:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        rows = qseg_bench.run(config, out=out, jobs=1, report=False, **options)
        return rows, time.perf_counter() - started


def measure() -> Iterator[Ratio]:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    for config, dataset, script, options in EXPERIMENTS:
        if (folder := real_data(dataset)) is None:
            continue
        _run(config, phantom=True, **options | {"limit": 2})  # to compile
        rows, ours = _run(config, **options)
        cases = registry.resolve("dataset", dataset)().cases(folder).cases[: options["limit"]]
        samples, started = [case.read() for case in cases], time.perf_counter()
        scores = list(script(samples, rows))
        theirs = time.perf_counter() - started
        mine = rows["davies_bouldin" if script is sufacso_ct else "dice"]
        assert abs(np.median(scores) - mine.median()) < 0.2, (np.median(scores), mine.median())
        yield Ratio(f"`{config}`, {len(rows)} runs", "a script", ours, theirs, 10)
