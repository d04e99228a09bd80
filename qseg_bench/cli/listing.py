"""qseg list"""

import json
from typing import Annotated, Any

from typer import Argument

from qseg_bench import registry
from qseg_bench.errors import ConfigError, unknown_name


def _settings(component: Any) -> str:
    def default(value: Any) -> str:
        return value.name if isinstance(value, registry.Choice) else json.dumps(value).strip('"')

    return ", ".join(
        name if parameter.default is parameter.empty else f"{name}={default(parameter.default)}"
        for name, parameter in registry.settings_of(component).items()
    )


def rows_of(kind: str) -> list[list[str]]:
    """Name, description and settings."""
    if kind == "config":
        from qseg_bench.experiment import yaml_text
        from qseg_bench.experiment.config_file import shipped_configs

        configs = shipped_configs().items()
        return [[name, yaml_text.read(path)["description"].strip()] for name, path in configs]
    components = {name: registry.resolve(kind, name) for name in registry.names(kind)}
    return [[name, registry.summary(each), _settings(each)] for name, each in components.items()]


def list_names(
    kind: Annotated[
        str | None, Argument(help="configs, datasets, steps, optimizers, costs, metrics or splits.")
    ] = None,
) -> None:
    """List the shipped configs, and the names that a config can use."""
    from qseg_bench.cli.terminal import print_rows

    kinds = ["config", *registry.KINDS]
    if kind is not None:
        if kind.lower().removesuffix("s") not in kinds:
            raise ConfigError(unknown_name("kind", kind, [each + "s" for each in kinds]))
        kinds = [kind.lower().removesuffix("s")]
    for each in kinds:
        rows = rows_of(each)
        width = 3 if any("".join(row[2:]) for row in rows) else 2
        header = ["name", "description", "settings"][:width]
        print_rows(f"{each.capitalize()}s", header, [row[:width] for row in rows], wrap=True)
        print()
