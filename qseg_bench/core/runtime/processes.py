"""Starting other processes cheaply, and ending them together with this one."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from qseg_bench.core.runtime import activity

Result = TypeVar("Result")
MEMORY_PER_WORKER = 1_000_000_000
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_PR_SET_PDEATHSIG = 1  # asks Linux to send a process a signal when its parent dies
_UNSAFE_TO_FORK = ("torch", "jax", "tensorflow")  # their thread pools do not survive it


def can_fork() -> bool:
    """Whether a child can start as a copy of this process, which saves it a second of imports."""
    is_alone = threading.active_count() == 1 and not sys.modules.keys() & {*_UNSAFE_TO_FORK}
    return sys.platform == "linux" and is_alone


def _free_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for path in map(Path, _MEMORY_LIMITS):
        with suppress(OSError, ValueError):  # no such control group, or no limit
            limits.append(int(path.read_text()))
    return min(limits)


def default_jobs() -> int:
    """One worker for each core within any CPU quota, but at most one for each GB of memory."""
    import loky

    return max(min(loky.cpu_count(), _free_memory() // MEMORY_PER_WORKER), 1)


def _exit_after(parent: int) -> None:
    # `os.getppid` would not do: on Windows, it keeps giving the id of a parent that has ended.
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def follow_parent(parent: int) -> None:
    """Make this process end when the one with this id does, and leave Ctrl-C to that one."""
    activity.forget()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # compiled code holds the GIL, and would keep a thread waiting
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


_calls: Sequence[Callable[[], Any]] = ()  # forked children inherit these, so none is pickled
_core_limits: list[int] = []


def _call(number: int) -> Any:
    return _calls[number]()


@contextmanager
def on_one_core() -> Iterator[None]:
    """Within the `with` block, this module starts no process."""
    _core_limits.append(1)
    try:
        yield
    finally:
        _core_limits.pop()


def _processes_for(jobs: int) -> int:
    jobs = min([jobs, *_core_limits])
    return min(jobs, default_jobs()) if jobs > 1 and can_fork() else 1


@contextmanager
def _started(calls: Sequence[Callable[[], Result]], processes: int) -> Iterator[Iterator[Result]]:
    global _calls
    if processes == 1:
        yield (call() for call in calls)
        return
    _calls, context = calls, multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(processes, len(calls)), context, follow_parent, (os.getpid(),))
    try:
        results, _calls = pool.map(_call, range(len(calls))), ()
        yield results
    except BrokenExecutor:
        raise OSError("a process died; out of memory?") from None
    finally:
        pool.shutdown(cancel_futures=True)


def results_of(
    calls: Sequence[Callable[[], Result]], work: str, jobs: int | None = None
) -> Iterator[Result]:
    """Make the calls in forked processes, or in this one where that is not possible.

    Parameters
    ----------
    calls
        Functions whose only effect is their result. The longest should come first.
    work
        What the calls do, for the display of progress.
    jobs
        The most processes to use. By default, one for each core.

    Yields
    ------
    object
        The results, in the order of the calls.
    """
    with _started(calls, _processes_for(min(len(calls), jobs or len(calls)))) as results:
        for done in range(len(calls)):
            with activity.doing(f"{work}: {done} of {len(calls)}" if calls[1:] else work):
                result = next(results)
            yield result


@contextmanager
def in_background(
    call: Callable[[], Result], jobs: int | None = None
) -> Iterator[Callable[[], Result]]:
    """Start the call in a forked process, and give a function that waits for its result.

    If there is no second core for it, or `jobs` is 1, that function makes the call itself.
    """
    with _started([call], _processes_for(jobs or 2)) as results:
        yield lambda: next(results)
