"""The files of `qseg segment`: the labels on the input's grid, an overlay, and sizes."""

from collections.abc import Container
from itertools import chain, count
from pathlib import Path

import numpy as np

from qseg_bench.core.errors import ConfigError, DataError
from qseg_bench.experiment.execution.previews import displayed
from qseg_bench.experiment.sizes import Sizes
from qseg_bench.experiment.storage.folder_writer import write_whole
from qseg_bench.io.files import ITK_SUFFIXES, is_nifti, stem
from qseg_bench.io.geometry import picture_geometry
from qseg_bench.io.grids import VOLUME_SUFFIXES, VolumeGrid
from qseg_bench.io.itk import itk_role
from qseg_bench.io.nifti import nifti_role
from qseg_bench.io.pictures import PictureGrid, picture_file, picture_role
from qseg_bench.io.sample import Sample
from qseg_bench.report.overlay import outlined
from qseg_bench.report.sizes_file import sizes_file, sizes_role

LABEL_SUFFIXES = (".png", ".tif", ".tiff", *VOLUME_SUFFIXES)
_SLICES_SHOWN = 6


def suffix_of(path: Path) -> str:
    """Of a label file; "" if the name has none."""
    return next((each for each in LABEL_SUFFIXES if path.name.lower().endswith(each)), "")


def _role(path: Path) -> str | None:
    """Gives "labels", "overlay" or "sizes" for a file as qseg wrote it, "edited", or None."""
    if path.suffix == ".csv":
        return sizes_role(path)
    try:
        if path.name.lower().endswith(ITK_SUFFIXES):
            return itk_role(path)
        return nifti_role(path) if is_nifti(path) else picture_role(path)
    except DataError:
        return None


def _check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    if (role := _role(path)) is None:
        raise ConfigError(f"{path}: qseg did not write this; move it, or choose another --out")
    if role == "edited":
        raise ConfigError(
            f"{path}: has been edited since qseg wrote it; move it, or choose another --out"
        )


def _overlay_path(out: Path, taken: Container[Path]) -> Path:
    """x_overlay.png, or x_overlay2.png if that is the name of an input or of an image's labels."""
    endings = chain(["_overlay"], (f"_overlay{number}" for number in count(2)))
    paths = (out.with_name(f"{stem(out)}{ending}.png") for ending in endings)
    return next(p for p in paths if name_key(p) not in taken and _role(p) != "labels")


def sizes_path(out: Path) -> Path:
    return out.with_name(f"{stem(out)}_sizes.csv")


def _remove_own(path: Path, role: str) -> None:
    """Remove a file that described the labels which are now replaced."""
    if _role(path) == role:
        path.unlink()


def name_key(path: Path) -> Path:
    """The same for paths that could become one file, whatever their letter case or extension."""
    return path.resolve().parent / stem(path).casefold()


def existing_labels(out: Path) -> Path | None:
    """The file that an earlier `write_labels` left for this `out`."""
    paths = [out] if suffix_of(out) else [out.with_name(out.name + s) for s in LABEL_SUFFIXES]
    return next(filter(Path.is_file, paths), None)


def _overlay(sample: Sample, labels: np.ndarray) -> np.ndarray:
    """Of a volume, up to six slices spread over those that have any label."""
    if labels.ndim == 2:
        return outlined(displayed(sample.scan, ...), labels)
    marked = np.flatnonzero(labels.any(axis=(1, 2))) if labels.any() else np.arange(len(labels))
    shown = np.unique(
        marked[((np.arange(_SLICES_SHOWN) + 0.5) / _SLICES_SHOWN * marked.size).astype(int)]
    )
    return np.hstack([outlined(displayed(sample.scan, k), labels[k]) for k in shown])


def _write_colours(colours: np.ndarray, out: Path) -> Path:
    """A colour result shows itself, so it has no overlay."""
    if (suffix := suffix_of(out)) in VOLUME_SUFFIXES:
        raise ConfigError(f"{out}: a colour result needs .png or .tif; or add --grey")
    out = out if suffix else out.with_name(f"{out.name}.png")
    _check_replaceable(out)
    _remove_own(out.with_name(f"{stem(out)}_overlay.png"), "overlay")
    _remove_own(sizes_path(out), "sizes")
    write_whole(out, picture_file(colours, suffix or ".png", is_colour=True))
    return out


def write_labels(
    sample: Sample, labels: np.ndarray, sizes: Sizes | None, out: Path, taken: Container[Path]
) -> Path:
    """Write the labels, their overlay and any sizes, and return the path of the labels.

    `out` without a known suffix gets the one that suits the input. `taken` holds the `name_key` of
    each of the command's inputs and outputs, which the overlay must not replace.
    """
    if labels.ndim > sample.scan.image.ndim:
        return _write_colours(labels, out)
    grid, suffix = sample.grid, suffix_of(out)
    if suffix == ".png" and labels.ndim == 3:
        raise ConfigError(f"{out}: a volume does not fit in a PNG; use .nii.gz, .nrrd or .tif")
    if suffix in VOLUME_SUFFIXES and isinstance(grid, PictureGrid):
        grid = VolumeGrid(picture_geometry(labels.shape, sample.scan.spacing[::-1]))
    written, content = grid.encode(labels, suffix)
    out = out if suffix else out.with_name(out.name + written)
    overlay = _overlay_path(out, taken)
    for path in (out, overlay, *[sizes_path(out)] * bool(sizes)):
        _check_replaceable(path)
    write_whole(out, content)
    write_whole(overlay, picture_file(_overlay(sample, labels), ".png", "overlay"))
    if sizes:
        write_whole(sizes_path(out), sizes_file(sizes))
    else:
        _remove_own(sizes_path(out), "sizes")
    return out
