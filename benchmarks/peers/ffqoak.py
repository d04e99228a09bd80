"""The FFQOAK experiment as a NiaPy script: ffqoak.py MEDSEG_FOLDER REPEATS METHODS OUT.csv

NiaPy's particle swarm stands in for the searches that it lacks. Only the MSE is scored.
"""

import csv
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import nibabel
import numpy as np
from scipy import signal

from benchmarks.peers import swarms

ALGORITHMS = dict.fromkeys(("psok", "dpsok", "acok", "ffqoak"), "ParticleSwarmAlgorithm")
ALGORITHMS["gak"] = "GeneticAlgorithm"


def one_slice(repeats: int, methods: list[str], image: np.ndarray) -> list[tuple[str, float]]:
    with np.errstate(all="ignore"):
        smooth = np.nan_to_num(signal.wiener(swarms.windowed(image).astype(float), 3))
    values, weights = swarms.histogram(swarms.equalized(smooth.round().astype(np.uint8)))
    cost, rows = partial(swarms.squared_error, values, weights), []
    for seed in range(repeats):
        start = cost(swarms.lloyd(values, weights, 3, seed))
        for method in methods:
            error = start
            if method in ALGORITHMS:
                error = min(
                    start, swarms.search(ALGORITHMS[method], cost, 3, values, 2020, seed)[1]
                )
            rows.append((method, error / image.size))
    return rows


if __name__ == "__main__":
    folder, repeats, methods, out = sys.argv[1:]
    slices = np.asarray(nibabel.load(next(Path(folder).glob("tr_im.*"))).dataobj).T
    with Pool(2) as pool, Path(out).open("w") as file:
        file.write("method,mse\n")
        for rows in pool.imap(partial(one_slice, int(repeats), methods.split(",")), slices):
            csv.writer(file).writerows(rows)
