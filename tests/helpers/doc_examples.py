"""Following the examples of a page of the manual, as a reader would."""

import re
import shlex
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest import mock

from support import qseg

from qseg_bench import api
from qseg_bench.experiment.planning.plan import make_plan

GUIDES = ["README", "datasets", "configs", "statistics", "readings", "own-scans", "extending"]
GUIDES += ["thresholding", "audit", "masks"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Planned(Exception):
    pass


def _plan_only(options, *_):
    make_plan(replace(options, phantom=True))
    raise Planned


def _check_plan(words):
    try:
        with mock.patch.object(api, "execute", _plan_only):
            qseg(*words)
    except Planned:
        return
    raise AssertionError(f"no plan was made for: {words}")


def _run(line, words):
    words, target = (words[:-2], Path(words[-1])) if ">" in words else (words, None)
    with (
        target.open("w", encoding="utf-8") if target else nullcontext() as file,
        redirect_stdout(file) if target else nullcontext(),
    ):
        status = qseg(*words)
    assert status == ("# exits with 1" in line), line


def follow(page):
    """Runs that are long, or need data that a user would fetch, are only planned."""
    is_tutorial = page.parent.name == "tutorials"
    is_followed = is_tutorial or page.stem in GUIDES
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"# (\S+\.(py|yaml|txt))\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        elif language == "python" and is_followed:
            exec(text, {})
        for line in re.findall(r"^qseg .*", text.replace("\\\n", ""), re.MULTILINE):
            words = shlex.split(line, comments=True)[1:]
            is_quick = is_followed and {"--phantom", "my_scans", "mine.yaml"} & {*words}
            if is_tutorial:
                is_quick = not re.search("# (downloads|takes)", line)
            if words[0] == "run" and not is_quick:
                _check_plan(words)
            elif is_followed or words[0] == "init":
                _run(line, words)
