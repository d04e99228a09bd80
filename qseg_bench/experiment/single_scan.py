"""A config's method on one scan, outside any experiment."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from qseg_bench.datasets.files import check_size
from qseg_bench.datasets.reader import array_sample, read_sample
from qseg_bench.errors import ConfigError, DataError, unknown_name
from qseg_bench.experiment.config_file import find_config, load_config, shipped_configs
from qseg_bench.experiment.pipeline import Variant, first_variant
from qseg_bench.experiment.preparation import prepared
from qseg_bench.experiment.scoring import run_steps
from qseg_bench.imaging.scan import Scan

_NOT_AT_HAND = {"truth", "others", "case"}


@dataclass(frozen=True)
class Segmenter:
    config: str
    variant: Variant
    seed: int

    def __call__(self, scan: Scan) -> np.ndarray:
        """A binary mask, or labels from 1 for the darkest cluster."""
        slots = run_steps(self.variant, scan, self.seed)
        return slots["mask"].pixels if "mask" in slots else slots["clustering"].partition.labels()


def _config_of(method: str) -> Path:
    """The first shipped config that has the method and offers its methods to `qseg segment`."""
    offered: dict[str, Path] = {}
    for path in shipped_configs().values():
        if "\nsegment: " in path.read_text(encoding="utf-8"):  # far quicker than parsing them all
            offered = dict.fromkeys(load_config(path, {}).methods, path) | offered
            if method in offered:
                return offered[method]
    raise ConfigError(f"--method: {unknown_name('method', method, offered)}")


def segmenter(method: str, clusters: int | None, config: str | Path | None, seed: int) -> Segmenter:
    method = method.lower()
    path = find_config(config) if config else _config_of(method)
    loaded = load_config(path, {} if clusters is None else {"shared.clusters": clusters})
    if loaded.splits or method not in loaded.methods:
        valid = [] if loaded.splits else loaded.methods
        raise ConfigError(f"{path}: {unknown_name('segmentation method', method, valid)}")
    variant = first_variant(loaded, path.parent, method)
    steps = [step for step in variant.steps if step.choice.name != "noise"]
    if loaded.segment == "labels":
        ends = [n + 1 for n, step in enumerate(steps) if step.output == "clustering"]
        steps = steps[: max(ends, default=None)]
    if needed := _NOT_AT_HAND & {name for step in steps for name in step.inputs}:
        raise ConfigError(
            f"method '{method}' reads '{needed.pop()}', so it runs only in `qseg run`"
        )
    if clusters is not None:
        if {step.choice.settings.get("clusters", clusters) for step in steps} != {clusters}:
            raise ConfigError(f"--clusters: method '{method}' sets its own in {path}")
        if not any("clusters" in step.choice.settings for step in steps):
            raise ConfigError(f"--clusters: method '{method}' has no clusters")
    [variant] = prepared([replace(variant, steps=tuple(steps))], phantom=False)
    return Segmenter(loaded.name, variant, seed)


def _scan_of(pixels: np.ndarray) -> Scan:
    if pixels.ndim not in (2, 3) or pixels.dtype.kind not in "buif":
        raise DataError("an image should be a 2-D or 3-D array of numbers")
    check_size(Path("the array"), pixels.size)
    if not np.isfinite(pixels).all():
        raise DataError("the array has NaN or infinite values")
    return array_sample(pixels).scan


def segment(
    image: str | Path | np.ndarray,
    method: str,
    *,
    clusters: int | None = None,
    config: str | Path | None = None,
    seed: int = 0,
    spacing: tuple[float, ...] | None = None,
    hounsfield: bool | None = None,
) -> np.ndarray:
    """A method's labels or binary mask for a file or an array, in the input's own axes.

    An array is (row, column) or (slice, row, column). `spacing`, in mm, and `hounsfield` say
    what an array cannot: without them it has 1 mm pixels and is scaled by its own range.
    """
    run = segmenter(method, clusters, config, seed)
    if not isinstance(image, str | Path):
        scan = _scan_of(np.asarray(image))
        if spacing is not None and len(spacing) != scan.image.ndim:
            raise ConfigError(f"spacing should have {scan.image.ndim} numbers")
        return run(replace(scan, spacing=spacing or scan.spacing, hounsfield=bool(hounsfield)))
    scan, _, grid = read_sample(Path(image).expanduser())
    return grid.stored(run(scan))
