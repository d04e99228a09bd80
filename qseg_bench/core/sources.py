"""The package's own source text, which keys the compile cache and the stored results."""

import ast
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import platformdirs

PACKAGE = Path(__file__).parents[1]
_PRESENTATION = ("cli", "report", "analysis")
_PROBLEM, _OBJECTIVES = "qseg_bench.optimizers.problem", "qseg_bench.objectives."


def cache_folder() -> Path:
    return Path(os.environ.get("QSEG_CACHE") or platformdirs.user_cache_dir("qseg"))


@cache
def computing_sources() -> dict[str, bytes]:
    """The text of each module that can change a number. A package's name ends in `.__init__`."""
    paths = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("[!.]*.py"))
    return {
        ".".join([PACKAGE.name, *path.with_suffix("").parts]): (PACKAGE / path).read_bytes()
        for path in paths
        if path.parts[0] not in _PRESENTATION
    }


def digest_of(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


@cache
def source_hash() -> str:
    return digest_of(name.encode() + text for name, text in computing_sources().items())


def kept_on_disk(name: str, find: Callable[[], Any]) -> Any:
    """What `find` gives, as JSON. It must depend on the source alone, and is found once for it."""
    path = cache_folder() / "compiled" / f"{name}-{source_hash()}.json"
    with suppress(OSError, ValueError):  # it is absent, or another process is still writing it
        return json.loads(path.read_bytes())
    found = find()
    with suppress(OSError):  # the cache may be read-only
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found))
    return found


def _imported_by(module: str, text: bytes) -> Iterator[str]:
    """Every dotted name that the module's import statements could refer to."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def kernel_hashes(sources: Mapping[str, bytes]) -> dict[str, str]:
    """For each module, a hash of all the source that its kernels could have inlined."""
    imports = {}
    for module, text in sources.items():
        names = set(_imported_by(module, text))
        imports[module] = (names | {f"{name}.__init__" for name in names}) & sources.keys()
    if _PROBLEM in imports:  # an optimizer inlines objectives that it never imports
        imports[_PROBLEM] |= {module for module in sources if module.startswith(_OBJECTIVES)}
    hashes = {}
    for module in sources:
        reached, waiting = set(), {module}
        while waiting:
            reached |= waiting
            waiting = set().union(*(imports[each] for each in waiting)) - reached
        hashes[module] = digest_of(sources[each] for each in sorted(reached))
    return hashes


@cache
def _own_kernel_hashes() -> dict[str, str]:
    return kept_on_disk("kernels", lambda: kernel_hashes(computing_sources()))


def kernel_hash(module: str) -> str:
    return _own_kernel_hashes().get(module) or source_hash()
