"""The package's own source text, which keys the compile cache and the stored results."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
_PRESENTATION = ("cli/", "report/", "analysis/")
_IMPORT = re.compile(r"from qseg_bench([\w.]*) import (\([^)]*\)|.*)")
_COST = re.compile(r"^    def value\(", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("QSEG_CACHE") or platformdirs.user_cache_dir("qseg"))


@cache
def computing_sources() -> dict[str, str]:
    """The text of each module that can change a number, by its path in the package."""
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("[!.]*.py")}
    return {
        name: paths[name].read_text(encoding="utf-8")
        for name in sorted(paths)
        if not name.startswith(_PRESENTATION)
    }


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def source_hash() -> str:
    return _digest(computing_sources().values())


def _with_imports(paths: Iterable[str]) -> set[str]:
    sources, found, waiting = computing_sources(), set(), list(paths)
    while waiting:
        if (path := waiting.pop()) in sources and path not in found:
            found.add(path)
            for module, names in _IMPORT.findall(sources[path]):
                parts = [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
                waiting += [part[1:].replace(".", "/") + ".py" for part in parts]
    return found


@cache
def kernel_hash(module: str) -> str:
    """A hash of all the source that the module's kernels could have inlined."""
    sources = computing_sources()
    paths = _with_imports([module.removeprefix("qseg_bench.").replace(".", "/") + ".py"])
    if "optimizers/problem.py" in paths:  # an optimizer inlines costs that it never imports
        paths |= _with_imports(path for path in sources if _COST.search(sources[path]))
    return _digest(sources[path] for path in sorted(paths or sources))
