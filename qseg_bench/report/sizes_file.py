"""The table of sizes that `qseg segment` writes beside a mask."""

import csv
import io
import zlib
from pathlib import Path

from qseg_bench.experiment.sizes import Sizes

_BLANK = b"crc:00000000"  # stands for the checksum while that is computed


def _signed(content: bytes) -> bytes:
    return content.replace(_BLANK, b"crc:%08x" % zlib.crc32(content), 1)


def sizes_file(sizes: Sizes) -> bytes:
    """A CSV file. Its checksum lets a later command tell whether the user has edited it."""
    text, rows = io.StringIO(), sizes.rows()
    rows[0]["checksum"] = _BLANK.decode()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return _signed(text.getvalue().encode())


def sizes_role(path: Path) -> str | None:
    """Gives "sizes" for a table as qseg wrote it, "edited", or else None."""
    content = path.read_bytes() if path.is_file() else b""
    before, mark, after = content.partition(b"crc:")
    if not mark:
        return None
    return "sizes" if _signed(before + _BLANK + after[8:]) == content else "edited"
