"""A worker's job: read one case, run its variants, and score them.

The variants' steps form a tree, in which variants that begin with the same steps share a branch.
Each shared step runs once. A branch divides into the repeats at its first random step.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from math import nan
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.core import global_generators
from qseg_bench.core.colour import ColourScan
from qseg_bench.core.errors import DataError
from qseg_bench.core.plugins import files_read
from qseg_bench.core.runtime.clock import compile_timer, working_clock
from qseg_bench.core.search import Search
from qseg_bench.core.seeds import seeder
from qseg_bench.experiment.execution.case_inputs import OpenCase, open_case
from qseg_bench.experiment.execution.executor import Seeds, Slots, State, check_mask, scorer
from qseg_bench.experiment.execution.merged_jobs import MergedJobs
from qseg_bench.experiment.execution.other_patients import OtherPatients
from qseg_bench.experiment.execution.results import (
    PackedResults,
    RunResult,
    at_checkpoints,
    curve_size,
    failure,
)
from qseg_bench.experiment.execution.stage_pictures import StagePictures
from qseg_bench.experiment.execution.tasks import Job, Outcome, Task
from qseg_bench.experiment.planning.pipeline import Variant, metric_named
from qseg_bench.experiment.storage.pictured import STAGE
from qseg_bench.objectives.optimum import evaluations_to_reach

_FAULTS = (Exception, SystemExit)  # a plugin, or a script that it imports, may call sys.exit
_LONGEST_ERROR = 500  # characters
_drawing_steps: set[str] = set()  # the keys of plugins' steps that drew from a global generator


class _FoundRandom(BaseException):
    """A step without `rng` drew random numbers, so one call of it cannot serve all repeats."""


class _Postprocessed(NamedTuple):
    """The results of the steps and metrics that need the partition, and not its centres."""

    seconds: float
    scores: list[float]  # of all the variant's metrics; NaN for those that read the centres
    evaluations: float | None
    files: dict[str, bytes] | None


class _Node(NamedTuple):
    """The jobs whose first `depth` steps are the same."""

    depth: int
    jobs: list[Job]
    repeats: frozenset[int]
    ending: list[Job]  # those that have only their post-processing left
    children: list["_Node"]


def _tree(jobs: list[Job], depth: int = 0) -> _Node:
    ending, groups = [], defaultdict(list)
    for job in jobs:
        variant = job.variant
        if depth == (variant.postprocessing_start or len(variant.steps)):
            ending.append(job)
        else:
            step = variant.steps[depth]
            groups[step.key, variant.method if "rng" in step.inputs else None].append(job)
    repeats = frozenset[int]().union(*(job.repeats for job in jobs))
    return _Node(depth, jobs, repeats, ending, [_tree(each, depth + 1) for each in groups.values()])


def _scorers(variant: Variant, of_centres: bool) -> list[tuple[int, Callable[[Slots], float]]]:
    """The metrics that read the centres, or else the others, each with its place."""
    return [
        (place, scorer(metric_named(name)))
        for place, name in enumerate(variant.metrics)
        if (name in variant.centre_metrics) == of_centres
    ]


def _curve(variant: Variant, search: Search | None, trace: np.ndarray | None) -> np.ndarray:
    if search is not None and variant.targets:
        return evaluations_to_reach(search, np.array(variant.targets))
    return np.full(curve_size(variant), nan) if trace is None else at_checkpoints(trace)


def _cause(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:_LONGEST_ERROR]


class _TreeWalk:
    """Runs the tree of one task. `repeat` is None while the steps so far serve all repeats."""

    def __init__(self, task: Task, case: OpenCase) -> None:
        self._task, self._case = task, case
        self._results: dict[str, list[RunResult]] = defaultdict(list)
        self._files = {(task.key, name): content for name, content in case.files.items()}
        self._scorers: Callable[..., Any] = cache(_scorers)
        self._shared_seed = cache(seeder(task.seed, task.case.name))
        self._seeder = cache(partial(seeder, task.seed, task.case.name))
        self._stages: dict[str, StagePictures] = {}  # by the key of the job

    def run(self, jobs: list[Job]) -> Outcome:
        slots = self._case.slots
        for job in (job for job in jobs if STAGE in job.files and 0 in job.repeats):
            self._stages[job.key] = StagePictures(slots["scan"], slots.get("truth"))
        self._visit(_tree(jobs), State(slots), None)
        for key, stages in self._stages.items():
            self._files.update({(key, name): content for name, content in stages.files.items()})
        results = {job.key: PackedResults.of(job.variant, self._results[job.key]) for job in jobs}
        return Outcome(results, self._files, self._case.facts)

    def _visit(self, node: _Node, state: State, repeat: int | None) -> None:
        for job in node.ending:
            if repeat is None or repeat in job.repeats:
                self._finish(job, state, repeat)
        for child in node.children:
            variant = child.jobs[0].variant
            step = variant.steps[node.depth]
            if repeat is not None and repeat not in child.repeats:
                continue
            divides = step.is_random and repeat is None
            for each in sorted(child.repeats) if divides else [repeat]:
                # Without a copy, the earlier forms of a volume are freed as the steps go on.
                onward = state.branch() if divides or len(node.children) > 1 else state
                try:
                    self._execute(onward, variant, node.depth, each)
                    if self._stages and not each:
                        self._picture(child.jobs, onward, node.depth)
                except _FAULTS as error:
                    self._fail(child.jobs, f"{step.choice.name}: {_cause(error)}", each)
                else:
                    self._visit(child, onward, each)

    def _picture(self, jobs: Iterable[Job], state: State, depth: int) -> None:
        for job in (job for job in jobs if job.key in self._stages):
            self._stages[job.key].add(depth + 1, state.slots[job.variant.steps[depth].output])

    def _fail(self, jobs: Iterable[Job], error: str, repeat: int | None) -> None:
        for job in jobs:
            repeats = job.repeats if repeat is None else job.repeats & {repeat}
            self._results[job.key] += [failure(job.variant, each, error) for each in repeats]

    def _execute(self, state: State, variant: Variant, depth: int, repeat: int | None) -> None:
        step = variant.steps[depth]
        seeds = Seeds(self._seeder(variant.method)(repeat), self._shared_seed(repeat))
        if "others" in step.inputs:
            state.slots["others"] = OtherPatients(self._task, variant.steps[:depth])
        try:
            state.execute(variant.steps, depth, seeds)
        finally:
            may_draw = step.has_plugin and not step.is_random
            if may_draw and global_generators.were_used_since(
                seeds.for_global_generators(step, depth)
            ):
                _drawing_steps.add(step.key)
                raise _FoundRandom

    def _finish(self, job: Job, state: State, repeat: int | None) -> None:
        variant, repeats = job.variant, sorted(job.repeats) if repeat is None else [repeat]
        keeps_files = repeats[0] == 0 or variant.scheme is not None  # each split has one repeat
        search = state.slots.get("search")
        trace = getattr(search, "trace", None)
        try:
            seconds, scores, evaluations, files = self._postprocessed(job, state, keeps_files)
            scores = scores.copy()
            for place, score in self._scorers(variant, True):
                scores[place] = score(state.slots)
            curve = _curve(variant, search, trace)
        except _FAULTS as error:
            self._fail([job], _cause(error), repeat)
            return
        if evaluations is None:
            evaluations = 0 if trace is None else trace.size
        levels = getattr(search, "levels", "").encode()
        for each in repeats:
            result = RunResult(each, state.seconds + seconds, evaluations, scores, curve, levels)
            self._results[job.key].append(result)
        if keeps_files and files:
            self._files.update({(job.key, name): content for name, content in files.items()})

    def _postprocessed(self, job: Job, state: State, keeps_files: bool) -> _Postprocessed:
        """From the cache, if another run has reached the same partition."""
        variant = job.variant
        is_own = variant.postprocessing_start is None or (keeps_files and job.key in self._stages)
        if is_own or isinstance(state.slots["scan"], ColourScan):
            return self._postprocess(job, state, keeps_files)
        has_steps = variant.postprocessing_start != len(variant.steps)
        if not (has_steps or keeps_files or variant.partition_metrics or "mask" in state.slots):
            return _Postprocessed(0.0, [nan] * len(variant.metrics), None, None)
        partition = state.slots["clustering"].partition
        key = (
            variant.postprocessing_key,
            job.files - {STAGE},
            partition.histogram,
            partition.edges,
        )
        found = state.postprocessed.get(key)
        if found is None or (keeps_files and found.files is None):
            found = state.postprocessed[key] = self._postprocess(job, state, keeps_files)
        return found

    def _postprocess(self, job: Job, state: State, keeps_files: bool) -> _Postprocessed:
        variant, state = job.variant, State(state.slots.copy())
        for depth in range(variant.postprocessing_start or len(variant.steps), len(variant.steps)):
            self._execute(state, variant, depth, None)
            self._picture([job] * keeps_files, state, depth)
        slots, scores = state.slots, [nan] * len(variant.metrics)
        if (truth := slots.get("truth")) is not None:
            check_mask(slots, truth.shape)
        elif "case" in slots:
            check_mask(slots, slots["scan"].image.shape)
        for place, score in self._scorers(variant, False):
            scores[place] = score(slots)
        evaluations = slots["mask"].notes.get("evaluations") if "mask" in slots else None
        files = self._case.files_of_run(slots, job.files) if keeps_files else None
        return _Postprocessed(state.seconds, scores, evaluations, files)


def _with_drawing_steps_marked(job: Job) -> Job:
    if not any(step.key in _drawing_steps for step in job.variant.steps):
        return job
    steps = (replace(s, draws_globally=s.key in _drawing_steps) for s in job.variant.steps)
    return job._replace(variant=replace(job.variant, steps=tuple(steps)))


def _score(task: Task, merges: bool = True) -> Outcome:
    try:
        case = open_case(task)
    except Exception as error:
        cause = str(error) if isinstance(error, DataError) else f"{task.case.name}: {_cause(error)}"
        return Outcome.failed(task.jobs, cause, data_error=cause)
    jobs = list(map(_with_drawing_steps_marked, task.jobs))
    try:
        if not merges:
            return _TreeWalk(task, case).run(jobs)
        merged = MergedJobs(jobs)
        return merged.divide(_TreeWalk(task, case).run(merged.jobs)) or _score(task, merges=False)
    except _FoundRandom:
        return _score(task, merges)


def score_case(task: Task) -> Outcome:
    """Run all of a task's jobs. A step that raises fails its own runs, and no others."""
    compiled_before, started = compile_timer.seconds, working_clock()
    with global_generators.preserved() if task.has_plugin else nullcontext():
        outcome = _score(task)
    # A histogram and its cached objectives refer to each other, and hold a whole image.
    gc.collect(generation=1)
    outcome.seconds = working_clock() - started
    outcome.compile_seconds = compile_timer.seconds - compiled_before
    outcome.plugin_files = files_read.fingerprints() if task.has_plugin else {}
    return outcome
