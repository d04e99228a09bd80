"""A results table on the terminal."""

from qseg_bench.cli.terminal import print_rows
from qseg_bench.report.table import Table


def show(table: Table) -> None:
    print_rows(table.title, table.header, table.cells, table.numeric)
    print(*table.notes, "", sep="\n")
