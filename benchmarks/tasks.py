"""Whole tasks that users do, by a qseg command and by a script on the fastest libraries.

Both sides are whole processes on the same cores. They start from the same files and end with
scores on disk. Each runs twice, in turn, and its better time counts. Their scores must agree.
"""

import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.harness import (
    CORES,
    Row,
    beside_target,
    in_seconds,
    python_seconds,
    qseg_seconds,
    real_data,
)
from qseg_bench.datasets.standard_images import StandardImages

TARGET, TURNS = 10, 2
RUN = f"--no-report --jobs {CORES} --out out --set tables={{}} --set claims=null"
GREY_IMAGES = [StandardImages.home / f"{name}.png" for name in ("camera", "moon", "brick", "grass")]


class Agreement(NamedTuple):
    """The two sides' scores are paired by `keys`. Of several with one key, the median counts."""

    keys: list[str]
    scores: list[str]
    limit: float
    is_relative: bool = False

    def checked(self, ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
        own, other = (each.groupby(self.keys)[self.scores].median() for each in (ours, theirs))
        assert len(other) == len(own), "the two sides did different work"
        gaps = (other - own).abs() / (own.abs() if self.is_relative else 1)
        largest = gaps.to_numpy().max()
        assert largest <= self.limit, gaps
        within = f"{100 * largest:.1g}%" if self.is_relative else f"{largest:.1g}"
        said = "equal" if largest < 1e-9 else f"within {within}"
        return f"{', '.join(self.scores)} of each {' and '.join(self.keys)}: {said}"


class SampleAgreement(NamedTuple):
    """For a script that makes only a few random runs: their median must be typical of our runs."""

    keys: list[str]
    score: str

    def checked(self, ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
        own, other = ours.groupby(self.keys)[self.score], theirs.groupby(self.keys)[self.score]
        median, rounding = other.median(), 1e-9 * other.median().abs()
        is_typical = median.between(own.quantile(0.1) - rounding, own.quantile(0.9) + rounding)
        assert is_typical.all(), median[~is_typical]
        return (
            f"median {self.score}: within the middle 80% of our runs, on all {len(median)} problems"
        )


class Task(NamedTuple):
    title: str
    command: str  # qseg's
    scripts: dict[str, str]  # the module in peers/ and its arguments, by the name of the peer
    agreement: Agreement | SampleAgreement
    prepare: Callable[[Path], None] = lambda folder: None
    share: int = 1  # the script does one in so many of the repeats, and its work is scaled up


def _write_results_table(folder: Path) -> None:
    keys = pd.DataFrame(product(range(200), "abcdefghij", range(30)))
    table = keys.set_axis(["case", "method", "repeat"], axis=1)
    table = table.assign(case="image" + table["case"].astype(str))
    table["psnr"] = np.random.default_rng(0).normal(20, 1, len(table))
    table.to_csv(folder / "results.csv", index=False)


def _tasks() -> Iterator[Task]:
    medseg, brats, lungs = (
        shlex.quote(str(real_data(name))) for name in ("medseg", "brats2019", "cxr_lungs")
    )
    images = shlex.join(map(str, GREY_IMAGES))
    yield Task(
        "Thresholding study: 10 optimizers, 1 image, 4,500 runs",
        f"run threshold_study --limit 1 {RUN} "
        "--methods gwo,woa,hho,sma,sca,pso,abc,de,lshade,cmaes",
        {"mealpy, piq": f"threshold_study {shlex.quote(str(GREY_IMAGES[0]))}"},
        SampleAgreement(["cost", "thresholds"], "objective"),
        share=30,
    )
    yield Task(
        "PSO clustering of 65 CT slices, 30 repeats",
        f"run ffqoak_medseg --methods psok --set shared.start=random --set metrics=mse {RUN}",
        {
            "pyswarms": f"pso_clustering {medseg} pyswarms",
            "NumPy, all repeats at once": f"pso_clustering {medseg} numpy",
        },
        Agreement(["slice"], ["mse"], 0.005, is_relative=True),
    )
    yield Task(
        "Level sets on 4 BraTS volumes",
        "run qda_brats --limit 4 --repeats 1 --methods exact --set metrics=[dice,hd95,iterations] "
        f"--set preprocess=[strip_skull,stretch,diffuse,keep_guide,equalize] {RUN}",
        {"SimpleITK": f"brain {brats}"},
        Agreement(["case"], ["dice"], 0.05),
    )
    yield Task(
        "FWLICM and FLICM on 32 radiographs",
        "run fwlicm_lungs --methods fwlicm,flicm --set metrics=dice --set shared.keep=outline "
        f"--set 'preprocess=[window,chest_roi,{{laplacian: {{mode: smooth}}}}]' {RUN}",
        {"NumPy, SciPy": f"local_fuzzy {lungs}"},
        Agreement(["case", "method"], ["dice"], 0.02),
    )
    yield Task(
        "Otsu's 4 best thresholds of 4 images, with scores",
        f"optimum {images} --thresholds 4 --format csv",
        {"scikit-image, piq": f"optimum {images}"},
        Agreement(["image"], ["psnr", "ssim", "fsim"], 0.001),
    )
    yield Task(
        "Rank-sum tests on a table of 60,000 results",
        "compare results.csv --per-case --against a --format csv",
        {"pandas, SciPy": "rank_sums"},
        Agreement(["case", "method"], ["p"], 1e-9),
        _write_results_table,
    )


def _race(task: Task, folder: Path) -> Iterator[Row]:
    task.prepare(folder)
    words, times = shlex.split(task.command), {name: [] for name in ["qseg", *task.scripts]}
    agreed = {}
    for _ in range(TURNS):
        times["qseg"].append(qseg_seconds(words, folder))
        # The level set's script reads how many iterations to run from this file.
        shutil.copy(
            folder / ("out/runs.csv" if words[0] == "run" else "stdout.txt"), folder / "ours.csv"
        )
        for peer, script in task.scripts.items():
            module, *arguments = shlex.split(script)
            taken = python_seconds(["-m", f"benchmarks.peers.{module}", *arguments], folder)
            theirs = pd.read_csv(folder / "out/scores.csv")
            if task.share > 1:  # its start is paid once, and only its searches are scaled up
                taken += (task.share - 1) * theirs["seconds"].sum() / CORES
            times[peer].append(taken)
            agreed[peer] = task.agreement.checked(pd.read_csv(folder / "ours.csv"), theirs)
    ours = min(times["qseg"])
    for peer in task.scripts:
        theirs_time = in_seconds(min(times[peer])) + " (scaled up)" * (task.share > 1)
        ratio = beside_target(min(times[peer]) / ours, TARGET)
        yield [task.title, in_seconds(ours), peer, theirs_time, ratio, agreed[peer]]


def rows() -> Iterator[Row]:
    yield ["Task", "qseg", "Script on", "Its time", "Ratio", "Same answer"]
    for task in _tasks():
        with tempfile.TemporaryDirectory() as folder:
            yield from _race(task, Path(folder))
