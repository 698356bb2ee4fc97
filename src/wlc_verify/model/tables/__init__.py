"""Data points from a CSV or `.npy` file. What is left out is noted, and what is unclear is refused."""

from pathlib import Path

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.tables.columns import chosen_columns
from wlc_verify.model.tables.delimited import read_delimited
from wlc_verify.model.targets.mixture import MAX_PAIRED_DIM
from wlc_verify.model.values import Array

MAX_ROWS = 200_000
MAX_ENTRIES = 2_000_000  # so that a saved case, which holds the points, can be opened again
MAX_BYTES = 100_000_000
_MOST_TITLES = 20


def read_points(path: Path, columns: object, decimal: str | None) -> tuple[Array, list[str]]:
    """The points [n, d], and a note of everything in the file that is not among them."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"it is past the limit of {MAX_BYTES // 10**6} MB; use a sample of its rows")
        if path.suffix.lower() == ".npy":
            return _read_npy(path, columns)
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".npz", ".parquet", ".gz", ".zip", ".json"):
            raise BadInput("this format is not read; save it as CSV or .npy")
        text = path.read_text(encoding="utf-8-sig")
        # Before parsing, so that the refusal is quick. Without a point, half the commas may be decimal.
        lines = [line for line in text.splitlines() if line.strip(" \t,;")]
        if len(lines) > _MOST_TITLES:
            last = lines[-1].strip(" \t,;")
            width = 1 + max(last.count(";"), last.count("\t"), last.count(",") // (1 if "." in last else 2))
            require_size(len(lines) - _MOST_TITLES, width)
        return read_delimited(text, columns, decimal)
    except OSError as error:
        reason = f"cannot be read ({error.strerror}); check the path, which is relative to the case file"
    except UnicodeDecodeError:
        reason = "is not UTF-8 text; save it as CSV in UTF-8"
    except ValueError as error:
        reason = str(error)
    raise BadInput(f"target.path: {path}: {reason}")


def require_size(rows: int, columns: int) -> None:
    if columns > MAX_PAIRED_DIM:
        raise BadInput(f"{columns:,} columns are past the limit of {MAX_PAIRED_DIM:,}; give one row a point")
    if rows > MAX_ROWS or rows * columns > MAX_ENTRIES:
        raise BadInput(
            f"the data are past the limit; use at most {MAX_ROWS:,} rows and {MAX_ENTRIES:,} numbers"
        )


def _read_npy(path: Path, columns: object) -> tuple[Array, list[str]]:
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError):
        raise BadInput(
            "is no array of numbers; save one with numpy.save (pickles are never opened)"
        ) from None
    if (
        not isinstance(array, np.ndarray)
        or array.dtype.kind not in "iuf"
        or array.ndim not in (1, 2)
        or not array.size
    ):
        raise BadInput("must hold one array of real numbers, of shape [n] or [n, d]; reshape or convert it")
    points = array.reshape(len(array), -1)
    if columns is not None:
        points = points[:, chosen_columns(columns, None, points.shape[1])]
    if len(bad := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        raise BadInput(f"row {bad[0]} (from 0) holds NaN or infinity; remove or fill such rows")
    return points.astype(float), []
