"""A small copy of matplotlib's font, which makes a PDF quicker to save.

matplotlib embeds a font by cutting it down to the letters in use, and does so twice for each file.
From the whole of DejaVu Sans that takes a quarter of the time of a report's figures.
"""

import io
from contextlib import suppress
from functools import cache

import matplotlib
from matplotlib import font_manager

from qseg_bench.core.sources import cache_folder
from qseg_bench.experiment.storage.folder_writer import write_whole

_WHOLE, _SMALL = "DejaVu Sans", "DejaVu Sans, Latin only"
_LETTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), ord("\N{MINUS SIGN}")]


def _latin_subset() -> bytes:
    from fontTools import subset, ttLib

    options = subset.Options(layout_features=[], glyph_names=True, legacy_kern=True)
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=_LETTERS)
    with ttLib.TTFont(font_manager.findfont(_WHOLE), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(content := io.BytesIO())
    return content.getvalue()


@cache
def font_families() -> list[str]:
    """The small font, and then the whole one for any other letter."""
    path = cache_folder() / f"latin-font-{matplotlib.__version__}.ttf"
    with suppress(OSError):  # the cache may be read-only
        if not path.exists():
            write_whole(path, _latin_subset())
        entry = font_manager.FontEntry(fname=str(path), name=_SMALL, size="scalable")
        font_manager.fontManager.ttflist.append(entry)
        return [_SMALL, _WHOLE]
    return [_WHOLE]
