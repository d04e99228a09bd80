"""Writing a finished run's tables and, if they are wanted, its figures, report and paper."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from qseg_bench.core.runtime.activity import doing
from qseg_bench.core.runtime.processes import in_background
from qseg_bench.experiment.storage.folder_writer import FolderWriter
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.tables.formats import table_files
from qseg_bench.report.tables.run_tables import run_tables
from qseg_bench.report.tables.table import Table

_MAKING_TABLES = "Making the tables"


class Presented(NamedTuple):
    """A run's tables and its summary in words, with the files that are written for them."""

    tables: dict[str, Table]  # by name
    answer: list[str]  # the sentences that sum it up, if its differences were tested
    under_each: pd.DataFrame | None  # the claims under each reading, if the readings were run
    files: list[tuple[str, bytes]]  # by their paths in the folder


def _tabulated(run: Run, tests_differences: bool) -> Presented:
    tables, answer, under_each = run_tables(run), [], None
    if tests_differences:  # SciPy takes longer to import than a small run takes
        from qseg_bench.report.contents import contents_of

        contents = contents_of(run, tables)
        tables, answer, under_each = contents.tables, contents.answer, contents.under_each
    return Presented(tables, answer, under_each, list(table_files(list(tables.values()))))


def _reported(run: Run, paper: bool, jobs: int | None) -> Presented:
    # matplotlib takes about as long to import as the tables take to make.
    with doing(_MAKING_TABLES), in_background(partial(_tabulated, run, True), jobs) as wait:
        from qseg_bench.analysis.pooling import pool
        from qseg_bench.report.contents import Contents
        from qseg_bench.report.figures.run_figures import draw_figures
        from qseg_bench.report.page import page
        from qseg_bench.report.paper import paper_files

        tables, answer, under_each, files = wait()
    contents = Contents(run, pool([run]), tables, answer, under_each)
    figures = draw_figures(contents, paper, jobs)
    files += [(f"figures/{f.name}.{kind}", f.files[kind]) for f in figures for kind in f.files]
    with doing("Writing the report"):
        files.append(("report.html", page(contents, figures)))
    files += paper_files(contents, figures) if paper else []
    return Presented(tables, answer, under_each, files)


def present(
    run: Run, writer: FolderWriter, report: bool, paper: bool = False, jobs: int | None = None
) -> Presented:
    """Replace the folder's tables, figures and report, in up to `jobs` processes."""
    has_scores = run.failures < len(run.rows)
    if report and has_scores:
        presented = _reported(run, paper, jobs)
    else:
        with doing(_MAKING_TABLES):
            presented = _tabulated(run, has_scores and bool(run.readings))
    writer.replace_presentation(presented.files)
    return presented
