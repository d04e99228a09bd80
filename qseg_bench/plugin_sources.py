"""Users' Python files and installed packages that add components."""

import ast
import hashlib
import sys
import tokenize
import traceback
from collections.abc import Iterable, Iterator
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from qseg_bench.errors import ConfigError

ENTRY_POINTS = "qseg.plugins"


class Source(NamedTuple):
    """A module as text, so that a worker on another machine needs no copy of the file."""

    module: str
    path: str
    text: str


class Plugin(NamedTuple):
    sources: tuple[Source, ...]  # the modules beside it that it imports, and then itself

    @property
    def digest(self) -> str:
        return _digest(source.text for source in self.sources)


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def _with_siblings(path: Path, module: str, seen: set[Path]) -> Iterator[Source]:
    seen.add(path)
    try:
        with tokenize.open(path) as file:
            text = file.read()
        tree = ast.parse(text)
    except SyntaxError as error:
        raise ConfigError(f"{path}: line {error.lineno}: {error.msg}") from None
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path}: the plugin cannot be read ({error})") from None
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in [str(node.module)] if isinstance(node, ast.ImportFrom) else names:
            if (sibling := path.with_name(f"{name}.py")).is_file() and sibling not in seen:
                yield from _with_siblings(sibling, name, seen)
    yield Source(module, str(path), text)


def read_plugin(path: Path) -> Plugin:
    if not path.is_file():
        raise ConfigError(f"plugins: there is no file {path}")
    # Under a name of its own, so that a plugin called random.py hides nothing.
    module = f"qseg_plugin_{_digest([str(path.absolute())])}"
    return Plugin(tuple(_with_siblings(path.absolute(), module, set())))


def execute(plugin: Plugin) -> ModuleType:
    for source in plugin.sources:
        sys.modules[source.module] = ModuleType(source.module)
    for source in plugin.sources:
        module = sys.modules[source.module]
        module.__file__ = source.path
        try:
            exec(compile(source.text, source.path, "exec"), vars(module))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((f.lineno for f in reversed(frames) if f.filename == source.path), 1)
            cause = f"{type(error).__name__}: {error}"
            raise ConfigError(f"{source.path}: line {line}: {cause}") from None
    return module


def installed() -> Iterator[tuple[ModuleType, str]]:
    """The modules that installed packages name as plugins, each with a hash of its package."""
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        try:
            module = import_module(entry.module)
        except Exception as error:
            raise ConfigError(f"the installed plugin '{entry.name}' fails: {error!r}") from None
        top = sys.modules[entry.module.partition(".")[0]]
        folders = map(Path, getattr(top, "__path__", []))
        files = sorted(p for f in folders for p in f.rglob("*.py")) or [Path(str(top.__file__))]
        yield module, _digest(path.read_bytes().hex() for path in files)
