"""Objectives, MSE and PSNR against the certified optimum of their image."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.analysis.audit.entries import Entry
from qseg_bench.analysis.audit.layout import MOST_THRESHOLDS
from qseg_bench.analysis.audit.vocabulary import OBJECTIVES, OTHER, plain
from qseg_bench.analysis.audit.wording import figure, listed
from qseg_bench.core import registry
from qseg_bench.core.colour import CHANNELS
from qseg_bench.core.errors import DataError, QsegError
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.registry import Choice
from qseg_bench.experiment.config.binding import Binder
from qseg_bench.io.files import images_by_name, stem
from qseg_bench.io.reader import read_sample
from qseg_bench.metrics.fidelity import decibels
from qseg_bench.objectives.thresholding.points import thresholded
from qseg_bench.optimizers.cost_calls import cost_of

ERRORS = ("mse", "rmse", "psnr")
# Papers differ too much in these to assume one. The others have a usual value.
_MUST_BE_STATED = {"tsallis": "q", "masi": "r", "kittler": "min_sigma"}
_MUST_BE_STATED |= dict.fromkeys(("kapur_2d", "renyi_2d"), "smoothing")
_IN_NATS = ("kapur", "renyi", "kapur_2d", "renyi_2d", "cross_entropy", "kittler")


class Unchecked(Exception):
    """Its message says what is missing for a check."""


class _Picture(NamedTuple):
    grey: Histogram
    channels: list[Histogram]  # none for a grey image
    peaks: list[float]  # that PSNR may have been computed with


class Images:
    """The images that a table names, each read once."""

    def __init__(self, place: Path) -> None:
        if not place.exists():
            raise DataError(f"--images: there is no {place}")
        self._paths = [*images_by_name(place).values()] or [place]
        if place.is_dir() and self._paths == [place]:
            raise DataError(f"--images: {place} holds no image")
        self._read = cache(self._picture)

    def _picture(self, path: Path) -> _Picture:
        scan = read_sample(path).scan
        planes = [] if scan.colours is None else list(np.moveaxis(scan.colours, -1, 0))
        grey, channels = scan.histogram, [Histogram.of(plane.copy()) for plane in planes]
        if scan.image.dtype == np.uint8:
            return _Picture(grey, channels, [255.0])
        top, bottom = grey.values[-1], grey.values[0]
        whole_range = 2.0 ** (8 * scan.image.itemsize) - 1 if scan.image.dtype.kind != "f" else 1
        return _Picture(
            grey, channels, [top - bottom, *(p for p in (top, whole_range) if p >= top)]
        )

    def of(self, entry: Entry) -> _Picture:
        written = entry.facts.get("image") or entry.facts.get("part", "")
        if not written and (self._paths[1:] or entry.averaged is not None):
            raise Unchecked("The table does not say which image it is of; see --column and --set.")
        names = {written.casefold(), Path(written).stem.casefold()}
        found = [path for path in self._paths if not written or stem(path).casefold() in names]
        loosely = {plain(name).replace(" ", "") for name in names}
        found = found or [p for p in self._paths if plain(stem(p)).replace(" ", "") in loosely]
        if len(found) != 1:
            many = "several images" if found else "no image"
            raise Unchecked(f"There is {many} named '{written}' in the folder of images.")
        try:
            return self._read(found[0])
        except DataError as error:
            raise Unchecked(f"Its image could not be read: {error}.") from None

    def peaks_of(self, entry: Entry) -> list[float]:
        """The peaks that suit the entry's image, if that is at hand."""
        try:
            return self.of(entry).peaks
        except Unchecked:
            return []


def _listed_thresholds(entry: Entry) -> list[float]:
    """The thresholds that the row gives, if they are one plain list of whole numbers."""
    text = entry.facts.get("levels", "").removeprefix("'").strip("[](){} ")
    is_plain = re.fullmatch(r"-?\d{1,9}([,; ]+-?\d{1,9})*", text)
    return sorted(map(float, re.findall(r"-?\d+", text))) if is_plain else []


def _count(entry: Entry) -> int:
    classes = entry.count("classes")
    count = entry.count("thresholds") or (classes or 1) - 1 or len(_listed_thresholds(entry))
    if not 1 <= count <= MOST_THRESHOLDS:
        raise Unchecked(
            f"The table gives no number of thresholds from 1 to {MOST_THRESHOLDS}; name its column "
            "with --column HEADING=thresholds, or add --set thresholds=N."
        )
    return count


@cache
def _bound_cost(name: str, written: tuple[tuple[str, str], ...]) -> Choice:
    settings = {key: value.replace(",", ".") for key, value in written}
    return Binder(Path(), {}, None).bind_settings("cost", name, settings, name)


