"""FWLICM beside a vectorised NumPy version, and the phantom run of the classifiers."""

import tempfile

import numpy as np
from PIL import Image

from benchmarks.harness import Limit, qseg_process, race, real_data
from qseg_bench.datasets.files import entries
from qseg_bench.datasets.pictures import read_picture
from qseg_bench.datasets.radiograph_phantom import radiograph
from qseg_bench.imaging.local_fuzzy import local_fuzzy_cmeans

SIDE, ITERATIONS = 512, 50
SHIFTS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def numpy_fwlicm(image, centres):
    """Whole-array operations on views, with the neighbours' weights computed once."""
    x, v = image.astype(float), centres[:, None, None]
    views = [np.s_[..., 1 + dy : SIDE + 1 + dy, 1 + dx : SIDE + 1 + dx] for dy, dx in SHIFTS]
    padded, weights = np.pad(x, 1), []
    for view, shift in zip(views, SHIFTS, strict=True):
        low, high = np.minimum(x, padded[view]), np.maximum(x, padded[view])
        similarity = np.divide(low, high, out=np.ones_like(x), where=high > 0)
        weights.append(similarity / (1 + np.hypot(*shift)))
    u = 1 / ((x - v) ** 2 + 1e-9)
    u /= u.sum(axis=0)
    dissent = np.zeros((len(v), SIDE + 2, SIDE + 2))
    for _ in range(ITERATIONS):
        distance = (x - v) ** 2
        dissent[:, 1:-1, 1:-1] = (1 - u) ** 2 * distance
        for view, weight in zip(views, weights, strict=True):
            distance += weight * dissent[view]
        new = 1 / (distance + 1e-9)
        new /= new.sum(axis=0)
        change, u = np.abs(new - u).max(), new
        mass = (u * u).reshape(len(v), -1)
        v = (mass @ x.ravel() / mass.sum(axis=1))[:, None, None]
        if change == 0:
            break
    return u


def measure():
    folder = real_data("cxr_lungs")
    image = radiograph(1, 1, True).scan.image
    if folder:
        image = read_picture(entries(folder / "images")[0])
    image = np.array(Image.fromarray(image).resize((SIDE, SIDE)))
    region, centres = np.ones(image.shape, bool), np.array([70.0, 120.0, 180.0])

    def ours():
        return local_fuzzy_cmeans(image, region, centres, True, -1, ITERATIONS).memberships

    assert np.abs(ours() - numpy_fwlicm(image, centres)).max() < 1e-3
    yield race(
        f"FWLICM, 512x512, 3 clusters, {ITERATIONS} iterations",
        ours,
        "NumPy, float64",
        lambda: numpy_fwlicm(image, centres),
        10,
    )

    with tempfile.TemporaryDirectory() as out:
        command = ["run", "wsca_rmdl_deepcovid", "--phantom", "--jobs", 2, "--out", out]
        seconds, megabytes = qseg_process(command)
    yield Limit("wsca_rmdl_deepcovid on phantoms, two workers", seconds, 180, "s")
    yield Limit("wsca_rmdl_deepcovid on phantoms, largest process", megabytes, 3000, "MB")
