"""What is sent to a worker, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.datasets.cases import Case
from qseg_bench.experiment.pipeline import Variant

TRACE_POINTS = 32


@cache
def checkpoints(evaluations: int) -> np.ndarray:
    """The evaluation counts at which a trace is kept, evenly spaced on a log scale."""
    return np.rint(np.geomspace(1, evaluations, TRACE_POINTS)).astype(np.int32)


class Job(NamedTuple):
    """Repeats of one variant on one case. `key` is their place in the store."""

    key: str
    variant: Variant
    repeats: frozenset[int]


class Task(NamedTuple):
    key: str
    case: Case
    jobs: list[Job]
    seed: int
    save_masks: bool
    others: Sequence[tuple[str, Case]] = ()  # with their keys

    @property
    def runs(self) -> int:
        return sum(len(job.repeats) for job in self.jobs)


class Row(NamedTuple):
    seconds: float
    evaluations: int
    scores: list[float]  # in the order of the variant's metrics
    trace: np.ndarray | None = None  # the best cost at the checkpoints
    error: str = ""

    @classmethod
    def failed(cls, variant: Variant, error: str) -> "Row":
        return cls(np.nan, 0, [np.nan] * len(variant.metrics), error=error)


class Cell(NamedTuple):
    """One variant on one case, with the repeats that it should have and the rows that it has."""

    case: Case
    case_key: str
    variant: Variant
    key: str
    repeats: range
    rows: dict[int, Row]


@dataclass
class Outcome:
    rows: dict[str, dict[int, Row]] = field(default_factory=dict)  # by job key and repeat
    files: dict[tuple[str, str], bytes] = field(default_factory=dict)  # by key and name
    facts: dict[str, Any] | None = None  # about the case, if it could be read
    data_error: str = ""
    compile_seconds: float = 0.0

    def fail(self, jobs: list[Job], error: str, repeat: int | None = None) -> "Outcome":
        for job in jobs:
            row = Row.failed(job.variant, error)
            repeats = job.repeats if repeat is None else [repeat]
            self.rows.setdefault(job.key, {}).update(dict.fromkeys(repeats, row))
        return self
