"""A CSV file's rows, split at the delimiter that it uses."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from wlc_verify.errors import BadInput
from wlc_verify.model.tables.cells import is_missing, is_number, is_quantity, tidied

SAMPLE = 200  # rows that the layout is judged from
_DELIMITERS = "\t;|, "  # a comma may be a decimal mark, so the others go first
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        first, *others = self.cells
        return first.startswith("#") and not is_missing(first) and not any(map(is_number, others[:1]))


def rows_of(text: str, delimiter: str) -> Iterator[Row]:
    """Those that are not blank, without their empty last cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            cells = [tidied(cell) for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise BadInput(f"line {reader.line_num}: is not valid CSV ({error}); mend its quotes") from None


def find_delimiter(text: str, decimal: str | None) -> str:
    """The first that sets a number apart in most rows."""
    if "\0" in text:
        raise BadInput("holds a NUL character, so it is not UTF-8 text; save it as CSV in UTF-8")
    for delimiter in _DELIMITERS:
        rows = [row.cells for row in itertools.islice(rows_of(text, delimiter), SAMPLE) if not row.is_comment]
        rows = list(itertools.dropwhile(lambda cells: not any(map(is_quantity, cells)), rows))
        if 2 * sum(len(cells) > 1 and any(map(is_quantity, cells)) for cells in rows) > len(rows):
            if delimiter == "," and _is_one_column(text, decimal):
                return ";"
            if delimiter == " " and all(is_number(" ".join(cells)) for cells in rows):
                raise BadInput(
                    f"{' '.join(rows[0])!r} may be one number or several; remove spaces within numbers, "
                    "or separate the columns with commas"
                )
            return delimiter
    # One column, whose rows may end in a delimiter.
    return next((end for end in _DELIMITERS[:4] if re.search(rf'[\d"][{end}]+$', text, re.MULTILINE)), ";")


def _is_one_column(text: str, decimal: str | None) -> bool:
    """Whether lines such as 3,6 are one number each. A header of two names says that they are two."""
    rows = list(itertools.islice(rows_of(text, ";"), SAMPLE))
    first = next((at for at, row in enumerate(rows) if _DECIMAL_COMMA.fullmatch(row.cells[0])), None)
    if first is None or not all(_DECIMAL_COMMA.fullmatch(row.cells[0]) for row in rows[first:]):
        return False
    if decimal:
        return decimal == ","
    if first and not rows[first - 1].is_comment:
        return "," not in rows[first - 1].cells[0]
    raise BadInput(
        f"line {rows[first].line}: {rows[first].cells[0]!r} may be two columns or one number with a decimal "
        'comma; add a header, or set decimal = "." for two columns or "," for one'
    )
