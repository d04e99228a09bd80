"""The Python interface. The command line calls the same functions."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from qseg_bench.core.errors import ConfigError, DataError
from qseg_bench.experiment.storage.folder_writer import writing
from qseg_bench.experiment.storage.returned_rows import as_returned
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.presenting import Presented, present

if TYPE_CHECKING:
    from qseg_bench.experiment.execution.scheduler import Progress
    from qseg_bench.experiment.planning.plan import Options

PathLike = str | Path
Names = str | Sequence[str] | None


def execute(
    options: "Options", report: bool, progress: "Progress | None" = None
) -> tuple[Run, Presented]:
    """Run an experiment and write its whole folder."""
    # Only running needs numba, which is slow to import.
    from qseg_bench.experiment.planning.plan import make_plan, reading_plans
    from qseg_bench.experiment.run import out_folder, run_plan

    plan = make_plan(options)
    readings = reading_plans(plan)
    with writing(out_folder(plan)) as writer:
        finished = run_plan(plan, readings, writer, progress)
        return finished, present(finished, writer, report, jobs=options.jobs)


def _names(given: str | Sequence[str] | None) -> list[str]:
    """A list of names, or names with commas between them."""
    texts = [given] if isinstance(given, str) else given or []
    return [name for text in texts for name in text.split(",") if name.strip()]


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
    scheduler: str | None = None,
    readings: bool = False,
    reading: str | None = None,
) -> pd.DataFrame:
    """Run a config, as `qseg run` does, and write its run folder.

    Parameters
    ----------
    config
        A YAML file, or the name of a shipped config.
    data
        The dataset's folder, in place of the config's.
    out
        The run folder. By default, results/runs/<name>.
    repeats, seed
        The number of repeats and the base seed, in place of the config's.
    jobs
        The number of workers. By default, one for each core.
    methods
        Run only these methods: a list of names, or names with commas between them.
    limit
        Run only this many cases.
    set
        Changes to the config, such as `{"shared.budget": 500}`.
    phantom
        Run on generated images, offline.
    save_masks
        Save the masks of repeat 0.
    report
        Whether to write the claims, the figures and report.html.
    scheduler
        The address of a Dask scheduler to run on.
    readings
        Also run each of the config's readings, and judge the claims under them all. The rows
        that are returned are the default's; the others' are in the run folder's `readings/`.
    reading
        Run under this one reading, in place of the default.

    Returns
    -------
    pandas.DataFrame
        The rows of runs.csv. `attrs["folder"]` is the run folder. A run whose step raised has the
        status "failed", and causes a warning.

    Raises
    ------
    QsegError
        If the config or the data cannot be used.
    """
    from qseg_bench.experiment.planning.plan import Options

    options = Options(
        config=config,
        data=Path(data) if data else None,
        out=Path(out).expanduser() if out else None,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        methods=_names(methods),
        limit=limit,
        set=set or {},
        phantom=phantom,
        save_masks=save_masks,
        scheduler=scheduler,
        readings=readings,
        reading=reading,
    )
    finished, _ = execute(options, report)
    raise_data_errors(finished)
    if failed := sum(each.failures for each in finished.with_readings):
        warnings.warn(f"{failed} runs failed; see the 'error' column", stacklevel=2)
    return as_returned(finished)


def opened(
    sources: Sequence[PathLike | pd.DataFrame], higher: Names, lower: Names, by: Names
) -> list[Run]:
    """Each run folder, data frame or results table, as a run."""
    from qseg_bench.analysis.results_table.columns import Directions
    from qseg_bench.analysis.sources import open_sources

    return open_sources(list(sources), Directions(*map(_names, (higher, lower, by))))


def compare(
    *runs: PathLike | pd.DataFrame | Sequence[PathLike],
    metric: str | None = None,
    against: str | None = None,
    per_case: bool = False,
    ablation: str | None = None,
    over: Names = None,
    higher: Names = None,
    lower: Names = None,
    by: Names = None,
) -> pd.DataFrame:
    """The table of `qseg compare --format csv`: a row a method, then a row a pair.

    Parameters
    ----------
    *runs
        Run folders, or rows that `run` returned. Only the given rows are compared, so a
        selection of them, such as the patients of a hold-out, works too. Results from any other
        code can be given as a CSV file, an xlsx file or a data frame, with the columns `case`,
        `method`, perhaps `repeat`, and one for each metric.
    metric
        One metric, several with commas between them, or "all". By default, the config's first.
    against
        The method that each other is tested against, or "all" for all pairs. By default, it is the
        proposed method.
    per_case
        Test the repeats on each case and grid point, in place of the patients. The table then has a
        row for each test.
    ablation
        Compare the grid points of this one method with each other.
    over
        The settings whose values the ablation compares. By default, all that the method varies.
    higher, lower
        For a results table: the columns in which a higher, or a lower, value is better.
    by
        For a results table: the columns that are settings. Each value is compared on its own.

    Returns
    -------
    pandas.DataFrame
        The table. `attrs["notes"]` holds its notes. Where there are such, `attrs["totals"]`,
        `attrs["ranks"]` and `attrs["tuned"]` hold the rows of those smaller tables.
    """
    from qseg_bench.report.comparing import compared

    given: list[Any] = [
        r for run in runs for r in (run if isinstance(run, list | tuple) else [run])
    ]
    if not given:
        raise ConfigError("compare needs at least one run")
    sources = opened(given, higher, lower, by)
    return compared(sources, metric, against, per_case, ablation, _names(over)).as_frame()


def audit(
    *tables: PathLike | pd.DataFrame,
    images: PathLike | None = None,
    facts: Mapping[str, Any] | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Check a manuscript's numbers against what is possible, as `qseg audit` does.

    Parameters
    ----------
    *tables
        Files in CSV, TSV, xlsx, LaTeX or Markdown, or with text copied from a PDF; or data frames.
        Several are checked against each other too. A number in a data frame counts with all its
        digits, so give text where the printed digits matter.
    images
        The folder of the images that the tables name, or their one image.
    facts
        What the tables leave out, such as `{"metric": "psnr", "thresholds": 4}`.
    columns
        The role of any column whose heading does not tell it, such as `{"T": "thresholds"}`.
    decimal
        "point" or "comma", if the numbers leave their decimal mark open.

    Returns
    -------
    pandas.DataFrame
        A row for each number: the table's own columns, then `verdict`, `bound`, `reason` and
        `distance`. `attrs["notes"]` names any sheet of a workbook that was not checked.

    Raises
    ------
    DataError
        If a table cannot be read, or is ambiguous.
    """
    from qseg_bench.analysis.audit.audit import as_frame, audit_tables

    if not tables:
        raise ConfigError("audit needs at least one table")
    sources = [t if isinstance(t, pd.DataFrame) else Path(t).expanduser() for t in tables]
    folder = None if images is None else Path(images).expanduser()
    found = audit_tables(sources, folder, facts or {}, columns or {}, decimal)
    frame = as_frame(found)
    frame.attrs["notes"] = found.notes
    return frame


