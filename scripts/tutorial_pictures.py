"""Make the pictures of docs/tutorials again, by following each tutorial. It needs Chromium."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests/helpers"))
from doc_examples import follow  # noqa: E402

TUTORIALS = ROOT / "docs/tutorials"
FIGURES = {"first": ["stages", "claims"], "study/run": ["convergence_per_case"]}
WIDTH = 900  # pixels, at most


def screenshot(page: Path, picture: Path) -> None:
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += [f"--window-size={WIDTH},620", f"--screenshot={picture}", "--user-data-dir=profile"]
    subprocess.run(
        [shutil.which("chromium"), *flags, page.as_uri()], check=True, capture_output=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for tutorial in sorted(TUTORIALS.glob("*.md")):
            follow(tutorial)
        screenshot(Path("audit.html").absolute(), Path("audit.png").absolute())
        made = [Path(run, "figures", f"{n}.png") for run, names in FIGURES.items() for n in names]
        for path in [*made, Path("audit.png")]:
            picture = Image.open(path).convert("RGB")
            picture.thumbnail((WIDTH, WIDTH))
            picture.save(TUTORIALS / "pictures" / path.name, optimize=True)
