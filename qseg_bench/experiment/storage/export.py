"""The public files of a run folder, from the plan and the stored work."""

import io
import json
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from qseg_bench.core.seeds import seeder
from qseg_bench.experiment.execution.case_inputs import PREDICTION
from qseg_bench.experiment.execution.results import TRACE_POINTS, checkpoints, curve_size
from qseg_bench.experiment.planning.cells import Cell
from qseg_bench.experiment.planning.pictures import staged
from qseg_bench.experiment.planning.plan import Plan
from qseg_bench.experiment.storage.columns import IDENTITY, LEVELS
from qseg_bench.experiment.storage.folder_writer import FolderWriter
from qseg_bench.experiment.storage.pictured import CLUSTERS, MASK, PREVIEW, STAGE
from qseg_bench.experiment.storage.provenance import make_record
from qseg_bench.experiment.storage.run_folder import Run, reading_path, variant_path
from qseg_bench.experiment.storage.runs_csv import typed
from qseg_bench.experiment.storage.safe_text import path_part, to_csv
from qseg_bench.experiment.storage.store import Store


class Computed(NamedTuple):
    """A plan whose every cell has a result in the store."""

    plan: Plan
    images: list[Cell]  # the cells of its images
    cells: list[Cell]  # those of runs.csv: the same, or in a classification those of its splits
    facts: dict[str, Any]  # about each image


class _Columns(NamedTuple):
    """The stored results, with one entry for each row of runs.csv."""

    seconds: np.ndarray
    evaluations: np.ndarray
    scores: np.ndarray  # one column for each of the plan's metrics and facts
    curves: np.ndarray
    levels: np.ndarray
    errors: np.ndarray


def _gather(store: Store, cells: list[Cell], names: list[str]) -> _Columns:
    size = sum(len(cell.repeats) for cell in cells)
    columns = _Columns(
        seconds=np.full(size, np.nan),
        evaluations=np.zeros(size, np.int64),
        scores=np.full((size, len(names)), np.nan),
        curves=np.full((size, curve_size(cells[0].variant)), np.nan),
        levels=np.full(size, None),
        errors=np.full(size, None),
    )
    first_row = 0
    for cell in cells:
        start, stop = cell.repeats.start, cell.repeats.stop
        places = [names.index(name) for name in cell.variant.metrics]
        for stored in store.results(cell):
            records = stored[(start <= stored["repeat"]) & (stored["repeat"] < stop)]
            rows = first_row + records["repeat"] - start
            columns.seconds[rows] = records["seconds"]
            columns.evaluations[rows] = records["evaluations"]
            columns.scores[rows[:, None], places] = records["scores"]
            columns.curves[rows] = records["curve"]
            columns.levels[rows] = [each.decode() or None for each in records["levels"].tolist()]
            columns.errors[rows] = [error or None for error in records["error"].tolist()]
        first_row += len(cell.repeats)
    return columns


def _tabulate(plan: Plan, store: Store, cells: list[Cell]) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows of runs.csv, and each one's curve."""
    config, sizes = plan.config, [len(cell.repeats) for cell in cells]
    names = config.metrics + plan.facts
    columns = _gather(store, cells, names)

    @cache  # a method's grid points share their seeds
    def seeds(case: str, method: str, repeats: range) -> np.ndarray:
        return np.fromiter(map(seeder(config.seed, case, method), repeats), np.int64)

    labels = pd.DataFrame(
        [
            {"case": case.name, "patient": case.patient or case.name, "method": variant.method}
            | {**variant.point, **case.attributes}
            for case, _, variant, *_ in cells
        ],
        columns=["case", "patient", "method", *plan.grid, *plan.attributes],
    )
    frame = labels.loc[labels.index.repeat(sizes)].reset_index(drop=True)
    frame = frame.assign(
        repeat=np.concatenate([np.arange(c.repeats.start, c.repeats.stop) for c in cells]),
        seed=np.concatenate([seeds(c.case.name, c.variant.method, c.repeats) for c in cells]),
        status=np.array(["ok", "failed"], object)[columns.errors.astype(bool).astype(int)],
        seconds=columns.seconds.round(7),
        evaluations=columns.evaluations,
        error=columns.errors,
        levels=columns.levels,
        **dict(zip(names, columns.scores.T, strict=True)),
    )
    order = [*IDENTITY, "status", "seconds", "evaluations", *config.metrics]
    order += [*plan.grid, *plan.attributes, *plan.facts, *[LEVELS] * plan.has_levels, "error"]
    return frame[order], columns.curves


def _traces(curves: np.ndarray, evaluations: np.ndarray) -> bytes:
    traced = np.flatnonzero(~np.isnan(curves[:, -1]))
    budgets, which = np.unique(evaluations[traced], return_inverse=True)
    counts = np.array([checkpoints(each) for each in budgets], np.int32).reshape(-1, TRACE_POINTS)
    content = io.BytesIO()
    np.savez(content, row=traced, evaluations=counts[which], cost=curves[traced])
    return content.getvalue()


