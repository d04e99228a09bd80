"""A results section in LaTeX, with its set-up, its tables and its figures."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from qseg_bench.analysis.caveats import caveats, count, phantom_mark
from qseg_bench.analysis.comparison import unit_note
from qseg_bench.analysis.scores import grid_points
from qseg_bench.core.runtime.activity import doing
from qseg_bench.experiment.storage.run_folder import Run
from qseg_bench.report.contents import Contents
from qseg_bench.report.figures.canvas import COLUMN
from qseg_bench.report.figures.run_figures import Drawn
from qseg_bench.report.labels import label, labels_of, method_text
from qseg_bench.report.latex_text import latex_text
from qseg_bench.report.provenance import provenance, steps_in_words
from qseg_bench.report.tables.latex import FLOATS_HELD, floats, with_page_breaks
from qseg_bench.report.tables.table import Table

_MAIN = r"""% For two columns, write \documentclass[twocolumn]{article}.
\documentclass{article}
\usepackage[margin=0.75in]{geometry}
\usepackage{booktabs,graphicx}
\setcounter{totalnumber}{6}\setcounter{topnumber}{6}\setcounter{dbltopnumber}{6}
\begin{document}
\input{results}
\end{document}
"""
_FIRST = ("claims", "ranks", "totals", "per_case")
_LEFT_TO_THE_REPORT = ("readings_claims", "readings_scores")


def _items(entries: dict[str, str]) -> str:
    lines = (
        rf"\item \textbf{{{latex_text(n)}:}} {latex_text(text)}" for n, text in entries.items()
    )
    return "\n".join([r"\begin{itemize}\small\raggedright\itemsep0pt", *lines, r"\end{itemize}"])


def _grid(run: Run) -> str:
    points, labels = grid_points(run.rows, run.grid), labels_of(run)
    values = {n: dict.fromkeys(label(p[n], labels) for p in points if n in p) for n in run.grid}
    listed = "; ".join(f"{label(n, labels)}: {', '.join(each)}" for n, each in values.items())
    return f"These settings were varied. {listed}." * bool(listed)


def _budgets(run: Run) -> str:
    spent = run.rows.groupby("method")["evaluations"].max().reindex(run.methods)
    by_budget = [
        f"{most:,.0f} by {', '.join(method_text(run, method) for method in same.index)}"
        for most, same in spent[spent > 0].groupby(spent)
    ]
    return f"The most evaluations spent in one run were {'; '.join(by_budget)}." * bool(by_budget)


def _shared_start(methods: list[list[str]]) -> list[str]:
    alike = takewhile(lambda steps: len(set(steps)) == 1 < len(steps), zip(*methods, strict=False))
    return [steps[0] for steps in alike]


def _methods(run: Run) -> dict[str, str]:
    """Each method's steps. Those that all the methods start or end with are given once."""
    steps = {method: steps_in_words(run, method) for method in run.methods}
    first = _shared_start(list(steps.values()))
    rests = [each[len(first) :] for each in steps.values()]
    last = _shared_start([rest[::-1] for rest in rests])[::-1]
    own = {
        method_text(run, m): rest[: len(rest) - len(last)]
        for m, rest in zip(steps, rests, strict=True)
    }
    every = {"Every method starts with": first, **own, "Every method ends with": last}
    return {name: "; ".join(each) + "." for name, each in every.items() if each}


def _set_up(run: Run) -> Iterator[str]:
    yield r"\subsection{Set-up}"
    units = unit_note(run, run.rows["patient"].nunique())
    yield latex_text(" ".join([*caveats(run), _grid(run), units]))
    if run.from_table:
        return
    seeds = (
        f"The base seed was {run.record['config']['seed']}. Each run's own seed follows from it "
        "and from the run's case, method and repeat."
    )
    yield latex_text(f"{seeds} {_budgets(run)} The methods had these steps and settings:")
    yield _items(_methods(run))
    yield latex_text("The results were made as follows:")
    facts = {name: text for name, text in provenance(run).items() if name != "Data"}
    yield _items({"Command": run.record["command_without_data"], **facts})


