"""A worker's job: read one case, run its variants with shared work done once, and score them."""

from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from qseg_bench import registry
from qseg_bench.clustering.optimum import evaluations_to_reach
from qseg_bench.compiled import compile_timer, working_clock
from qseg_bench.errors import DataError
from qseg_bench.experiment.other_patients import OtherPatients
from qseg_bench.experiment.pipeline import DERIVED, Step, Variant
from qseg_bench.experiment.subjects import Subject, open_subject
from qseg_bench.experiment.tasks import Job, Outcome, Task, checkpoints, curve_size
from qseg_bench.imaging.scan import LevelMask, Scan
from qseg_bench.seeds import generator, seed_from


class _Tail(NamedTuple):
    """What follows from a partition."""

    seconds: float
    scores: dict[str, float]
    files: dict[str, bytes] | None


_NO_TAIL = _Tail(0.0, {}, None)
_SHARED_ARRAYS = {"scan", "mask", "truth", "train", "validation", "test"}
_FAULTS = (Exception, SystemExit)  # a plugin, or a script that it imports, may call sys.exit


def _own_copy(value: Any) -> Any:
    # `replace` leaves a scan's cached histogram behind.
    return deepcopy(replace(value) if isinstance(value, Scan) else value)


@dataclass
class _State:
    """The values that steps read, part of the way along a pipeline."""

    slots: dict[str, Any]
    seconds: float = 0.0
    # Shared by all states that differ in nothing but their clustering.
    tails: dict[object, _Tail] = field(default_factory=dict)

    def branch(self) -> "_State":
        return _State(dict(self.slots), self.seconds, self.tails)

    def read(self, names: tuple[str, ...], reader: object) -> list[Any]:
        slots = self.slots
        if hasattr(reader, "qseg_kind"):  # a plugin may write to what other methods read too
            slots = slots | {n: _own_copy(slots[n]) for n in _SHARED_ARRAYS.intersection(names)}
        return [getattr(slots[DERIVED[n]], n) if n in DERIVED else slots[n] for n in names]

    def apply(self, step: Step) -> None:
        inputs = self.read(step.inputs, step.choice.component)
        started = working_clock()
        result = step.choice.component(*inputs, **step.choice.settings)
        self.seconds += (working_clock() - started) * step.timed
        if not isinstance(result, step.output_type):
            raise TypeError(f"gave a {type(result).__name__}, not a {step.output_type.__name__}")
        self.slots[step.output] = result
        if step.output != "clustering":
            self.tails = {}

    def scores(self, metrics: Iterable[str], variant: Variant, is_first: bool) -> dict[str, float]:
        scores = {}
        for name in metrics:
            if is_first or name not in variant.first_repeat_metrics:
                function = registry.resolve("metric", name)
                scores[name] = float(function(*self.read(registry.inputs_of(function), function)))
        return scores


