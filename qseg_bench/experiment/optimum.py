"""The certified best thresholds of any images, outside any experiment."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, product
from math import nan
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qseg_bench.core import registry
from qseg_bench.core.colour import CHANNELS, ColourScan
from qseg_bench.core.errors import ConfigError, DataError
from qseg_bench.core.plugins.reading import read_plugin
from qseg_bench.core.runtime.activity import doing
from qseg_bench.core.runtime.processes import results_of
from qseg_bench.core.scan import Scan
from qseg_bench.experiment.config.binding import Binder
from qseg_bench.experiment.config.schema import check_names
from qseg_bench.experiment.execution.executor import Seeds, State, channel_slots, scorer
from qseg_bench.experiment.planning.pipeline import EACH_CHANNEL, Step
from qseg_bench.experiment.single_scan import array_scan
from qseg_bench.imaging.similarity import WINDOW
from qseg_bench.io.dicom import is_series
from qseg_bench.io.files import images_by_name, stem
from qseg_bench.io.reader import read_sample

Image = str | Path | np.ndarray
COLUMNS = ["image", "channel", "objective", "thresholds", "value", "levels", "psnr", "ssim", "fsim"]
_NO_SEEDS = Seeds(0, 0)


def _named(images: Sequence[Image]) -> Iterator[tuple[str, Path | np.ndarray]]:
    """Each image with its name. A folder gives its images, and an array is named by its place."""
    for number, image in enumerate(images, 1):
        if not isinstance(image, str | Path):
            yield str(number), np.asarray(image)
        elif (path := Path(image).expanduser()).is_dir() and not is_series(path):
            if not (inside := images_by_name(path).values()):
                raise DataError(f"{path}: the folder holds no image")
            yield from ((stem(each), each) for each in inside)
        else:
            yield stem(path.absolute()), path


def _solving_steps(
    objectives: Sequence[str], counts: Sequence[int], settings: Mapping[str, Any], painting: str
) -> dict[tuple[str, int], list[Step]]:
    check_names("objective", objectives, registry.names("cost"), "--objective")
    own = {name: registry.resolve("cost", name).settings for name in objectives}
    check_names("setting", settings, {key for each in own.values() for key in each}, "--set")
    binder, steps = Binder(Path(), {}, None), {}
    paint = Step(binder.bind_settings("step", "paint", {"painting": painting}), True)
    for name, count in product(objectives, counts):
        cost = {name: {key: value for key, value in settings.items() if key in own[name]}}
        given = {"cost": cost, "thresholds": count}
        solve = Step(binder.bind_settings("step", "certified_optimum", given), True)
        steps[name, count] = [solve, paint]
    return steps


def _rows(state: State, steps: list[Step]) -> Iterator[list[Any]]:
    """For each channel: its name, value and levels, and the scores of the whole result."""
    for depth in range(len(steps)):
        state.execute(steps, depth, _NO_SEEDS)
    scan = state.slots["scan"]
    is_tiny = min(scan.image.shape[-2:]) < WINDOW
    scores = [
        nan if is_tiny and name != "psnr" else scorer(registry.resolve("metric", name))(state.slots)
        for name in ("psnr", "ssim", "fsim")
    ]
    is_colour = isinstance(scan, ColourScan)
    names, parts = (
        (CHANNELS, channel_slots(state.slots)) if is_colour else (["grey"], [state.slots])
    )
    for name, slots in zip(names, parts, strict=True):
        yield [name, slots["clustering"].objective_value, slots["clustering"].levels, *scores]


def _scan(source: Path | np.ndarray, grey: bool) -> Scan:
    scan = read_sample(source).scan if isinstance(source, Path) else array_scan(source, True)
    return scan if grey else registry.resolve("step", EACH_CHANNEL).function(scan)


def _solved(
    image: str, source: Path | np.ndarray, problems: dict[tuple[str, int], list[Step]], grey: bool
) -> list[list[Any]]:
    """The rows of one image."""
    where, rows = str(source) if isinstance(source, Path) else f"array {image}", []
    try:
        state = State({"scan": _scan(source, grey)})
    except DataError as error:
        raise DataError(error if where in str(error) else f"{where}: {error}") from None
    for (name, count), steps in problems.items():
        try:
            with doing(f"Solving {name} on {image}"):
                found = list(_rows(state.branch(), steps))
        except ValueError as error:
            raise DataError(f"{where}: {name}: {error}") from None
        rows += [[image, channel, name, count, *rest] for channel, *rest in found]
    return rows


def optimum(
    images: Image | Sequence[Image],
    objective: str | Sequence[str] = "otsu",
    thresholds: int | Sequence[int] = 1,
    *,
    settings: Mapping[str, Any] | None = None,
    painting: str = "mean",
    grey: bool = False,
    plugins: Sequence[str | Path] = (),
) -> pd.DataFrame:
    """Find the best thresholds of images by an exact solver, as `qseg optimum` does.

    Parameters
    ----------
    images
        A file, a folder of files or an array, or a list of those. Each is taken as it is, without a
        window or a filter. An array of (row, column, 3) is a colour picture.
    objective
        The name of an objective, such as "otsu" or "kapur", or several names.
    thresholds
        The number of thresholds, or several numbers.
    settings
        The objectives' settings, such as `{"q": 4}`. Each objective takes those that it has.
    painting
        For PSNR, SSIM and FSIM, a class has the grey level of its "mean" or its lower "threshold".
    grey
        Whether to convert colour to grey. By default, each channel is thresholded.
    plugins
        Python files that define further objectives.

    Returns
    -------
    pandas.DataFrame
        A row for each `image`, `objective`, number of `thresholds` and `channel`. `value` is the
        objective's best value, and `levels` are the thresholds as text. `psnr`, `ssim` and `fsim`
        are of the whole result, and so are the same for the three channels of a colour picture.

    Raises
    ------
    DataError
        If an image cannot be read or has too few grey levels, or the objective is undefined on it.
    """
    registry.use_plugins(tuple(read_plugin(Path(each)) for each in plugins))
    written = objective.split(",") if isinstance(objective, str) else objective
    names = list(dict.fromkeys(name.strip().lower() for name in written))
    asked: Any = [thresholds] if np.ndim(thresholds) == 0 else thresholds
    counts = [int(count) if isinstance(count, Integral) else count for count in asked]
    problems = _solving_steps(names, counts, settings or {}, painting)
    sources = list(_named([images] if isinstance(images, Image) else images))
    if not (problems and sources):
        raise ConfigError("give at least one image, one objective and one number of thresholds")
    calls = [partial(_solved, image, source, problems, grey) for image, source in sources]
    # The first image loads the libraries and the kernels, which the other processes then inherit.
    rows = chain(calls[0](), *results_of(calls[1:], "Solving the other images"))
    return pd.DataFrame(rows, columns=COLUMNS)
