import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


if "QSEG_DATA" in os.environ:  # tests change the working folder
    os.environ["QSEG_DATA"] = str(Path(os.environ["QSEG_DATA"]).absolute())


@pytest.fixture(scope="session")
def real_data():
    """The folder of a real dataset; the test is skipped without it."""
    root = Path(os.environ["QSEG_DATA"]) if "QSEG_DATA" in os.environ else None

    def folder(name):
        if root is None or not (root / name).is_dir():
            pytest.skip(f"needs real scans: set QSEG_DATA to a folder that holds {name}/")
        return root / name

    return folder


@pytest.fixture(autouse=True)
def _scratch_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
