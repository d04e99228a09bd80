"""A user's own images, with masks paired by name."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from qseg_bench.datasets.cases import Case, Collection, Dataset
from qseg_bench.datasets.chest_phantom import slice_phantom
from qseg_bench.datasets.files import entries, images_among, stem
from qseg_bench.datasets.patients import patient_in_name
from qseg_bench.datasets.reader import read_sample
from qseg_bench.errors import DataError

__all__ = ["folder"]

_MASK_ENDINGS = ("", "_mask", "_seg")


def _subfolder(folder: Path, name: str) -> Path:
    return next((path for path in entries(folder) if path.name.lower() == name), folder / name)


def _by_name(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in images_among(entries(folder)):
        if (other := found.setdefault(stem(path).casefold(), path)) != path:
            raise DataError(f"{other} and {path} have the same name; keep one")
    return found


def _mask_of(name: str, images: dict[str, Path], masks: dict[str, Path]) -> Path | None:
    names = [name + end for end in _MASK_ENDINGS if not end or name + end not in images]
    found = [masks[each] for each in names if each in masks]
    if len(found) > 1:
        raise DataError(f"{found[0]} and {found[1]} are both masks of {images[name]}; keep one")
    return found[0] if found else None


@dataclass(frozen=True, kw_only=True)
class Folder(Dataset):
    """Your own files: images/ and, if you have them, masks/, paired by name."""

    layout = "images/ and, for scores against a truth, masks/ with files of the same names"

    labels: list[Annotated[int, Interval(ge=0, le=255)]] | None = None
    patient: re.Pattern[str] | None = None

    def is_in(self, folder: Path) -> bool:
        return bool(entries(_subfolder(folder, "images")))

    def cases(self, folder: Path) -> Collection:
        mask_folder = _subfolder(folder, "masks")
        images, masks = _by_name(_subfolder(folder, "images")), _by_name(mask_folder)
        labels = tuple(self.labels) if self.labels else None
        cases = []
        for name, image in images.items():
            mask = (_mask_of(name, images, masks) or mask_folder / image.name) if masks else None
            read = partial(read_sample, image, mask, labels)
            cases.append(Case(stem(image), patient_in_name(self.patient, stem(image), image), read))
        return Collection(cases, len(cases), "images", has_truth=bool(masks))

    def phantoms(self) -> Collection:
        cases = [
            Case(f"phantom_{n:03d}", None, partial(slice_phantom, n, 0.5, "infection"))
            for n in range(1, 9)
        ]
        return Collection(cases, len(cases), "images")


folder = Folder
