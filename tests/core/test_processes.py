"""Work in other processes gives what it gives in this one, and a terminal shows the wait."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import numbers, qseg, start_qseg, write_config, write_folder

from qseg_bench.core.runtime import activity

FORKS = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
SQUARES = """
import os
from functools import partial
from qseg_bench.core.runtime import processes

processes.default_jobs = lambda: 2
calls = [partial(lambda n: (n * n, os.getpid()), n) for n in range(9)]
squares, ids = zip(*processes.results_of(calls, "Squaring"))
assert squares == tuple(n * n for n in range(9)) and os.getpid() not in ids
with processes.on_one_core():
    assert {id_ for _, id_ in processes.results_of(calls, "Squaring")} == {os.getpid()}
with processes.in_background(os.getpid) as wait:
    assert wait() != os.getpid()
with processes.in_background(os.getpid, jobs=1) as wait:
    assert wait() == os.getpid()
try:
    list(processes.results_of([partial(os._exit, 1)] * 2, "Dying"))
except OSError as error:
    print(error)
"""


@FORKS
def test_calls_are_shared_out_in_order_and_a_death_is_reported():
    assert "died" in subprocess.check_output([sys.executable, "-c", SQUARES], text=True)


def test_the_command_gives_the_same_rows_and_figures_on_one_core_and_on_two():
    write_folder()
    write_config()
    with start_qseg("run", "config.yaml", "--out", "two", "--jobs", 2) as run:
        assert run.communicate(timeout=300)[1] == ""
    assert qseg("run", "config.yaml", "--out", "one", "--jobs", 1) == 0
    assert numbers("one") == numbers("two")
    for name in ("figures/gallery.png", "figures/distributions.png", "tables/ranks.tex"):
        assert Path("one", name).read_bytes() == Path("two", name).read_bytes()


def test_an_inner_activity_gives_way_to_the_outer_one():
    heard = []
    with activity.listening(heard.append), activity.doing("a"), activity.doing("b"):
        pass
    assert heard == ["a", "b", "a", ""]


@FORKS
def test_a_terminal_is_told_of_compiling_and_of_drawing(tmp_path):
    import pty

    write_folder("ab", size=24)
    write_config(methods={"floor": ["one_cluster"]}, metrics=["mse"])
    terminal, theirs = pty.openpty()
    command = [sys.executable, "-m", "qseg_bench", "run", "config.yaml", "--jobs", "2"]
    cold = os.environ | {"QSEG_CACHE": str(tmp_path / "cache"), "TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=cold):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):  # this is how a terminal ends
            while True:
                shown += os.read(terminal, 4096)
    os.close(terminal)
    assert b"Compiling" in shown
    assert b"Drawing the figures" in shown
