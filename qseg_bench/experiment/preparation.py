"""What the selected steps need before a run: an installed extra, or pretrained weights."""

from dataclasses import replace
from importlib.util import find_spec

from qseg_bench.errors import ConfigError
from qseg_bench.experiment.pipeline import Step, Variant


def _check_extra(step: Step, method: str) -> None:
    component = step.choice.component
    if absent := [m for m in getattr(component, "extra_modules", ()) if find_spec(m) is None]:
        raise ConfigError(
            f"method '{method}' needs {absent[0]}. In qseg's source folder, install it with: "
            f'pip install ".[{component.extra}]"\n  Or leave the method out with --methods.'
        )


def prepared(variants: list[Variant], phantom: bool) -> list[Variant]:
    """A step's `prepare(settings, phantom)`, if it has one, gives the settings to run with."""
    for variant in variants:
        for step in variant.all_steps:
            _check_extra(step, variant.method)
    ready = {step.key: step for variant in variants for step in variant.all_steps}
    for key, step in ready.items():
        if prepare := getattr(step.choice.component, "prepare", None):
            settings = prepare(dict(step.choice.settings), phantom)
            ready[key] = replace(step, choice=step.choice._replace(settings=settings))
    return [
        replace(
            variant,
            steps=tuple(ready[step.key] for step in variant.steps),
            image_steps=tuple(ready[step.key] for step in variant.image_steps),
        )
        for variant in variants
    ]
