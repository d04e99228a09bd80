"""Finding image files among whatever else lies in a folder."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qseg_bench.errors import DataError

NIFTI_SUFFIXES = (".nii", ".nii.gz")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MOST_VOXELS = 2**30
_NOTES = (".txt", ".md", ".csv", ".json", ".xml", ".xlsx", ".pdf")
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


def natural_order(text: object) -> list[str | int]:
    """A sort key that puts "case2" before "case10"."""
    parts = re.split(r"([0-9]+)", str(text))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without hidden files and system litter."""
    if not folder.is_dir():
        return []
    kept = (p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in _LITTER)
    return sorted(kept, key=lambda path: (natural_order(path.name), path.name))


def walk(folder: Path, depth: int = 3) -> Iterator[Path]:
    """Files and folders at most `depth` levels down; unzipping often adds a level."""
    for path in entries(folder):
        yield path
        if depth > 1 and path.is_dir():
            yield from walk(path, depth - 1)


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith(NIFTI_SUFFIXES)


def is_image(path: Path) -> bool:
    return is_nifti(path) or path.suffix.lower() in PICTURE_SUFFIXES


def images_among(paths: Iterable[Path]) -> Iterator[Path]:
    """All but notes. Passing over any other file would drop a case without a word."""
    for path in paths:
        if is_image(path):
            yield path
        elif path.suffix.lower() not in _NOTES:
            kinds = " ".join(PICTURE_SUFFIXES + NIFTI_SUFFIXES)
            raise DataError(f"{path}: is not a file that qseg reads ({kinds})")


def stem(path: Path) -> str:
    """The name without its extension, with accents spelled one way on every system."""
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return unicodedata.normalize("NFC", name)


def check_size(path: Path, voxels: int) -> None:
    if not 0 < voxels <= MOST_VOXELS:
        raise DataError(f"{path}: has {voxels:,} voxels; qseg reads 1 to {MOST_VOXELS:,}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a message that names the file."""
    if not path.is_file():
        raise DataError(f"{path}: the file is missing")
    try:
        yield
    except (DataError, MemoryError):
        raise
    except EOFError:
        raise DataError(f"{path}: the file is truncated; copy or download it again") from None
    except Exception as error:
        cause = " ".join(str(error).replace(str(path), "").split())
        raise DataError(f"{path}: the file is damaged, truncated or no image ({cause})") from None
