"""A plan as cells: each is one variant on one case, with the key of its stored results."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from qseg_bench.core import registry
from qseg_bench.datasets.cases import Case
from qseg_bench.experiment.planning.keys import content_hash, key_of, software_key
from qseg_bench.experiment.planning.pictures import WantedFiles
from qseg_bench.experiment.planning.pipeline import Variant
from qseg_bench.experiment.planning.plan import Plan


class OtherCases(NamedTuple):
    """The cases that supervised steps learn from, each with its key, and a key of them all."""

    cases: Sequence[tuple[str, Case]]
    key: str


class Cell(NamedTuple):
    case: Case  # in a classification, one split of the images
    case_key: str
    variant: Variant
    key: str
    repeats: range
    others: OtherCases
    files: frozenset[str] = frozenset()  # how the names of the files to keep of repeat 0 begin
    error: str = ""  # why it cannot run, if that is known beforehand


class CellMaker:
    """Makes a plan's cells.

    Parameters
    ----------
    plan
        The plan.
    plugin_edition
        The store's count of edits to the files that plugins have read.
    hash_of
        Gives the hash of a file's content. Makers can share one that remembers its answers.
    keeps_files
        Whether the cells ask for pictures and masks.
    """

    def __init__(
        self,
        plan: Plan,
        plugin_edition: int,
        hash_of: Callable[[Path], str] | None = None,
        keeps_files: bool = True,
    ) -> None:
        self._plan, self._edition = plan, plugin_edition
        self._content_hash = hash_of or cache(content_hash)
        self._wanted_files = WantedFiles(plan) if keeps_files else None
        reader = registry.plugin_digest("dataset", plan.dataset.name)
        self._software = key_of(software_key(), reader and (reader, plugin_edition))
        self._others: dict[str | None, OtherCases] = {}  # by the value of a grid of targets

    def _others_for(self, variant: Variant) -> OtherCases:
        plan = self._plan
        if (target := variant.point.get(plan.target_setting)) not in self._others:
            cases = [plan.as_scored(case, variant) for case in plan.others]
            keyed = [(self._case_key(case), case) for case in cases]
            self._others[target] = OtherCases(keyed, key_of([(k, c.patient) for k, c in keyed]))
        return self._others[target]

    def _case_key(self, case: Case) -> str:
        arguments = [self._content_hash(a) if isinstance(a, Path) else a for a in case.arguments]
        return key_of(self._software, case.name, case.read.func.__name__, arguments)

    def _files_named(self, variant: Variant, case: Case) -> Iterator[str]:
        """The hashes of the paths among the settings. Of a folder of masks, only the case's own."""
        for choice in variant.choices_with_paths:
            paths: list[Path | None] = [v for v in choice.settings.values() if isinstance(v, Path)]
            if case_file := choice.component.case_file:
                found = case_file(choice.settings, case.name)
                paths = [*found] if isinstance(found, list) else [found]
            yield from (self._content_hash(path) for path in paths if path)

    def cell(self, case: Case, case_key: str, variant: Variant, repeats: range) -> Cell:
        # A plugin's step may draw random numbers without asking for `rng`.
        seed = self._plan.config.seed if variant.is_random or variant.has_plugin else None
        edition = self._edition if variant.has_plugin else None
        other_cases = self._others_for(variant)
        others = (case.patient, other_cases.key) if variant.is_supervised else None
        files = self._files_named(variant, case)
        key = key_of(case_key, variant.key, seed, edition, others, *files)
        wanted = self._wanted_files(case, variant) if self._wanted_files else frozenset[str]()
        return Cell(case, case_key, variant, key, repeats, other_cases, wanted)

    def image_cells(self, variants: Sequence[Variant], repeats: range) -> list[Cell]:
        """The cells of these variants on each of the plan's images."""
        cells, keys = [], {}
        for listed, variant in product(self._plan.collection.cases, variants):
            case = self._plan.as_scored(listed, variant)
            if id(case) not in keys:
                keys[id(case)] = self._case_key(case)
            cells.append(self.cell(case, keys[id(case)], variant, repeats))
        return cells
