"""qseg compare, qseg report and qseg check: the commands that read a run folder."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qseg_bench.core.runtime.activity import doing

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]


class Format(StrEnum):
    table = "table"
    csv = "csv"
    md = "md"
    tex = "tex"


Higher = Annotated[
    list[str] | None, Option(metavar="METRIC", help="A table's column in which higher is better.")
]
Lower = Annotated[
    list[str] | None, Option(metavar="METRIC", help="A table's column in which lower is better.")
]
By = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A table's column that holds a setting.")
]


def compare(
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN_OR_TABLE...", help="Run folders, or CSV or xlsx files of results."),
    ],
    metric: Annotated[
        str | None, Option(metavar="M", help="A metric, A,B or all; the config's first by default.")
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="METHOD", help="Test against this method, not the proposed one; or all."),
    ] = None,
    per_case: Annotated[
        bool, Option("--per-case", help="Test the repeats on each case, not the patients.")
    ] = False,
    ablation: Annotated[
        str | None, Option(metavar="METHOD", help="Compare this method's grid points.")
    ] = None,
    over: Annotated[
        str, Option(metavar="A,B", help="The settings of the ablation; all if not given.")
    ] = "",
    higher: Higher = None,
    lower: Lower = None,
    by: By = None,
    form: Annotated[Format, Option("--format", case_sensitive=False)] = Format.table,
) -> None:
    """Say which method is better: means, ranks and paired tests, with the patient as the unit."""
    from qseg_bench.api import opened
    from qseg_bench.cli.show import show
    from qseg_bench.report.comparing import compared
    from qseg_bench.report.tables.formats import FORMATS

    settings = [name for name in over.split(",") if name.strip()]
    with doing("Comparing the methods"):
        found = compared(
            opened(runs, higher, lower, by), metric, against, per_case, ablation, settings
        )
    if form == Format.csv:
        print(FORMATS[form](found.joined), end="")
    elif form == Format.table:
        show(*([found.joined] if per_case else found.details), *found.summaries)
    else:
        print("\n".join(map(FORMATS[form], [*found.details, *found.summaries])), end="")


def report(
    run: Annotated[
        Path,
        Argument(metavar="RUN_OR_TABLE", help="A run folder, or a CSV or xlsx file of results."),
    ],
    paper: Annotated[
        bool, Option("--paper", help="Also write a results section in LaTeX, and compile it.")
    ] = False,
    proposed: Annotated[
        str | None, Option(metavar="METHOD", help="The method that the others are tested against.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For a table; <name>_report if not given.")
    ] = None,
    higher: Higher = None,
    lower: Lower = None,
    by: By = None,
) -> None:
    """Rebuild a run's tables, figures and report.html from its folder alone."""
    from qseg_bench.api import write_report

    page = write_report(
        run, paper=paper, proposed=proposed, out=out, higher=higher, lower=lower, by=by
    )
    bundle = [page.parent / "paper" / name for name in ("results.tex", "preview.pdf") if paper]
    print(page, *filter(Path.exists, bundle), sep="\n")


def check(
    run: RunFolder,
    baseline: Annotated[Path, Option(metavar="FILE", help="The baseline, a JSON file.")],
    update: Annotated[bool, Option("--update", help="Write the baseline from this run.")] = False,
) -> None:
    """Compare a run's headline numbers with a baseline; exit with 1 if any moved."""
    from qseg_bench.analysis import regression
    from qseg_bench.analysis.caveats import caveats, phantom_mark
    from qseg_bench.cli.show import show
    from qseg_bench.experiment.storage.run_folder import open_run
    from qseg_bench.report.tables.table import Table

    finished = open_run(run)
    if update:
        regression.write_baseline(finished, baseline)
        print(f"Wrote {baseline}{phantom_mark(finished)}")
        return
    expected = regression.read_baseline(baseline)
    moved, total = regression.moved(finished, expected), sum(map(len, expected.scores.values()))
    tolerance = f"{expected.tolerance.absolute:g} + {expected.tolerance.relative:g} x |baseline|"
    if moved.empty and not finished.failures:
        print(
            f"{finished.name}{phantom_mark(finished)}: all {total} numbers are within {tolerance}"
        )
        return
    notes, config = caveats(finished), finished.record["config"]
    if (config["repeats"], config["seed"]) != (expected.repeats, expected.seed):
        notes.append(f"The baseline has other repeats or another seed: {expected.command}")
    title = f"{finished.name}: {len(moved)} of {total} numbers moved by more than {tolerance}"
    show(Table("moved", title, moved, notes))
    raise Exit(1)
