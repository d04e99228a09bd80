"""Prints a Markdown table from each named module's `measure()`, or from all of them."""

import os
import sys
from importlib import import_module
from pathlib import Path

for library in ("OMP", "OPENBLAS", "MKL"):  # one core each, for us and for the peers
    os.environ[f"{library}_NUM_THREADS"] = "1"

every = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
print("| Work | qseg | Peer | Ratio | Target |\n|---|---|---|---|---|")
for name in sys.argv[1:] or sorted(every):
    for line in import_module(f"benchmarks.bench_{name}").measure():
        print(line, flush=True)
