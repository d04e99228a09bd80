"""qseg list, and the reference page that is made from the same descriptions."""

import inspect
import json
from typing import Annotated

from typer import Argument

from qseg_bench.core import registry
from qseg_bench.core.components import Component
from qseg_bench.core.errors import ConfigError, unknown_name

_KINDS = ["config", *registry.KINDS]


def _default(parameter: inspect.Parameter) -> str:
    """As a config would write it; "" if the setting is required."""
    value = parameter.default
    if value is parameter.empty:
        return ""
    return value.name if isinstance(value, registry.Choice) else json.dumps(value).strip('"')


def _components(kind: str) -> dict[str, Component]:
    return {name: registry.resolve(kind, name) for name in registry.names(kind)}


def _summaries(kind: str) -> list[list[str]]:
    """Each name with its description."""
    if kind != "config":
        return [[name, each.docstring.summary] for name, each in _components(kind).items()]
    from qseg_bench.experiment.config import yaml_text
    from qseg_bench.experiment.config.config_file import shipped_configs

    configs = shipped_configs().items()
    return [[name, yaml_text.read(path)["description"].strip()] for name, path in configs]


def _settings(component: Component) -> list[list[str]]:
    """Each setting's name, default and meaning."""
    meanings = component.docstring.parameters
    return [
        [name, _default(parameter) or "required", meanings.get(name, "")]
        for name, parameter in component.settings.items()
    ]


def _paragraphs(component: Component) -> list[str]:
    paragraphs = [component.docstring.summary, *component.docstring.details]
    if component.kind in ("metric", "cost") and component.name != "objective":
        paragraphs[0] += (
            f" {(component.better or 'neither higher nor lower').capitalize()} is better."
        )
    return paragraphs


def _source(component: Component) -> list[str]:
    references = component.docstring.references
    return [f"Source: {' '.join(references)}"] if references else []


def _markdown_table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def reference() -> str:
    """The text of docs/reference.md."""
    parts = ["# Reference", "What `qseg list KIND` prints. `make reproduce` writes this page."]
    parts.append(" · ".join(f"[{kind.capitalize()}s](#{kind}s)" for kind in _KINDS))
    rows = [[f"`{name}`", description] for name, description in _summaries("config")]
    parts += ["## Configs", _markdown_table(["Name", "Description"], rows)]
    for kind in registry.KINDS:
        parts.append(f"## {kind.capitalize()}s")
        for name, component in _components(kind).items():
            parts += [f"### `{name}`", *_paragraphs(component)]
            if rows := [
                [f"`{n}`", f"`{default}`", text] for n, default, text in _settings(component)
            ]:
                parts.append(_markdown_table(["Setting", "Default", "Meaning"], rows))
            parts += _source(component)
    return "\n\n".join(parts) + "\n"


def _print_details(name: str, component: Component) -> None:
    from qseg_bench.cli.terminal import print_entry

    settings = [f"{n} ({default}): {meaning}" for n, default, meaning in _settings(component)]
    print_entry(f"{name} ({component.kind})", _paragraphs(component), settings, _source(component))


def list_names(
    what: Annotated[
        str | None,
        Argument(
            metavar="[KIND_OR_NAME]",
            help="configs, datasets, steps, optimizers, costs, metrics or splits; or one name.",
        ),
    ] = None,
) -> None:
    """List the names that a config can use. For a kind or a name, explain each setting too."""
    from qseg_bench.cli.terminal import print_rows

    asked = (what or "").lower()
    kind = asked.removesuffix("s")
    if kind in ("", "config"):
        for each in [kind] if kind else _KINDS:
            print_rows(
                f"{each.capitalize()}s", ["name", "description"], _summaries(each), wrap=True
            )
            print()
        if not kind:
            print("`qseg list steps` or `qseg list cluster` explains the settings.")
        return
    every = [(own, name) for own in registry.KINDS for name in registry.names(own)]
    if not (found := [(own, name) for own, name in every if own == kind or name == asked]):
        valid = [*(each + "s" for each in _KINDS), *(name for _, name in every)]
        raise ConfigError(unknown_name("kind or name", what, valid))
    for own, name in found:
        _print_details(name, registry.resolve(own, name))
