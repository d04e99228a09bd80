"""The compiled optimizers that a task will call, so that a worker can compile them ahead."""

from collections.abc import Iterator

from qseg_bench.core.machine_code.disk_cache import Call
from qseg_bench.experiment.execution.tasks import Task
from qseg_bench.optimizers.problem import compiled_arguments


def coming_searches(task: Task) -> Iterator[Call]:
    """Give each optimizer with sample arguments, whose types tell numba what to compile.

    The optimizer that the task needs last comes first.
    """
    for job in reversed(task.jobs):
        for step in job.variant.steps:
            settings = step.choice.settings
            if step.output == "clustering" and "optimizer" in settings and not step.has_plugin:
                optimizer = settings["optimizer"]
                if optimizer.component.is_compiled:
                    arguments = *compiled_arguments(), *optimizer.settings.values()
                    yield optimizer.function.dispatcher, arguments
