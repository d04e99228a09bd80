"""A grid over the dataset's target, by which each class of the masks is scored in one run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qseg_bench.core.errors import ConfigError
from qseg_bench.experiment.config.binding import TARGET_SETTINGS
from qseg_bench.experiment.planning.pipeline import Variant

MOST_TARGETS = 256


def target_grid(dataset: Mapping[str, Any]) -> tuple[str, dict[str, Mapping[str, Any]]]:
    """The dataset's setting that is a grid, and the dataset's settings at each of its values.

    The first result is "labels" or "target". The second maps each value, as runs.csv writes it, to
    the settings with that value. Without a grid, the results are "" and {"": dataset}.
    """
    for name in TARGET_SETTINGS:
        values = dataset.get(name)
        # One value of `labels` is itself a list, so its grid is a list that holds lists.
        if not (isinstance(values, list) and values) or (
            name == "labels" and not any(isinstance(value, list) for value in values)
        ):
            continue
        if len(values) > MOST_TARGETS:
            raise ConfigError(
                f"dataset.{name}: has {len(values):,} values; the limit is {MOST_TARGETS}"
            )
        if name == "labels":
            values = [value if isinstance(value, list) else [value] for value in values]
        if [] in values:
            raise ConfigError(f"dataset.{name}: a list of the grid should not be empty")
        grid = {_text(value): {**dataset, name: value} for value in values}
        if len(grid) < len(values):
            raise ConfigError(f"dataset.{name}: a grid holds the same value twice")
        return name, {**grid}
    return "", {"": dataset}


def _text(value: Any) -> str:
    return " and ".join(map(str, value)).lower() if isinstance(value, list) else str(value).lower()


def at_each_target(variants: list[Variant], setting: str, values: list[str]) -> list[Variant]:
    """The variants, with the target as one more axis of their grid."""
    if not setting:
        return variants
    if any(variant.scheme for variant in variants):
        raise ConfigError(
            f"dataset.{setting}: a classification reads no mask, so it cannot be a grid"
        )
    if any(setting in variant.point for variant in variants):
        raise ConfigError(f"dataset.{setting}: a step has a grid of the same name")
    return [replace(v, point={setting: value, **v.point}) for v in variants for value in values]
