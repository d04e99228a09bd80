"""A survey of waits: every shipped config and every other command, cold, warm and ten times larger.

A config runs on phantoms with the options of its baseline, and with its report. "Ten times" has ten
times the repeats for a config, and ten times the pixels, images or rows for another command.
"""

import json
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.harness import ROOT, Row, in_seconds, python_seconds, qseg_seconds
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.experiment.config import yaml_text

PATIENT = 4242  # no config or test uses this phantom
# The second call in a process, as in a notebook.
_IN_PYTHON = """
import time, qseg_bench as q
for out in ("out/a", "out/b"):
    started = time.perf_counter()
    {call}
print(time.perf_counter() - started)
"""
Entry = tuple[str, str, str, str]  # a title, the command, the command at ten times, the Python call


def _write_inputs(folder: Path) -> None:
    planes = np.array([chest_slice(PATIENT, k / 29, 512)[0] for k in range(30)])
    for size, copies in (("small", 1), ("large", 10)):
        volume = nibabel.Nifti1Image(
            planes.repeat(copies, axis=0).T, np.diag([0.7, 0.7, 10 / copies, 1])
        )
        nibabel.save(volume, folder / f"{size}.nii.gz")
        side = round(512 * copies**0.5)
        grey = np.interp(chest_slice(PATIENT, 0.5, side)[0], (-1250, 250), (0, 255))
        Image.fromarray(grey.astype(np.uint8)).save(folder / f"{size}.png")
        names = ["case", "method", "repeat"]
        keys = pd.MultiIndex.from_product(
            [range(20 * copies), list("abcdefghij"), range(30)], names=names
        )
        scores = np.random.default_rng(0).normal(20, 1, len(keys))
        pd.DataFrame({"psnr": scores}, keys).to_csv(folder / f"{size}.csv")
        claims = {"image": "small", "thresholds": np.arange(100 * copies) % 10 + 1, "psnr": 9.0}
        pd.DataFrame(claims).to_csv(folder / f"{size}_claims.csv", index=False)


def _commands() -> Iterator[Entry]:
    def entry(title: str, command: str, call: str) -> Entry:
        return title, command.format("small"), command.format("large"), call

    for method in ("otsu", "ffqoak", "sufacso", "fwlicm", "qda"):
        command = f"segment {{}}.png --method {method} --out out/labels.png"
        yield entry(
            f"segment --method {method}, 512x512", command, f"q.segment('small.png', '{method}')"
        )
    for method, config in (
        ("qseg", "labelfree_ct"),
        ("ffqoak", "ffqoak_covid"),
        ("sufacso", "sufacso_ct"),
    ):
        command = f"segment {{}}.nii.gz --method {method} --config {config} --out out/labels.nii.gz"
        call = f"q.segment('small.nii.gz', '{method}', config='{config}')"
        yield entry(f"segment --method {method}, 512x512x30", command, call)
    yield entry(
        "optimum, 512x512",
        "optimum {}.png --objective otsu,kapur --thresholds 2,4,10",
        "q.optimum('small.png', 'otsu,kapur', [2, 4, 10])",
    )
    yield entry(
        "audit, 100 claims",
        "audit {}_claims.csv --images small.png",
        "q.audit('small_claims.csv', images='small.png')",
    )
    yield entry("compare, 6,000 rows", "compare {}.csv", "q.compare('small.csv')")
    yield entry(
        "report --paper, 6,000 rows",
        "report {}.csv --paper --out out",
        "q.write_report('small.csv', paper=True, out=out)",
    )
    for command in ("list steps", "init out/study", "data check medseg"):
        yield command, command, "", ""


def _configs() -> Iterator[Entry]:
    for path in sorted(ROOT.glob("results/baselines/*.phantom.json")):
        baseline = json.loads(path.read_bytes())
        _, _, config, *words = shlex.split(baseline["command"])
        options: dict = {"set": {}}
        for flag, value in zip(words[::2], words[1::2], strict=False):  # --phantom comes last
            if flag == "--set":
                key, _, text = value.partition("=")
                options["set"][key] = yaml_text.parse(text, key)
            else:
                options[flag[2:]] = int(value) if value.isdigit() else value
        command = shlex.join(["run", config, *words, "--out", "out"])
        call = f"q.run({config!r}, phantom=True, out=out, **{options!r})"
        yield f"run {config}", command, f"{command} --repeats {10 * baseline['repeats']}", call


def _times(folder: Path, cache: Path, command: str, larger: str, call: str) -> list[float | None]:
    def taken(text: str) -> float:
        return qseg_seconds(shlex.split(text), folder, QSEG_CACHE=cache)

    times = [taken(command), taken(command), taken(larger) if larger else None]
    if not call:
        return [*times, None]
    python_seconds(["-W", "ignore", "-c", _IN_PYTHON.format(call=call)], folder, QSEG_CACHE=cache)
    return [*times, float((folder / "stdout.txt").read_text().split()[-1])]


def rows() -> Iterator[Row]:
    yield ["Command", "First time", "Later", "Ten times the size", "Again in Python"]
    with tempfile.TemporaryDirectory() as scratch:
        _write_inputs(folder := Path(scratch))
        for number, (title, *forms) in enumerate([*_commands(), *_configs()]):
            times = _times(folder, folder / f"cache{number}", *forms)
            yield [f"`{title}`", *("" if each is None else in_seconds(each) for each in times)]
