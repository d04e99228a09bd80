"""Run folders and baselines that earlier releases wrote, on phantoms. They are never rewritten."""

import shutil
from pathlib import Path

import pytest
from support import ROOT, qseg

from qseg_bench.experiment.run_folder import FORMAT

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize("sample", sorted(RELEASED.glob("*/*")), ids=lambda path: path.name)
def test_a_released_run_is_checked_compared_and_reported(sample):
    shutil.copytree(sample, "run")
    assert qseg("check", "run", "--baseline", "run/baseline.json") == 0
    assert qseg("compare", "run") == 0
    assert qseg("report", "run") == 0
    figure = {"traces": "convergence", "targets": "ecdf", "predictions": "roc"}[sample.name]
    assert Path(f"run/figures/{figure}.png").is_file()


def test_the_current_format_has_samples():
    assert (RELEASED / f"format{FORMAT}").is_dir()