def _figure(run: Run, figure: Drawn, name: str) -> str:
    kind = "figure*" if figure.inches > COLUMN + 0.1 else "figure"
    width = rf"\ifdim{figure.inches:.2f}in>\linewidth\linewidth\else {figure.inches:.2f}in\fi"
    caption = latex_text(f"{figure.title}{phantom_mark(run)}. {figure.caption}")
    return (
        f"\\begin{{{kind}}}[tp]\\centering\n"
        f"\\includegraphics[width={width},height=0.85\\textheight,keepaspectratio]{{{name}}}\n"
        f"\\caption{{{caption}}}\\label{{fig:{name}}}\n\\end{{{kind}}}\n"
    )


def _safe(name: str, number: int) -> str:
    """A name for a file or a reference, which LaTeX reads as it is."""
    return name.replace("_", "-") if re.fullmatch(r"[a-z0-9_]+", name) else f"number{number}"


def _tables(contents: Contents) -> list[Table]:
    """The verdicts come first. On a grid, the config's own tables take the summary's place."""
    run = contents.run
    is_replaced = bool(run.grid and run.record["config"]["tables"])
    left_out = [*_LEFT_TO_THE_REPORT, *["summary"] * is_replaced]
    tables = [table for name, table in contents.tables.items() if name not in left_out]
    return sorted(tables, key=lambda table: not table.name.startswith(_FIRST))


def _section(contents: Contents, figures: dict[str, Drawn]) -> str:
    run, told = contents.run, caveats(contents.run)
    pieces, pointers, too_long = [], [], []

    for number, table in enumerate(_tables(contents), 1):
        reference = f"tab:{_safe(table.name, number)}"
        own = floats(replace(table, notes=[n for n in table.notes if n not in told]), reference)
        if len(own) > FLOATS_HELD:
            too_long.append(table.title)
        elif len(table.frame):
            pieces += own
            pointers.append(rf"{latex_text(table.title)} (Table~\ref{{{reference}}})")
    pieces += [_figure(run, figure, name) for name, figure in figures.items()]
    drawn = [rf"{latex_text(f.title)} (Figure~\ref{{fig:{name}}})" for name, f in figures.items()]
    parts = [
        "% Needs \\usepackage{booktabs,graphicx}.\n" + r"\section{Results}\begingroup\sloppy",
        *_set_up(run),
        r"\subsection{Findings}",
        latex_text(" ".join(contents.answer)),
        f"The tables are: {'; '.join(pointers)}.",
        f"The figures are: {'; '.join(drawn)}.",
    ]
    if too_long:
        left_out = (
            f"Too long to print here, but in the run's folder ({count(len(too_long), 'table')})"
        )
        parts.append(latex_text(f"{left_out}: {'; '.join(too_long)}."))
    return "\n\n".join([*parts, r"\endgroup", with_page_breaks(pieces)])


def _compiled(files: dict[str, bytes]) -> bytes | None:
    if not (program := shutil.which("pdflatex")):
        print("pdflatex was not found, so paper/main.tex has not been compiled.", file=sys.stderr)
        return None
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
        for mode in (["-draftmode"], []):  # the first pass finds the numbers of the references
            with doing("Running pdflatex"):
                done = subprocess.run([*command, *mode, "main"], cwd=folder, capture_output=True)
            if done.returncode:
                errors = re.findall(r"(?m)^!.*", done.stdout.decode(errors="replace"))
                print("pdflatex could not compile paper/main.tex.", *errors[:1], file=sys.stderr)
                return None
        return Path(folder, "main.pdf").read_bytes()


def paper_files(contents: Contents, figures: list[Drawn]) -> Iterator[tuple[str, bytes]]:
    """The section, its figures, a document around it, and that as a PDF if pdflatex is at hand."""
    named = {_safe(figure.name, number): figure for number, figure in enumerate(figures, 1)}
    files = {f"{name}.pdf": figure.for_paper for name, figure in named.items()}
    files |= {"main.tex": _MAIN.encode(), "results.tex": _section(contents, named).encode()}
    # It is not main.pdf, which the user's own compiling would turn into an edited file.
    files |= {"preview.pdf": pdf} if (pdf := _compiled(files)) else {}
    yield from ((f"paper/{name}", content) for name, content in files.items())
