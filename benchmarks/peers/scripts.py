"""Each experiment as a script. It gets the scans and our rows, and yields its own scores."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import ckwrap
import numpy as np
import pandas as pd
import skfuzzy
from scipy import ndimage, signal
from skimage import filters, segmentation, util
from sklearn.metrics import davies_bouldin_score

from benchmarks.peers import brain, chest, swarms
from qseg_bench.anatomy.chest.xray.basins import lung_outlines
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.io.sample import Sample
from qseg_bench.steps.preprocessing.intensity import window
from qseg_bench.steps.segmentation.chest import lung_opacities, rib_cage_lungs
from qseg_bench.steps.segmentation.radiograph import chest_roi

Script = Callable[[list[Sample], pd.DataFrame], Iterator[float]]
_WINDOWED = (lung_opacities, rib_cage_lungs)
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


def _levels(rows: pd.DataFrame) -> list[float]:
    return rows["level"].unique().tolist() if "level" in rows else [0]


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
        if "chan_vese" not in set(rows["method"]):
            continue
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
    for (scan, truth, _), level in product(samples, _levels(rows)):
        region = chest_roi(scan).region
        box = brain.box_of(region)
        grey = swarms.windowed(scan.image)
        noisy = (255 * util.random_noise(grey, rng=0, var=level**2) if level else 1.0 * grey)[box]
        image = (noisy + ndimage.laplace(noisy) / 5).clip(0, 255).astype(np.uint8)
        start = np.sort(swarms.lloyd(*swarms.histogram(image[region[box]]), 3, 0))
        for weighted in (True, False)[: rows["method"].nunique()]:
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


def arena(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
    """Searches on the k-means cost. It gives the gap, to ckwrap's optimum."""
    for scan, *_ in samples:
        values, weights = swarms.histogram(swarms.windowed(scan.image))
        cost = partial(swarms.squared_error, values, weights)
        for clusters in rows["clusters"].unique().tolist():
            least = cost(ckwrap.ckmeans(values, clusters, weights).centers)
            for method, seed in product(rows["method"].unique(), rows["repeat"].unique()):
                found = swarms.search(chest.NAMESAKES[method], cost, clusters, values, 2000, seed)
                yield found[1] / least - 1


def beside_ours(step: Callable[[Scan], Mask], rival: Script) -> Script:
    """No library has a label-free method of ours, so the script is given our step."""

    def script(samples: list[Sample], rows: pd.DataFrame) -> Iterator[float]:
        for scan, truth, _ in samples:
            score = _dice(step(window(scan) if step in _WINDOWED else scan).pixels, truth)
            yield from [score] * rows["repeat"].nunique()
        yield from rival(samples, rows[rows["method"] != "qseg"])

    return script
