"""The clock by which steps are timed. It leaves out compiling and other one-off work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """Adds up the time spent inside its `with` blocks, which may be nested."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0
        self._entered = 0.0

    def __enter__(self) -> None:
        if self._depth == 0:
            self._entered = time.perf_counter()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._entered


compile_timer, _pauses = Stopwatch(), Stopwatch()


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Leave out of the timings work that a worker does only once, such as importing a library."""
    with _pauses:
        yield


@contextmanager
def compiling() -> Iterator[None]:
    """Count the time as spent on compiling, or on loading compiled code."""
    with compile_timer, _pauses:
        yield


def add_to_clock(seconds: float) -> None:
    """Move the time of shared work from the step that happened to do it to the one that owns it."""
    _pauses.seconds -= seconds


def working_clock() -> float:
    """A clock, in seconds, that stands still while numba compiles or loads a kernel."""
    return time.perf_counter() - _pauses.seconds
