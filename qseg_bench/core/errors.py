"""Errors that are the user's to fix: the command line prints them and exits with status 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class QsegError(Exception):
    """Bad usage, config or data."""


class ConfigError(QsegError):
    """A config or an option cannot be used."""


class DataError(QsegError):
    """A dataset, an image or a run folder is missing or cannot be read."""


class UnsuitableImage(DataError, ValueError):
    """An objective cannot be applied to this image with these settings."""


class WrongScan(DataError):
    """A method was given a scan of another body part or contrast than the one it is made for."""

    def __init__(self, needed: str, reason: str) -> None:
        super().__init__(needed, reason)

    def __str__(self) -> str:
        return "this method needs {}. This scan does not look like one: {}".format(*self.args)


class ClusterError(OSError):
    """The cluster failed a run that was under way."""


def damaged(folder: object, cause: object) -> DataError:
    return DataError(f"{folder}: the run folder is damaged ({cause})")


def unknown_name(what: str, name: object, valid: Iterable[str]) -> str:
    """A message that names the nearest valid name, or all of them if none is near."""
    names = sorted(valid)
    if nearest := get_close_matches(str(name), names, n=1):
        return f"unknown {what} '{name}'; did you mean '{nearest[0]}'?"
    return f"unknown {what} '{name}'; valid here: {', '.join(names) or 'none'}"
