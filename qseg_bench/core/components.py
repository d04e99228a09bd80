"""What qseg knows of a component: a dataset, step, optimizer, cost, metric or split.

A component is a function, or for a dataset a class, under one of the decorators below. qseg's own
components and those of plugins use the same decorators. All that can be said about a component is
in its `Component`: the rest of qseg reads nothing else from the function.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, overload

from qseg_bench.core.docstrings import Docstring, parse_docstring

Marked = TypeVar("Marked")
Kind = Literal["dataset", "step", "optimizer", "cost", "metric", "split"]
Direction = Literal["higher", "lower"]
Settings = dict[str, Any]
Limits = tuple[float | None, float | None]  # None where there is no limit

SHARE: Limits = (0, 1)
NON_NEGATIVE: Limits = (0, None)
_ATTRIBUTE = "__qseg_component__"
_COST_INPUTS = [
    *((point, "values", "weights") for point in ("thresholds", "centres")),
    ("levels", "counts"),
    ("levels", "counts", "pixels"),
]


class Rule(NamedTuple):
    """A condition on several settings together, and the message for a config that breaks it."""

    holds: Callable[[Settings], bool]
    message: str


class Needs(NamedTuple):
    """Optional modules that a component imports, and the command that installs them."""

    modules: tuple[str, ...]
    command: str

    @classmethod
    def extra(cls, name: str, *modules: str) -> "Needs":
        """For the modules that one of qseg's extras installs."""
        return cls(modules, f'pip install ".[{name}]"  # in the folder of qseg\'s source')


@dataclass(frozen=True, eq=False)
class Component:
    """The description of a component.

    Parameters
    ----------
    kind, name
        What it is, and what a config calls it.
    function
        What is called. Its parameters with defaults, and its keyword-only ones, are its settings.
        qseg hands in the others.
    rules
        Conditions on the settings, which are checked with the config.
    needs
        Optional modules. Without them, a run stops before it starts.
    prepare
        Called once before a run with the settings and whether the run is on phantoms. It returns
        the settings to run with, and may download what they name.
    caveat
        Gives, from the settings, a sentence for the notes of every table; "" for none.
    case_file
        For a step that reads one file for each case: gives that file, or a list of files, from the
        settings and the case's name, so that an edit to it recomputes that case alone.
    minimises
        For a clustering step without a `cost` setting: the cost that it lowers, so that its
        convergence curve joins those of the same cost.
    better
        For a metric or a cost: whether higher or lower values are better. A metric has None if
        neither is.
    limits
        For a metric: the lowest and the highest possible score. Intervals end there.
    chosen_by_truth
        For a metric: whether the truth picks among a method's outputs. Tables mark such a score.
    takes_colour
        For a metric: whether it scores a colour result whole. Any other is averaged over channels.
    uses_spacing
        For a metric: whether it is a size in mL or cm², which needs the pixel size.
    solver
        For a cost that is written as a function of one point: gives the optimal point.
    """

    kind: Kind
    name: str
    function: Any
    rules: Sequence[Rule] = ()
    needs: Needs | None = None
    prepare: Callable[[Settings, bool], Settings] | None = None
    caveat: Callable[[Settings], str] | None = None
    case_file: Callable[[Settings, str], Path | list[Path] | None] | None = None
    minimises: str = ""
    better: Direction | None = "lower"
    limits: Limits = (None, None)
    chosen_by_truth: bool = False
    takes_colour: bool = False
    uses_spacing: bool = False
    solver: Callable[..., Any] | None = None

    @cached_property
    def is_plugin(self) -> bool:
        return not getattr(self.function, "__module__", "").startswith("qseg_bench.")

    @cached_property
    def is_compiled(self) -> bool:
        return hasattr(self.function, "py_func")

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(getattr(self.function, "py_func", self.function), eval_str=True)

    @cached_property
    def settings(self) -> dict[str, inspect.Parameter]:
        """What a config may set."""
        return {
            name: each
            for name, each in self.signature.parameters.items()
            if each.kind is each.KEYWORD_ONLY or each.default is not each.empty
        }

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """What qseg hands in."""
        return tuple(name for name in self.signature.parameters if name not in self.settings)

    @cached_property
    def docstring(self) -> Docstring:
        return parse_docstring(self.function.__doc__ or "")


def component_of(value: Any) -> Component | None:
    """The description that a decorator gave this very function or class, and not its base class."""
    try:
        found = vars(value).get(_ATTRIBUTE)
    except TypeError:
        return None
    if not isinstance(found, Component):
        return None
    # A decorator above qseg's, such as `@njit`, copies the description to its own function.
    return found if found.function is value else replace(found, function=value)


