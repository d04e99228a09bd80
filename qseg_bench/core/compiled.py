"""How qseg compiles with numba.

Importing numba takes longer than many commands do, so that waits until a kernel is first used.
"""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar

from qseg_bench.core.runtime.activity import doing
from qseg_bench.core.runtime.clock import compiling
from qseg_bench.core.sources import cache_folder, kernel_hash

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
    from numba.extending import register_jitable

    _watch_numba()
    while _unregistered:
        function, options = _unregistered.pop()
        register_jitable(**options)(function)


@cache
def _can_cache() -> bool:
    """With a read-only home, each process compiles for itself."""
    try:
        (cache_folder() / "compiled").mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder() / "compiled", os.W_OK)


def _save_if_possible(save: Callable[..., None], *arguments: Any) -> None:
    """On a full disk numba would fail the call, although it has compiled the kernel."""
    with suppress(OSError):
        save(*arguments)


def _compile_once(compile_or_load: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """While one process compiles a kernel, the others wait for it and then load its result."""
    from filelock import FileLock

    with compiling(), ExitStack() as held:
        with suppress(OSError):  # some file systems have no locks; each process then compiles
            held.enter_context(_locks.setdefault((os.getpid(), lock), FileLock(lock)))
        return compile_or_load(signature)


_locks: dict[tuple[int, Path], Any] = {}  # by process, as a forked one may not use its parent's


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
            import numba

            _set_up_numba()
            if not _can_cache():
                return numba.njit(**_OPTIONS)(self.py_func)
            # Numba's own cache misses an edit to a helper in another file, so the folder is named
            # after a hash of all the sources that the kernel could depend on.
            folder = cache_folder() / "compiled" / kernel_hash(self.py_func.__module__)
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                compiled = numba.njit(cache=True, **_OPTIONS)(self.py_func)
            finally:
                numba.config.CACHE_DIR = users_folder
        if disk := getattr(compiled, "_cache", None):  # NUMBA_DISABLE_JIT leaves a plain function
            disk.save_overload = partial(_save_if_possible, disk.save_overload)
            lock = folder / f"{self.py_func.__name__}.lock"
            compiled.compile = partial(_compile_once, compiled.compile, lock)
        return compiled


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
