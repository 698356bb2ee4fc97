"""Users' code inside a case. A file only names it; the caller must allow it before it is imported."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wlc_verify.errors import BadInput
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
