"""qseg audit"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qseg_bench.core.errors import ConfigError
from qseg_bench.core.runtime.activity import doing


class AuditFormat(StrEnum):
    table = "table"
    csv = "csv"
    md = "md"
    tex = "tex"
    html = "html"


def _pairs(option: str, assignments: list[str] | None, form: str) -> dict[str, str]:
    pairs = [assignment.rpartition("=") for assignment in assignments or ()]
    for name, equals, value in pairs:
        if not (name and equals and value):
            raise ConfigError(f"{option} {name}{equals}{value}: write it as {form}")
    return {name.strip(): value.strip() for name, _, value in pairs}


def audit(
    tables: Annotated[
        list[Path],
        Argument(metavar="TABLE...", help="CSV, TSV, xlsx, LaTeX, or text copied from a PDF."),
    ],
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="The images that the table names, or its one image."),
    ] = None,
    facts: Annotated[
        list[str] | None,
        Option("--set", metavar="FACT=VALUE", help="What the table leaves out, as in metric=psnr."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="HEADING=ROLE", help="What a column is, as in T=thresholds."),
    ] = None,
    decimal: Annotated[
        str | None,
        Option(metavar="point|comma", help="The decimal mark, if the table leaves it open."),
    ] = None,
    form: Annotated[AuditFormat, Option("--format", case_sensitive=False)] = AuditFormat.table,
) -> None:
    """Check a manuscript's numbers against what is possible. Exits with 1 if any is impossible."""
    from qseg_bench.analysis.audit.audit import audit_tables
    from qseg_bench.report import audit_report

    given, roles = _pairs("--set", facts, "FACT=VALUE"), _pairs("--column", columns, "HEADING=ROLE")
    with doing("Checking the numbers"):
        found = audit_tables(tables, images, given, roles, decimal and decimal.lower())
    if form == AuditFormat.table:
        from qseg_bench.cli.show import show

        show(audit_report.brief_table(found))
        print(*audit_report.sentences(found), audit_report.summary(found), sep="\n")
    else:
        sys.stdout.write(audit_report.FORMATS[form](found))
        print(*found.notes, sep="\n", end="\n" * bool(found.notes), file=sys.stderr)
    raise Exit(int(any(entry.is_impossible for entry in found.entries)))
