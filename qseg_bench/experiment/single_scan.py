"""A config's method on one scan, outside any experiment."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qseg_bench.core import registry
from qseg_bench.core.colour import ColourClustering
from qseg_bench.core.errors import ConfigError, DataError, unknown_name
from qseg_bench.core.scan import Modality, Scan
from qseg_bench.experiment.config.binding import plain
from qseg_bench.experiment.config.config_file import find_config, load_config, shipped_configs
from qseg_bench.experiment.config.schema import Config, check_names
from qseg_bench.experiment.execution.executor import Slots, run_steps
from qseg_bench.experiment.execution.previews import colour_result
from qseg_bench.experiment.planning.pipeline import EACH_CHANNEL, Step, Variant
from qseg_bench.experiment.planning.preparation import prepared
from qseg_bench.experiment.planning.statements import Statement
from qseg_bench.experiment.planning.variants import first_variant
from qseg_bench.experiment.sizes import Sizes, sizes_of
from qseg_bench.io.files import check_size
from qseg_bench.io.meaning.image_notes import CHANNELS_NOTE, COLOUR_NOTE, image_notes
from qseg_bench.io.meaning.interpretation import in_hounsfield_units
from qseg_bench.io.pictures import from_colours
from qseg_bench.io.reader import array_sample, read_sample
from qseg_bench.io.sample import Grid

if TYPE_CHECKING:
    import pandas as pd

LABEL_FREE = "qseg"
_NOT_AT_HAND = {"truth", "others", "case", "function"}
_ASSUMED_SIZE = (
    "The pixel size is unknown, so a size was assumed. This method uses lengths in mm: give the "
    "true size with --spacing, or with spacing= in Python"
)


def _labels(slots: Slots) -> np.ndarray:
    if "mask" in slots:
        return slots["mask"].pixels
    if isinstance(clustering := slots["clustering"], ColourClustering):
        return colour_result(clustering)
    return clustering.partition.labels()


@dataclass(frozen=True)
class Segmenter:
    config: str
    variant: Variant
    seed: int

    def __call__(self, scan: Scan) -> np.ndarray:
        """A binary mask, labels from 1 for the darkest cluster, or a colour result."""
        return _labels(run_steps(self.variant.steps, scan, self.seed))

    def measured(self, scan: Scan) -> tuple[np.ndarray, Sizes | None]:
        """The same, with its sizes if it is a binary mask."""
        slots = run_steps(self.variant.steps, scan, self.seed)
        return _labels(slots), sizes_of(slots["mask"], scan) if "mask" in slots else None

    def image_notes(self, scan: Scan) -> list[str]:
        """How the scan was understood."""
        colour = CHANNELS_NOTE if self.variant.keeps_colour else COLOUR_NOTE
        return [colour if note == COLOUR_NOTE else note for note in image_notes(scan)]

    def size_notes(self, scan: Scan) -> list[str]:
        """Says so if the result depends on a pixel size that is not known."""
        assumed = self.variant.uses_spacing and not scan.has_spacing
        return [_ASSUMED_SIZE] * assumed


def _thresholding_objectives() -> list[str]:
    costs = (registry.resolve("cost", name) for name in registry.names("cost"))
    return [each.name for each in costs if ".thresholding." in each.function.__module__]


def _optimum_config(objective: str, settings: Mapping[str, Any], grey: bool) -> Config:
    """A config whose one method applies the optimal thresholds to the image as it is."""
    method = [{"certified_optimum": {"cost": {objective: dict(settings)}}}]
    return Config.model_validate(
        {
            "name": "qseg optimum",
            "dataset": "folder",
            "shared": {"clusters": 2},
            "preprocess": [] if grey else [EACH_CHANNEL],
            "methods": {objective: method},
            "metrics": "objective",
        }
    )


def _clusters(clusters: int | None, thresholds: int | None) -> int | None:
    if thresholds is None:
        return clusters
    if clusters is not None:
        raise ConfigError("give either --clusters or --thresholds, which is one fewer")
    if not 1 <= thresholds <= 63:
        raise ConfigError(f"--thresholds: should be from 1 to 63, not {thresholds}")
    return thresholds + 1


def _config_of(method: str) -> Path:
    """A shipped config that has the method. Those that give labels come first, then the papers'."""
    # Searching their text is far quicker than parsing them all.
    texts = {path: path.read_text(encoding="utf-8") for path in shipped_configs().values()}
    offering = [p for kind in ("labels", "mask") for p in texts if f"\nsegment: {kind}" in texts[p]]
    for path in sorted(offering, key=lambda path: f"\n  {LABEL_FREE}:" in texts[path]):
        if f"\n  {method}:" in texts[path] and method in load_config(path, {}).methods:
            return path
    offered = {name for path in offering for name in load_config(path, {}).methods}
    offered |= set(_thresholding_objectives())
    raise ConfigError(f"--method: {unknown_name('method', method, sorted(offered))}")


