"""Kills, dying workers, a full disk and a cluster: the same rows in the end, and nothing lost."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import METHODS, numbers, qseg, start_qseg, write_config, write_folder

from qseg_bench.core import registry
from qseg_bench.core.runtime import processes

if os.name != "posix":
    pytest.skip("sends POSIX signals", allow_module_level=True)

KILLS = int(os.environ.get("QSEG_KILLS", 3))
CASES = [f"case{n}" for n in range(7 * KILLS + 4)]
PLUGIN = f"""
import os, time
from pathlib import Path
from qseg_bench.plugin import Scan, step

@step
def slow(scan, case) -> Scan:
    if os.getpid() != {os.getpid()}:
        with Path(__file__).with_name("started.txt").open("a") as log:
            print(os.getpid(), case.name, file=log)
        time.sleep(0.1)
    return scan

@step
def fatal(scan, case) -> Scan:
    if case.name == "case1":
        os._exit(9)
    return scan
"""
RUN = ["run", "config.yaml", "--no-report", "--out"]


@pytest.fixture
def unbroken():
    write_folder(CASES, size=24)
    Path("p.py").write_text(PLUGIN)
    write_config(plugins="p.py", preprocess=["slow", "window"])
    assert qseg(*RUN, "unbroken", "--jobs", 1) == 0
    yield numbers("unbroken")
    registry.use_plugins(())


def started():
    log = Path("started.txt")
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def as_in_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it


def test_kills_at_random_moments_lose_nothing_and_leave_no_orphan(unbroken):
    moments = random.Random(0)
    for kill in range(KILLS):
        before = len(started())
        with start_qseg(*RUN, "out", "--jobs", 2, preexec_fn=as_in_a_terminal) as run:
            wait_until(lambda: len(started()) > before + 2)  # noqa: B023
            time.sleep(moments.uniform(0, 0.22))
            children = psutil.Process(run.pid).children(recursive=True)
            if kill == 1:
                os.killpg(run.pid, signal.SIGINT)  # as Ctrl-C does
                assert "Traceback" not in run.communicate(timeout=60)[1]
                assert run.returncode == 130
            run.kill()
            wait_until(lambda: all(map(has_ended, children)), 30)  # noqa: B023
    assert qseg(*RUN, "out", "--jobs", 2) == 0
    assert numbers("out") == unbroken
    # Each kill may cost the two cases under way, and one that was on its way to the store.
    assert len(started()) <= len(CASES) + 3 * KILLS
    assert json.loads(Path("out/run.json").read_text())["work"]["computed"] < len(CASES) * 12


def test_a_worker_that_dies_fails_only_the_method_that_kills_it(unbroken):
    write_config(plugins="p.py", methods=METHODS | {"fatal": ["fatal", "kmeans"]})
    assert qseg(*RUN, "out", "--jobs", 2, "--limit", 8) == 1
    failed = pd.read_csv("out/runs.csv").query("status == 'failed'")
    assert failed[["case", "method"]].drop_duplicates().to_numpy().tolist() == [["case1", "fatal"]]


def test_a_full_disk_gives_one_message_and_keeps_what_was_finished(unbroken):
    import resource

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with start_qseg(*RUN, "out", "--jobs", 1, preexec_fn=small_disk) as run:
        error = run.communicate(timeout=120)[1]
    assert run.returncode == 1
    assert error.startswith("Error: ")
    assert "disk" in error
    assert qseg(*RUN, "out", "--jobs", 1) == 0
    assert numbers("out") == unbroken
    assert 0 < json.loads(Path("out/run.json").read_text())["work"]["computed"] < len(CASES) * 12


def test_a_run_needs_no_writable_cache():
    write_folder(size=24)
    write_config(methods={"floor": ["one_cluster"]}, metrics=["mse"])
    nowhere = {"QSEG_CACHE": str(Path("config.yaml/cache").absolute())}
    with start_qseg(*RUN, "out", "--jobs", 1, env=os.environ | nowhere) as run:
        assert run.communicate(timeout=120)[1] == ""
    assert run.returncode == 0


def test_the_default_worker_count_fits_the_memory_limit(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    monkeypatch.setattr(processes, "_MEMORY_LIMITS", ["memory.max"])
    Path("memory.max").write_text("2500000000\n")
    assert processes.default_jobs() == 2


def test_a_dask_cluster_gives_the_same_rows_though_a_worker_is_killed(unbroken):
    pytest.importorskip("distributed", reason='needs Dask: pip install ".[cluster]"')
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", *local]
    with ExitStack() as stack:
        for words in (["scheduler", "--port", str(port), *local], worker, worker):
            command = [sys.executable, "-m", "dask", *words]
            process = stack.enter_context(
                subprocess.Popen(command, cwd="/", stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
        run = stack.enter_context(start_qseg(*RUN, "out", "--scheduler", address))
        stack.callback(run.kill)
        wait_until(lambda: len(started()) >= 5)
        os.kill(int(started()[-1][0]), signal.SIGKILL)
        assert run.wait(timeout=120) == 0
    assert len({pid for pid, _ in started()}) == 2
    assert numbers("out") == unbroken


ENDLESS = """
import os
from pathlib import Path
from numba import njit
from qseg_bench.plugin import Mask, step

@njit("int64(int64)")
def spin(n):
    while n > 0:
        n = n % 1000 + 1
    return n

@step
def endless(scan) -> Mask:
    Path("started.txt").write_text(f"{os.getpid()} spinning")
    return Mask(scan.image > spin(1))
"""


@pytest.mark.parametrize(
    ("command", "sent", "status"),
    [
        ([*RUN, "out", "--jobs", 1], signal.SIGINT, 130),
        ([*RUN, "out", "--jobs", 2], signal.SIGKILL, -signal.SIGKILL),
        (
            ["segment", "data/images/a.png", "--method", "m", "--out", "a.png", "--config"],
            signal.SIGINT,
            -signal.SIGINT,  # which a shell shows as 130
        ),
    ],
)
def test_endless_compiled_code_ends_with_its_command(command, sent, status):
    write_folder()
    Path("p.py").write_text(ENDLESS)
    write_config(plugins="p.py", methods={"m": ["endless"]}, postprocess=[], metrics=["dice"])
    command = command + ["config.yaml"] * (command[0] == "segment")
    with start_qseg(*command, preexec_fn=as_in_a_terminal) as run:
        try:
            wait_until(started)
            time.sleep(0.1)
            children = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(sent)
            assert run.wait(timeout=30) == status
            wait_until(lambda: all(map(has_ended, children)), 30)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
