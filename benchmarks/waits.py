"""How long four commands take, now and at an earlier commit, with an empty cache and a full one."""

import compileall
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CORES, ROOT, Row, in_seconds, qseg_seconds, real_data

EARLIER = "715a5ab"
LATER_TURNS = 4  # with a full cache; the best time counts
# The methods and the costs that the arena has at both commits.
ARENA = (
    "--methods abc,acor,acso,bat,bfo,clown_fish,cuckoo,dpso,dragonfly,ffqoa,ga,improved_bat,pso,"
    "qabc,qda,qpso,sca,wca,wsca,de,restarted_lloyd,random_search,exact "
    "--set shared.cost=[squared_error,otsu,kapur]"
)
RUN = f"--out out --jobs {CORES}"


def _commands() -> dict[str, str]:
    volume = shlex.quote(str(real_data("ct_volumes") / "images/radiopaedia_1.nii.gz"))
    return {
        "`run ffqoak_covid`": f"run ffqoak_covid {RUN}",
        "The same with `--no-report`": f"run ffqoak_covid --no-report {RUN}",
        "`run arena --phantom --limit 1 --repeats 1`": (
            f"run arena --phantom --limit 1 --repeats 1 {ARENA} {RUN}"
        ),
        "`segment` on a small CT volume": (
            f"segment {volume} --method qseg --config labelfree_ct --out out/mask.nii.gz"
        ),
    }


def _check_out(commit: str, folder: Path) -> Path:
    archive = folder / "source.zip"
    subprocess.run(["git", "-C", ROOT, "archive", "--output", archive, commit], check=True)
    shutil.unpack_archive(archive, folder / commit)
    return folder / commit


def _cell(before: float, now: float) -> str:
    return f"{in_seconds(before)} → {in_seconds(now)} ({now / before:.2f})"


def rows() -> Iterator[Row]:
    yield ["Command", f"First time: {EARLIER} → now", "Later"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = [_check_out(EARLIER, folder), ROOT]
        for source in sources:  # as pip does when it installs
            compileall.compile_dir(source / "qseg_bench", quiet=1)
        for number, (title, command) in enumerate(_commands().items()):
            turns = [
                [
                    qseg_seconds(
                        shlex.split(command),
                        folder,
                        PYTHONPATH=source,
                        QSEG_CACHE=folder / f"cache{number}_{side}",
                    )
                    for side, source in enumerate(sources)
                ]
                for _ in range(1 + LATER_TURNS)
            ]
            yield [title, _cell(*turns[0]), _cell(*map(min, *turns[1:]))]
