"""Tables and the progress bar, on the terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import TextWrapper

from rich import box
from rich.console import Console, JustifyMethod
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from qseg_bench.cli.status_line import show_activity
from qseg_bench.core.runtime.activity import listening

_UNLIMITED = 10_000


def print_rows(
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    numeric: Sequence[bool] = (),
    wrap: bool = False,
    width: int = _UNLIMITED,
) -> None:
    """Print a table. Set `wrap` only for prose, since a number that is cut to fit would mislead."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(header):
        is_number = bool(numeric) and numeric[position]
        side: JustifyMethod = "right" if is_number else "left"
        table.add_column(Text(name), justify=side, overflow="fold", no_wrap=is_number)
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    if not (wrap and console.is_terminal):
        console.width = width
    console.print(Text(title, style="bold"), table, sep="\n")


def print_entry(
    title: str, before: Sequence[str], items: Sequence[str], after: Sequence[str]
) -> None:
    """A title, with paragraphs and a list of items indented under it."""
    console = Console()
    console.print(Text(title, style="bold"))
    for texts, first, later in ((before, 2, 2), (items, 4, 6), (after, 2, 2)):
        for text in texts:
            wrapper = TextWrapper(console.width, " " * first, " " * later, break_on_hyphens=False)
            print(wrapper.fill(text))
    print()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). The bar appears at its first call, after any download."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task(label, total=None)

    def update(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done < total:
            bar.start()
        elif bar.live.is_started:
            bar.stop()

    def describe(activity: str) -> None:
        if bar.live.is_started:
            bar.update(task, description=escape(activity) or label)
        else:
            show_activity(activity)

    try:
        with listening(describe):
            yield update
    finally:
        update(0, 0)
