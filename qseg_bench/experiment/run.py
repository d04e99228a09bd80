"""One run of an experiment, from its plan to its run folder."""

from contextlib import closing, nullcontext
from functools import cache
from pathlib import Path

from qseg_bench.core.errors import DataError
from qseg_bench.core.runtime.activity import doing
from qseg_bench.experiment.execution import dask_workers
from qseg_bench.experiment.execution.scheduler import Progress, Scheduler
from qseg_bench.experiment.execution.split_cells import feature_variants, split_cells
from qseg_bench.experiment.planning.cells import Cell, CellMaker
from qseg_bench.experiment.planning.keys import content_hash
from qseg_bench.experiment.planning.plan import Plan
from qseg_bench.experiment.storage.earlier_results import check_replaceable, note_export
from qseg_bench.experiment.storage.export import Computed, export
from qseg_bench.experiment.storage.folder_writer import PRIVATE, FolderWriter
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.experiment.storage.safe_text import path_part
from qseg_bench.experiment.storage.store import Store


def out_folder(plan: Plan) -> Path:
    return plan.options.out or Path("results", "runs", path_part(plan.config.name))


def _image_cells(plan: Plan, maker: CellMaker) -> list[Cell]:
    """A cell is one variant on one image. To classify, the images' features are computed first."""
    if plan.config.splits:
        return maker.image_cells(feature_variants(plan), range(1))
    return maker.image_cells(plan.variants, range(plan.config.repeats))


def _compute(plans: list[Plan], store: Store, scheduler: Scheduler) -> list[Computed]:
    """The plans' cells are scheduled together, so that they share every step that they can."""
    edition, hash_of = store.plugin_edition(), cache(content_hash)
    makers = [CellMaker(plan, edition, hash_of, keeps_files=plan is plans[0]) for plan in plans]
    with doing("Looking for stored results"):
        images = list(map(_image_cells, plans, makers))
    scheduler.compute([cell for cells in images for cell in cells])
    facts = list(map(store.case_facts, images))
    if not plans[0].config.splits:
        return list(map(Computed, plans, images, images, facts))
    if not all(any(each.values()) for each in facts):
        raise DataError("\n".join(sorted(scheduler.data_errors)))
    splits = [split_cells(store, *each) for each in zip(plans, makers, images, facts, strict=True)]
    scheduler.compute([cell for cells in splits for cell in cells])
    return list(map(Computed, plans, images, splits, facts))


def run_plan(
    plan: Plan, readings: list[Plan], writer: FolderWriter, progress: Progress | None = None
) -> Run:
    """Compute what the folder's store lacks, and write the results.

    Parameters
    ----------
    plan, readings
        What to run, and the same under each of the other readings that were asked for.
    writer
        The run folder, locked for this run.
    progress
        Called with the runs done and the runs to do, as they finish.

    Returns
    -------
    Run
        The finished run. Its tables and report are not written yet.
    """
    address = plan.options.scheduler
    with (
        dask_workers.connect(address) if address else nullcontext() as client,
        closing(Store(writer.folder / PRIVATE / "store.sqlite")) as store,
    ):
        writer.check_unedited()
        check_replaceable(writer.folder, plan, store)

        # Each case is stored as it finishes, so a stopped run loses little.
        scheduler = Scheduler(plan, store, client, progress)
        computed, *others = _compute([plan, *readings], store, scheduler)

        # The run folder is written from the store alone.
        check_replaceable(writer.folder, plan, store, computed.facts)
        with doing("Writing the results"):
            finished = export(store, computed, others, scheduler.summary(), writer)
        note_export(store, plan, finished.record)
        return finished
