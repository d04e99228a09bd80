"""Forked processes. The tests' own process cannot fork once torch is loaded, so these start one."""

import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np
from qseg_bench.core.runtime import processes
from qseg_bench.optimizers.cost_calls import cost_of
from qseg_bench.core import registry
from qseg_bench.core.histogram import Histogram

processes.default_jobs = lambda: 2
histogram = Histogram.of(np.array([[0, 0, 10, 20]], np.uint8))

def cost(name, point):
    objective = registry.resolve("cost", name).function(histogram, 2)
    return cost_of(objective.cost, np.array(point, float))

print(cost("squared_error", [0, 15]), processes.can_fork())
calls = [lambda: cost("kapur", [0]) < 0] * 2
print(*processes.results_of(calls, "Testing"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_child_can_compile_a_kernel_that_its_parent_has_used():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.split() == ["50.0", "True", "True", "True"], done.stderr
