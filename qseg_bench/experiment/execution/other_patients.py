"""The `others` input of a supervised step: other patients' scans with their truths."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from qseg_bench.core import global_generators
from qseg_bench.core.errors import DataError
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.core.seeds import seed_from
from qseg_bench.datasets.cases import Case
from qseg_bench.experiment.execution.executor import run_steps
from qseg_bench.experiment.execution.tasks import Task
from qseg_bench.experiment.planning.pipeline import Step

_UNREADABLE = object()
_summaries: dict[Hashable, Any] = {}  # keyed by content, so never stale


class OtherPatients:
    """Implements `Others` for one task. `earlier` are the steps before the supervised one."""

    def __init__(self, task: Task, earlier: Sequence[Step]) -> None:
        own, self._read = task.case, task.read
        self._cases = [
            (key, case)
            for key, case in task.others
            if case.name != own.name and (own.patient is None or case.patient != own.patient)
        ]
        self._steps = [s for s in earlier if s.output == "scan" and s.inputs == ("scan",)]

    def _summarise(
        self, case: Case, summarise: Callable[..., Any], settings: tuple[Any, ...]
    ) -> Any:
        # The summary is kept for later cases, so it must leave no trace in this run's draws.
        with global_generators.preserved():
            try:
                scan, truth, _ = self._read(case)
            except DataError:
                return _UNREADABLE  # it is reported when it is scored itself
            slots = run_steps(self._steps, scan, seed_from(case.name))
            return summarise(slots["scan"], truth, *settings)

    def summaries(
        self, summarise: Callable[..., Any], *settings: Hashable, most: int | None = None
    ) -> list[Any]:
        found: list[Any] = []
        recipe = (summarise, settings, *(step.key for step in self._steps))
        for key, case in self._cases:
            if len(found) == most:
                break
            if (key, recipe) not in _summaries:
                with off_the_clock():
                    _summaries[key, recipe] = self._summarise(case, summarise, settings)
            if _summaries[key, recipe] is not _UNREADABLE:
                found.append(_summaries[key, recipe])
        if not found:
            raise DataError("there is no other patient to learn from")
        return found
