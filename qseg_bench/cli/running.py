"""qseg run"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from qseg_bench.core.errors import ConfigError

if TYPE_CHECKING:
    from qseg_bench.experiment.storage.run_folder import Run
    from qseg_bench.report.presenting import Presented

_MOST_ROWS = 60


def parse_changes(assignments: list[str]) -> dict[str, Any]:
    from qseg_bench.experiment.config import yaml_text

    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key and equals):
            raise ConfigError(f"--set {assignment}: write it as key=value")
        changes[key.strip()] = yaml_text.parse(value, f"--set {key}")
    return changes


def _sum_up(finished: "Run", presented: "Presented") -> None:
    from qseg_bench.cli.show import say, show_narrow

    tables = presented.tables
    # On a large grid the summary would scroll past; the ranks or a short table are shown instead.
    offered = [tables["summary"], *filter(None, [tables.get("ranks")]), *tables.values()]
    fitting = (table for table in offered if len(table.frame) <= _MOST_ROWS)
    show_narrow(next(fitting, tables["summary"]))
    if finished.readings:
        overview = tables["readings"]
        show_narrow(
            replace(overview, frame=overview.frame.drop(columns="why"), notes=overview.notes[:1])
        )
        say("See tables/readings.md for the reason for each reading.", "")
    say(*presented.answer, *[""] * bool(presented.answer))
    computed = finished.record["work"]["computed"]
    total = sum(len(each.rows) for each in finished.with_readings)
    print(f"{computed:,} runs computed, {total - computed:,} reused.\nResults: {finished.folder}")


def run(
    config: Annotated[str, Argument(help="A YAML file, or the name of a shipped config.")],
    data: Annotated[Path | None, Option(metavar="DIR", help="The dataset's folder.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder; results/runs/<name> if not given.")
    ] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Repeats of each method.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The base seed.")] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Workers; all cores if not given.")
    ] = None,
    methods: Annotated[str, Option(metavar="A,B", help="Run only these methods.")] = "",
    limit: Annotated[int | None, Option(metavar="N", help="Run only the first N cases.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the config, as in shared.budget=500."),
    ] = None,
    phantom: Annotated[bool, Option("--phantom", help="Run on generated images, offline.")] = False,
    save_masks: Annotated[bool, Option("--save-masks", help="Save repeat 0's masks.")] = False,
    no_report: Annotated[
        bool, Option("--no-report", help="Skip the claims, figures and report.html.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
    readings: Annotated[
        bool, Option("--readings", help="Also run the config's other readings of its paper.")
    ] = False,
    reading: Annotated[
        str | None, Option(metavar="NAME", help="Run under this one reading.")
    ] = None,
) -> None:
    """Run an experiment and write its tables. A rerun computes only what is new."""
    from qseg_bench import api
    from qseg_bench.cli.terminal import progress_bar
    from qseg_bench.experiment.planning.plan import Options

    options = Options(
        config=config,
        data=data,
        out=out,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        methods=[name for name in methods.split(",") if name.strip()],
        limit=limit,
        set=parse_changes(assignments or []),
        phantom=phantom,
        save_masks=save_masks,
        scheduler=scheduler,
        readings=readings,
        reading=reading,
    )
    try:
        with progress_bar("Running") as progress:
            finished, presented = api.execute(options, not no_report, progress)
    except KeyboardInterrupt:
        print(
            "Stopped. Finished cases are kept; the same command goes on from here.", file=sys.stderr
        )
        raise Exit(130) from None
    if finished.data["cases"]:
        _sum_up(finished, presented)
    api.raise_data_errors(finished)
    if failing := [each for each in finished.with_readings if each.failures]:
        first = failing[0].rows[failing[0].rows["status"] != "ok"].iloc[0]
        where = f"{first['method']} on {first['case']}"
        where += f" under the reading {name}" if (name := failing[0].record["reading"]) else ""
        failed = sum(each.failures for each in failing)
        print(f"Error: {failed:,} runs failed; {where}: {first['error']}", file=sys.stderr)
        raise Exit(1)
