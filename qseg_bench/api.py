"""The Python interface. The command line calls the same functions."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from qseg_bench.errors import DataError
from qseg_bench.experiment.folder_writer import writing
from qseg_bench.experiment.run_folder import Run
from qseg_bench.report.declared import declared_tables, summary_table
from qseg_bench.report.table import table_files

if TYPE_CHECKING:
    from qseg_bench.experiment.plan import Options
    from qseg_bench.experiment.work import Progress

PathLike = str | Path


def execute(options: "Options", report: bool, progress: "Progress | None" = None) -> Run:
    """Run an experiment and write its whole folder."""
    # Only running needs numba, which is slow to import.
    from qseg_bench.experiment.plan import make_plan
    from qseg_bench.experiment.runner import out_folder, run_plan

    plan = make_plan(options)
    with writing(out_folder(plan)) as writer:
        finished = run_plan(plan, writer, progress)
        writer.write("tables", table_files([summary_table(finished), *declared_tables(finished)]))
    return finished


def raise_data_errors(finished: Run) -> None:
    if errors := finished.record["work"]["data_errors"]:
        kept = f"\nThe other cases' results are in {finished.folder}" * bool(finished.data["cases"])
        raise DataError("\n".join(errors) + kept)


def run(
    config: PathLike,
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    methods: str | Sequence[str] | None = None,
    limit: int | None = None,
    set: Mapping[str, Any] | None = None,
    phantom: bool = False,
    save_masks: bool = False,
    report: bool = True,
) -> pd.DataFrame:
    """Run a config, as `qseg run` does, and return the rows of its runs.csv.

    `attrs["folder"]` is the run folder. Bad configs and data raise `QsegError`. Runs whose step
    raised have the status "failed", and cause a warning.
    """
    from qseg_bench.experiment.plan import Options

    options = Options(
        config=config,
        data=Path(data) if data else None,
        out=Path(out).expanduser() if out else None,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        methods=methods.split(",") if isinstance(methods, str) else methods or (),
        limit=limit,
        set=set or {},
        phantom=phantom,
        save_masks=save_masks,
    )
    finished = execute(options, report)
    raise_data_errors(finished)
    if finished.failures:
        warnings.warn(f"{finished.failures} runs failed; see the 'error' column", stacklevel=2)
    finished.rows.attrs["folder"] = finished.folder
    return finished.rows
