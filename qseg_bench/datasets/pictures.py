"""PNG, JPEG, TIFF and BMP files."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from qseg_bench.datasets.files import check_size, reading
from qseg_bench.errors import DataError

_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B")
_MOST_LABELS = 32  # more distinct values than this are blur at a mask's edge


class PictureGrid:
    def encode(self, labels: np.ndarray) -> tuple[str, bytes]:
        pixels = labels * np.uint8(255) if labels.dtype == bool else labels
        first, *rest = map(Image.fromarray, pixels.reshape(-1, *pixels.shape[-2:]))
        content = io.BytesIO()
        if rest:
            first.save(content, "TIFF", save_all=True, append_images=rest, compression="packbits")
        else:
            first.save(content, "PNG")
        return ".tif" if rest else ".png", content.getvalue()


def _pages(picture: Image.Image, path: Path) -> list[Image.Image]:
    """Upright pages: all of a TIFF's, which make a volume, and the first of any other file."""
    count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    check_size(path, picture.width * picture.height * count)
    pages = ImageSequence.Iterator(picture) if count > 1 else [picture]
    return [ImageOps.exif_transpose(page) for page in pages]


def _stack(pages: list[np.ndarray], path: Path) -> np.ndarray:
    pixels = pages[0] if len(pages) == 1 else np.stack(pages)
    if not np.isfinite(pixels).all():
        raise DataError(f"{path}: has NaN or infinite pixels")
    return pixels.astype(pixels.dtype.newbyteorder("="))


def read_picture(path: Path) -> np.ndarray:
    """Grey levels at the file's own depth."""
    with reading(path), Image.open(path) as picture:
        pages = _pages(picture, path)
        return _stack(
            [np.array(p if p.mode in _DEEP_MODES else p.convert("L")) for p in pages], path
        )


def _label_values(page: Image.Image) -> np.ndarray:
    if page.mode in _DEEP_MODES:
        return np.array(page)
    colours = np.array(page.convert("RGBA"))
    brightness, opacity = colours[..., :3].max(axis=-1), colours[..., 3]
    if page.mode == "P" and not np.array(page)[brightness == 0].any():
        return np.array(page)  # the indices are the labels, unless one other than 0 is black
    return np.where(opacity > 0, brightness, 0) if brightness.any() or opacity.all() else opacity


def read_picture_labels(path: Path) -> np.ndarray:
    """Whole-number labels, 0 for background."""
    with reading(path), Image.open(path) as picture:
        values = _stack([_label_values(page) for page in _pages(picture, path)], path)
        if picture.format == "JPEG" or np.unique(values).size > _MOST_LABELS:
            return (values > values.max() / 2).view(np.uint8)
        return np.rint(values).clip(0, 255).astype(np.uint8)
