"""The `qseg` command. Commands import what they need when called, so that help comes at once."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from qseg_bench.cli import audit, data, init, listing, optimum, results, running, segmenting
from qseg_bench.cli.status_line import show_activity
from qseg_bench.core.errors import QsegError
from qseg_bench.core.runtime.activity import listening

app = typer.Typer(
    help="Rerun papers on metaheuristic medical image segmentation, and see which numbers hold.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(running.run)
app.command()(results.compare)
app.command()(results.report)
app.command()(results.check)
app.command()(segmenting.segment)
app.command()(optimum.optimum)
app.command()(audit.audit)
app.command()(init.init)
app.command("list")(listing.list_names)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"qseg {version('qseg-bench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # our own process, where collecting would slow the imports and the exit
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core gets a process instead
    try:
        with listening(show_activity):
            app(arguments, prog_name="qseg")
    except QsegError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # a full disk, a folder that may not be written, or a lost cluster
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
