"""Writing into a run folder: one writer at a time, whole files, and only qseg's own."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from qseg_bench.errors import ConfigError

PRIVATE = ".qseg"
_OUR_FILES = (
    "run.json",
    "runs.csv",
    "traces.npz",
    "targets.npz",
    "predictions.npz",
    "previews.zip",
    "report.html",
)
_OUR_FOLDERS = ("tables", "figures", "masks")


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _check_free(path: Path) -> None:
    if path.exists():
        raise ConfigError(f"{path}: qseg did not write this; move it, or choose another --out")


class FolderWriter:
    """Files are written in named groups; writing a group removes what it no longer has."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._list = folder / PRIVATE / "written.txt"
        if not self._list.exists():  # a copy without its list: its results may be replaced
            found = [*folder.glob("*"), *(p for f in _OUR_FOLDERS for p in (folder / f).rglob("*"))]
            self._rewrite([["found", path.relative_to(folder).as_posix()] for path in found])

    def _rewrite(self, entries: list[list[str]]) -> None:
        write_whole(self._list, "".join(json.dumps(entry) + "\n" for entry in entries).encode())

    def _written(self) -> list[list[str]]:
        lines = self._list.read_text().split("\n")
        return [json.loads(line) for line in lines if line.endswith("]")]

    def remove(self, *groups: str) -> set[str]:
        """Returns the files of the other groups."""
        entries, root = self._written(), self.folder.resolve()
        for group, name in entries:
            if group in groups and (path := root / name).parent.resolve().is_relative_to(root):
                path.unlink(missing_ok=True)
                with suppress(OSError):  # stops at the first folder that is not empty
                    os.removedirs(path.parent)
        kept = [entry for entry in entries if entry[0] not in groups]
        if kept != entries:
            self._rewrite(kept)
        return {name for _, name in kept}

    def write(self, group: str, files: Iterable[tuple[str, bytes]]) -> None:
        ours = self.remove(group)
        with self._list.open("a") as written:
            for name, content in files:
                if name not in ours:
                    _check_free(self.folder / name)
                ours.add(name)
                print(json.dumps([group, name]), file=written, flush=True)
                write_whole(self.folder / name, content)


def _is_run_folder(folder: Path) -> bool:
    """A copied run folder may have lost its hidden part."""
    record = folder / "run.json"
    return (folder / PRIVATE).is_dir() or (record.is_file() and b'"qseg"' in record.read_bytes())


@contextmanager
def writing(folder: Path) -> Iterator[FolderWriter]:
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder}: is a file; choose another --out")
    if not _is_run_folder(folder):
        for name in _OUR_FILES + _OUR_FOLDERS:
            _check_free(folder / name)
    (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / PRIVATE / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ConfigError(f"{folder}: another qseg is writing to this folder") from None
    try:
        yield FolderWriter(folder)
    finally:
        lock.release()
