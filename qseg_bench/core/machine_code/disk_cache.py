"""Keeping a kernel's machine code on disk, where all processes and later runs share it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from qseg_bench.core.runtime.clock import compiling
from qseg_bench.core.sources import cache_folder, kernel_hash

Call = tuple[Any, tuple[Any, ...]]  # numba's object for a kernel, and its arguments

_coming: list[Iterator[Call]] = [iter(())]
_locks: dict[tuple[int, Path], Any] = {}  # by process, as a forked one may not use its parent's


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


def _load_without_compiler(disk: Any, signature: Any, context: Any) -> Any:
    """numba's `load_overload`, but without importing the compiler's many modules first.

    Finished machine code needs only numba's runtime. With the compiler's import,
    `qseg segment --method ffqoak` takes over a third longer (docs/low-level-code.md).
    """
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    with disk._guard_against_spurious_io_errors():
        return disk._load_overload(signature, context)


def _is_busy(lock: Any) -> bool:
    """Whether another process holds the lock."""
    with suppress(OSError), lock.acquire(blocking=False):  # a timeout is an OSError
        return False
    return True


def _lock_of(dispatcher: Any) -> Any:
    from filelock import FileLock

    path = Path(dispatcher._cache.cache_path, f"{dispatcher.__name__}.lock")
    if (key := (os.getpid(), path)) not in _locks:
        _locks[key] = FileLock(path)
    return _locks[key]


def _use_the_wait(lock: Any) -> None:
    """Compile kernels that will be needed later, for as long as another process has the lock."""
    from numba import typeof

    while _is_busy(lock) and (call := next(_coming[0], None)):
        dispatcher, arguments = call
        if not _is_busy(_lock_of(dispatcher)):
            dispatcher.compile(tuple(map(typeof, arguments)))


@contextmanager
def expecting(calls: Iterator[Call]) -> Iterator[None]:
    """Within the `with` block, a process that must wait for a kernel compiles these meanwhile."""
    _coming[0] = calls
    try:
        yield
    finally:
        _coming[0] = iter(())


def _compile_once(compile_or_load: Callable[[Any], Any], dispatcher: Any, signature: Any) -> Any:
    """While one process compiles a kernel, the others wait for it and then load its result."""
    lock = _lock_of(dispatcher)
    with compiling(), ExitStack() as held:
        # With a lock in hand, two processes could end up waiting for each other.
        if not any(each.is_locked for (id_, _), each in _locks.items() if id_ == os.getpid()):
            _use_the_wait(lock)
        with suppress(OSError):  # some file systems have no locks; each process then compiles
            held.enter_context(lock)
        return compile_or_load(signature)


def cached_on_disk(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """`numba.njit(**options)(function)`, with its machine code in qseg's cache folder."""
    import numba

    if not _can_cache():
        return numba.njit(**options)(function)
    # Numba's own cache misses an edit to a helper in another file, so the folder is named after a
    # hash of all the sources that the kernel could depend on.
    folder = cache_folder() / "compiled" / kernel_hash(function.__module__)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    if disk := getattr(compiled, "_cache", None):  # NUMBA_DISABLE_JIT leaves a plain function
        disk.load_overload = partial(_load_without_compiler, disk)
        disk.save_overload = partial(_save_if_possible, disk.save_overload)
        compiled.compile = partial(_compile_once, compiled.compile, compiled)
    return compiled
