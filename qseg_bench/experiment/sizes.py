"""The volumes or areas of the regions in one scan's mask."""

from typing import Any, NamedTuple

import numpy as np

from qseg_bench.core.scan import Mask, Scan
from qseg_bench.imaging.boxes import bounding_box
from qseg_bench.imaging.regions import numbered_regions, pixel_size

_AXES = ("slice", "row", "column")
_MOST_PRINTED = 10


class Sizes(NamedTuple):
    """The size of each connected region of a mask, and of the lungs if the method found them."""

    column: str  # the name of the sizes' column, with their unit
    unit: str
    regions: np.ndarray  # largest first
    centres: np.ndarray  # a row for each region, in pixels that count from 0
    lungs: float | None

    def rows(self) -> list[dict[str, Any]]:
        """The whole mask, the lungs, and then each region."""
        sizes = {"all": self.regions.sum()} | ({"lungs": self.lungs} if self.lungs else {})
        sizes |= {str(number): size for number, size in enumerate(self.regions, 1)}
        rows = [{"region": name, self.column: round(float(n), 4)} for name, n in sizes.items()]
        if self.lungs:
            for row, size in zip(rows, sizes.values(), strict=True):
                row["percent_of_lungs"] = round(100 * size / self.lungs, 2)
        axes = _AXES[-self.centres.shape[1] :]
        centres = [[None] * len(axes)] * (len(rows) - len(self.regions)) + self.centres.tolist()
        return [row | dict(zip(axes, c, strict=True)) for row, c in zip(rows, centres, strict=True)]

    def sentences(self) -> list[str]:
        total, count = self.regions.sum(), len(self.regions)
        said = f"The mask has {self._number(total)} {self.unit}" if count else "The mask is empty"
        if count > 1:
            listed = ", ".join(map(self._number, self.regions[:_MOST_PRINTED]))
            said += f" in {count:,} regions: {listed}{', ...' * (count > _MOST_PRINTED)}"
        if not self.lungs:
            return [said]
        lungs = f"The lungs have {self.lungs:,.0f} {self.unit}"
        return [said, f"{lungs}, of which {total / self.lungs:.1%} is infected"]

    def _number(self, size: float) -> str:
        return f"{size:,.0f}" if self.unit.endswith("els") or size >= 100 else f"{size:.3g}"


def sizes_of(mask: Mask, scan: Scan) -> Sizes:
    """Measure a mask in mL or cm², or in voxels or pixels if the scan's spacing is unknown."""
    is_volume = mask.pixels.ndim == 3
    column = unit = "voxels" if is_volume else "pixels"
    if scan.has_spacing:
        column, unit = ("volume_ml", "mL") if is_volume else ("area_cm2", "cm²")
    each = pixel_size(scan.spacing) if scan.has_spacing else 1

    box = bounding_box(mask.pixels)
    inside = mask.pixels[box] if mask.pixels.any() else np.zeros((1,) * mask.pixels.ndim, bool)
    positions = np.flatnonzero(inside)
    members = numbered_regions(inside)[0].take(positions) - 1
    counts = np.bincount(members)
    centres = [
        np.bincount(members, index) / counts + side.start
        for index, side in zip(np.unravel_index(positions, inside.shape), box, strict=True)
    ]
    order = np.argsort(-counts, kind="stable")
    lungs = mask.notes.get("lung_voxels")
    in_order = np.column_stack(centres)[order].round().astype(int)
    return Sizes(column, unit, counts[order] * each, in_order, lungs and lungs * each)
