"""Running a plan: find what is not yet stored, compute it, store it, and write the run folder."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from itertools import groupby
from pathlib import Path

from qseg_bench.experiment.export import Cell, export
from qseg_bench.experiment.folder_writer import PRIVATE, FolderWriter
from qseg_bench.experiment.plan import Plan
from qseg_bench.experiment.run_folder import Run
from qseg_bench.experiment.safe_text import path_part
from qseg_bench.experiment.store import Store, case_keys, job_key
from qseg_bench.experiment.tasks import Job, Task
from qseg_bench.experiment.workers import default_jobs, execute

Progress = Callable[[int, int], None]  # runs done, runs to do


def out_folder(plan: Plan) -> Path:
    return plan.options.out or Path("results", "runs", path_part(plan.config.name))


def _load_cells(plan: Plan, store: Store) -> list[Cell]:
    cases, cells = plan.collection.cases, []
    for case, case_key in zip(cases, case_keys(cases), strict=True):
        for variant in plan.variants:
            key = job_key(case_key, variant, plan.config.seed)
            cells.append(Cell(case, case_key, variant, key, store.rows(key)))
    return cells


def _missing_work(plan: Plan, store: Store, cells: list[Cell]) -> list[Task]:
    tasks, repeats = [], frozenset(range(plan.config.repeats))
    for case_key, group in groupby(cells, key=lambda cell: cell.case_key):
        jobs = []
        for cell in group:
            missing = repeats.difference(cell.rows) if cell.rows else repeats
            if plan.options.save_masks and not store.files(cell.key, "mask"):
                missing |= {0}
            if missing:
                jobs.append(Job(cell.key, cell.variant, missing))
        if jobs:
            tasks.append(Task(case_key, cell.case, jobs, plan.config.seed, plan.options.save_masks))
    return tasks


def _spread(tasks: list[Task], workers: int) -> list[Task]:
    """With few cases, their repeats are split, so that no core stands idle."""
    if not tasks or len(tasks) >= 4 * workers or len(tasks) % workers == 0:
        return tasks
    pieces, spread = max(2, math.ceil(workers / len(tasks))), []
    for task in tasks:
        for piece in range(pieces):
            jobs = []
            for job in task.jobs:
                is_split = job.variant.is_random
                own = frozenset(r for r in job.repeats if (r % pieces if is_split else 0) == piece)
                jobs += [job._replace(repeats=own)] if own else []
            spread += [task._replace(jobs=jobs)] if jobs else []
    return spread


def run_plan(plan: Plan, writer: FolderWriter, progress: Progress | None = None) -> Run:
    started, workers = time.perf_counter(), plan.options.jobs or default_jobs()
    with closing(Store(writer.folder / PRIVATE / "store.sqlite")) as store:
        cells = _load_cells(plan, store)
        rows_by_key = {cell.key: cell.rows for cell in cells}
        tasks = _spread(_missing_work(plan, store, cells), workers)
        done, total, compile_seconds = 0, sum(task.runs for task in tasks), 0.0
        data_errors: dict[str, None] = {}
        progress = progress or (lambda done, total: None)
        progress(done, total)
        with closing(execute(tasks, workers)) as outcomes:
            for task, outcome in outcomes:
                store.save(task.key, outcome)
                for key, rows in outcome.rows.items():
                    rows_by_key[key].update(rows)
                if outcome.data_error:
                    data_errors[outcome.data_error] = None
                compile_seconds += outcome.compile_seconds
                progress(done := done + task.runs, total)
        work = {
            "computed": total,
            "workers": min(workers, len(tasks)),
            "seconds": round(time.perf_counter() - started, 3),
            "compile_seconds": round(compile_seconds / max(min(workers, len(tasks)), 1), 3),
            "data_errors": list(data_errors),
        }
        return export(plan, store, cells, writer, work)
