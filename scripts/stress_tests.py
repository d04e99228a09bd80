"""Try qseg's own label-free methods on changed scans, on healthy anatomy and on the wrong scans.

Usage: python scripts/stress_tests.py

It writes results/labelfree_stress.md. Beside the named datasets, it needs two folders of images/
and masks/ in the data folder: ct_volumes and cxr_tuberculosis.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import loky
import numpy as np
from scipy import ndimage

from qseg_bench.core import registry
from qseg_bench.core.errors import DataError
from qseg_bench.core.scan import Scan
from qseg_bench.datasets.locate import dataset_folder
from qseg_bench.imaging.boxes import as_volume, bounding_box
from qseg_bench.imaging.filters.resampling import resampled
from qseg_bench.imaging.morphology.binary import dilate
from qseg_bench.imaging.regions import pixel_size
from qseg_bench.io.reader import read_sample
from qseg_bench.metrics.overlap import count_overlap
from qseg_bench.steps.segmentation.chest import lung_opacities, rib_cage_lungs
from qseg_bench.steps.segmentation.tumour import flair_tumour, t1_tumour

OUT = Path(__file__).parents[1] / "results/labelfree_stress.md"
Pair = tuple[Scan, np.ndarray]  # a scan and its ground truth
STEPS = {
    "ct_volumes": lung_opacities,
    "medseg": lung_opacities,
    "brats2019": flair_tumour,
    "figshare": t1_tumour,
    "cxr_lungs": rib_cage_lungs,
    "cxr_tuberculosis": partial(rib_cage_lungs, heart=False),
}
MOST_WRONG_SCANS = 60  # of each dataset
CLEARANCE = 5.0  # mm between a part that counts as healthy and the nearest lesion


def cases(dataset: str) -> list:
    name = dataset if dataset in registry.names("dataset") else "folder"
    return registry.resolve("dataset", name).function().cases(dataset_folder(dataset)).cases


def read(dataset: str, number: int) -> Pair:
    scan, truth, _ = cases(dataset)[number].read()
    if dataset == "brats2019":  # most of the volume is blank
        box = bounding_box(scan.image > 0, 12)
        scan, truth = replace(scan, image=scan.image[box], region=None), truth[box]
    return replace(scan, region=None), truth


def thickened(scan: Scan, truth: np.ndarray, millimetres: float = 5) -> Pair | None:
    """Slices are averaged, as a scanner does for thick ones. Thicker slices stay as they are."""
    if truth.ndim == 2:
        return None
    count = min(round(len(truth) * scan.spacing[0] / millimetres), len(truth))
    shape, gap = (count, *truth.shape[1:]), scan.spacing[0] * len(truth) / count
    thick = replace(scan, image=resampled(scan.image, shape), spacing=(gap, *scan.spacing[1:]))
    return thick, resampled(truth, shape) >= 0.5


def noisy(scan: Scan, truth: np.ndarray) -> Pair:
    """Gaussian noise of 5% of the grey range, which is 60 to 70 HU in CT. A blank ground stays."""
    spread = 0.05 * np.ptp(np.percentile(scan.image, [1, 99]))
    noise = spread * np.random.default_rng(0).standard_normal(truth.shape, np.float32)
    return replace(scan, image=scan.image + noise * (scan.image != 0)), truth


def in_lung_window(scan: Scan, truth: np.ndarray) -> Pair | None:
    if not scan.hounsfield:
        return None
    image = np.interp(scan.image, (-1250, 250), (0, 255)).round().astype(np.uint8)
    return Scan(image, scan.spacing), truth


def warped(scan: Scan, truth: np.ndarray) -> Pair:
    """Turned by 8 degrees within the slices, and bent smoothly by about 1% of the image's side."""
    rows, columns = shape = truth.shape[-2:]
    y, x = np.indices(shape) - np.reshape([rows / 2, columns / 2], (2, 1, 1))
    cos, sin = np.cos(np.radians(8)), np.sin(np.radians(8))
    bends = np.random.default_rng(0).normal(0, 0.012 * rows, (2, 5, 5))
    points = [y * cos - x * sin + rows / 2, y * sin + x * cos + columns / 2]
    points = [each + resampled(bend, shape) for each, bend in zip(points, bends, strict=True)]

    def moved(volume: np.ndarray, order: int) -> np.ndarray:
        planes = as_volume(volume)
        moved = [ndimage.map_coordinates(p, points, order=order, mode="nearest") for p in planes]
        return np.reshape(moved, volume.shape)

    return replace(scan, image=moved(scan.image, 1)), moved(truth, 0)


def mirrored_half(scan: Scan, truth: np.ndarray) -> Pair | None:
    """The half that has no lesion, beside its mirror image."""
    body = as_volume(scan.image > np.mean(np.percentile(scan.image, [1, 90])))
    middle = round(np.nonzero(body.max(axis=0))[1].mean())
    width = min(middle, truth.shape[-1] - middle)
    for half in (np.s_[..., middle - width : middle], np.s_[..., : middle - 1 : -1]):
        image = scan.image[half][..., -width:]
        if truth[half].sum() * pixel_size(scan.spacing) < (0.5 if truth.ndim == 3 else 1e-9):
            image = np.concatenate([image, image[..., ::-1]], axis=-1)
            return replace(scan, image=image), np.zeros(image.shape, bool)
    return None


def warped_half(scan: Scan, truth: np.ndarray) -> Pair | None:
    return (pair := mirrored_half(scan, truth)) and warped(*pair)


