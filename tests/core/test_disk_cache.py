"""Machine code on disk. Each test needs fresh processes with a cache folder of their own."""

import os
import subprocess
import sys

from support import write_config, write_folder

LOADING = """
import sys
import numpy as np
from qseg_bench.core.clustering import Clustering
from qseg_bench.core.histogram import Histogram

clustering = Clustering(Histogram.of(np.array([[0, 0, 10, 20]], np.uint8)), np.array([0, 15]))
print(clustering.squared_error, "numba.np.linalg" in sys.modules)
"""
WAITING = """
import numpy as np
from filelock import FileLock
from qseg_bench.core.clustering import _assign, _error_within
from qseg_bench.core.machine_code import disk_cache

arguments = np.array([0.0, 10]), np.ones(2), np.array([4.0]), np.array([2])
theirs = FileLock(disk_cache._lock_of(_assign.dispatcher).lock_file)
theirs.acquire()

def coming():
    yield _error_within.dispatcher, arguments
    theirs.release()

with disk_cache.expecting(coming()):
    print(_assign(*arguments), len(_error_within.dispatcher.signatures))
"""
FORESEEING = """
import numba
import qseg_bench
from qseg_bench.experiment.execution import local_workers
from qseg_bench.experiment.execution.coming_searches import coming_searches

tasks, score_case = [], local_workers.score_case
local_workers.score_case = lambda task: tasks.append(task) or score_case(task)
qseg_bench.run("config.yaml", jobs=1, report=False)
[(dispatcher, arguments)] = coming_searches(tasks[0])
print(dispatcher.__name__, dispatcher.signatures == [tuple(map(numba.typeof, arguments))])
"""


def printed(script, **variables):
    command, environment = [sys.executable, "-c", script], os.environ | variables
    return subprocess.check_output(command, env=environment, text=True, timeout=200).split()


def test_a_stored_kernel_gives_the_same_without_the_compiler(tmp_path):
    assert printed(LOADING, QSEG_CACHE=str(tmp_path / "cache")) == ["50.0", "True"]
    assert printed(LOADING, QSEG_CACHE=str(tmp_path / "cache")) == ["50.0", "False"]


def test_a_process_compiles_ahead_while_another_has_its_kernel(tmp_path):
    assert printed(WAITING, QSEG_CACHE=str(tmp_path / "cache")) == ["52.0", "1"]


def test_what_is_compiled_ahead_is_what_the_search_calls():
    write_folder("a", size=24)
    write_config(methods={"search": [{"cluster": {"optimizer": "pso"}}]}, metrics=["mse"])
    assert printed(FORESEEING) == ["pso", "True"]
