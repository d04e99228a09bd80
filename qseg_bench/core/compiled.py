"""How qseg compiles with numba.

Importing numba takes longer than many commands do, so that waits until a kernel is first used.
"""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar

from qseg_bench.core.machine_code.disk_cache import cached_on_disk
from qseg_bench.core.runtime.activity import doing
from qseg_bench.core.runtime.clock import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Helpers go without reference counting, through numba's private option `_nrt`. With counting, a PSO
# search can take 1.8 times as long, and is then under five times as fast as the fastest peer.
HELPER_OPTIONS = {**_OPTIONS, "_nrt": False, "forceinline": True}
COMPILING = "Compiling, for the first run only"

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []  # helpers, with their options


def _during(kind: str, span: Callable[[Any], AbstractContextManager[None]]) -> None:
    """Enter a context for as long as each of numba's events of this kind lasts."""
    from numba.core import event

    spans: list[AbstractContextManager[None]] = []

    class Listener(event.Listener):
        def on_start(self, happening: Any) -> None:
            spans.append(span(happening))
            spans[-1].__enter__()

        def on_end(self, _: object) -> None:
            if spans:
                spans.pop().__exit__(None, None, None)

    event.register(kind, Listener())


@cache
def _watch_numba() -> None:
    _during("numba:compiler_lock", lambda _: compiling())  # it is held while loading from disk too
    _during("numba:compile", lambda _: doing(COMPILING))


def _set_up_numba() -> None:
    import numba

    _watch_numba()
    # A helper stays a plain function, and its `_numba_type_` leads compiled callers to one compiled
    # copy. `register_jitable` would make a copy for each kind of caller.
    while _unregistered:
        function, options = _unregistered.pop()
        compiled = numba.njit(no_cpython_wrapper=True, fastmath=False, **options)(function)
        if kind := getattr(compiled, "_numba_type_", None):  # NUMBA_DISABLE_JIT gives none
            vars(function).update(_numba_type_=kind, _kept_alive=compiled)


class _Kernel:
    """A function that numba compiles at its first call, from Python or from another kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.dispatcher(*arguments, **keywords)

    @property
    def _numba_type_(self) -> Any:
        """This lets compiled code call the kernel."""
        return self.dispatcher._numba_type_

    @cached_property
    def dispatcher(self) -> Any:
        """numba's own object for the function."""
        with compiling():
            _set_up_numba()
            return cached_on_disk(self.py_func, _OPTIONS)


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _Kernel(function)  # type: ignore[return-value]


def _register(function: Function, options: dict[str, Any]) -> Function:
    _unregistered.append((function, options))
    if "numba" in sys.modules:  # a plugin's own compiled code may be about to call it
        _set_up_numba()
    return function


def helper(function: Function) -> Function:
    """A function that kernels inline and Python can call. It may not allocate arrays."""
    return _register(function, HELPER_OPTIONS)


def allocating_helper(function: Function) -> Function:
    """A function that kernels and Python can both call, and that may allocate arrays."""
    return _register(function, _OPTIONS)
