"""The numeric columns of a CSV file, below its titles and its header."""

import itertools
import re
from collections import Counter

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.tables.cells import decimal_mark, is_missing, is_number, is_quantity, parsed
from wlc_verify.model.tables.columns import chosen_columns
from wlc_verify.model.tables.rows import SAMPLE, Row, find_delimiter, rows_of
from wlc_verify.model.values import Array

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average):?", re.IGNORECASE)
_MAX_TITLES = 6
_LINES_LISTED = 8


def read_delimited(text: str, columns: object, decimal: str | None) -> tuple[Array, list[str]]:
    delimiter = find_delimiter(text, decimal)
    every = list(rows_of(text, delimiter))
    top, rows = _header_and_data([row for row in every if not row.is_comment])
    _require_data_only(rows, delimiter)
    lines = [row.line for row in rows]
    notes = _lines_left_out(every, top, rows)

    width = max(len(row.cells) for row in (*rows, top or rows[0]))
    cells = [[row.cells[at] if at < len(row.cells) else "" for row in rows] for at in range(width)]
    header = top.cells if top else None
    names = [repr(header[at]) if header and header[at] else str(at) for at in range(width)]
    if columns is None:
        reasons = [_why_no_data(cells[at], header[at] if header else None) for at in range(width)]
        for at in range(width):
            if not reasons[at] and _counts_rows(cells[at]) and reasons.count(None) > 1:
                reasons[at] = "counts the rows"
        chosen = [at for at, reason in enumerate(reasons) if not reason]
        notes += [
            f"Column {name} {reason} and was left out."
            for name, reason in zip(names, reasons, strict=True)
            if reason
        ]
        if not chosen:
            raise BadInput("has no column of data; name the ones to use in columns")
    else:
        chosen = chosen_columns(columns, header, width)
    mark = decimal or decimal_mark(itertools.chain(*(cells[at] for at in chosen), *cells), delimiter)
    return np.array([parsed(cells[at], lines, names[at], mark) for at in chosen]).T, notes


def _header_and_data(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    numeric = [row for row in rows[:SAMPLE] if any(map(is_quantity, row.cells))]
    if not numeric:
        raise BadInput("holds no numbers; give one row a point, with a number in each column to be used")
    width = Counter(len(row.cells) for row in reversed(numeric)).most_common(1)[0][0]
    counts = Counter(at for row in numeric for at, cell in enumerate(row.cells) if is_quantity(cell))
    usual = [at for at, count in counts.items() if 2 * count > len(numeric)]

    def has_data(row: Row) -> bool:
        cells = [row.cells[at] for at in usual if at < len(row.cells)]
        return any(map(is_quantity, cells)) or (any(cells) and all(map(is_missing, cells)))

    first = next((at for at, row in enumerate(rows) if has_data(row)), 0)
    # A line such as "Year,2024" is a title if a full header follows it.
    for at, row in enumerate(rows[:_MAX_TITLES]):
        if len(row.cells) >= width and is_number(row.cells[0]):
            break
        if at > first and len(row.cells) >= width and not has_data(row):
            first = at + 1
    if _is_pandas_header(rows[first:]):
        first += 1
    above, data = rows[:first], rows[first:]
    if not data:
        raise BadInput("holds no rows of data below its header")
    full = [row for row in above if len(row.cells) >= width or (len(row.cells) > 1 and row is above[-1])]
    if not full:
        return None, data
    # Of a header and the row of units or groups beside it, the one with more names.
    header = max(reversed(full[-2:]), key=lambda row: sum(cell[:1].isalpha() for cell in row.cells))
    # In a single column, a first row that is mistyped would pass for the header.
    if width == 1 and re.search(r"\d[.,]\d" if len(full) > 1 else r"^\W?\d+[.,]\d", header.cells[0]):
        raise BadInput(f"line {header.line}: {header.cells[0]!r} is no number; mend or remove that row")
    if longer := next((row for row in data if len(row.cells) > len(header.cells)), None):
        raise BadInput(
            f"line {longer.line}: has {len(longer.cells)} cells, and the header {len(header.cells)}; name "
            "every column, and if numbers have decimal commas, separate the columns with semicolons"
        )
    return header, data


def _is_pandas_header(rows: list[Row]) -> bool:
    """Unnamed columns are saved under the names 0, 1, …, which stand out above rows of fractions."""
    if len(rows) < 2:
        return False
    names = rows[0].cells[rows[0].cells[0] == "" :]
    has_whole_row = any(all(cell.lstrip("-").isdigit() for cell in row.cells) for row in rows[1:SAMPLE])
    return names == [str(at) for at in range(len(names))] and (rows[0].cells[0] == "" or not has_whole_row)


def _require_data_only(rows: list[Row], delimiter: str) -> None:
    for row in rows:
        for cell in (cell for cell in row.cells if "\n" in cell):
            if any(
                delimiter in line and any(map(is_number, line.split(delimiter)))
                for line in cell.split("\n")[1:]
            ):
                start = row.line - cell.count("\n")
                raise BadInput(f"line {start}: a quotation mark is never closed and swallows rows; close it")
    summary = next(filter(_SUMMARY.fullmatch, rows[-1].cells), None)
    if summary and sum(summary in row.cells for row in rows) == 1:
        raise BadInput(f"line {rows[-1].line} is a summary ({summary!r}) and no data point; remove it")


def _lines_left_out(every: list[Row], header: Row | None, data: list[Row]) -> list[str]:
    used = {row.line for row in data} | {header.line if header else 0}
    spanned = {row.line - back for row in every for back in range("".join(row.cells).count("\n") + 1)}
    groups = {
        "titles or comments": [row.line for row in every if row.line not in used],
        "blank": [line for line in range(data[0].line, data[-1].line) if line not in spanned],
    }
    notes = [
        f"Lines left out as {kind}: {', '.join(map(str, lines[:_LINES_LISTED]))}"
        + (f" and {len(lines) - _LINES_LISTED:,} more." if len(lines) > _LINES_LISTED else ".")
        for kind, lines in groups.items()
        if lines
    ]
    if header and any(re.match(r"\W?\d", cell) for cell in header.cells):
        notes.append(f"Line {header.line} was read as the header.")
    return notes


def _why_no_data(cells: list[str], name: str | None) -> str | None:
    if name in ("", "Unnamed: 0") and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells):
        return "is an unnamed index"
    if any(map(is_number, cells)):
        return None
    filled = [cell for cell in cells if not is_missing(cell)]
    return "is empty" if not filled else None if all(map(is_quantity, filled)) else "holds text"


def _counts_rows(cells: list[str]) -> bool:
    """In a short table, 1, 2, 3 may as well be data."""
    first = int(cells[0] == "1")
    return len(cells) > 20 and all(cell == str(at) for at, cell in enumerate(cells, first))
