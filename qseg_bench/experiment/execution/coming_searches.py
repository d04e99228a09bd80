"""The compiled optimizers that a task will call, so that a worker can compile them ahead."""

from collections.abc import Iterator

from qseg_bench.core.machine_code.disk_cache import Call
from qseg_bench.experiment.execution.tasks import Task


def coming_searches(task: Task) -> Iterator[Call]:
    """A call of each optimizer with arguments of the right types, the last to be needed first."""
    from qseg_bench.optimizers.problem import compiled_arguments

    for job in reversed(task.jobs):
        for step in job.variant.steps:
            settings = step.choice.settings
            if step.output == "clustering" and "optimizer" in settings and not step.has_plugin:
                optimizer = settings["optimizer"]
                if hasattr(optimizer.function, "dispatcher"):
                    arguments = *compiled_arguments(), *optimizer.settings.values()
                    yield optimizer.function.dispatcher, arguments
