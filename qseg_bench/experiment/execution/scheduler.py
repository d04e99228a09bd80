"""Computing the runs that the store does not have yet, and storing each as it finishes."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from itertools import product
from typing import Any

from qseg_bench.core.runtime import processes
from qseg_bench.experiment.execution import dask_workers, local_workers
from qseg_bench.experiment.execution.tasks import Job, Outcome, Task
from qseg_bench.experiment.execution.time_left import TimeLeft, each_kind_first
from qseg_bench.experiment.planning.cells import Cell
from qseg_bench.experiment.planning.plan import Plan
from qseg_bench.experiment.storage.store import Store

Progress = Callable[[int, int], None]  # runs done, runs to do
_ENOUGH_TASKS = 4  # for each worker; with that many, the last one to finish costs little


def _divided_among(tasks: list[Task], workers: int) -> list[Task]:
    """With few cases, each case's runs are divided, so that no core stands idle."""
    if not tasks or len(tasks) >= _ENOUGH_TASKS * workers or len(tasks) % workers == 0:
        return tasks
    pieces, divided = max(2, math.ceil(workers / len(tasks))), []
    for task, piece in product(tasks, range(pieces)):
        jobs = []
        searching = dict.fromkeys(job.variant.method for job in task.jobs if job.variant.is_random)
        # With fewer repeats than pieces, this offset shares out the methods.
        offsets = {method: number for number, method in enumerate(searching)}
        for job in task.jobs:
            is_split = job.variant.is_random and job.variant.scheme is None
            offset = offsets.get(job.variant.method, 0) * (len(job.repeats) < pieces)
            own = {r for r in job.repeats if ((r + offset) % pieces if is_split else 0) == piece}
            jobs += [job._replace(repeats=frozenset(own))] if own else []
        divided += [task._replace(jobs=jobs)] if jobs else []
    return divided


class Scheduler:
    """Sends what is missing from the store to the workers.

    Parameters
    ----------
    plan, store
        The plan, and the store of its run folder.
    client
        A Dask client, or None for workers on this machine.
    progress
        Called as runs finish.
    """

    def __init__(self, plan: Plan, store: Store, client: Any, progress: Progress | None) -> None:
        self._plan, self._store, self._client = plan, store, client
        self._progress = progress or (lambda done, total: None)
        local = plan.options.jobs or processes.default_jobs()
        self._workers = max(len(client.nthreads()), 1) if client else local
        self._started = time.perf_counter()
        self._computed, self._compile_seconds = 0, 0.0
        self.data_errors: set[str] = set()

    def _missing_job(self, cell: Cell) -> Job:
        missing = frozenset(cell.repeats) - self._store.finished_repeats(cell)
        if not all(self._store.files(cell.key, name) for name in cell.files):
            missing |= {0}
        return Job(cell.key, cell.variant, missing, cell.files)

    def _missing_tasks(self, cells: Sequence[Cell]) -> list[Task]:
        # Cells share a key if a grid setting or a reading leaves their method's steps the same.
        distinct: dict[str, Cell] = {}
        for cell in cells:
            first = distinct.setdefault(cell.key, cell)
            distinct[cell.key] = first._replace(files=first.files | cell.files)
        tasks: dict[tuple[str, str], Task] = {}
        seed, is_plugin = self._plan.config.seed, self._plan.dataset.component.is_plugin
        for cell in distinct.values():
            if (job := self._missing_job(cell)).repeats:
                empty = Task(cell.case_key, cell.case, [], seed, cell.others.cases, is_plugin)
                tasks.setdefault((cell.case_key, cell.others.key), empty).jobs.append(job)
        return list(tasks.values())

    def compute(self, cells: Sequence[Cell]) -> None:
        """Afterwards, the store has a result or an error for each repeat of each cell."""
        for cell in (cell for cell in cells if cell.error):
            job = Job(cell.key, cell.variant, frozenset(cell.repeats))
            self._store.save(cell.case_key, Outcome.failed([job], cell.error))
        tasks = self._missing_tasks([cell for cell in cells if not cell.error])
        tasks = each_kind_first(_divided_among(tasks, self._workers))
        time_left = TimeLeft(tasks, self._workers)
        done, self._computed = 0, sum(task.runs for task in tasks)
        started: AbstractContextManager[local_workers.Outcomes]
        if self._client:
            started = closing(dask_workers.execute(tasks, self._client))
        else:
            started = local_workers.executing(tasks, self._workers)
        with started as outcomes:
            self._progress(done, self._computed)  # only now, as its thread would rule out a fork
            for task, outcome in outcomes:
                self._store.save(task.key, outcome)
                if outcome.data_error:
                    self.data_errors.add(outcome.data_error)
                self._compile_seconds += outcome.compile_seconds / min(self._workers, len(tasks))
                self._progress(done := done + task.runs, self._computed)
                if estimate := time_left.after(task, outcome.seconds):
                    print(estimate, file=sys.stderr)

    def summary(self) -> dict[str, Any]:
        """The `work` entry of run.json."""
        return {
            "computed": self._computed,
            "workers": self._workers,
            "seconds": round(time.perf_counter() - self._started, 3),
            "compile_seconds": round(self._compile_seconds, 3),  # of one worker
            "data_errors": sorted(self.data_errors),
        }
