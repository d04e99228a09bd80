"""The cells of a classification. Each image's features are computed once, and serve all splits."""

import io
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.classifiers.splits import Cohort, Fold
from qseg_bench.core.registry import Choice
from qseg_bench.core.seeds import generator, seed_from
from qseg_bench.datasets.cases import Case
from qseg_bench.experiment.execution.case_inputs import open_split
from qseg_bench.experiment.planning.cells import Cell, CellMaker
from qseg_bench.experiment.planning.keys import key_of
from qseg_bench.experiment.planning.pipeline import Variant
from qseg_bench.experiment.planning.plan import Plan
from qseg_bench.experiment.storage.columns import SPLIT_SIZES
from qseg_bench.experiment.storage.store import Store


def _cohort(cases: list[Case], contents: list[str]) -> Cohort:
    return Cohort(
        np.array([case.positive for case in cases], bool),
        [f"patient {case.patient}" if case.patient else f"image {case.name}" for case in cases],
        contents,
        [case.attributes.get("part") for case in cases],
    )


def _folds(scheme: Choice, cohort: Cohort, seed: int, repeat: int) -> dict[str, Fold]:
    """By name. The seed leaves out the method, so that all methods meet the same splits."""
    folds = scheme.function(cohort, generator(seed_from(seed, "split", repeat)), **scheme.settings)
    if len(folds) == 1:
        return {f"split{repeat + 1}": folds[0]}
    return {f"split{repeat + 1}_fold{k}": fold for k, fold in enumerate(folds, 1)}


def _schemes(plan: Plan) -> list[Choice]:
    return list({repr(v.scheme): v.scheme for v in plan.variants if v.scheme}.values())


def feature_variants(plan: Plan) -> list[Variant]:
    """The distinct ways in which the plan's methods get an image's features."""
    cases = plan.collection.cases
    for scheme in _schemes(plan):  # a class that is too small to split is reported before any work
        _folds(scheme, _cohort(cases, [case.name for case in cases]), plan.config.seed, 0)
    return list({each.key: each for each in map(Variant.for_features, plan.variants)}.values())


class _Features(NamedTuple):
    values: np.ndarray  # of all the images
    error: str = ""  # why one of them has none


def _features(store: Store, cells: list[Cell]) -> _Features:
    arrays = []
    for cell in cells:
        if error := store.errors(cell)[0]:
            return _Features(np.empty(0), f"{cell.case.name}: {error}")
        arrays.append(np.load(io.BytesIO(store.files(cell.key, "features")["features.npy"])))
        if (shape := arrays[-1].shape) != arrays[0].shape:
            error = f"{cell.case.name}: its features are {shape}, not {arrays[0].shape}"
            return _Features(np.empty(0), error)
    return _Features(np.stack(arrays))


def split_cells(
    store: Store, plan: Plan, maker: CellMaker, images: list[Cell], facts: dict[str, Any]
) -> list[Cell]:
    """One cell for each split and variant.

    `images` are the cells of `feature_variants`, already computed, and `facts` are their cases'.
    """
    images = [cell for cell in images if facts[cell.case.name]]
    feature_keys = {variant: variant.for_features().key for variant in plan.variants}
    features = {
        key: _features(store, [cell for cell in images if cell.variant.key == key])
        for key in set(feature_keys.values())
    }
    cases = [case for case in plan.collection.cases if facts[case.name]]
    cohort = _cohort(cases, [facts[case.name]["digest"] for case in cases])
    cohort_key = key_of(list(dict.fromkeys(c.case_key for c in images)), cohort.positive.tolist())

    cells = []
    for repeat in range(plan.config.repeats):
        for scheme in _schemes(plan):
            for name, fold in _folds(scheme, cohort, plan.config.seed, repeat).items():
                fold_key = key_of(cohort_key, name, [part.tolist() for part in fold])
                sizes = (len(cases) - fold.test.size, fold.test.size)
                for variant in (v for v in plan.variants if v.scheme == scheme):
                    values, error = features[feature_keys[variant]]
                    read = partial(open_split, values, cohort.positive, fold)
                    case = Case(name, None, read, dict(zip(SPLIT_SIZES, sizes, strict=True)))
                    # Variants go to one worker only if they have a first step to share.
                    first = variant.steps[0]
                    sharers = (first.key, variant.method if "rng" in first.inputs else "")
                    key = key_of(fold_key, feature_keys[variant], sharers)
                    cell = maker.cell(case, key, variant, range(repeat, repeat + 1))
                    cells.append(cell._replace(error=error))
    return cells