def clear_slices(scan: Scan, truth: np.ndarray) -> Pair | None:
    """The slices above or below all lesions, whichever hold more of the organ: 150 mL or more."""
    if truth.ndim == 2:
        return None
    near = np.flatnonzero(dilate(truth, CLEARANCE, scan.spacing).any(axis=(1, 2)))
    image = max(scan.image[: near[0]], scan.image[near[-1] + 1 :], key=np.count_nonzero)
    if np.count_nonzero(image) * pixel_size(scan.spacing) < 150:
        return None
    return replace(scan, image=image), np.zeros(image.shape, bool)


CHANGES: dict[str, Callable[..., Pair | None]] = {
    "As it is": lambda *pair: pair,
    "5 mm slices": thickened,
    "Noise": noisy,
    "Lung window": in_lung_window,
    "Turned and bent": warped,
}
HEALTHY = {
    "Mirrored half": mirrored_half,
    "The same, turned and bent": warped_half,
    "Slices without a lesion": clear_slices,
}


def outcome(dataset: str, pair: Pair | None) -> tuple[float, float, float] | str | None:
    """The Dice, the mask's size, and its size over 1 cm from any lesion; or "refused"."""
    if pair is None:
        return None
    scan, truth = pair
    try:
        mask = STEPS[dataset](scan).pixels
    except DataError:
        return "refused"
    far = mask & ~dilate(truth, 10, scan.spacing) if dataset == "ct_volumes" else mask
    sizes = (np.count_nonzero(each) * pixel_size(scan.spacing) for each in (mask, far))
    return count_overlap(mask, truth).dice, *sizes


def outcomes(dataset: str, number: int) -> dict:
    pair = read(dataset, number)
    has_lesions = dataset in ("ct_volumes", "brats2019", "figshare")
    changes = CHANGES | (HEALTHY if has_lesions else {})
    return {name: outcome(dataset, change(*pair)) for name, change in changes.items()}


def is_refused(step: Callable, scan: Scan) -> bool:
    try:
        step(scan)
    except DataError:
        return True
    return False


def refusals(dataset: str) -> list[str]:
    """How many of a dataset's scans each step refuses."""
    if dataset in ("t1", "t1ce", "t2"):
        files = dataset_folder("brats2019").rglob(f"*_{dataset}.nii*")
        scans = [read_sample(path).scan for path in files]
    else:
        scans = [case.read().scan for case in cases(dataset)[:MOST_WRONG_SCANS]]
    own = getattr(STEPS.get(dataset), "func", STEPS.get(dataset))
    return [
        "" if step is own else f"{sum(is_refused(step, each) for each in scans)} of {len(scans)}"
        for step in (lung_opacities, rib_cage_lungs, flair_tumour, t1_tumour)
    ]


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def _dice_cell(found: list[dict], change: str) -> str:
    def dice(result: tuple | str) -> float:
        return 0.0 if result == "refused" else result[0]

    pairs = [(dice(each[change]), dice(each["As it is"])) for each in found if each[change]]
    if not pairs:
        return ""
    after, before = np.array(pairs).T
    if change == "As it is":
        return f"{after.mean():.3f}"
    refused = sum(each[change] == "refused" for each in found)
    cell = f"{after.mean() - before.mean():+.3f} ({max(after - before, key=abs):+.2f})"
    return cell + f", {refused} refused" * bool(refused)


def _size_cell(results: list, place: int = 1) -> str:
    sizes = [each[place] for each in results if each and each != "refused"]
    cell = f"{np.median(sizes):.1f} ({max(sizes):.0f}), n = {len(sizes)}" if sizes else ""
    return cell + f"; {results.count('refused')} refused" * ("refused" in results)


def sections(workers: loky.Executor) -> Iterator[str]:
    found = {d: list(workers.map(partial(outcomes, d), range(len(cases(d))))) for d in STEPS}
    yield "# Stress tests of the label-free methods\n"
    yield "`python scripts/stress_tests.py` wrote this.\n"
    yield (
        "## Changed scans\n\nThe mean Dice, and how each change moves it. The largest move of one "
        "case is in brackets. A refused scan counts as Dice 0.\n"
    )
    rows = [[d, str(len(f)), *(_dice_cell(f, c) for c in CHANGES)] for d, f in found.items()]
    yield _table(["Data", "Cases", *CHANGES], rows)
    yield (
        "## Healthy anatomy\n\nThe median size of the mask, with the largest in brackets: in mL, "
        "or in cm² for figshare. The anatomy is cut from patients, where their masks mark "
        "nothing. Slices that hold no lung are refused, as they should be.\n"
    )
    rows = [
        [d, *(_size_cell([each[name] for each in found[d]]) for name in HEALTHY)]
        for d in ("ct_volumes", "brats2019", "figshare")
    ]
    yield _table(["Data", *HEALTHY], rows)
    far = _size_cell([each["As it is"] for each in found["ct_volumes"]], 2)
    yield f"In the whole CT volumes, the mask over 1 cm from any lesion has {far}.\n"
    yield "## Wrong scans\n\nHow many scans of another kind each step refuses.\n"
    kinds = ["medseg", "cxr_lungs", "cxr_tuberculosis", "figshare", "histology", "t1", "t1ce", "t2"]
    rows = [[kind, *row] for kind, row in zip(kinds, workers.map(refusals, kinds), strict=True)]
    yield _table(["Data", "lung_opacities", "rib_cage_lungs", "flair_tumour", "t1_tumour"], rows)


if __name__ == "__main__":
    with loky.ProcessPoolExecutor(env={"OPENBLAS_NUM_THREADS": "1"}) as pool:
        OUT.write_text("\n".join(sections(pool)), encoding="utf-8")
