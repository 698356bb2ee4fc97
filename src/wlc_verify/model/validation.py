"""Tables into values, with one message that names the field and the mend; and values back into tables."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from wlc_verify.errors import BadInput, suggestion

_Value = TypeVar("_Value")

UNSAVED = {"saved": False}  # the metadata of a field that `to_table` leaves out


def build(cls: type[_Value], table: object, where: str) -> _Value:
    """An instance of the `@value` class `cls`, from the table found at the dotted path `where`."""
    if isinstance(table, cls):
        return table
    table = _as_table(table, where)
    require_keys(cls, table, where)
    try:
        return cls(**table)
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, BadInput):
            raise cause from None
        field = _path(where, *error["loc"])
        reason = cause or f"{error['msg'].replace('Input should', 'must')}, not {error['input']!r}"
        raise BadInput(f"{field}: {reason}" if field else str(reason)) from None


def build_kind(base: type[_Value], kinds: Mapping[str, type[_Value]], table: object, where: str) -> _Value:
    """As `build`, for a table whose `kind` picks the class."""
    if isinstance(table, base):
        return table
    table = _as_table(table, where)
    if "kind" not in table:
        raise BadInput(f"{where}.kind: missing; add one of {', '.join(kinds)}")
    kind = table["kind"]
    if not isinstance(kind, str) or kind not in kinds:
        raise BadInput(f"{where}.kind: there is no kind {kind!r}; {suggestion(kind, kinds)}")
    return build(kinds[kind], table, where)


def require_keys(cls: Any, table: Mapping[str, object], where: str) -> None:
    fields = {field.name: field for field in dataclasses.fields(cls)}
    for key in table:
        if key not in fields:
            raise BadInput(f"{_path(where, key)}: unknown key; {suggestion(key, fields)}")
    for name, field in fields.items():
        if name not in table and field.default is dataclasses.MISSING:
            raise BadInput(f"{_path(where, name)}: missing; add it")


def to_table(part: Any) -> Any:
    """A value as plain dicts and lists, without the fields that are None."""
    if isinstance(part, tuple):
        return list(part) if part and isinstance(part[0], float) else [to_table(item) for item in part]
    if not dataclasses.is_dataclass(part):
        return part
    entries = (
        (field.name, getattr(part, field.name))
        for field in dataclasses.fields(part)
        if field.metadata != UNSAVED
    )
    return {name: to_table(entry) for name, entry in entries if entry is not None}


def _as_table(table: object, where: str) -> Mapping[str, Any]:
    if not isinstance(table, Mapping):
        raise BadInput(f"{where or 'case'}: must be a table of keys and values, not {type(table).__name__}")
    return table


def _path(*parts: object) -> str:
    return ".".join(str(part) for part in parts if part != "")