def _targets(gaps: list[float], curves: np.ndarray) -> bytes:
    content = io.BytesIO()
    np.savez(content, gap=gaps, evaluations=curves.astype(np.float32))
    return content.getvalue()


def _predictions(store: Store, cells: list[Cell]) -> bytes:
    """predictions.npz. Each cell is one split, and so one row of runs.csv."""
    parts = [np.empty(0, PREDICTION)]
    for row, cell in enumerate(cells):
        for content in store.files(cell.key, "predictions").values():
            parts.append(np.frombuffer(content, PREDICTION).copy())
            parts[-1]["row"] = row
    every, packed = np.concatenate(parts), io.BytesIO()
    columns: dict[str, Any] = {name: every[name] for name in PREDICTION.names or ()}
    np.savez_compressed(packed, **columns)
    return packed.getvalue()


def _previews(store: Store, plan: Plan, images: list[Cell]) -> bytes:
    content, (staged_case, staged_variant) = io.BytesIO(), staged(plan)
    with zipfile.ZipFile(content, "w") as archive:
        keys: dict[str, str] = {}
        for cell in images:  # of a grid of targets, the first is pictured
            keys.setdefault(path_part(cell.case.name), cell.case_key)
        for name, key in keys.items():
            for file, picture in (store.files(key, "image") | store.files(key, "truth")).items():
                archive.writestr(f"{name}/{file}", picture)
        for cell in images:
            folder = variant_path(cell.variant.method, cell.variant.point)
            for beginning in sorted(cell.files & {PREVIEW, CLUSTERS}):
                for file, picture in store.files(cell.key, beginning).items():
                    archive.writestr(f"{path_part(cell.case.name)}/{folder}/{file}", picture)
        key = next(cell.key for cell in images if STAGE in cell.files)
        folder = variant_path(staged_variant.method, staged_variant.point)
        for file, picture in store.files(key, STAGE).items():
            archive.writestr(f"{path_part(staged_case.name)}/{folder}/{file}", picture)
    return content.getvalue()


def _masks(store: Store, cells: list[Cell]) -> Iterator[tuple[str, bytes]]:
    for case, _, variant, key, *_ in cells:
        for file, content in store.files(key, MASK).items():
            name = path_part(case.name) + file.removeprefix(MASK)
            yield f"masks/{variant_path(variant.method, variant.point)}/{name}", content


def _in_order(cells: list[Cell]) -> list[Cell]:
    """Sorted, so that runs.csv does not depend on the order of the methods in the config."""
    case_order = {name: n for n, name in enumerate(dict.fromkeys(c.case.name for c in cells))}
    return sorted(cells, key=lambda cell: (case_order[cell.case.name], cell.variant.method))


def _as_run(
    store: Store, computed: Computed, work: dict[str, Any], folder: Path
) -> tuple[Run, np.ndarray]:
    """The run, and the curve of each of its rows."""
    frame, curves = _tabulate(computed.plan, store, cells := _in_order(computed.cells))
    record = make_record(computed.plan, computed.facts) | {
        "rows": len(frame),
        "case_order": list(dict.fromkeys(cell.case.name for cell in cells)),
        "work": work,
    }
    return Run(folder, record, typed(frame, record)), curves


def _as_json(run: Run) -> bytes:
    return json.dumps(run.record, indent=2, default=repr).encode()


def _reading_files(
    store: Store, readings: list[Computed], work: dict[str, Any]
) -> Iterator[tuple[str, bytes]]:
    for computed in readings:
        folder = reading_path(computed.plan.options.reading or "")
        run, _ = _as_run(store, computed, work, Path(folder))
        yield f"{folder}/runs.csv", to_csv(run.rows)
        yield f"{folder}/run.json", _as_json(run)


def export(
    store: Store,
    computed: Computed,
    readings: list[Computed],
    work: dict[str, Any],
    writer: FolderWriter,
) -> Run:
    """Write runs.csv, run.json, the arrays and the masks, in place of the folder's earlier ones.

    Each of the `readings` gets a subfolder with its rows. `work` is the scheduler's summary.
    """
    plan, cells = computed.plan, _in_order(computed.cells)
    run, curves = _as_run(store, computed, work, writer.folder)
    files = {"runs.csv": to_csv(run.rows)}
    if not plan.holds_functions:
        files["previews.zip"] = _previews(store, plan, computed.images)
    if run.classifies:
        files["predictions.npz"] = _predictions(store, cells)
    elif plan.config.targets:
        files["targets.npz"] = _targets(plan.config.targets, curves)
    else:
        files["traces.npz"] = _traces(curves, run.rows["evaluations"].to_numpy())
    files["run.json"] = _as_json(run)  # it comes last, since it marks the folder as whole
    others = chain(_masks(store, cells), _reading_files(store, readings, work))
    writer.replace_results(chain(others, files.items()))
    return run
