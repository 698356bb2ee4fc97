"""Which columns of a table the user means."""

import unicodedata

from wlc_verify.errors import BadInput, suggestion


def chosen_columns(columns: object, header: list[str] | None, width: int) -> list[int]:
    """The positions of `columns`, which are names from the header or positions counted from 0."""
    wanted = list(columns) if isinstance(columns, list | tuple) else [columns]
    positions = [_position(column, header, width) for column in wanted]
    if not positions or len(set(positions)) < len(positions):
        raise BadInput("columns is empty or lists a column twice; list each column that you want once")
    return positions


def _position(column: object, header: list[str] | None, width: int) -> int:
    if isinstance(column, int) and not isinstance(column, bool) and 0 <= column < width:
        return column
    if not isinstance(column, str) or header is None:
        raise BadInput(
            f"columns has {column!r}; give {'its names, or ' if header else ''}positions from 0 to "
            f"{width - 1}{'' if header else ', since the file has no header'}"
        )
    matches = [at for at, name in enumerate(header) if name == column]
    matches = matches or [at for at, name in enumerate(header) if _plain(name) == _plain(column)]
    if not matches:
        raise BadInput(f"columns has {column!r}, which is not in the header; {suggestion(column, header)}")
    if len(matches) > 1:
        raise BadInput(f"the header has {column!r} twice; in columns, give its position, one of {matches}")
    return matches[0]


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
