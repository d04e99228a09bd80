"""Running tasks in worker processes, each of which stays with one file for as long as it can."""

import gc
import multiprocessing
import os
import pickle
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from qseg_bench.core import registry
from qseg_bench.core.compiled import COMPILING
from qseg_bench.core.machine_code.disk_cache import expecting
from qseg_bench.core.plugins.reading import Plugin
from qseg_bench.core.runtime import activity, processes
from qseg_bench.experiment.execution.coming_searches import coming_searches
from qseg_bench.experiment.execution.scoring import score_case
from qseg_bench.experiment.execution.tasks import Outcome, Task

Outcomes = Generator[tuple[Task, Outcome], None, None]
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def packed(task: Task) -> tuple[tuple[Plugin, ...], bytes]:
    """A task may refer to a plugin's functions, so it is unpacked only once they are loaded."""
    return registry.plugins, pickle.dumps(task)


def score_packed(plugins: tuple[Plugin, ...], task: bytes) -> Outcome:
    registry.use_plugins(plugins)
    unpacked = pickle.loads(task)
    with expecting(coming_searches(unpacked)):
        return score_case(unpacked)


def _serve(connection: Any, parent: int) -> None:
    processes.follow_parent(parent)
    os.environ.update({k: v for k, v in _ONE_THREAD.items() if not k.startswith("NUMBA")})
    threadpool_limits(1)  # sums over several threads would differ in their rounding
    gc.freeze()  # the collector need not walk the imported modules again and again
    told = [""]

    def tell(present: str) -> None:
        present = present if present == COMPILING else ""  # the parent shows the count of runs
        if present != told[0]:
            told[0] = present
            connection.send(present)

    with suppress(EOFError), activity.listening(tell):
        while True:
            message = connection.recv()
            try:
                answer: Outcome | Exception = score_packed(*message)
            except Exception as error:
                answer = error
            connection.send(answer)


class _Worker:
    """A process that runs one task at a time, so that its death loses one known task."""

    def __init__(self) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        options: dict[str, Any] = {"target": _serve, "args": (theirs, os.getpid())}
        if processes.can_fork():
            self._process = multiprocessing.get_context("fork").Process(**options)
        else:  # unlike multiprocessing's spawn, loky's needs no __main__ guard in a user's script
            from loky.backend import get_context

            self._process = get_context("loky").Process(**options, env=_ONE_THREAD)
        self._process.start()
        theirs.close()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def send(self, task: Task) -> None:
        with suppress(OSError):  # it has died, which `receive` will find
            self.connection.send(packed(task))

    def receive(self) -> Outcome | str | None:
        """Wait for the task's outcome, or for news of its work. None if the process has died."""
        try:
            answer = self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            return None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            if self._process.is_alive():
                process = psutil.Process(self._process.pid)
                for each in [*process.children(recursive=True), process]:
                    each.kill()
        self._process.join()
        self.connection.close()


class _Queue:
    """Hands a worker the tasks on the files that it read last, since it keeps their slices."""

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


def _in_this_process(tasks: Sequence[Task]) -> Outcomes:
    queue, task = _Queue(tasks), None
    with threadpool_limits(1), processes.on_one_core():  # as in a worker
        while task := queue.take(task):
            yield task, score_case(task)


def _staggered(task: Task, share: float) -> Task:
    """Start the task's methods at another place in each worker.

    The workers then compile different kernels at once, and load each other's from disk.
    """
    first = int(share * len(task.jobs))
    return task._replace(jobs=[*task.jobs[first:], *task.jobs[:first]])


def _in_workers(tasks: Sequence[Task], workers: list[_Worker]) -> Outcomes:
    # The methods of a task whose worker died are tried again one by one. Only the one that kills
    # its worker a second time fails.
    queue, retries = _Queue(tasks), deque[Task]()
    running: dict[Any, tuple[int, Task, bool]] = {}

    def submit(number: int, after: Task | None) -> None:
        is_retry = bool(retries)
        if (task := retries.popleft() if is_retry else queue.take(after)) is None:
            return
        if not workers[number].is_alive():
            workers[number] = _Worker()
        workers[number].send(_staggered(task, number / len(workers)))
        running[workers[number].connection] = number, task, is_retry

    for number in range(len(workers)):
        submit(number, None)
    while running:
        for connection in wait(list(running)):
            number, task, was_retry = running[connection]
            if isinstance(outcome := workers[number].receive(), str):
                activity.relay(outcome)
                continue
            del running[connection]
            if outcome is None and not was_retry:
                retries.extend(task._replace(jobs=[job]) for job in task.jobs)
            submit(number, task)
            if outcome is not None:
                yield task, outcome
            elif was_retry:
                yield task, Outcome.failed(task.jobs, "its worker died twice; out of memory?")


@contextmanager
def executing(tasks: Sequence[Task], jobs: int) -> Iterator[Outcomes]:
    """Start the workers, and give each task's outcome as it finishes.

    With one job, it all runs in this process. The exception is a plugin's compiled code: it does
    not notice Ctrl-C, so it runs in a worker, which can be killed.
    """
    needs_worker = any(task.has_plugin for task in tasks) and registry.plugins_use_numba()
    workers: list[_Worker] = []
    try:
        if jobs > 1 or needs_worker:
            workers.extend(_Worker() for _ in range(min(jobs, len(tasks))))
        with closing(_in_workers(tasks, workers) if workers else _in_this_process(tasks)) as each:
            yield each
    finally:
        for worker in workers:
            worker.stop()
