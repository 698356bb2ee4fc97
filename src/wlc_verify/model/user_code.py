"""Users' code inside a case. A file only names it; the caller must allow it before it is imported."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.values import Array
from wlc_verify.specs import load_spec, spec_of

# SPECs, or the objects that they name.
Allow = str | Iterable[object]


def permitted(
    spec: object, allow: Allow, field: str, folder: Path | None = None, option: str = "allow"
) -> tuple[str, Any]:
    """The caller's SPEC and its object, for a `spec` found in a file in `folder`."""
    if not isinstance(spec, str):
        raise BadInput(f"{field}: must be text of the form file.py:name, not {spec!r}")
    for allowed in [allow] if isinstance(allow, str) else allow:
        name = allowed if isinstance(allowed, str) else spec_of(allowed)
        if _resolved(name, Path()) in (_resolved(spec, Path()), _resolved(spec, folder or Path())):
            return name, load_spec(name, field) if isinstance(allowed, str) else allowed
    if ":" not in spec:
        raise BadInput(
            f"{field}: no SPEC reaches {spec!r}, which was made inside a function; define it at the top of a "
            "file and write file.py:name here, or in Python pass the object itself in allow="
        )
    source, _, name = spec.rpartition(":")
    if folder and source.endswith(".py") and not Path(source).is_file() and (folder / source).is_file():
        spec = f"{folder / source}:{name}"
    raise BadInput(
        f"{field}: the case names the code {spec!r}, and opening a case never runs code; "
        f"if you trust it, add --{option} {shlex.quote(spec)} (in Python, pass {option}=)"
    )


def _resolved(spec: str, folder: Path) -> str:
    source, _, name = spec.rpartition(":")
    return f"{(folder / source).resolve()}:{name}" if source.endswith(".py") and "\0" not in source else spec


def called(function: Callable[..., Any], field: str, x: Array, **arguments: float) -> Array:
    """A user's `function(x[n, d], *arguments)` as a new array of x's shape. It gets a copy of x."""
    try:
        with np.errstate(all="ignore"):
            returned = function(np.array(x, order="C"), *arguments.values())
        values = np.array(returned)
    except Exception as error:
        given = "".join(f", {name} = {number:.6g}" for name, number in arguments.items())
        raise BadInput(
            f"{field}: failed with {type(error).__name__}: {error}; it was given x of shape {x.shape} with "
            f"entries up to {np.abs(x).max():.3g}{given}, and must return an array of the same shape"
        ) from error
    if values.dtype.kind not in "iuf":
        found = f"an array of {values.dtype}" if values.ndim else type(returned).__name__
        raise BadInput(f"{field}: returned {found}; return an array of real numbers with the shape of x")
    if values.shape != x.shape and (x.shape[1], values.shape) != (1, x.shape[:1]):
        raise BadInput(
            f"{field}: returned shape {values.shape} for x of shape {x.shape}; return one row for each row "
            "of x, and check the dimension"
        )
    return values.astype(float, copy=False).reshape(x.shape)


def require_repeatable(score: Callable[[Array], Array], field: str, x: Array) -> None:
    """A score is a function of the point: not of chance, nor of the other rows that it is given."""
    whole, parts = score(x), np.concatenate([score(x[:3]), score(x[3:])])
    finite = np.isfinite(whole) & np.isfinite(parts)
    if finite.any() and np.abs(whole[finite] - parts[finite]).max() > 1e-3 * np.abs(whole[finite]).max():
        raise BadInput(
            f"{field}: gave two answers for the same point; turn off dropout and other randomness, and "
            "let no row of x affect another (look for a sum without axis=1)"
        )
