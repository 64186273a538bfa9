"""What one cell holds: an integer, a float, text, or a number in some local dress."""

import re
from dataclasses import dataclass

import numpy as np

_INTEGER = re.compile(r"[+-]?[0-9]+")
_FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,. '])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?")
_OTHER_DECIMAL = re.compile(r"[+-]?(0|[1-9][0-9]*)?[.,][0-9]+([eE][+-]?[0-9]+)?")
_WITH_UNIT = re.compile(r"[-+($€£¥ ]*\d[\d,.．' ]*([-)%$€£¥ ]*| [^\W\d]{1,4})")
_WHOLE = re.compile(r"([+-]?[0-9]+)(\.0*)?")
_LIKE_A_CODE = re.compile(r"[0-9]+[eE][0-9]+")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_TYPOGRAPHY = str.maketrans("\u2212\u00a0\u202f\u2009\u2019", "-   '")
_SWAP_MARKS = str.maketrans(".,", ",.")
_FLOAT32_MAX = 3.4028235677973362e38  # The largest float that does not round to infinity.


@dataclass(frozen=True)
class Notation:
    """How the numbers in one file are written."""

    decimal: str = "."
    thousands: str | None = None

    def plain(self, cell: str) -> str:
        """Respell a number as Python does.

        >>> Notation(",", ".").plain(" −1.234,5")
        '-1234.5'
        """
        text = cell.strip() if cell.isascii() else cell.strip().translate(_TYPOGRAPHY)
        if self.thousands and (match := _GROUPED.fullmatch(text)) and match[1] == self.thousands:
            text = text.replace(self.thousands, "")
        return text.translate(_SWAP_MARKS) if self.decimal == "," else text

    def form(self, cell: str) -> str:
        """Name what a cell holds.

        "code" is a number that would lose something as one: its leading zeros, or its size.
        "grouped" and "other decimal" would be numbers in another notation, and "with unit"
        in plain digits and without its unit.

        >>> [Notation().form(cell) for cell in ("7", "7.5", "007", "1,234", "7,5", "NaN", "seven")]
        ['int64', 'float', 'code', 'grouped', 'other decimal', 'not finite', 'text']
        """
        text = self.plain(cell)
        if _INTEGER.fullmatch(text):
            fits = len(text) <= 20 and -(2**63) <= int(text) < 2**63
            return "int64" if fits and not _LEADING_ZERO.match(text) else "code"
        if _FLOAT.fullmatch(text):
            return "float" if _is_float32(text) and not _LEADING_ZERO.match(text) else "code"
        if _NOT_FINITE.fullmatch(text):
            return "not finite"
        if _GROUPED.fullmatch(text):
            return "grouped"
        if _OTHER_DECIMAL.fullmatch(text):
            return "other decimal"
        is_dressed = len(text) < 40 and _WITH_UNIT.fullmatch(text) and text.strip("0123456789,.' ")
        return "with unit" if is_dressed else "text"

    def doubt(self, cell: str) -> str | None:
        """Name what may go wrong if a number is stored as a float, if anything.

        >>> [Notation().doubt(cell) for cell in ("123456789", "1e-60", "12E3", "1.200", "0.1")]
        ['rounded', 'rounded', 'exponent', 'thousands', None]
        """
        text = self.plain(cell)
        if _LIKE_A_CODE.fullmatch(text):
            return "exponent"
        if _LIKE_THOUSANDS.fullmatch(text) and self.decimal == "." and not self.thousands:
            return "thousands"
        # Between these sizes float32 loses only what most tables can spare: far decimal places.
        if (value := float(text)) == 0 or 1e-37 < abs(value) < 100_000:
            return None
        stored = np.float32(value)
        is_kept = float(stored) == value or (not value.is_integer() and float(str(stored)) == value)
        return None if is_kept else "rounded"

    def number(self, cell: str, kind: str) -> int | float:
        """Return a cell as an "int64" or a "float", or raise `ValueError`.

        >>> Notation().number("007", "int64"), Notation().number("7.0", "int64")
        (7, 7)
        """
        text = self.plain(cell)
        if kind == "int64":
            if (whole := _WHOLE.fullmatch(text)) and -(2**63) <= (value := int(whole[1])) < 2**63:
                return value
        elif _is_float32(text) or _NOT_FINITE.fullmatch(text):
            return float(text)
        raise ValueError(cell)


def _is_float32(text: str) -> bool:
    return _FLOAT.fullmatch(text) is not None and abs(float(text)) <= _FLOAT32_MAX