def write_report(
    run: PathLike | pd.DataFrame,
    *,
    paper: bool = False,
    proposed: str | None = None,
    out: PathLike | None = None,
    higher: Names = None,
    lower: Names = None,
    by: Names = None,
) -> Path:
    """Rebuild a run's tables, figures and report from its folder alone, as `qseg report` does.

    Parameters
    ----------
    run
        The run folder, or a results table as `compare` takes it.
    paper
        Also write a results section in LaTeX into `paper/`, and compile it if pdflatex is at hand.
    proposed
        The method that the others are tested against, in place of the config's.
    out
        For a results table: the folder to write. By default, it is `<name>_report` beside the file.
    higher, lower, by
        For a results table, as for `compare`.

    Returns
    -------
    pathlib.Path
        The path of report.html.
    """
    if isinstance(run, pd.DataFrame):
        if out is None:
            raise ConfigError("a report on a data frame needs `out`, the folder to write")
        if "record" in run.attrs:
            raise ConfigError('for the report of a run, give its folder: rows.attrs["folder"]')
    [source] = opened([run], higher, lower, by)
    if source.failures == len(source.rows):
        raise DataError(f"{source.folder}: every run failed, so there is nothing to report")
    if proposed is not None:
        from qseg_bench.analysis.comparison import method_named

        source.record["config"]["proposed"] = method_named(source.methods, proposed, "--proposed")
    if not source.from_table and out is not None:
        raise ConfigError("--out is for a results table; a run's report goes into its own folder")
    folder = source.folder if out is None else Path(out).expanduser()
    if source.from_table and (folder / "run.json").exists():
        raise ConfigError(f"{folder}: holds a run with a report of its own; choose another --out")
    with writing(folder) as writer:
        writer.check_unedited(only_presentation=True)
        present(source, writer, report=True, paper=paper)
    return folder / "report.html"
