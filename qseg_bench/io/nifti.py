"""Reading NIfTI and Analyze volumes, and writing NIfTI."""

import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from isal import igzip
from numpy.lib.recfunctions import structured_to_unstructured

from qseg_bench.core.errors import DataError
from qseg_bench.io.detached import check_data_files, data_files
from qseg_bench.io.files import check_size, is_nifti, reading, several_volumes
from qseg_bench.io.geometry import (
    MM_PER_UNIT,
    SCANNER,
    Geometry,
    geometry_at,
    is_sheared,
    nibabel,
    unplaced,
    voxel_sizes,
)
from qseg_bench.io.sample import Header
from qseg_bench.io.signature import signature, signed_role
from qseg_bench.io.voxels import Voxels

_GZIP_MAGIC = b"\x1f\x8b\x08"
_SPACE_UNIT_BITS, _MM_PER_UNIT_CODE = 0b111, {1: MM_PER_UNIT["m"], 2: 1.0, 3: MM_PER_UNIT["um"]}
_DESCRIPTION = slice(148, 228)  # the bytes of the header's `descrip` field
_GEOMETRY_FIELDS = (
    *("pixdim", "xyzt_units", "sform_code", "srow_x", "srow_y", "srow_z", "qform_code"),
    *("quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)


def _is_zipped(path: Path) -> bool:
    if path.suffix.lower() == ".img":  # bare voxels can start with any bytes
        return False
    with path.open("rb") as file:
        return file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC


def _open(path: Path) -> IO[bytes]:
    return igzip.open(path) if _is_zipped(path) else path.open("rb")


def _load(path: Path) -> Any:
    if is_nifti(path) and _is_zipped(path) != (path.suffix.lower() == ".gz"):
        with _open(path) as file:  # the name is wrong, as after a browser has unpacked the file
            return nibabel.Nifti1Image.from_stream(file)
    image = nibabel.load(path)
    if not isinstance(image, nibabel.AnalyzeImage):
        raise DataError(f"{path}: is a CIFTI file, which holds no image")
    return image


def _analyze_header(image: Any) -> Any:
    """A NIfTI header whose sform is where nibabel puts the voxels, and whose qform is ITK's."""
    header = nibabel.Nifti1Header()
    header.set_sform(image.affine, "aligned")
    header.set_qform(unplaced(image.header["pixdim"][1:4]), SCANNER)
    return header


def _other_affines(header: Any) -> list[np.ndarray]:
    """Where ITK puts the voxels, and the qform. nibabel, and so qseg, prefers the sform."""
    sizes = header["pixdim"][1:4].astype(float)
    sform, sform_code = header.get_sform(coded=True)
    try:
        qforms = [header.get_qform()] if header["qform_code"] else []
    except ValueError:  # an impossible quaternion, which does no harm beside an sform
        qforms = []
    if not sform_code:
        return qforms or [unplaced(sizes)]
    if not voxel_sizes(sform).all() or (qforms and (sform_code != SCANNER or is_sheared(sform))):
        return qforms
    return [sform * [*sizes / voxel_sizes(sform), 1], *qforms]


def _slices(path: Path, proxy: Any, shape: tuple[int, ...]) -> Iterator[tuple[int, np.ndarray]]:
    size = shape[0] * shape[1] * proxy.dtype.itemsize
    with reading(path), _open(path) as file:
        file.read(proxy.offset)
        for k in range(shape[2]):
            if len(content := file.read(size)) < size:
                raise EOFError
            values = np.frombuffer(content, proxy.dtype).reshape(shape[:2], order="F")
            if values.dtype.names:  # red, green and blue
                values = structured_to_unstructured(values)
            elif (proxy.slope, proxy.inter) != (1, 0):
                values = values * np.float64(proxy.slope) + proxy.inter
            yield k, values
        file.read()  # gzip checks its checksum at the end


def open_nifti(path: Path) -> Voxels:
    """Open a .nii or .nii.gz file, or the .hdr file of a NIfTI or an Analyze pair."""
    with reading(path):
        check_data_files(path)
        image = _load(path)
        if math.prod(image.shape[3:]) != 1:
            raise several_volumes(path, f"is a {len(image.shape)}-D series")
        check_size(path, math.prod(image.shape))
        source, *spm_position = data_files(path) or [path]
        is_analyze = not isinstance(image, nibabel.Nifti1Pair)
        header = _analyze_header(image) if is_analyze else image.header
        codes = (header["sform_code"], header["qform_code"])
        unit = _MM_PER_UNIT_CODE.get(int(header["xyzt_units"]) & _SPACE_UNIT_BITS)
        to_mm = np.diag([*[unit or 1.0] * 3, 1.0])
        geometry = geometry_at(
            image.shape,
            to_mm @ image.affine,
            has_position=bool(spm_position) if is_analyze else any(codes),
            # The last is for masks that copy the image's affine, but not its unit.
            other_affines=[*(to_mm @ each for each in _other_affines(header)), image.affine],
            nifti_header=header,
        )
    # A size of 1 is only the default if the file has neither a unit nor an origin of its own.
    has_origin = geometry.has_position and bool(image.affine[:3, 3].any())
    has_spacing = bool(unit) or has_origin or {*geometry.spacing} != {1}
    slices = _slices(source, image.dataobj, geometry.shape)
    return Voxels(geometry, Header(has_spacing=has_spacing), slices)


def read_grid(path: Path) -> Geometry:
    """Read the voxel grid from the header of a NIfTI file, without reading the voxels."""
    return open_nifti(path).geometry


def nifti_file(voxels: np.ndarray, geometry: Geometry, suffix: str) -> bytes:
    """Encode labels, given in the stored axes of `geometry`, as a signed .nii or .nii.gz file."""
    image = nibabel.Nifti1Image(voxels.reshape(geometry.file_shape), None)
    if geometry.nifti_header is not None:
        # Some viewers use the qform and others the sform, so both are copied unchanged.
        for field in _GEOMETRY_FIELDS:
            image.header[field] = geometry.nifti_header[field]
    else:  # only the sform can hold a gantry tilt; ITK then uses the qform
        image.header.set_sform(geometry.affine, SCANNER)
        image.header.set_qform(geometry.itk_affine, SCANNER)
        image.header.set_xyzt_units("mm")
    image.to_stream(stream := io.BytesIO())
    content = stream.getbuffer()
    mark = signature("labels", *_around_description(content)).encode()
    content[_DESCRIPTION.start : _DESCRIPTION.start + len(mark)] = mark
    # The default level is several times slower, and masks compress well at any level.
    return bytes(content) if suffix == ".nii" else igzip.compress(content, 1, mtime=0)


def _around_description(content: bytes | memoryview) -> tuple[memoryview, memoryview]:
    """The bytes before and after the header's `descrip` field, which holds the signature."""
    return memoryview(content)[: _DESCRIPTION.start], memoryview(content)[_DESCRIPTION.stop :]


def nifti_role(path: Path) -> str | None:
    """Check qseg's signature in a NIfTI file. The result is that of `signed_role`."""
    with reading(path), _open(path) as file:
        content = file.read()
    mark = content[_DESCRIPTION].rstrip(b"\0").decode(errors="replace")
    return signed_role(mark, *_around_description(content))
