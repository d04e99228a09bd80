"""The COVID-19 CT Lung and Infection Segmentation Dataset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Interval

from qseg_bench.core.components import dataset
from qseg_bench.core.errors import ConfigError, DataError, unknown_name
from qseg_bench.core.settings import Count
from qseg_bench.datasets.cases import Case, Collection, Dataset, Download
from qseg_bench.datasets.phantoms.chest import Target, slice_phantom, volume_phantom
from qseg_bench.io.files import stem
from qseg_bench.io.kaggle import nifti_paths, unwrapped
from qseg_bench.io.nifti import read_grid
from qseg_bench.io.reader import read_nifti
from qseg_bench.io.slices import OtherSlices, read_slice

ADDRESS = "https://zenodo.org/records/3757476/files/"
IMAGES = "COVID-19-CT-Seg_20cases"
MASKS = {"infection": "Infection_Mask", "lung": "Lung_Mask", "both": "Lung_and_Infection_Mask"}
SHA256 = {
    IMAGES: "a5060480eff9315b069b086312dac4872777901fb80d268a5a83edd9f4e7b440",
    "Infection_Mask": "87901c73fdd2230260e61d2dbc57bf56026efc28264006b8ea2bf411453c1694",
    "Lung_Mask": "f060b0d0299939a6d95ddefdbfa281de1a779c4d230a5adbd32414711d6d8187",
    "Lung_and_Infection_Mask": "34f5a573cb8fb53cb15abe81868395d9addf436854826a6fd6e70c2b294f19c3",
}
# Kaggle's copy adds these to the names of the files.
_KAGGLE_ADDITIONS = re.compile(r"org_(covid-19-pneumonia-)?|-dcm$")
_PHANTOM_SLICES = 24
SliceNumber = Annotated[int, Interval(ge=0, le=1_000_000)]


def _volumes(folder: Path, *folder_names: str) -> dict[str, Path]:
    wanted = {name.lower() for name in folder_names}
    return {
        _KAGGLE_ADDITIONS.sub("", stem(path).lower()): unwrapped(path)
        for path in nifti_paths(folder)
        if path.parent.name.lower() in wanted
    }


def _volume_name(key: int | str) -> str:
    return f"coronacases_{int(key):03d}" if str(key).isdigit() else str(key).lower()


def _patient(volume: str) -> str:
    """Radiopaedia's volumes are named radiopaedia_<patient>_<study>_<series>."""
    return "_".join(volume.split("_")[:2])


@dataset(name="covid_ct_20")
@dataclass(frozen=True, kw_only=True)
class CovidCt20(Dataset):
    """Twenty COVID-19 chest CT volumes, with masks of the lungs and of the infection.

    Volumes 1 to 10 are coronacases_001 to coronacases_010, in Hounsfield units. The ten radiopaedia
    volumes are given by name, and are already windowed to 8 bits.

    Parameters
    ----------
    slices
        The slices to use, each as a 2-D case. For each volume's number or name, give a list of
        slice numbers or "all", as in {1: [142, 118], 2: all}. Slices count in the order of the
        file.
    first_slice
        The number of a volume's first slice: 1 as in MATLAB, or 0 as in Python. The
        cases are named by the numbers in `slices` either way.
    volumes
        The volumes to use, each as a 3-D case, by number or name. Give this or `slices`, but not
        both. With neither, all volumes are used.
    target
        The mask that is the ground truth: "infection", "lung", or "both" for their union.

    References
    ----------
    Ma et al. 2020, doi:10.5281/zenodo.3757476.
    """

    known_modality = "ct"
    layout = (
        f"{IMAGES}/ and {MASKS['infection']}/ (or the other mask folders), each an official zip "
        "unpacked, or Kaggle's ct_scans/ and infection_mask/"
    )

    slices: dict[Count | str, list[SliceNumber] | Literal["all"]] | None = None
    first_slice: Annotated[int, Interval(ge=0, le=1)] = 1
    volumes: list[Count | str] | None = None
    target: Target = "infection"

    def __post_init__(self) -> None:
        if self.slices is not None and self.volumes is not None:
            raise ConfigError("give 'slices' or 'volumes', not both")
        listed = (numbers for numbers in (self.slices or {}).values() if numbers != "all")
        if self.first_slice == 1 and any(0 in numbers for numbers in listed):
            raise ConfigError("slices count from 1; to count from 0, add 'first_slice: 0'")

    def downloads(self) -> list[Download]:
        return [
            Download(f"{name}.zip", f"{ADDRESS}{name}.zip", f"sha256:{SHA256[name]}")
            for name in (IMAGES, MASKS[self.target])
        ]

    def is_in(self, folder: Path) -> bool:
        return bool(_volumes(folder, IMAGES, "ct_scans") and _volumes(folder, MASKS[self.target]))

    def cases(self, folder: Path) -> Collection:
        images, masks = _volumes(folder, IMAGES, "ct_scans"), _volumes(folder, MASKS[self.target])

        def files(volume: str) -> tuple[Path, Path]:
            if volume not in images and not volume.startswith("coronacases_"):
                raise DataError(f"{folder}: {unknown_name('volume', volume, images)}")
            return (
                images.get(volume, next(iter(images.values())).with_name(f"{volume}.nii.gz")),
                masks.get(volume, next(iter(masks.values())).with_name(f"{volume}.nii.gz")),
            )

        if self.slices is None:
            volumes = map(_volume_name, self.volumes or images)
            cases = [
                Case(v, _patient(v), partial(read_nifti, *files(v), None, True)) for v in volumes
            ]
            return Collection(cases, 20, "volumes")
        cases = []
        for key, numbers in self.slices.items():
            volume = _volume_name(key)
            count = read_grid(files(volume)[0]).shape[2] if numbers == "all" else 0
            numbered = list(self._numbered(numbers, count))
            others = OtherSlices(frozenset(from_one for _, from_one, _ in numbered))
            for number, from_one, attributes in numbered:
                read = partial(read_slice, *files(volume), None, from_one, others)
                cases.append(Case(f"{volume}_{number:03d}", _patient(volume), read, attributes))
        return Collection(cases, len(cases), "chosen slices")

    def phantoms(self) -> Collection:
        cases = []
        for patient, key in enumerate(self.slices or self.volumes or range(4), 1):
            name = f"phantom_{patient:03d}"
            if self.slices is None:
                cases.append(Case(name, name, partial(volume_phantom, patient, self.target)))
                continue
            for number, from_one, attributes in self._numbered(self.slices[key], _PHANTOM_SLICES):
                read = partial(slice_phantom, patient, from_one % 256 / 256, self.target)
                cases.append(Case(f"{name}_{number:03d}", name, read, attributes))
        return Collection(cases, len(cases), "volumes" if self.slices is None else "slices")

    def _numbered(
        self, numbers: list[int] | Literal["all"], count: int
    ) -> Iterator[tuple[int, int, dict[str, str | int]]]:
        """Give each slice's number as listed, its number when counted from 1, and its attributes.

        The attribute `set` is the slice's position in its volume's list. It gives the four sets of
        the FFQOAK paper.
        """
        every = range(self.first_slice, self.first_slice + count)
        for place, number in enumerate(every if numbers == "all" else numbers, 1):
            yield number, number + 1 - self.first_slice, {"set": place, "slice": number}