def _check_applied(settings: Mapping[str, Any], steps: Sequence[Step], method: str) -> None:
    """A setting that no step has, or that the config fixes, would be passed over in silence."""
    choices = [choice for step in steps for choice in step.choice.with_nested()]
    check_names("setting", settings, {name for c in choices for name in c.settings}, "--set")
    for name, value in settings.items():
        used = [plain(choice.settings[name]) for choice in choices if name in choice.settings]
        if any(each != value and str(each).lower() != str(value).lower() for each in used):
            raise ConfigError(
                f"--set {name}: method '{method}' would not use this value; change a copy of its "
                "config instead"
            )


def segmenter(
    method: str,
    clusters: int | None,
    config: str | Path | None,
    seed: int,
    *,
    thresholds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    grey: bool = False,
) -> Segmenter:
    """The method of this name in `config`. Without one, an objective or a shipped method."""
    method, clusters = method.lower(), _clusters(clusters, thresholds)
    if method == LABEL_FREE and not config:
        raise ConfigError(
            f"method '{LABEL_FREE}' must be told what the scan shows. Add --config with "
            "labelfree_ct (chest CT), labelfree_lungs (chest X-ray), labelfree_brats (brain, "
            "FLAIR) or labelfree_figshare (brain, T1 with contrast)"
        )
    # Only a cost's name is worth the import of all the objectives.
    if not config and method in registry.names("cost") and method in _thresholding_objectives():
        path, loaded = Path("qseg optimum"), _optimum_config(method, settings or {}, grey)
        settings = {}
    else:
        path = find_config(config) if config else _config_of(method)
        loaded = load_config(path, {})
        loaded = loaded.model_copy(update={"shared": {**loaded.shared, **(settings or {})}})
    if clusters is not None:
        shared = {name: value for name, value in loaded.shared.items() if name != "thresholds"}
        loaded = loaded.model_copy(update={"shared": shared | {"clusters": clusters}})
    if loaded.splits or method not in loaded.methods:
        valid = [] if loaded.splits else loaded.methods
        raise ConfigError(f"{path}: {unknown_name('segmentation method', method, valid)}")
    variant = first_variant(loaded, path.parent, method)
    steps = [
        step for step in variant.steps if step.choice.name not in ["noise", *[EACH_CHANNEL] * grey]
    ]
    if loaded.segment == "labels":
        ends = [n + 1 for n, step in enumerate(steps) if step.output == "clustering"]
        steps = steps[: max(ends, default=None)]
    if needed := _NOT_AT_HAND & {name for step in steps for name in step.inputs}:
        raise ConfigError(
            f"method '{method}' reads '{needed.pop()}', so it runs only in `qseg run`"
        )
    _check_applied(settings or {}, steps, method)
    if clusters is not None:
        if {step.choice.settings.get("clusters", clusters) for step in steps} != {clusters}:
            raise ConfigError(f"--clusters: method '{method}' sets its own in {path}")
        if not any("clusters" in step.choice.settings for step in steps):
            raise ConfigError(f"--clusters: method '{method}' has no clusters")
    [variant] = prepared([replace(variant, steps=tuple(steps))], phantom=False)
    return Segmenter(loaded.name, variant, seed)


def array_scan(pixels: np.ndarray, takes_colour: bool) -> Scan:
    """The scan of a user's array. If it looks like colour, the method must take that."""
    if pixels.ndim not in (2, 3) or pixels.dtype.kind not in "buif":
        raise DataError("an image should be a 2-D or 3-D array of numbers")
    is_colour = pixels.ndim == 3 and pixels.shape[2] in (3, 4) and min(pixels.shape[:2]) > 4
    if is_colour and not takes_colour:
        raise DataError(
            f"an array of {pixels.shape} looks like colour; give one channel, or a volume as "
            "(slice, row, column)"
        )
    check_size(Path("the array"), pixels.size)
    if not np.isfinite(pixels).all():
        raise DataError("the array has NaN or infinite values")
    return (array_sample(*from_colours(pixels)) if is_colour else array_sample(pixels)).scan


