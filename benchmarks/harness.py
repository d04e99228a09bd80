"""Timing two things in turn, so that their ratio holds on a machine whose speed drifts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Ratio(NamedTuple):
    work: str
    peer: str
    ours: float  # seconds
    theirs: float
    target: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def margin(self) -> float:
        """Under 1 if the target is missed."""
        return self.ratio / self.target

    def __str__(self) -> str:
        verdict = "" if self.margin >= 1 else " **missed**"
        times = f"{_duration(self.ours)} | {self.peer} | {_duration(self.theirs)}"
        return f"| {self.work} | {times} | {self.ratio:,.1f}x | {self.target:g}x{verdict} |"


class Limit(NamedTuple):
    work: str
    measured: float
    limit: float
    unit: str

    @property
    def margin(self) -> float:
        return self.limit / self.measured if self.measured else float("inf")

    def __str__(self) -> str:
        verdict = "" if self.margin >= 1 else " **missed**"
        measured = f"{self.measured:,.0f}" if self.measured >= 100 else f"{self.measured:.3g}"
        return f"| {self.work} | {measured} {self.unit} | {self.limit:g} {self.unit}{verdict} |"


class Timing(NamedTuple):
    config: str
    cold: float
    warm: float
    python: float

    def __str__(self) -> str:
        return f"| `{self.config}` | {' | '.join(map(_duration, self[1:]))} |"


def worst(work: str, ratios: Iterable[Ratio]) -> Ratio:
    """One row for a piece of work on several inputs, which the ratios are named after."""
    least, *_, most = sorted([*ratios] * 2, key=lambda each: each.margin)
    return least._replace(work=f"{work}: {least.work} (at best {most.ratio:,.1f}x)")


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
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


# A child's peak memory starts at its parent's size, so a small process has to be the parent.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(arguments: Sequence[object], **environment: str) -> tuple[float, float]:
    """The seconds that a Python process takes, and the peak MB of it or its largest child."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    taken, peak = subprocess.check_output(command, env=os.environ | environment).split()
    return float(taken), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def qseg_process(arguments: Sequence[object], **environment: str) -> tuple[float, float]:
    return process(["-m", "qseg_bench", *arguments], **environment)


def fresh_run(*arguments: object, **environment: str) -> tuple[float, float]:
    """`qseg run` into an empty folder."""
    with tempfile.TemporaryDirectory() as out:
        return qseg_process(["run", *arguments, "--out", out], **environment)
