"""The public files of a run folder, from the plan and the stored work."""

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.experiment.folder_writer import FolderWriter
from qseg_bench.experiment.plan import Plan
from qseg_bench.experiment.provenance import make_record
from qseg_bench.experiment.run_folder import IDENTITY, Run, typed, variant_path
from qseg_bench.experiment.safe_text import path_part, to_csv
from qseg_bench.experiment.store import Store
from qseg_bench.experiment.subjects import PREDICTION
from qseg_bench.experiment.tasks import TRACE_POINTS, Cell, Row, checkpoints
from qseg_bench.seeds import seed_from


def _tabulate(plan: Plan, cells: list[Cell]) -> tuple[pd.DataFrame, list[Row]]:
    config, sizes = plan.config, [len(cell.repeats) for cell in cells]
    rows = [cell.rows[repeat] for cell in cells for repeat in cell.repeats]
    scores = np.full((len(rows), len(config.metrics)), np.nan)
    for block, cell in zip(np.split(scores, np.cumsum(sizes)[:-1]), cells, strict=True):
        columns = [config.metrics.index(name) for name in cell.variant.metrics]
        block[:, columns] = [cell.rows[repeat].scores for repeat in cell.repeats]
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
        repeat=[repeat for cell in cells for repeat in cell.repeats],
        seed=[
            seed_from(config.seed, c.case.name, c.variant.method, r)
            for c in cells
            for r in c.repeats
        ],
        status=["failed" if row.error else "ok" for row in rows],
        seconds=np.round([row.seconds for row in rows], 7),
        evaluations=[row.evaluations for row in rows],
        error=[row.error or None for row in rows],
        **dict(zip(config.metrics, scores.T, strict=True)),
    )
    order = [*IDENTITY, "status", "seconds", "evaluations", *config.metrics]
    return frame[[*order, *plan.grid, *plan.attributes, "error"]], rows


def _traces(rows: list[Row]) -> bytes:
    traced = {position: row for position, row in enumerate(rows) if row.trace is not None}
    counts = [checkpoints(row.evaluations) for row in traced.values()]
    content = io.BytesIO()
    np.savez(
        content,
        row=np.array(list(traced), np.int64),
        evaluations=np.array(counts, np.int32).reshape(-1, TRACE_POINTS),
        cost=np.array([row.trace for row in traced.values()]).reshape(-1, TRACE_POINTS),
    )
    return content.getvalue()


def _predictions(store: Store, cells: list[Cell]) -> bytes:
    """Each split is one row of runs.csv."""
    parts = [np.empty(0, PREDICTION)]
    for row, cell in enumerate(cells):
        for content in store.files(cell.key, "predictions").values():
            parts.append(np.frombuffer(content, PREDICTION).copy())
            parts[-1]["row"] = row
    every, packed = np.concatenate(parts), io.BytesIO()
    columns: dict[str, Any] = {name: every[name] for name in PREDICTION.names or ()}
    np.savez_compressed(packed, **columns)
    return packed.getvalue()


def _previews(store: Store, cells: list[Cell]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for key, name in {cell.case_key: path_part(cell.case.name) for cell in cells}.items():
            for file, picture in (store.files(key, "image") | store.files(key, "truth")).items():
                archive.writestr(f"{name}/{file}", picture)
        for case, _, variant, key, *_ in cells:
            for file, picture in store.files(key, "preview").items():
                folder = variant_path(variant.method, variant.point)
                archive.writestr(f"{path_part(case.name)}/{folder}/{file}", picture)
    return content.getvalue()


def _masks(store: Store, cells: list[Cell]) -> Iterator[tuple[str, bytes]]:
    for case, _, variant, key, *_ in cells:
        for file, content in store.files(key, "mask").items():
            name = path_part(case.name) + file.removeprefix("mask")
            yield f"masks/{variant_path(variant.method, variant.point)}/{name}", content


def export(
    plan: Plan,
    store: Store,
    cells: list[Cell],
    facts: dict[str, Any],
    work: dict[str, Any],
    writer: FolderWriter,
) -> Run:
    # Sorted, so that runs.csv does not depend on the order of the methods in the config.
    case_order = {name: n for n, name in enumerate(dict.fromkeys(c.case.name for c in cells))}
    cells = sorted(cells, key=lambda cell: (case_order[cell.case.name], cell.variant.method))
    frame, rows = _tabulate(plan, cells)
    record = make_record(plan, facts) | {"rows": len(frame), "work": work}
    run = Run(writer.folder, record, typed(frame, record))

    writer.remove("report", "tables", "results")
    writer.write("masks", _masks(store, cells))
    files = {"runs.csv": to_csv(run.rows)}
    if run.classifies:
        files["predictions.npz"] = _predictions(store, cells)
    else:
        files |= {"traces.npz": _traces(rows), "previews.zip": _previews(store, cells)}
    files["run.json"] = json.dumps(
        record, indent=2, default=repr
    ).encode()  # last: it marks the folder as whole
    writer.write("results", files.items())
    return run
