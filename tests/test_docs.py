"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from doc_examples import follow
from support import ROOT, write_folder, write_nifti

from qseg_bench.cli.listing import reference
from qseg_bench.core import registry
from qseg_bench.datasets.phantoms.chest import chest_slice

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@pytest.fixture(autouse=True)
def _a_users_files(monkeypatch):
    write_folder(folder="my_scans", size=64)
    shutil.copy("my_scans/images/a.png", "scan.png")
    Path("table.csv").write_text("image,thresholds,psnr\na,2,15.0")
    shutil.copytree("my_scans/masks", "predictions")
    write_nifti("ct.nii.gz", chest_slice(1, 0.5, 128)[0].T[..., None].repeat(2, axis=2))
    monkeypatch.setattr("qseg_bench.core.runtime.processes.default_jobs", lambda: 1)
    yield
    registry.use_plugins(())


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p.stem != "README" and "\nqseg " in p.read_text()],
    ids=lambda page: page.stem,
)
def test_a_pages_examples_run(page):
    follow(page)


def test_the_readme_leads_from_init_to_a_latex_table(capsys):
    follow(ROOT / "README.md")
    assert re.search(r"ffqoak +my_optimizer +[\d.e-]+ +[-+=]", capsys.readouterr().out)
    assert "My optimizer & " in Path("study/run/paper/results.tex").read_text()


def test_links_lead_to_files():
    links = [(p, to) for p in PAGES for to in re.findall(r"\]\(([^)#:]+)[#)]", p.read_text())]
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []


def test_the_generated_pages_are_current():
    advice = "run scripts/reproduce.py --pages"
    assert (ROOT / "docs/reference.md").read_text() == reference(), advice
    readme = runpy.run_path(str(ROOT / "scripts/reproduce.py"))["readme"]
    assert (ROOT / "README.md").read_text() == readme(), advice
