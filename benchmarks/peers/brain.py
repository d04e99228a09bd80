"""The brain tumour pipeline on SimpleITK: brain.py FOLDER

It runs the cases of ours.csv, each for as many iterations as qseg took.
"""

import csv
import sys
from pathlib import Path

import ckwrap
import nibabel
import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from benchmarks.peers.common import equalized, histogram, write_scores


def box_of(mask: np.ndarray) -> tuple[slice, ...]:
    [box] = ndimage.find_objects(mask.view(np.uint8))
    return tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)


def itk(array: np.ndarray) -> sitk.Image:
    return sitk.GetImageFromArray(array.astype(np.uint8 if array.dtype == bool else np.float32))


def itk_level_set(start: np.ndarray, g: np.ndarray, iterations: int) -> np.ndarray:
    """ITK's shape detection solves the same equation, also on a sparse field."""
    phi = sitk.ShapeDetectionLevelSet(itk(0.5 - start), itk(g), 0, 2.2, 1.0, iterations)
    return sitk.GetArrayFromImage(phi) < 0


def itk_seeds(rough: np.ndarray, image: np.ndarray, median: float, step: float) -> np.ndarray:
    cores = sitk.BinaryErode(itk(rough), [round(3 / step)] * 3) & itk(image > 1.25 * median)
    labels = sitk.GetArrayFromImage(sitk.ConnectedComponent(cores))
    if not (inside := labels > 0).any():
        return inside
    sizes = np.bincount(labels[inside]).clip(1)
    contrast = (np.bincount(labels[inside], image[inside]) / sizes - median).clip(0)
    weight = sizes * contrast**2
    seeds = ((contrast >= 0.8 * contrast[weight.argmax()]) & (weight >= weight.max() / 50))[labels]
    return seeds & (image >= np.quantile(image[seeds], 0.25))


def itk_hd95(one: np.ndarray, other: np.ndarray) -> float:
    box = box_of(one | other)
    rims = [sitk.BinaryContour(itk(mask[box])) for mask in (one, other)]
    maps = [sitk.SignedMaurerDistanceMap(rim, squaredDistance=False) for rim in rims]
    return max(
        np.percentile(np.abs(sitk.GetArrayFromImage(to))[sitk.GetArrayFromImage(rim) > 0], 95)
        for rim, to in zip(rims, maps[::-1], strict=True)
    )


class Head:
    """A scan after preprocessing, cut to the brain's box. Pixels are `step` mm apart."""

    def __init__(
        self, image: np.ndarray, region: np.ndarray, truth: np.ndarray, step: float
    ) -> None:
        box = box_of(region)
        self.region, self.truth, self.step = region[box], truth[box], step
        self.truth_size = np.count_nonzero(truth)
        image = image[box].astype(np.float32) * self.region
        image = (255 * image / np.quantile(image[self.region], 0.999)).clip(0, 255)
        smooth = sitk.GradientAnisotropicDiffusion(itk(image), 0.0625, 1.5, 1, 10)
        self.image = sitk.GetArrayFromImage(smooth)
        self.gradient = sitk.GetArrayFromImage(sitk.GradientMagnitude(smooth))
        levels = self.image[self.region].clip(0, 255).round().astype(np.uint8)
        self.equalized, self.median = equalized(levels), float(np.median(levels))

    def _differences(self, seed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = self.image[seed].mean()
        difference = np.abs(self.image - mean)
        return difference, difference > (mean - self.median) / 2

    def scores(self, centres: np.ndarray, iterations: int) -> tuple[float, float]:
        """Dice and HD95 of the contour that starts from the brightest cluster."""
        rough, reach = self.region.copy(), 6 / self.step
        rough[self.region] = self.equalized > np.sort(centres)[-2:].mean()
        seeds = itk_seeds(rough, self.image, self.median, self.step)
        if not (seeds.any() and self.truth.any()):
            return 0.0, np.inf
        speed = itk(1e-6 + (self.region & ~self._differences(seeds)[1]))
        times = sitk.FastMarching(speed, np.argwhere(seeds)[:, ::-1].tolist(), 1, reach)
        start = sitk.GetArrayFromImage(times) <= reach
        g = self.region / (1 + 2 * (self.gradient + np.multiply(*self._differences(start))))
        filled = sitk.BinaryFillhole(itk(itk_level_set(start, g, iterations)))
        mask = sitk.GetArrayFromImage(filled) > 0
        dice = 2 * np.count_nonzero(mask & self.truth) / (np.count_nonzero(mask) + self.truth_size)
        return dice, itk_hd95(mask, self.truth)


def one_case(row: dict[str, str]) -> list[dict]:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    paths = (
        next(Path(sys.argv[1]).rglob(f"{row['case']}_{kind}.nii*")) for kind in ("flair", "seg")
    )
    image, truth = (np.asarray(nibabel.load(path).dataobj).T for path in paths)
    head = Head(image, image != 0, truth > 0, 1.0)
    values, weights = histogram(head.equalized)
    centres = ckwrap.ckmeans(values, 4, weights).centers
    dice, hd95 = head.scores(centres, int(float(row["iterations"])))
    return [{"case": row["case"], "dice": dice, "hd95": hd95}]


if __name__ == "__main__":
    write_scores(one_case, list(csv.DictReader(Path("ours.csv").read_text().splitlines())))
