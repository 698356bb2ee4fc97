"""What shrinking removed, as the differences between two case tables."""

import json
from typing import Any, NamedTuple

from wlc_verify.results import Record

_MAX_CHARACTERS = 48


class Change(NamedTuple):
    field: str
    before: str
    after: str


def removed(before: Record, after: Record, prefix: str = "") -> list[Change]:
    changes = []
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict) and old.get("kind") == new.get("kind"):
            changes += removed(old, new, f"{prefix}{key}.")
        elif old != new and prefix + key not in ("seed", "claim"):
            changes.append(Change(prefix + key, _brief(old), _brief(new)))
    return changes


def _brief(part: Any) -> str:
    if part is None:
        return "none"
    if isinstance(part, dict):
        details = ", ".join(f"{key} = {_brief(entry)}" for key, entry in part.items() if key != "kind")
        return f"{part.get('kind', '')} ({details})" if details else str(part.get("kind", "none"))
    text = part if isinstance(part, str) else json.dumps(part)
    if len(text) <= _MAX_CHARACTERS or not isinstance(part, list):
        return text
    if isinstance(part[0], list):
        return f"{len(part):,} × {len(part[0]):,} numbers"
    return f"{len(part):,} {'tables' if isinstance(part[0], dict) else 'numbers'}"
