"""A component's name and settings from a config, checked against the component's signature."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from qseg_bench.core import registry
from qseg_bench.core.components import Component
from qseg_bench.core.errors import ConfigError
from qseg_bench.core.registry import Choice
from qseg_bench.core.settings import OfKind, Thresholds
from qseg_bench.experiment.config.schema import at, check_names, describe

Bound = TypeVar("Bound")
Place = tuple[object, ...]
# Wherever a step has the setting `clusters`, a config can give this in its place.
THRESHOLDS = inspect.Parameter("thresholds", inspect.Parameter.KEYWORD_ONLY, annotation=Thresholds)

# The settings of a dataset that choose the truth within its masks. Only these can be a grid.
TARGET_SETTINGS = ("labels", "target")


class _NewAxis(Exception):
    """A list stands where one value belongs: the grid has one more axis."""

    def __init__(self, name: str, values: list[Any]) -> None:
        self.name, self.values = name, values


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    kind = Any if annotation is inspect.Parameter.empty else annotation
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def kind_named(annotation: Any) -> str | None:
    marks = getattr(annotation, "__metadata__", ())
    return next((mark.kind for mark in marks if isinstance(mark, OfKind)), None)


def _fits(annotation: Any, value: Any) -> bool:
    try:
        return not kind_named(annotation) and adapter(annotation).validate_python(value) is not None
    except ValidationError:
        return False


def _checked(annotation: Any, value: Any, place: Place) -> Any:
    if isinstance(value, str) and _fits(annotation, value.lower()) and not _fits(annotation, value):
        value = value.lower()
    try:
        checked = adapter(annotation).validate_python(value)
    except ValidationError as error:
        raise ConfigError(describe(error, *place)) from None
    if isinstance(value, bool) and not isinstance(checked, bool):
        raise ConfigError(f"{at(*place)}: should be a number, not {str(value).lower()}")
    return checked


def takes_thresholds(component: Component) -> bool:
    """Whether `thresholds` can stand for its setting `clusters`."""
    return "clusters" in component.settings and THRESHOLDS.name not in component.settings


def plain(value: Any) -> Any:
    """A setting as JSON or YAML would hold it."""
    if isinstance(value, Choice):
        return {value.name: plain(value.settings)}
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, Path):
        return str(value)
    return value.pattern if isinstance(value, re.Pattern) else value


class Binder:
    """Binds components at one point of a grid. Settings of the same name move together."""

    def __init__(
        self,
        folder: Path,
        shared: Mapping[str, Any],
        axes: Mapping[str, tuple[list[Any], int]] | None,
    ) -> None:
        self._folder = folder  # the config's, from which relative paths start
        self._shared = shared
        self._axes = axes  # each axis's values and the position on it; None allows no grid
        self.point: dict[str, Any] = {}
        self.setting_names: set[str] = set()
        self.shares_thresholds = False  # whether `shared.thresholds` has given a step its clusters

    def bind(self, kind: str, written: Any, *place: object) -> Choice:
        """`written` is a name, or {name: settings}."""
        if isinstance(written, str):
            written = {written: None}
        if not isinstance(written, dict) or len(written) != 1:
            raise ConfigError(
                f"{at(*place)}: write a {kind} as its name, or as name: {{setting: value}}, "
                f"not {written!r:.80}"
            )
        [(name, given)] = written.items()
        if kind == "optimizer" and str(name).lower() not in registry.names(kind):
            from qseg_bench.optimizers.borrowed.advice import borrowing_advice

            raise ConfigError(f"{at(*place)}: {borrowing_advice(str(name), registry.names(kind))}")
        check_names(kind, [str(name).lower()], registry.names(kind), *place)
        return self.bind_settings(kind, name.lower(), given, *place, name.lower())

    def bind_settings(self, kind: str, name: str, given: Any, *place: object) -> Choice:
        given = {} if given is None else given
        if not isinstance(given, dict):
            raise ConfigError(f"{at(*place)}: should be settings with values, not {given!r:.60}")
        component = registry.resolve(kind, name)
        parameters = component.settings
        aliases = [THRESHOLDS.name] * takes_thresholds(component)
        check_names("setting", given, [*parameters, *aliases], *place)
        self.setting_names.update(parameters)
        settings = {}
        for key, parameter in parameters.items():
            if key == "clusters" and aliases and (count := self._thresholds(given, place)):
                settings[key] = count + 1
            elif key in given:
                settings[key] = self._value(parameter, given[key], (*place, key))
            elif key in self._shared:
                settings[key] = self._value(parameter, self._shared[key], ("shared", key))
            elif parameter.default is parameter.empty:
                raise ConfigError(f"{at(*place, key)}: is required")
            else:
                settings[key] = parameter.default
        for rule, message in component.rules:
            if not rule(settings):
                raise ConfigError(f"{at(*place)}: {message}")
        return Choice(kind, name, settings)

    def _thresholds(self, given: Mapping[str, Any], place: Place) -> int:
        """The number of thresholds that stands for a step's clusters; 0 if none does."""
        name = THRESHOLDS.name
        for settings, where in ((given, place), (self._shared, ("shared",))):
            has_clusters = settings.get("clusters") is not None
            if settings.get(name) is not None:
                if has_clusters:
                    raise ConfigError(
                        f"{at(*where)}: give 'clusters' or '{name}', not both; set one to null"
                    )
                self.shares_thresholds |= settings is self._shared
                return int(self._value(THRESHOLDS, settings[name], (*where, name)))
            if has_clusters:
                break
        return 0

    def _value(self, parameter: inspect.Parameter, value: Any, place: Place) -> Any:
        name, annotation = parameter.name, parameter.annotation
        if annotation is parameter.empty and type(parameter.default) in (bool, int, float, str):
            annotation = type(parameter.default)  # a plugin need not annotate
        if self._axes is None or not isinstance(value, list) or _fits(annotation, value):
            return self._single(annotation, value, place)
        if not value:
            raise ConfigError(f"{at(*place)}: a grid should not be empty")
        if name not in self._axes:
            raise _NewAxis(name, value)
        values, position = self._axes[name]
        if values != value:
            raise ConfigError(f"{at(*place)}: an earlier step has another grid of '{name}'")
        chosen = self._single(annotation, value[position], place)
        label = chosen.name if isinstance(chosen, Choice) else chosen
        self.point[name] = label if type(label) in (int, float, str) else str(label).lower()
        return chosen

    def _single(self, annotation: Any, value: Any, place: Place) -> Any:
        if kind := kind_named(annotation):
            return self.bind(kind, value, *place)
        checked = _checked(annotation, value, place)
        if isinstance(checked, Path):
            checked = (self._folder / checked.expanduser()).absolute()
            if not checked.exists():
                raise ConfigError(f"{at(*place)}: there is no {checked}")
        return checked


def over_grid(
    bind: Callable[[Binder], Bound],
    folder: Path,
    shared: Mapping[str, Any],
    axes: Mapping[str, tuple[list[Any], int]],
) -> Iterator[tuple[Binder, Bound]]:
    """What `bind` gives at each point of the grid that it meets."""
    binder = Binder(folder, shared, axes)
    try:
        bound = bind(binder)
    except _NewAxis as axis:
        for position in range(len(axis.values)):
            yield from over_grid(bind, folder, shared, {**axes, axis.name: (axis.values, position)})
    else:
        yield binder, bound