def _cost(entry: Entry) -> Choice:
    name = entry.metric if entry.metric in OBJECTIVES else "otsu"
    if (needed := _MUST_BE_STATED.get(name)) and needed not in entry.facts:
        raise Unchecked(
            f"The optimum of {entry.title} depends on {needed}, which the table does not give; "
            f"add a column of that name, or --set {needed}=VALUE."
        )
    own = registry.resolve("cost", name).settings
    return _bound_cost(name, tuple((key, entry.facts[key]) for key in own if key in entry.facts))


def _value(cost: Choice, histogram: Histogram, count: int, as_error: bool) -> float:
    """The optimum: the objective's value, or the mean squared error at Otsu's thresholds."""
    objective = cost.function(histogram, count + 1, **cost.settings)
    return objective.optimum / histogram.pixels if as_error else objective.value(objective.optimum)


def _as_metric(metric: str, error: float, peak: float) -> float:
    if metric == "psnr":
        return decibels(peak, error)
    return math.sqrt(error) if metric == "rmse" else error


def _planes(entry: Entry, picture: _Picture) -> list[Histogram]:
    """The histogram that the row is about, or all three if it may be about the colours."""
    letter = plain(entry.facts.get("channel", ""))
    places = [n for n, name in enumerate(CHANNELS) if letter in (name, name[0])]
    if picture.channels and places:
        return [picture.channels[places[0]]]
    return [] if picture.channels and letter not in ("grey", "gray") else [picture.grey]


def _readings(
    entry: Entry, picture: _Picture, measure: Callable[[Histogram], float]
) -> dict[str, float]:
    """The figure under each way of scoring that the table leaves open, by its description."""
    own, peaks = (
        _planes(entry, picture),
        [entry.count("peak") or 0] if entry.count("peak") else picture.peaks,
    )
    figures = {"": [measure(each) for each in own]}
    if not own:
        channels = [measure(each) for each in picture.channels]
        figures = {" over its three channels": channels, " in grey": [measure(picture.grey)]}
    found = {}
    for where, values in figures.items():
        for peak in peaks if entry.metric == "psnr" else [0]:
            how = where + f", with a peak of {peak:g}" * bool(peak)
            found[how] = _as_metric(entry.metric, sum(values) / len(values), peak)
            if values[1:] and entry.metric in ("psnr", "rmse"):
                each = [_as_metric(entry.metric, value, peak) for value in values]
                found[f"{how}, as the mean of the channels"] = sum(each) / len(each)
        if values[1:] and entry.metric in OBJECTIVES:
            found[" as the sum of its three channels"] = sum(values)
    return found


def _other_conventions(
    entry: Entry, cost: Choice, count: int, histogram: Histogram, bound: float
) -> Iterator[tuple[str, Callable[[], float]]]:
    """Usual conventions other than ours, each with the bound that it would give."""

    def optimum(number: int, other: Choice = cost) -> float:
        value = _value(other, histogram, number, entry.metric in ERRORS)
        return _as_metric(entry.metric, value, 255) if entry.metric in ERRORS else value

    yield f"with {count + 1} thresholds", lambda: bound + optimum(count + 1) - optimum(count)
    if entry.metric in _IN_NATS:
        yield "with logarithms to base 2", lambda: bound / math.log(2)
        yield "with logarithms to base 10", lambda: bound / math.log(10)
    if entry.metric in OBJECTIVES and entry.metric not in ("otsu", "cross_entropy") and count > 1:
        best = min if cost.component.better == "lower" else max
        yield "if thresholds may coincide", lambda: best(map(optimum, range(1, count)))
    if entry.metric == "renyi" and "alpha" not in entry.facts:
        yield "with alpha = 0.1", lambda: optimum(count, Choice("cost", "renyi", {"alpha": 0.1}))
    if entry.metric == "cross_entropy":
        j = histogram.values + 1
        constant = np.average(j * np.log(j), weights=histogram.weights)
        yield "without the term that the thresholds do not change", lambda: bound - constant
    if entry.metric == "otsu":
        yield "as a sum over the pixels", lambda: bound * histogram.pixels
    if entry.metric in ("mse", "rmse"):
        scale = 255 ** (2 if entry.metric == "mse" else 1)
        yield "for grey levels from 0 to 1", lambda: bound / scale


def _explanations(conventions: Iterator[tuple[str, Callable[[], float]]], fits: Any) -> str:
    found = []
    for name, bound in conventions:
        with suppress(QsegError, ValueError):
            found += [name] * fits(bound())
    if found:
        return f"It would be possible {listed(found, 'or')}."
    return "No other usual convention that qseg knows would make it possible."


