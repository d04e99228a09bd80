"""Run the benchmarks, and rewrite their tables: python -m benchmarks [NAME...]

Without a name, it runs tasks, searches and waits, whose tables are in docs/speed.md. The name
every_command runs the longer survey that results/waits.md holds.
"""

import os
import re
import sys
from importlib import import_module

from benchmarks.harness import ROOT

PAGES = dict.fromkeys(("tasks", "searches", "waits"), ROOT / "docs/speed.md")
SURVEY = {"every_command": ROOT / "results/waits.md"}

for library in ("OMP", "OPENBLAS", "MKL"):  # one thread in each process, on both sides
    os.environ[f"{library}_NUM_THREADS"] = "1"

for name in sys.argv[1:] or PAGES:
    page, lines = (PAGES | SURVEY)[name], []
    for row in import_module(f"benchmarks.{name}").rows():
        lines.append(f"| {' | '.join(row)} |\n")
        print(lines[-1], end="", flush=True)
    lines.insert(1, "|---" * (lines[0].count("|") - 1) + "|\n")
    before, _, after = re.split(rf"<!-- /?{name} -->\n", page.read_text(encoding="utf-8"))
    table = f"<!-- {name} -->\n{''.join(lines)}<!-- /{name} -->\n"
    page.write_text(before + table + after, encoding="utf-8")
