"""Numbers as people write them in a cell."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.values import Array

_PLAIN = str.maketrans("−’", "-'")
_MISSING = re.compile(r"|na|n/a|nan|null|none|[-+]?inf(inity)?|[-?]|#n/a|#[\w/]+[!?]", re.IGNORECASE)
_WRITTEN = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[ '{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_TO_FLOAT = {".": str.maketrans("", "", " ',"), ",": str.maketrans(",", ".", " '.")}
_WITH_UNIT = re.compile(r"[-+(]?[$€£¥<>~']? ?[-+]?[\d.,]*\d ?(?:[%$€£)-]|[^\W\d]{1,8}\.?)?")


def tidied(cell: str) -> str:
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_PLAIN).strip()


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_WRITTEN["."].fullmatch(cell) or _WRITTEN[","].fullmatch(cell))


def is_quantity(cell: str) -> bool:
    """A number, perhaps with a unit: a column of these is meant as data."""
    return is_number(cell) or bool(_WITH_UNIT.fullmatch(cell))


def decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """The mark of the first number that can be read in one way only."""
    unclear = None
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if marks and ("," in cell or delimiter == ";"):
                unclear = unclear or cell
    if unclear:
        raise BadInput(
            f'{unclear!r} may have a decimal mark or a thousands separator; set decimal = "," or "."'
        )
    return "."


def parsed(cells: list[str], lines: list[int], name: str, mark: str) -> Array:
    """One column, or an error at its first cell that is no number."""
    matches, table = _WRITTEN[mark].fullmatch, _TO_FLOAT[mark]
    for cell, line in zip(cells, lines, strict=True):
        if not matches(cell):
            found = f"has {cell!r}, which is no number" if cell else "is empty"
            found += f" with the decimal mark {mark!r}" if is_number(cell) else ""
            raise BadInput(
                f"line {line}: column {name} {found}; mend or remove that row, or choose other columns"
            )
    column = np.array([cell.translate(table) for cell in cells], float)
    if not np.isfinite(column).all():
        raise BadInput(f"line {lines[np.isfinite(column).argmin()]}: column {name} overflows; rescale it")
    return column