def _check_optimum(entry: Entry, picture: _Picture, cost: Choice, count: int) -> None:
    is_higher = entry.metric == "psnr" or (
        entry.metric in OBJECTIVES and cost.component.better == "higher"
    )
    sign = 1 if is_higher else -1
    bounds = _readings(
        entry, picture, lambda each: _value(cost, each, count, entry.metric in ERRORS)
    )

    def fits(bound: float) -> bool:
        return entry.interval.meets(*sorted((bound, -sign * math.inf)))

    reached = [how for how, bound in bounds.items() if entry.interval.meets(bound, bound)]
    fitting = sorted((how for how in bounds if fits(bounds[how])), key=lambda h: sign * bounds[h])
    how = next(iter(reached or fitting), max(bounds, key=lambda how: sign * bounds[how]))
    bound, settings = bounds[how], [f"{name} = {value:g}" for name, value in cost.settings.items()]
    subject = entry.title + f" ({', '.join(settings)})" * bool(settings)
    subject += f" with {count} threshold{'s' * (count > 1)}"
    reason = f"{subject} cannot {'exceed' if is_higher else 'be under'} {figure(bound, entry)} on "
    reason += f"this image{how}; the table has {entry.text}"
    reason += ", read without its minus sign" * (entry.scales[0] < 0)
    assert entry.cell is not None
    distance = sign * (bound - entry.cell.number.value * entry.scales[0])
    if reached:
        entry.add("optimal", f"{reason}, which is the optimum.", bound, distance=0.0)
    elif fitting:
        share = f" ({distance / abs(bound):.2%})" if 0 < abs(bound) < math.inf else ""
        reason += f", which is {distance:.3g}{share} from the optimum."
        entry.add("possible", reason, bound, distance=distance)
    else:
        [histogram, *_] = _planes(entry, picture) or [picture.grey]
        others = _explanations(_other_conventions(entry, cost, count, histogram, bound), fits)
        assumed = "This assumes that the paper thresholds this very image, unfiltered"
        assumed += ", and uses natural logarithms" * (entry.metric in _IN_NATS)
        entry.add("impossible", f"{reason}. {assumed}. {others}", bound, distance=distance)


def _at_thresholds(entry: Entry, cost: Choice, histogram: Histogram, levels: np.ndarray) -> float:
    bins = np.unique(np.searchsorted(histogram.values, levels, "right") - 1.0)
    bins = bins[(bins >= 0) & (bins < histogram.values.size - 1)]  # an empty class counts nothing
    if entry.metric in ERRORS:
        return thresholded(histogram, bins).squared_error / histogram.pixels
    objective = cost.function(histogram, bins.size + 1, **cost.settings)
    return objective.value(cost_of(objective.cost, bins))


def _check_thresholds(entry: Entry, picture: _Picture, cost: Choice, count: int) -> None:
    """Recompute the value of the row's thresholds, which may end or start their classes."""
    levels = np.array(_listed_thresholds(entry))
    if levels.size != count or not _planes(entry, picture) or entry.metric.endswith("_2d"):
        return
    values = [
        value
        for shift in (0, 1)
        for value in _readings(
            entry,
            picture,
            lambda each, s=shift: _at_thresholds(entry, cost, each, levels - s),  # type: ignore[misc]
        ).values()
    ]
    reason = f"the table's thresholds give {figure(values[0], entry)}"
    # Any painting but the class means has a larger error, so there the figure is only a bound.
    open_end = {"psnr": -math.inf, "mse": math.inf, "rmse": math.inf}.get(entry.metric)
    reason += " with each class at its mean, and no painting does better" * (open_end is not None)
    if any(entry.interval.meets(*sorted((v, open_end or v))) for v in values):
        entry.add("possible", f"{reason}.")
    elif entry.is_mean or entry.statistic == "worst":
        entry.add("possible", f"{reason}; the table's figure may be of other runs.")
    else:
        reason += f", or {figure(values[-1], entry)} if each starts its class; the table has "
        reason += f"{entry.text}. This assumes that both are of one run, on this very image."
        entry.add("impossible", reason, values[0])


def check_optimum(entry: Entry, images: Images) -> None:
    """Check one number of an objective, or one MSE or PSNR, if the table says enough for that."""
    if entry.statistic in ("std", OTHER) or entry.metric not in (*OBJECTIVES, *ERRORS):
        return
    try:
        picture, count, cost = images.of(entry), _count(entry), _cost(entry)
        is_maximised = entry.metric in OBJECTIVES and cost.component.better == "higher"
        if is_maximised and entry.interval.high < 0:  # a program that minimises prints it so
            entry.scales = -1.0, -1.0
        _check_optimum(entry, picture, cost, count)
        _check_thresholds(entry, picture, cost, count)
    except Unchecked as missing:
        entry.add("unchecked", str(missing))
    except (QsegError, ValueError) as error:
        entry.add("unchecked", f"There is no optimum to compare it with: {error}.")