def segment(
    image: str | Path | np.ndarray,
    method: str,
    *,
    clusters: int | None = None,
    thresholds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    grey: bool = False,
    config: str | Path | None = None,
    seed: int = 0,
    spacing: float | Sequence[float] | None = None,
    modality: Modality | None = None,
    hounsfield: bool | None = None,
) -> np.ndarray:
    """Segment one image with a config's method, as `qseg segment` does.

    Parameters
    ----------
    image
        A file, a folder that holds a DICOM series, or an array with the axes (row, column) or
        (slice, row, column).
    method
        The name of a method, such as "exact", "ffqoak" or "qda". The name of a thresholding
        objective, such as "otsu", applies its optimal thresholds to the image as it is.
    clusters
        The number of clusters, in place of the config's.
    thresholds
        The number of thresholds, in place of `clusters`. For an objective, it is 1 by default.
    settings
        Settings of the objective or of the method's steps, such as `{"q": 4}` or
        `{"heart": False}`.
    grey
        Whether to convert colour to grey even for a method that takes each channel, as the
        objectives do. Such a method also takes an array of (row, column, 3) as colour.
    config
        The config to take the method from. By default, a shipped one that has it. The method
        "qseg" needs it.
    seed
        The seed of the method's random steps.
    spacing
        The size of a pixel in mm: one number, or one for each of the axes (slice, row, column). By
        default, the file's own, and otherwise 1.
    modality
        "ct" or "other". By default, it is judged from the file's header, or else from the grey
        levels of air and soft tissue.
    hounsfield
        True takes the values as Hounsfield units, exactly as they are. False is the same as
        `modality="other"`.

    Returns
    -------
    numpy.ndarray
        A binary mask, or labels that count from 1 for the darkest cluster, in the input's axes.
        Padding has label 0. If each channel was segmented, it is the colour result in 8 bits,
        with each class at its mean.

    Warns
    -----
    UserWarning
        If colour was converted to grey, or if the method needs a pixel size that is unknown.
    """
    run = segmenter(
        method, clusters, config, seed, thresholds=thresholds, settings=settings, grey=grey
    )
    scan, grid = _opened(image, run, grey, spacing, modality, hounsfield)
    return run(scan) if grid is None else grid.stored(run(scan))


def measure(
    image: str | Path | np.ndarray,
    method: str,
    *,
    settings: Mapping[str, Any] | None = None,
    config: str | Path | None = None,
    seed: int = 0,
    spacing: float | Sequence[float] | None = None,
    modality: Modality | None = None,
) -> "tuple[np.ndarray, pd.DataFrame]":
    """Segment one image with a method that gives a binary mask, and measure that mask.

    Parameters
    ----------
    image, method, settings, config, seed, spacing, modality
        As in `segment`.

    Returns
    -------
    mask : numpy.ndarray
        The mask that `segment` returns.
    sizes : pandas.DataFrame
        The table that `qseg segment` saves: the whole mask, the lungs if the method finds them,
        and each connected region, largest first.
    """
    import pandas as pd  # `segment` is quicker to start without it

    run = segmenter(method, None, config, seed, settings=settings)
    scan, grid = _opened(image, run, False, spacing, modality, None)
    mask, sizes = run.measured(scan)
    if sizes is None:
        raise ConfigError(f"method '{method}' gives clusters, and only a mask can be measured")
    return mask if grid is None else grid.stored(mask), pd.DataFrame(sizes.rows())


def _opened(
    image: str | Path | np.ndarray,
    run: Segmenter,
    grey: bool,
    spacing: float | Sequence[float] | None,
    modality: Modality | None,
    hounsfield: bool | None,
) -> tuple[Scan, Grid | None]:
    """The scan as the caller has described it, and its file's grid. It warns of any assumption."""
    statement = Statement.checked({"modality": modality, "spacing": spacing})
    if hounsfield is not None:
        if modality is not None:
            raise ConfigError("give 'modality' or 'hounsfield', not both")
        statement = statement.model_copy(update={"modality": None if hounsfield else "other"})
    if isinstance(image, str | Path):
        scan, _, grid = read_sample(Path(image).expanduser())
    else:
        scan, grid = array_scan(np.asarray(image), grey or run.variant.keeps_colour), None
    scan = statement.applied_to(in_hounsfield_units(scan) if hounsfield else scan)
    is_converted = scan.interpretation.is_colour and not (grey or run.variant.keeps_colour)
    for note in [COLOUR_NOTE] * is_converted + run.size_notes(scan):
        warnings.warn(note, stacklevel=3)
    return scan, grid
