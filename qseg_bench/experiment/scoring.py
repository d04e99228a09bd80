"""A worker's job: read one case, run its variants with shared work done once, and score them."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from qseg_bench import registry
from qseg_bench.compiled import compile_timer, working_clock
from qseg_bench.errors import DataError
from qseg_bench.experiment import previews
from qseg_bench.experiment.pipeline import DERIVED, Step, Variant, metric_inputs
from qseg_bench.experiment.tasks import Job, Outcome, Row, Task, checkpoints
from qseg_bench.seeds import generator, seed_from


class _Tail(NamedTuple):
    """What follows from a partition."""

    seconds: float
    scores: dict[str, float]
    files: dict[str, bytes] | None


@dataclass
class _State:
    """The values that steps read, part of the way along a pipeline."""

    slots: dict[str, Any]
    seconds: float = 0.0
    # Shared by all states that differ in nothing but their clustering.
    tails: dict[object, _Tail] = field(default_factory=dict)

    def branch(self) -> "_State":
        return _State(dict(self.slots), self.seconds, self.tails)

    def read(self, names: tuple[str, ...]) -> list[Any]:
        slots = self.slots
        return [getattr(slots[DERIVED[n]], n) if n in DERIVED else slots[n] for n in names]

    def apply(self, step: Step) -> None:
        inputs = self.read(step.inputs)
        started = working_clock()
        self.slots[step.output] = step.choice.component(*inputs, **step.choice.settings)
        self.seconds += (working_clock() - started) * step.timed
        if step.output != "clustering":
            self.tails = {}

    def score(self, metric: str) -> float:
        return float(registry.resolve("metric", metric)(*self.read(metric_inputs(metric))))


def _digest(*arrays: np.ndarray | None) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(f"{array.dtype.str}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


class _CaseRun:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.outcome = Outcome()
        scan, truth, self.grid = task.case.read()
        self.part = previews.shown_part(scan, truth)
        self.outcome.facts = {
            "digest": _digest(scan.image, truth),
            "empty_truth": truth is not None and not truth.any(),
        }
        self.outcome.files[task.key, "image.jpg"] = previews.image_preview(scan, self.part)
        if truth is not None:
            self.outcome.files[task.key, "truth.png"] = previews.labels_preview(truth[self.part])
        self.start = _State({"scan": scan, "truth": truth})

    def walk(self, jobs: list[Job], depth: int, state: _State, repeat: int | None) -> None:
        """Take `jobs`, which agree in their first `depth` steps, on from there.

        `repeat` is None until a random step is met: what comes before serves all repeats.
        """
        branches: dict[object, list[Job]] = defaultdict(list)
        for job in jobs:
            variant = job.variant
            if depth == (variant.tail_start or len(variant.steps)):
                self._finish(job, state, repeat)
            else:
                step = variant.steps[depth]
                branches[job.key if "rng" in step.inputs else step.key].append(job)
        for group in branches.values():
            step = group[0].variant.steps[depth]
            forks = step.is_random and repeat is None
            for each in sorted(set().union(*(j.repeats for j in group))) if forks else [repeat]:
                wanted = [job for job in group if each is None or each in job.repeats]
                # Going on in place lets go of a volume's earlier forms.
                branch = state.branch() if forks or len(branches) > 1 else state
                try:
                    self._seed(branch, step, wanted[0].variant, each)
                    branch.apply(step)
                except Exception as error:
                    self.outcome.fail(wanted, f"{step.choice.name}: {_cause(error)}", each)
                else:
                    self.walk(wanted, depth + 1, branch, each)

    def _seed(self, state: _State, step: Step, variant: Variant, repeat: int | None) -> None:
        if repeat is None:
            return
        base, case = self.task.seed, self.task.case.name
        if "shared_seed" not in state.slots:
            state.slots["shared_seed"] = seed_from(base, case, repeat)
        if "rng" in step.inputs and "rng" not in state.slots:
            state.slots["rng"] = generator(seed_from(base, case, variant.method, repeat))

    def _finish(self, job: Job, state: _State, repeat: int | None) -> None:
        repeats = job.repeats if repeat is None else [repeat]
        try:
            tail = self._tail(job.variant, state, with_files=0 in repeats)
            scores = tail.scores | {name: state.score(name) for name in job.variant.centre_metrics}
        except Exception as error:
            self.outcome.fail([job], _cause(error), repeat)
            return
        row = Row(state.seconds + tail.seconds, 0, [scores[name] for name in job.variant.metrics])
        if (trace := getattr(state.slots.get("clustering"), "trace", None)) is not None:
            row = Row(row.seconds, trace.size, row.scores, trace[checkpoints(trace.size) - 1])
        self.outcome.rows.setdefault(job.key, {}).update(dict.fromkeys(repeats, row))
        if 0 in repeats and tail.files:
            self.outcome.files.update({(job.key, n): data for n, data in tail.files.items()})

    def _tail(self, variant: Variant, state: _State, with_files: bool) -> _Tail:
        if variant.tail_start is None:
            return self._compute_tail(variant, (), state, with_files)
        key = (variant.tail_key, state.slots["clustering"].partition)
        tail = state.tails.get(key)
        if tail is None or (with_files and tail.files is None):
            steps = variant.steps[variant.tail_start :]
            tail = state.tails[key] = self._compute_tail(variant, steps, state, with_files)
        return tail

    def _compute_tail(
        self, variant: Variant, steps: tuple[Step, ...], state: _State, with_files: bool
    ) -> _Tail:
        state = replace(state.branch(), seconds=0.0)
        for step in steps:
            state.apply(step)
        scores = {m: state.score(m) for m in variant.metrics if m not in variant.centre_metrics}
        return _Tail(state.seconds, scores, self._files(state) if with_files else None)

    def _files(self, state: _State) -> dict[str, bytes]:
        slots = state.slots
        view = slots["mask"].view if "mask" in slots else slots["clustering"].partition.labels
        files = {"preview.png": previews.labels_preview(view(self.part))}
        if self.task.save_masks:
            suffix, content = self.grid.encode(view(...))
            files["mask" + suffix] = content
        return files


def _cause(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def score_case(task: Task) -> Outcome:
    compiled_before = compile_timer.seconds
    try:
        run = _CaseRun(task)
    except DataError as error:
        return Outcome(data_error=str(error)).fail(task.jobs, str(error))
    run.walk(task.jobs, 0, run.start, None)
    run.outcome.compile_seconds = compile_timer.seconds - compiled_before
    return run.outcome
