"""The names that configs can use.

A component is an entry in the `__all__` of a module in its kind's package. Names are found in
the source text, and a module is imported only when one of its names is used.
"""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from qseg_bench.errors import ConfigError, unknown_name
from qseg_bench.sources import computing_sources

KINDS = {
    "dataset": "datasets",
    "step": "steps",
    "optimizer": "optimizers",
    "cost": "clustering",
    "metric": "metrics",
    "split": "classifiers",
}
_ALL = re.compile(r"^__all__ = (\[.*?\])", re.MULTILINE | re.DOTALL)


@cache
def _modules(kind: str) -> dict[str, str]:
    return {
        name: "qseg_bench." + path.removesuffix(".py").replace("/", ".")
        for path, text in computing_sources().items()
        if path.startswith(KINDS[kind] + "/") and (entries := _ALL.search(text))
        for name in ast.literal_eval(entries[1])
    }


def names(kind: str) -> list[str]:
    return sorted(_modules(kind))


@cache
def resolve(kind: str, name: str) -> Any:
    if name not in _modules(kind):
        raise ConfigError(unknown_name(kind, name, names(kind)))
    return getattr(import_module(_modules(kind)[name]), name)


class Choice(NamedTuple):
    """A component with every setting filled in, in the order of its signature.

    It travels to workers by name: a pickled kernel would be compiled all over again.
    """

    kind: str
    name: str
    settings: dict[str, Any]

    @property
    def component(self) -> Any:
        return resolve(self.kind, self.name)


@cache
def signature(component: Any) -> inspect.Signature:
    return inspect.signature(getattr(component, "py_func", component), eval_str=True)


@cache
def settings_of(component: Any) -> dict[str, inspect.Parameter]:
    """What a config may set: the parameters that are keyword-only or have a default."""
    return {
        name: parameter
        for name, parameter in signature(component).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY or parameter.default is not parameter.empty
    }


@cache
def inputs_of(component: Any) -> tuple[str, ...]:
    """What the runner hands in: the other parameters."""
    return tuple(n for n in signature(component).parameters if n not in settings_of(component))


def summary(component: Any) -> str:
    """The first paragraph of the docstring, on one line."""
    return " ".join((inspect.getdoc(component) or "").split("\n\n")[0].split())
