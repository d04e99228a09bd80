"""The commands as whole processes: start-up, compiling, scaling, memory and the runner's cost."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.harness import Limit, Ratio, fresh_run, qseg_process, real_data
from benchmarks.inputs import chest, in_kind, volume


def _least(*arguments: object) -> float:
    return min(qseg_process(arguments)[0] for _ in range(3))


def _work(run: Path) -> dict[str, float]:
    return json.loads((run / "run.json").read_text())["work"]


def starting(scratch: Path) -> Iterator[Limit]:
    yield Limit("`qseg --help`", _least("--help"), 0.3, "s")
    for turn, limit in (("first", 20), ("second", 1)):
        command = ["run", "ffqoak_covid", "--phantom", "--out", scratch / turn]
        qseg_process(command, QSEG_CACHE=str(scratch / "cache"))
        compiling = _work(scratch / turn)["compile_seconds"]
        yield Limit(
            f"Compiling or loading kernels in the {turn} `make demo`", compiling, limit, "s"
        )
    Image.fromarray(in_kind(chest(512)[0], "8-bit")).save(scratch / "slice.png")
    for method in ("exact", "ffqoak", "sufacso", "fwlicm", "qda"):
        command = ["segment", scratch / "slice.png", "--method", method, "--out", scratch / "y.png"]
        yield Limit(f"`qseg segment --method {method}`, 512x512, warm", _least(*command), 2, "s")


def _write_cases(folder: Path, count: int) -> Path:
    hu, _, infection = chest(512)
    for kind in ("images", "masks"):
        (folder / kind).mkdir(parents=True)
    for n in range(count):
        Image.fromarray(in_kind(np.roll(hu, n), "8-bit")).save(folder / f"images/{n}.png")
        Image.fromarray(np.roll(infection, n)).save(folder / f"masks/{n}.png")
    return folder


def _on_folder(folder: Path, *options: object) -> tuple[float, float]:
    on = ["--set", "dataset=folder", "--data", folder]
    return fresh_run("ffqoak_medseg", *on, "--no-report", *options)


def scaling(scratch: Path) -> Iterator[Ratio | Limit]:
    one, few, many = (_write_cases(scratch / str(count), count) for count in (1, 60, 600))
    (short, small), (long, large) = (_on_folder(each, "--jobs", 1) for each in (few, many))
    yield Limit("Time for ten times the cases", long / short, 11, "x")
    yield Limit("Memory for ten times the cases, the results included", large / small, 2, "x")
    for folder, repeats, name in ((few, 600, "60 cases"), (one, 36_000, "one case")):
        alone, both = (_on_folder(folder, "--repeats", repeats, "--jobs", n)[0] for n in (1, 2))
        yield Ratio(f"Two workers: {name}, {repeats:,} repeats", "one worker", both, alone, 1.8)

    for kind, array in zip(("images", "masks"), volume(), strict=True):
        (scratch / "volume" / kind).mkdir(parents=True)
        stored = nibabel.Nifti1Image(array.astype(np.int16).T, np.eye(4))
        nibabel.save(stored, scratch / f"volume/{kind}/x.nii")
    _on_folder(scratch / "volume", "--jobs", 2, "--repeats", 1)  # to compile
    _, megabytes = _on_folder(scratch / "volume", "--jobs", 2, "--save-masks")
    yield Limit("Memory of a worker, FFQOAK on a 512x512x300 volume", megabytes, 600, "MB")


def on_medseg(scratch: Path) -> Iterator[Limit]:
    run = scratch / "medseg"
    command = ["run", "ffqoak_medseg", "--no-report", "--out", run]
    qseg_process([*command, "--jobs", 1])
    rows, work = pd.read_csv(run / "runs.csv"), _work(run)
    rest = 1 - (rows["seconds"].sum() + work["compile_seconds"]) / work["seconds"]
    yield Limit("`ffqoak_medseg`: running time outside the methods' steps", 100 * rest, 20, "%")
    yield Limit("`ffqoak_medseg`: a fully stored rerun", _least(*command), 2, "s")
    yield Limit("`qseg report` of that run", qseg_process(["report", run])[0], 10, "s")
    yield Limit("Its report.html", (run / "report.html").stat().st_size / 1e6, 10, "MB")

    record = json.loads((run / "run.json").read_text())
    copies = -(-1_000_000 // len(rows))
    rows = pd.concat(rows.assign(repeat=rows["repeat"] + 30 * n) for n in range(copies))
    rows.to_csv(run / "runs.csv", index=False)
    (run / "run.json").write_text(json.dumps(record | {"rows": len(rows)}))
    seconds, megabytes = qseg_process(["compare", run])
    yield Limit("`qseg compare` on a million rows", seconds, 10, "s")
    yield Limit("`qseg compare` on a million rows, memory", megabytes, 1000, "MB")


def measure() -> Iterator[Ratio | Limit]:
    for part in [starting, scaling, *[on_medseg] * bool(real_data("medseg"))]:
        with tempfile.TemporaryDirectory() as scratch:
            yield from part(Path(scratch))