def _declare(kind: Kind, function: Any, name: str = "", **fields: Any) -> Any:
    """Describe `function`. Without it, give the decorator that will."""
    if function is None:
        return lambda function: _declare(kind, function, name, **fields)
    component = Component(
        kind, (name or getattr(function, "__name__", "")).lower(), function, **fields
    )
    gives = component.signature.return_annotation
    if kind == "optimizer" and len(component.inputs) != 2:
        raise TypeError("an optimizer takes (problem, rng), and then settings with defaults")
    if kind == "step" and not (
        isinstance(gives, type) and gives.__module__ not in ("inspect", "numpy")
    ):
        raise TypeError("a step needs a return type, such as -> Scan, -> Clustering or -> Mask")
    if kind == "cost" and component.is_plugin and component.inputs not in _COST_INPUTS:
        raise TypeError(
            "a cost takes (thresholds, values, weights) or (centres, values, weights), or for one "
            "class (levels, counts) or (levels, counts, pixels); and then settings with defaults"
        )
    setattr(function, _ATTRIBUTE, component)
    return function


def _direction(better: Any, decorator: str) -> Direction:
    if better not in ("higher", "lower"):
        raise TypeError(f'write @{decorator}("higher") or @{decorator}("lower")')
    return better


@overload
def step(function: Marked, /) -> Marked: ...
@overload
def step(**description: Any) -> Callable[[Marked], Marked]: ...
def step(function: Any = None, /, **description: Any) -> Any:
    """Make a function a step.

    Parameters
    ----------
    function
        Its parameters name what it reads, and its return type says what it gives.
    **description
        Any of `rules`, `needs`, `prepare`, `caveat`, `case_file` and `minimises`, as in
        `Component`.
    """
    return _declare("step", function, **description)


@overload
def optimizer(function: Marked, /) -> Marked: ...
@overload
def optimizer(**description: Any) -> Callable[[Marked], Marked]: ...
def optimizer(function: Any = None, /, **description: Any) -> Any:
    """Make a function an optimizer. Put this above `@njit`.

    Parameters
    ----------
    function
        It takes `problem` and `rng`, and then its settings with their defaults.
    **description
        Any of `rules`, `needs` and `prepare`, as in `Component`.
    """
    return _declare("optimizer", function, **description)


@overload
def split(function: Marked, /) -> Marked: ...
@overload
def split(**description: Any) -> Callable[[Marked], Marked]: ...
def split(function: Any = None, /, **description: Any) -> Any:
    """Make a function a way to split images into training, validation and test sets.

    Parameters
    ----------
    function
        It takes the cohort and a generator, and returns a list of folds.
    **description
        Its `rules`, as in `Component`.
    """
    return _declare("split", function, **description)


@overload
def dataset(kind: Marked) -> Marked: ...
@overload
def dataset(*, name: str) -> Callable[[Marked], Marked]: ...
def dataset(kind: Any = None, *, name: str = "") -> Any:
    """Make a subclass of `Dataset` a dataset. Put this above `@dataclass`.

    Parameters
    ----------
    kind
        The class. Its fields are its settings.
    name
        What a config calls it. By default, the name of the class in lower case.
    """
    return _declare("dataset", kind, name)


def metric(
    better: Direction | None,
    chosen_by_truth: bool = False,
    *,
    limits: Limits = (None, None),
    takes_colour: bool = False,
    uses_spacing: bool = False,
) -> Callable[[Marked], Marked]:
    """Make a function a metric. Its parameters name what it reads, as a step's do.

    Parameters
    ----------
    better
        "higher" or "lower", or None if neither is better, as for a volume. Methods are not
        ranked by such a metric.
    chosen_by_truth
        Whether the truth picks among a method's outputs. Tables mark such a score.
    limits
        The lowest and the highest possible score, with None for no limit. Intervals end there.
    takes_colour
        Whether it scores a colour result whole. By default, it is averaged over the channels.
    uses_spacing
        Whether it is a size in mL or cm². Tables then say if the pixel size had to be assumed.
    """
    fields: dict[str, Any] = {"chosen_by_truth": chosen_by_truth, "limits": limits}
    fields |= {"takes_colour": takes_colour, "uses_spacing": uses_spacing}
    fields["better"] = None if better is None else _direction(better, "metric")
    return _declare("metric", None, **fields)


def cost(
    better: Direction, *, solver: Callable[..., Any] | None = None, rules: Sequence[Rule] = ()
) -> Callable[[Marked], Marked]:
    """Make a function an objective that any optimizer can search. Put this above `@njit`.

    A plugin's function takes `thresholds` or `centres`, then the histogram's `values` and
    `weights`, and then its settings. It returns the objective's value.

    An objective that is a sum over classes can be written for one class. It then takes the class's
    grey `levels`, their pixel `counts` and, if it needs that, the image's number of `pixels`. It
    returns the class's term, and qseg finds the exact optimum.

    qseg's own costs take `histogram` and `clusters`, and return a whole `Objective`.

    Parameters
    ----------
    better
        "higher" for an objective that is maximised, or "lower".
    solver
        An exact solver, which certifies the optimum. It takes `values`, `weights`, the number of
        clusters and the settings, and returns the optimal thresholds or centres.
    rules
        Conditions on the settings, as in `Component`.
    """
    return _declare("cost", None, better=_direction(better, "cost"), solver=solver, rules=rules)
