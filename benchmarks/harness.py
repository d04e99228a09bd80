"""Timing whole processes, in turn, so that their ratio holds on a machine whose speed drifts."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORES = 2  # on both sides of a comparison
Row = list[str]  # of a table; the first holds the headings


def real_data(name: str) -> Path:
    folder = Path(os.environ.get("QSEG_DATA", ""), name).absolute()
    if not folder.is_dir():
        sys.exit(f"The benchmarks need real scans: set QSEG_DATA to a folder that holds {name}/")
    return folder


def python_seconds(arguments: Sequence[object], folder: Path, **environment: object) -> float:
    """Time a Python process in a folder. Its output goes to stdout.txt, and it may fill out/."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    settings = os.environ | {"PYTHONPATH": str(ROOT), "QSEG_DATA": str(real_data(""))}
    settings |= {name: str(value) for name, value in environment.items()}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with (folder / "stdout.txt").open("w") as output:
        subprocess.run(command, stdout=output, cwd=folder, env=settings, check=True)
    return time.perf_counter() - started


def qseg_seconds(arguments: Sequence[object], folder: Path, **environment: object) -> float:
    return python_seconds(["-m", "qseg_bench", *arguments], folder, **environment)


def in_seconds(seconds: float) -> str:
    if seconds < 0.05:
        return "under 0.1 s"
    return f"{seconds:,.0f} s" if seconds >= 20 else f"{seconds:.1f} s"


def beside_target(ratio: float, target: float) -> str:
    return f"{ratio:.1f}x" + f" (**misses** {target:g}x)" * bool(ratio < target)
