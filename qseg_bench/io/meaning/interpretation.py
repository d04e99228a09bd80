"""What an image's numbers mean, judged from its header and its pixels, or stated by the user."""

from dataclasses import replace

import numpy as np

from qseg_bench.core.errors import DataError
from qseg_bench.core.scan import Interpretation, Modality, Scan
from qseg_bench.io.meaning import hounsfield
from qseg_bench.io.meaning.padding import without_padding, without_undeclared_padding
from qseg_bench.io.sample import Header

_UNSPECIFIC_MODALITIES = ("", "OT", "SC")  # DICOM's "other" and "secondary capture"


def scan_from(
    pixels: np.ndarray,
    spacing: tuple[float, ...],
    header: Header,
    of_volume: np.ndarray | None = None,
) -> Scan:
    """Make the scan of an image that has been read from a file.

    Parameters
    ----------
    pixels
        The image, in the scan's axes.
    spacing
        The size of a pixel along each axis, in mm.
    header
        What the file states about the image.
    of_volume
        If the image is one slice of a volume, a sample of that volume's voxels. It is then the
        evidence for the modality.

    Returns
    -------
    Scan
        A CT that was stored with an offset is converted to Hounsfield units. Padding is left
        out of the scan's region, and gets the grey level of the background.
    """
    stated = Interpretation(has_spacing=header.has_spacing, is_colour=header.is_colour)
    scan = Scan(pixels, spacing, interpretation=stated)
    if header.padding is not None:
        scan = without_padding(scan, *header.padding)
    if header.modality not in _UNSPECIFIC_MODALITIES:
        modality: Modality = "ct" if header.modality == "CT" else "other"
        return with_modality(scan, modality, f"the file's header says {header.modality}")
    if pixels.itemsize == 1:
        return _on_scale(scan, "other", None, "8-bit grey levels have no fixed scale")
    sample = hounsfield.pixel_sample(pixels, scan.region) if of_volume is None else of_volume
    offset = hounsfield.offset_if_ct(sample)
    if offset is None:
        return _on_scale(scan, "other", None, "it has no air at -1000 with soft tissue at 0")
    return _on_scale(scan, "ct", offset, "air and soft tissue lie where CT has them")


def with_modality(scan: Scan, modality: Modality, evidence: str) -> Scan:
    """Give a scan that has just been read a known modality, in place of the one that was judged.

    Parameters
    ----------
    scan
        The scan, before any step.
    modality
        "ct" or "other". A CT that has been windowed or normalised is not in Hounsfield units.
    evidence
        How the modality is known, as a clause such as "the dataset says so".
    """
    offset = None
    if modality == "ct" and scan.hounsfield:
        offset = scan.interpretation.offset
    elif modality == "ct" and scan.image.itemsize > 1:
        offset = hounsfield.offset_of_ct(hounsfield.pixel_sample(scan.image, scan.region))
    return _on_scale(scan, modality, offset, evidence)


def in_hounsfield_units(scan: Scan) -> Scan:
    """Take the stored values of a scan as Hounsfield units, whatever they are."""
    return _on_scale(scan, "ct", 0, "you stated it")


def with_spacing(scan: Scan, spacing: tuple[float, ...]) -> Scan:
    """Give a scan a known pixel size in mm: one number for all its axes, or one for each."""
    axes = scan.image.ndim
    if len(spacing) not in (1, axes):
        raise DataError(f"spacing should have 1 or {axes} numbers, as the image has {axes} axes")
    known = scan.interpretation._replace(has_spacing=True)
    return replace(scan, spacing=spacing * (axes // len(spacing)), interpretation=known)


def _on_scale(scan: Scan, modality: Modality, offset: int | None, evidence: str) -> Scan:
    """The scan in HU, if `offset` is the stored value of 0 HU. With None, as it was stored."""
    image = _shifted(scan.image, scan.interpretation.offset - (offset or 0))
    decided = scan.interpretation._replace(modality=modality, evidence=evidence, offset=offset or 0)
    scan = replace(scan, image=image, hounsfield=offset is not None, interpretation=decided)
    return without_undeclared_padding(scan)


def _shifted(image: np.ndarray, by: int) -> np.ndarray:
    if not by:
        return image
    shifted, limits = np.add(image, by, dtype=np.float32), np.iinfo(np.int16)
    fits = image.dtype.kind != "f" and limits.min <= shifted.min() and shifted.max() <= limits.max
    return shifted.astype(np.int16) if fits else shifted
