"""Starting other processes cheaply, and ending them together with this one."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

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
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # compiled code holds the GIL, and would keep a thread waiting
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


_calls: Sequence[Callable[[], Any]] = ()  # forked children inherit these, so none is pickled


def _call(number: int) -> Any:
    return _calls[number]()


def results_of(calls: Sequence[Callable[[], Result]], jobs: int | None = None) -> list[Result]:
    """Make the calls in forked processes, or in this one where that is not possible.

    Parameters
    ----------
    calls
        Functions whose only effect is their result. The longest should come first.
    jobs
        The most processes to use. By default, one for each core.

    Returns
    -------
    list
        The results, in the order of the calls.
    """
    global _calls
    jobs = min(jobs or default_jobs(), len(calls))
    if jobs < 2 or not can_fork():
        return [call() for call in calls]
    _calls, context = calls, multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(jobs, context, follow_parent, (os.getpid(),))
    try:
        return list(pool.map(_call, range(len(calls))))
    except BrokenExecutor:
        raise OSError("a process died; out of memory?") from None
    finally:
        pool.shutdown(cancel_futures=True)
        _calls = ()
