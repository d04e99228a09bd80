"""Rerun papers on metaheuristic medical image segmentation, and see which numbers hold."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qseg_bench.core.errors import ConfigError, DataError, QsegError

if TYPE_CHECKING:
    from qseg_bench.api import audit, compare, run, write_report
    from qseg_bench.experiment.optimum import optimum
    from qseg_bench.experiment.single_scan import measure, segment

__all__ = [
    "ConfigError",
    "DataError",
    "QsegError",
    "audit",
    "compare",
    "measure",
    "optimum",
    "run",
    "segment",
    "write_report",
]
_HOMES = {
    "measure": "experiment.single_scan",
    "optimum": "experiment.optimum",
    "segment": "experiment.single_scan",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name in __all__:
        module = _HOMES.get(name, "api")
        return getattr(import_module(f"qseg_bench.{module}"), name)
    raise AttributeError(f"module 'qseg_bench' has no attribute '{name}'")
