"""The files that `qseg segment` writes: the labels on the input's grid, and an overlay."""

from pathlib import Path

import numpy as np
from isal import igzip

from qseg_bench.datasets import nifti
from qseg_bench.datasets.cases import Sample
from qseg_bench.datasets.files import NIFTI_SUFFIXES, stem
from qseg_bench.datasets.pictures import SIGNATURE, PictureGrid, picture_file
from qseg_bench.errors import ConfigError
from qseg_bench.experiment.folder_writer import write_whole
from qseg_bench.experiment.previews import displayed
from qseg_bench.report.overlay import outlined

LABEL_SUFFIXES = (".png", ".tif", ".tiff", *NIFTI_SUFFIXES)
_SLICES_SHOWN = 6


def suffix_of(path: Path) -> str:
    """Of a label file; "" if the name has none."""
    return next((each for each in LABEL_SUFFIXES if path.name.lower().endswith(each)), "")


def check_replaceable(path: Path) -> None:
    """qseg signs its files near their start."""
    if not path.exists():
        return
    try:
        with igzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            start = file.read(512)
    except (OSError, EOFError):
        start = b""
    if SIGNATURE.encode() not in start:
        raise ConfigError(f"{path}: qseg did not write this; choose another --out")


def _overlay(sample: Sample, labels: np.ndarray) -> np.ndarray:
    """Of a volume, up to six slices spread over those that have any label."""
    if labels.ndim == 2:
        return outlined(displayed(sample.scan, ...), labels)
    marked = np.flatnonzero(labels.any(axis=(1, 2))) if labels.any() else np.arange(len(labels))
    shown = np.unique(
        marked[((np.arange(_SLICES_SHOWN) + 0.5) / _SLICES_SHOWN * marked.size).astype(int)]
    )
    return np.hstack([outlined(displayed(sample.scan, k), labels[k]) for k in shown])


def write_labels(sample: Sample, labels: np.ndarray, out: Path) -> Path:
    """`out` without a known suffix gets the one that suits the input. Returns the file's path."""
    grid, suffix = sample.grid, suffix_of(out)
    if suffix == ".png" and labels.ndim == 3:
        raise ConfigError(f"{out}: a volume does not fit in a PNG; use .nii.gz or .tif")
    if suffix in NIFTI_SUFFIXES and isinstance(grid, PictureGrid):
        spacing = (*sample.scan.spacing[::-1], 1.0)[:3]
        unplaced = np.diag([-spacing[0], -spacing[1], spacing[2], 1])
        if grid.affine is None:
            grid = nifti.grid_at(labels.shape[::-1], unplaced)
        else:
            grid = nifti.grid_of_file(labels.shape, grid.affine)
        viewed = grid.as_viewed(labels.T.reshape(grid.shape))
    else:
        viewed = labels
    written, content = grid.encode(viewed, suffix)
    out = out if suffix else out.with_name(out.name + written)
    overlay = out.with_name(f"{stem(out)}_overlay.png")
    for path in (out, overlay):
        check_replaceable(path)
    write_whole(out, content)
    write_whole(overlay, picture_file(_overlay(sample, labels), ".png"))
    return out