class _Walk:
    """The runs of one task."""

    def __init__(self, task: Task, subject: Subject) -> None:
        self.task = task
        self.subject = subject
        self.outcome = Outcome(facts=subject.facts)
        self.outcome.files.update({(task.key, name): data for name, data in subject.files.items()})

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
                branches[step.key, variant.method if "rng" in step.inputs else None].append(job)
        for group in branches.values():
            step = group[0].variant.steps[depth]
            forks = step.is_random and repeat is None
            for each in sorted(set().union(*(j.repeats for j in group))) if forks else [repeat]:
                wanted = [job for job in group if each is None or each in job.repeats]
                # Going on in place lets go of a volume's earlier forms.
                branch = state.branch() if forks or len(branches) > 1 else state
                try:
                    self._apply(branch, wanted[0].variant, depth, each)
                except _FAULTS as error:
                    self.outcome.fail(wanted, f"{step.choice.name}: {_cause(error)}", each)
                else:
                    self.walk(wanted, depth + 1, branch, each)

    def _apply(self, state: _State, variant: Variant, depth: int, repeat: int | None) -> None:
        task, step = self.task, variant.steps[depth]
        if "shared_seed" in step.inputs:
            state.slots["shared_seed"] = seed_from(task.seed, task.case.name, repeat)
        if "rng" in step.inputs:
            # A stream for each step, so that grid points can share the earlier ones.
            seed = seed_from(task.seed, task.case.name, variant.method, repeat)
            state.slots["rng"] = generator(seed + variant.streams[depth])
        if "others" in step.inputs:
            state.slots["others"] = OtherPatients(task, variant.steps[:depth])
        state.apply(step)

    def _finish(self, job: Job, state: _State, repeat: int | None) -> None:
        variant, repeats = job.variant, job.repeats if repeat is None else [repeat]
        is_first = 0 in repeats or variant.scheme is not None  # each split has one repeat
        clustering = state.slots.get("clustering")
        try:
            tail = self._tail(job, state, is_first)
            scores = tail.scores | state.scores(variant.centre_metrics, variant, is_first)
            curve = _curve(variant, clustering)
        except _FAULTS as error:
            self.outcome.fail([job], _cause(error), repeat)
            return
        trace = getattr(clustering, "trace", None)
        evaluations = tail.scores.get("evaluations", 0 if trace is None else trace.size)
        spent, rows = [state.seconds + tail.seconds, evaluations], self.outcome.rows[job.key]
        for each in sorted(repeats):
            if each and variant.scheme is None:
                for name in variant.first_repeat_metrics:
                    scores[name] = np.nan
            rows.add([each, *spent, *map(scores.__getitem__, variant.metrics)], curve)
        if is_first and tail.files:
            self.outcome.files.update({(job.key, n): data for n, data in tail.files.items()})

    def _tail(self, job: Job, state: _State, is_first: bool) -> _Tail:
        if job.variant.tail_start == len(job.variant.steps) and not (
            is_first or job.variant.tail_metrics or "mask" in state.slots
        ):
            return _NO_TAIL
        if job.variant.tail_start is None:
            return self._compute_tail(job, state, is_first)
        key = (job.variant.tail_key, job.previewed, state.slots["clustering"].partition)
        tail = state.tails.get(key)
        if tail is None or (is_first and tail.files is None):
            tail = state.tails[key] = self._compute_tail(job, state, is_first)
        return tail

    def _compute_tail(self, job: Job, state: _State, is_first: bool) -> _Tail:
        variant, state = job.variant, _State(dict(state.slots))
        for depth in range(variant.tail_start or len(variant.steps), len(variant.steps)):
            self._apply(state, variant, depth, None)
        if (truth := state.slots.get("truth")) is not None:
            _check_mask(state.slots, truth.shape)
        elif "case" in state.slots:
            _check_mask(state.slots, state.slots["scan"].image.shape)
        scores = state.scores(variant.tail_metrics, variant, is_first)
        if "mask" in state.slots and "evaluations" in (notes := state.slots["mask"].notes):
            scores["evaluations"] = notes["evaluations"]
        files = self.subject.outputs(state.slots, job.previewed) if is_first else None
        return _Tail(state.seconds, scores, files)


def _curve(variant: Variant, clustering: Any) -> np.ndarray:
    if clustering is not None and variant.targets:
        return evaluations_to_reach(clustering, np.array(variant.targets))
    if (trace := getattr(clustering, "trace", None)) is None:
        return np.full(curve_size(variant), np.nan)
    return trace[checkpoints(trace.size) - 1]


def _check_mask(slots: dict[str, Any], shape: tuple[int, ...]) -> None:
    """A mask of another type or shape would be scored by broadcasting, or saved off its grid."""
    mask = slots.get("mask")
    if mask is None or isinstance(mask, LevelMask):
        return
    if mask.pixels.dtype != bool or mask.pixels.shape != shape:
        given = f"{mask.pixels.dtype} {mask.pixels.shape}"
        raise TypeError(f"the mask is {given}; it should be bool {shape}")


def run_steps(variant: Variant, scan: Scan, seed: int) -> dict[str, Any]:
    """The slots after a variant's steps on one scan, outside any experiment."""
    state = _State({"scan": scan, "shared_seed": seed})
    for depth, step in enumerate(variant.steps):
        state.slots["rng"] = generator(seed_from(seed, depth))
        state.apply(step)
    _check_mask(state.slots, scan.image.shape)
    return state.slots


def _cause(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def score_case(task: Task) -> Outcome:
    compiled_before = compile_timer.seconds
    try:
        subject = open_subject(task)
    except Exception as error:
        cause = str(error) if isinstance(error, DataError) else f"{task.case.name}: {_cause(error)}"
        return Outcome(data_error=cause).fail(task.jobs, cause)
    run = _Walk(task, subject)
    run.walk(task.jobs, 0, _State(subject.slots), None)
    run.outcome.compile_seconds = compile_timer.seconds - compiled_before
    return run.outcome
