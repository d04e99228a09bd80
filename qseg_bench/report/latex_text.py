"""Text that pdfLaTeX prints as it stands, whatever characters it has."""

import re
import unicodedata
from functools import lru_cache

_SYMBOLS = {
    **{symbol: "\\" + symbol for symbol in "&%$#{}"},
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "''",
    "`": r"\`{}",
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    # After the \\ that ends a row, a bare [ or * would be read as part of that command.
    **{symbol: "{" + symbol + "}" for symbol in "[]*"},
    "\N{PLUS-MINUS SIGN}": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
for _name in _GREEK.split():
    _size, _letter = "SMALL" if _name.islower() else "CAPITAL", _name.upper().replace("MBD", "MD")
    _SYMBOLS[unicodedata.lookup(f"GREEK {_size} LETTER {_letter}")] = f"$\\{_name}$"
# The letters and quotation marks that the default fonts have.
_IN_FONTS = re.compile(
    "[ -~\u00c0-\u00cf\u00d1-\u00dd\u00df-\u00ef\u00f1-\u00fd\u00ff\u0106\u0107\u010c\u010d"
    "\u011a\u011b\u011e\u011f\u0130\u0131\u0141-\u0144\u0150-\u0153\u0158-\u015b\u015e-\u0161"
    "\u0179-\u017e\u2018\u2019\u201c\u201d]"
)
_LONG_WORD = 16  # characters after which a line may break


def _character(symbol: str) -> str:
    if symbol in _SYMBOLS:
        return _SYMBOLS[symbol]
    return symbol if _IN_FONTS.match(symbol) else f"{{[U+{ord(symbol):04X}]}}"


@lru_cache(maxsize=4096)  # most cells of a table repeat
def latex_text(text: str) -> str:
    """A character that the default fonts lack is given by its code, as in [U+80BA]."""
    words = []
    for word in unicodedata.normalize("NFC", text).split():
        pieces = (word[start : start + _LONG_WORD] for start in range(0, len(word), _LONG_WORD))
        words.append(r"\allowbreak{}".join("".join(map(_character, each)) for each in pieces))
    # A minus sign is longer than a hyphen, and two hyphens in a row would become a dash.
    line = re.sub(r"(?<![^ (])-(?=\d|inf\b|$|\))", "$-$", " ".join(words))
    return line if "--" not in text else line.replace("--", "-{}-")
