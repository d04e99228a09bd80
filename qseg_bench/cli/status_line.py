"""One line on the terminal that says what the command is busy with."""

import shutil
import sys

_shown = [""]


def show_activity(activity: str) -> None:
    """Replace the line, or clear it for "". Nothing is written to a file or a pipe."""
    if not sys.stderr.isatty():
        return
    printable = "".join(letter if letter.isprintable() else "?" for letter in activity)
    line = (printable and f"{printable} ...")[: shutil.get_terminal_size().columns - 1]
    if line != _shown[0]:
        sys.stderr.write(f"\r{' ' * len(_shown[0])}\r{line}")
        sys.stderr.flush()
        _shown[0] = line
