"""What the program is busy with, so that a long wait can be shown to the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str], None]  # it is told the present activity, or "" for none

_listeners: list[Listener] = []
_activities = [""]


def _announce() -> None:
    if _listeners:
        _listeners[-1](_activities[-1])


def relay(activity: str) -> None:
    """Pass on what another process is busy with."""
    if _listeners:
        _listeners[-1](activity or _activities[-1])


@contextmanager
def doing(activity: str) -> Iterator[None]:
    """Name the work of a `with` block, as in "Drawing the figures". It should print nothing."""
    _activities.append(activity)
    _announce()
    try:
        yield
    finally:
        _activities.pop()
        _announce()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within the `with` block, tell this listener of each change, and no earlier listener."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def forget() -> None:
    """A forked child must not write to its parent's display."""
    _listeners.clear()
    del _activities[1:]
