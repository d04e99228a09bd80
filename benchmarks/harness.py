"""Timing two things in turn, so that their ratio holds on a machine whose speed drifts."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Ratio(NamedTuple):
    work: str
    peer: str
    ours: float  # seconds
    theirs: float
    target: float

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "met" if ratio >= self.target else "MISSED"
        times = f"{_duration(self.ours)} | {self.peer} {_duration(self.theirs)}"
        return f"| {self.work} | {times} | {ratio:.1f}x | {self.target:g}x {verdict} |"


class Limit(NamedTuple):
    work: str
    measured: float
    limit: float
    unit: str

    def __str__(self) -> str:
        verdict = "met" if self.measured <= self.limit else "MISSED"
        limit = f"under {self.limit:g} {self.unit} {verdict}"
        return f"| {self.work} | {self.measured:.3g} {self.unit} | | | {limit} |"


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def seconds(work: Callable[[], object], at_least: float = 0.05) -> float:
    """The mean time of as many calls as fill `at_least` seconds."""
    calls, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < at_least or not calls:
        work()
        calls += 1
    return elapsed / calls


def race(
    work: str,
    ours: Callable[[], object],
    peer: str,
    theirs: Callable[[], object],
    target: float,
    rounds: int = 5,
) -> Ratio:
    """The best of `rounds` turns each. Ours is called once before, to compile it."""
    ours()
    times = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    return Ratio(work, peer, min(t[0] for t in times), min(t[1] for t in times), target)


def real_data(name: str) -> Path | None:
    folder = Path(os.environ.get("QSEG_DATA", ""), name)
    if "QSEG_DATA" in os.environ and folder.is_dir():
        return folder.absolute()
    print(f"Skipped: work that needs $QSEG_DATA/{name}", file=sys.stderr)
    return None


def qseg_process(arguments: Sequence[object], **environment: str) -> tuple[float, float]:
    """The seconds that a `qseg` command takes, and the peak MB of its largest process."""
    command = [sys.executable, "-m", "qseg_bench", *map(str, arguments)]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - started, megabytes
