"""Finished work, kept so that a rerun computes only what is new.

A key is a hash of all that a result depends on, so an entry is never stale, only unused.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from qseg_bench.core.errors import DataError
from qseg_bench.core.plugins.files_read import fingerprint
from qseg_bench.experiment.execution.results import PackedResults
from qseg_bench.experiment.execution.tasks import Outcome
from qseg_bench.experiment.planning.cells import Cell
from qseg_bench.experiment.planning.keys import key_of

_SCHEMA = """
create table if not exists runs (key text, content blob, levels_length int, error_length int);
create index if not exists runs_by_key on runs (key);
create table if not exists files (key text, name text, content blob, primary key (key, name));
create table if not exists plugin_files (path blob, fingerprint text, unique (path, fingerprint));
"""
_FACTS = "facts.json"


class Store:
    """The SQLite file in a run folder that holds results, masks and thumbnails by their keys."""

    def __init__(self, path: Path) -> None:
        self._path, self._database = path, sqlite3.connect(path)
        self._plugin_files: set[tuple[str, str]] = set()  # those saved since it was opened
        try:
            # With the exclusive lock, the log needs no shared memory, so network disks work.
            self._database.executescript(
                "pragma page_size = 16384; pragma locking_mode = exclusive;"
                "pragma journal_mode = wal; pragma synchronous = normal;" + _SCHEMA
            )
        except sqlite3.OperationalError as error:
            self.close()
            raise OSError(f"{path}: {error}; is the disk full?") from None
        except sqlite3.DatabaseError as error:
            self.close()
            raise DataError(f"{path}: {error}; delete it to compute everything again") from None

    def close(self) -> None:
        self._database.close()

    def save(self, case_key: str, outcome: Outcome) -> None:
        """Keep all that a task gave, in one transaction."""
        try:
            self._save(case_key, outcome)
        except sqlite3.OperationalError as error:
            advice = "is the disk full? Finished cases are kept"
            raise OSError(f"{self._path}: {error}; {advice}") from None

    def _save(self, case_key: str, outcome: Outcome) -> None:
        files = [(key, name, content) for (key, name), content in outcome.files.items()]
        if outcome.facts:
            files.append((case_key, _FACTS, json.dumps(outcome.facts).encode()))
        with self._database:
            self._database.executemany("replace into files values (?, ?, ?)", files)
            results = ((key, *packed) for key, packed in outcome.results.items())
            self._database.executemany("insert into runs values (?, ?, ?, ?)", results)
            new = outcome.plugin_files.items() - self._plugin_files
            read = ((os.fsencode(path), seen) for path, seen in new)
            self._database.executemany("replace into plugin_files values (?, ?)", read)
        self._plugin_files |= new

    def plugin_edition(self) -> int:
        """A number that goes up whenever a file that plugins have read is changed.

        It is part of the keys of all results that a plugin had a part in.
        """
        edition = self.recall("plugin edition") or 0
        read = self._database.execute("select path, fingerprint from plugin_files").fetchall()
        if all(fingerprint(os.fsdecode(path)) == seen for path, seen in read):
            return edition
        self._database.execute("delete from plugin_files")  # committed with the new edition
        self.remember("plugin edition", edition + 1)
        return edition + 1

    def remember(self, name: str, value: Any) -> None:
        """Keep a value that concerns the whole store."""
        with self._database:
            content = json.dumps(value).encode()
            self._database.execute("replace into files values ('', ?, ?)", (name, content))

    def recall(self, name: str) -> Any:
        return json.loads(self.files("", name).get(name, b"null"))

    def results(self, cell: Cell) -> Iterator[np.ndarray]:
        """The cell's record arrays, oldest first. A repeat's last record is the one that counts."""
        query = "select content, levels_length, error_length from runs where key = ? order by rowid"
        for packed in self._database.execute(query, (cell.key,)):
            yield PackedResults(*packed).records(cell.variant)

    def errors(self, cell: Cell) -> dict[int, str]:
        """For each repeat that has been run, why it failed; "" if it did not."""
        found: dict[int, str] = {}
        for records in self.results(cell):
            found.update(zip(records["repeat"].tolist(), records["error"].tolist(), strict=True))
        return found

    def finished_repeats(self, cell: Cell) -> set[int]:
        """Those that did not fail. The next run tries the others again."""
        return {repeat for repeat, error in self.errors(cell).items() if not error}

    def files(self, key: str, beginning: str) -> dict[str, bytes]:
        """The files of a case or a cell whose names begin so."""
        query = "select name, content from files where key = ? and instr(name, ?) = 1"
        return dict(self._database.execute(query, (key, beginning)))

    def case_facts(self, cells: Iterable[Cell]) -> dict[str, Any]:
        """What was noted of each case when it was read, by its name; None if it could not be."""
        facts: dict[str, Any] = {}
        for name, key in dict.fromkeys((cell.case.name, cell.case_key) for cell in cells):
            own = json.loads(self.files(key, _FACTS).get(_FACTS, "null"))
            if own and (
                earlier := facts.get(name)
            ):  # a grid of targets gives a case several truths
                own["digest"] = key_of(earlier["digest"], own["digest"])
                own["empty_truth"] |= earlier["empty_truth"]
            facts[name] = own or facts.get(name)
        return facts
