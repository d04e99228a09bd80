"""A JSON Schema of configs, made from the registry, for editors' completion."""

from typing import Any

from qseg_bench.core import registry
from qseg_bench.core.components import Component
from qseg_bench.experiment.config.binding import (
    TARGET_SETTINGS,
    THRESHOLDS,
    adapter,
    kind_named,
    plain,
    takes_thresholds,
)
from qseg_bench.experiment.config.schema import Config
from qseg_bench.experiment.planning.statements import Statement

Schema = dict[str, Any]


def _reference(kind: str) -> Schema:
    return {"$ref": f"#/$defs/{kind}"}


def _one_or_list(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _settings(component: Component, with_grids: bool = True) -> Schema:
    properties = {}
    for name, parameter in component.settings.items():
        kind = kind_named(parameter.annotation)
        value = _reference(kind) if kind else adapter(parameter.annotation).json_schema()
        default = (
            {} if parameter.default is parameter.empty else {"default": plain(parameter.default)}
        )
        meaning = {"description": component.docstring.parameters.get(name, "")}
        can_be_grid = with_grids or name in TARGET_SETTINGS
        properties[name] = (_one_or_list(value) if can_be_grid else value) | default | meaning
    if takes_thresholds(component):
        meaning = {"description": "The number of thresholds, in place of `clusters`."}
        count = adapter(THRESHOLDS.annotation).json_schema()
        properties[THRESHOLDS.name] = _one_or_list(count) | meaning
    return properties


def _description(component: Component) -> str:
    docstring = component.docstring
    return "\n\n".join([docstring.summary, *docstring.details, *docstring.references])


def _components(kind: str) -> Schema:
    """A name, or {name: settings}."""
    named = {
        name: _closed(_settings(component := registry.resolve(kind, name)))
        | {"description": _description(component)}
        for name in registry.names(kind)
    }
    return {"anyOf": [{"enum": list(named)}, _closed(named) | {"maxProperties": 1}]}


def _described(kind: str, name: str) -> Schema:
    return {"const": name, "description": _description(registry.resolve(kind, name))}


def _dataset() -> Schema:
    names = registry.names("dataset")
    stated = Statement.model_json_schema()["properties"]
    stated["spacing"]["anyOf"].append({"type": "number"})
    forms = [
        _closed(
            {"name": _described("dataset", name), "path": {"type": "string"}}
            | stated
            | _settings(registry.resolve("dataset", name), with_grids=False)
        )
        for name in names
    ]
    return {"anyOf": [{"enum": names}, *forms]}


def _loosen(node: Any) -> Any:
    """Wherever a config takes a list, one item needs no brackets."""
    if not isinstance(node, dict):
        return node
    node = {key: _loosen(value) for key, value in node.items()}
    return {"anyOf": [node["items"], node]} if node.get("type") == "array" else node


def config_schema() -> Schema:
    schema = _loosen(Config.model_json_schema())
    steps = _one_or_list(_reference("step"))
    stages = dict.fromkeys(("preprocess", "postprocess"), steps)
    method = {"anyOf": [steps, _closed(stages | {"steps": steps})]}
    schema["$defs"] |= {k: _components(k) for k in ("step", "optimizer", "cost", "split")}
    del schema["$defs"]["MethodSpec"]
    schema["properties"] |= stages | {
        "dataset": _dataset(),
        "splits": _one_or_list(_reference("split")),
        "methods": {"type": "object", "additionalProperties": method},
        "metrics": _one_or_list(
            {"anyOf": [_described("metric", n) for n in registry.names("metric")]}
        ),
    }
    schema["required"].remove("name")  # the file's name stands in
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "qseg config",
    }
