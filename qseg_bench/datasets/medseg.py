"""MedSeg's COVID-19 CT segmentation dataset."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from qseg_bench.core.components import dataset
from qseg_bench.core.settings import Count
from qseg_bench.datasets.cases import Case, Collection, Dataset, Download
from qseg_bench.datasets.phantoms.chest import slice_phantom
from qseg_bench.io.files import stem
from qseg_bench.io.kaggle import nifti_paths, unwrapped
from qseg_bench.io.nifti import read_grid
from qseg_bench.io.slices import OtherSlices, read_slice

ADDRESS = "https://ndownloader.figshare.com/files/"
_LABELS = {"infection": (1, 2), "ground_glass": (1,), "consolidation": (2,), "effusion": (3,)}
_PHANTOMS = 16


def _files(folder: Path) -> dict[str, Path]:
    return {stem(path).lower(): unwrapped(path) for path in nifti_paths(folder, depth=2)}


@dataset(name="medseg")
@dataclass(frozen=True, kw_only=True)
class MedSeg(Dataset):
    """MedSeg's 100 COVID-19 chest CT slices, with a radiologist's lesion masks.

    The slices do not form a volume, and the dataset does not say which of them share a patient.

    Parameters
    ----------
    slices
        The numbers of the slices to use, counted from 1. By default, all.
    target
        The lesions that are the ground truth: "ground_glass" (label 1), "consolidation" (label 2),
        "infection" (both of these) or "effusion" (label 3).

    References
    ----------
    MedSeg, doi:10.6084/m9.figshare.13521488.
    """

    known_modality = "ct"
    layout = "tr_im.nii.gz and tr_mask.nii.gz"

    slices: list[Count] | None = None
    target: Literal["infection", "ground_glass", "consolidation", "effusion"] = "infection"

    def downloads(self) -> list[Download]:
        return [
            Download("tr_im.nii.gz", ADDRESS + "25953977", "md5:54f82e3a9ac01bf6cc2300ca53d820ae"),
            Download(
                "tr_mask.nii.gz", ADDRESS + "25953980", "md5:d11996de45d06d332658115d8b3cf6fc"
            ),
        ]

    def is_in(self, folder: Path) -> bool:
        return {"tr_im", "tr_mask"} <= _files(folder).keys()

    def cases(self, folder: Path) -> Collection:
        files = _files(folder)
        read = partial(read_slice, files["tr_im"], files["tr_mask"], _LABELS[self.target])
        numbers = self.slices or range(1, read_grid(files["tr_im"]).shape[2] + 1)
        others = OtherSlices(frozenset(numbers))
        cases = [
            Case(f"medseg_{n:03d}", None, partial(read, n, others), {"slice": n}) for n in numbers
        ]
        return Collection(cases, 100, "slices")

    def phantoms(self) -> Collection:
        cases = [
            Case(
                f"phantom_{n:03d}", None, partial(slice_phantom, n, 0.5, "infection"), {"slice": n}
            )
            for n in self.slices or range(1, _PHANTOMS + 1)
        ]
        return Collection(cases, len(cases), "slices")
