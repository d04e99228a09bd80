"""Running tasks in worker processes, each of which stays with one file for as long as it can."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path

import loky
from threadpoolctl import threadpool_limits

from qseg_bench.experiment.scoring import score_case
from qseg_bench.experiment.tasks import Outcome, Task

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def default_jobs() -> int:
    """The cores that this process may use, within any container's quota."""
    return loky.cpu_count()


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_follow_parent, args=(parent,), daemon=True).start()
    gc.freeze()  # the collector need not walk numba's modules again and again


def _new_worker() -> loky.ProcessPoolExecutor:
    # Unlike multiprocessing's, loky's workers are safe with threads and need no __main__ guard.
    return loky.ProcessPoolExecutor(
        1, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )


class _Queue:
    """Tasks by the files that they read, since a worker keeps its last volume in memory."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._by_files: dict[tuple[Path, ...], deque[Task]] = {}
        for task in tasks:
            self._by_files.setdefault(task.case.files, deque()).append(task)
        self._untouched = deque(self._by_files)

    def take(self, after: Task | None) -> Task | None:
        if after is not None and after.case.files in self._by_files:
            files = after.case.files
        elif self._untouched:
            files = self._untouched.popleft()
        elif self._by_files:
            files = max(self._by_files, key=lambda each: len(self._by_files[each]))
        else:
            return None
        task = self._by_files[files].popleft()
        if not self._by_files[files]:
            del self._by_files[files]
        return task


def execute(tasks: Sequence[Task], jobs: int) -> Generator[tuple[Task, Outcome], None, None]:
    """Each task's outcome, as it finishes. With one job, it all runs in this process."""
    queue = _Queue(tasks)
    if min(jobs, len(tasks)) <= 1:
        task = None
        with threadpool_limits(1):  # as in a worker: sums over threads would differ in rounding
            while task := queue.take(task):
                yield task, score_case(task)
        return

    # One executor a worker: a death then loses one known task, which gets a second try.
    workers = [_new_worker() for _ in range(min(jobs, len(tasks)))]
    running: dict[Future[Outcome], tuple[int, Task, bool]] = {}

    def submit(lane: int, task: Task | None, is_retry: bool = False) -> None:
        if task is not None:
            running[workers[lane].submit(score_case, task)] = lane, task, is_retry

    try:
        for lane in range(len(workers)):
            submit(lane, queue.take(None))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                lane, task, was_retry = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenExecutor:
                    workers[lane] = _new_worker()
                    if not was_retry:
                        submit(lane, task, is_retry=True)
                        continue
                    outcome = Outcome().fail(task.jobs, "the worker died twice; out of memory?")
                submit(lane, queue.take(task))
                yield task, outcome
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)
