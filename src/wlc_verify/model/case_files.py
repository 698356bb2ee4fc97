"""Cases to and from TOML and JSON. Opening a file never runs code."""

import hashlib
import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli_w

from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case, Claim, as_target
from wlc_verify.model.targets.family import Family
from wlc_verify.model.user_code import Allow, permitted
from wlc_verify.model.validation import build, require_keys
from wlc_verify.results import FORMAT

MAX_FILE_BYTES = 100_000_000
_ITEM_BREAK = re.compile(r",\n *(?=\])|(?P<between>,)\n +|(?<=\[)\n +")

CaseLike = Case | Mapping[str, Any] | str | os.PathLike[str]


class SamplerCase(BadInput):
    """A sampler's counterexample, which is replayed by the sampler's checks."""


def load_case(source: CaseLike, *, allow: Allow = ()) -> Case:
    """A Case from a Case, a dict, or the path of a TOML or JSON file.

    A target or score model that the case names by its SPEC is imported only if `allow` names it too.
    """
    if isinstance(source, Case):
        return source
    with opened(source) as (table, folder):
        if isinstance(table.get("claim"), Mapping) and "sampler" in table["claim"]:
            raise SamplerCase(
                "this is a sampler's counterexample; replay it with wlc.check_sampler(sampler, case=FILE)"
            )
        return build(Case, {key: linked(part, key, allow, folder) for key, part in table.items()}, "")


def load_target(source: CaseLike, allow: Allow = ()) -> tuple[Family, Claim]:
    """The target and the claim of a case, which need have no other part."""
    if isinstance(source, Case):
        return source.target, source.claim
    with opened(source) as (table, folder):
        require_keys(Case, {"schedule": None, "sampler": None} | table, "")
        target = as_target(linked(table["target"], "target", allow, folder))
        return target, build(Claim, table.get("claim", {}), "claim")


@contextmanager
def opened(source: object) -> Iterator[tuple[dict[str, Any], Path]]:
    """A case's table and the folder that its paths start from. Errors in a file's case name the file."""
    if isinstance(source, Mapping):
        yield without_format(source), Path()
        return
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"case: must be a table of keys and values, not {type(source).__name__}")
    table = read_table(Path(source))
    try:
        yield without_format(table), Path(source).parent
    except BadInput as error:
        raise type(error)(f"{source}: {error}") from error.__cause__


def linked(part: object, where: str, allow: Allow, folder: Path) -> object:
    """A part of a case in `folder`, with the code and the files that it names put within reach."""
    if not isinstance(part, Mapping):
        return part
    if part.get("kind") in ("custom", "model") and not _is_code(part.get("source")):
        if "spec" not in part:
            raise BadInput(f'{where}.spec: missing; add spec = "file.py:name"')
        if unsaved := {"source", "size", "effort"} & set(part):
            raise BadInput(
                f"{where}.{min(unsaved)}: unknown key; remove it (𝓔 is claimed as claim.score_error)"
            )
        spec, source = permitted(part["spec"], allow, f"{where}.spec", folder)
        return {**part, "spec": spec, "source": source}
    if part.get("kind") == "data" and isinstance(part.get("path"), str):
        return {**part, "path": folder / os.path.expanduser(part["path"])}
    if isinstance(factors := part.get("factors"), list):
        return {
            **part,
            "factors": [
                linked(item, f"{where}.factors.{at}", allow, folder) for at, item in enumerate(factors)
            ],
        }
    return part


def _is_code(source: object) -> bool:
    return callable(source) or hasattr(source, "score")


def without_format(table: Mapping[str, Any]) -> dict[str, Any]:
    if table.get("format", FORMAT) != FORMAT:
        raise BadInput(
            f"format: this version reads format {FORMAT}, not {table['format']!r}; upgrade wlc-verify"
        )
    return {key: part for key, part in table.items() if key != "format"}


def read_table(path: Path) -> dict[str, Any]:
    """The top-level table of a `.json` file, or of a TOML file under any other name."""
    is_json = path.suffix.lower() == ".json"
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"it is past the limit of {MAX_FILE_BYTES // 10**6} MB; use a smaller case")
        text = path.read_text(encoding="utf-8-sig")
        table = json.loads(text, object_pairs_hook=_unique_keys) if is_json else tomllib.loads(text)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}); check the path") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: is not valid {'JSON' if is_json else 'TOML'}; mend this: {error}") from None
    if not isinstance(table, dict):
        raise BadInput(f"{path}: must hold one object with keys, not a {type(table).__name__}")
    return table


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise BadInput(f"the key {repeated[0]!r} appears twice in one object; keep one")
    return dict(pairs)


def case_toml(table: Mapping[str, Any]) -> str:
    """A case's table as the text of a case file, each list on one line."""
    lines = tomli_w.dumps({"format": FORMAT, **table}, indent=1)
    # tomli-w gives each item of a list its own indented line; strings never hold a raw line break.
    return _ITEM_BREAK.sub(lambda match: ", " if match["between"] else "", lines)


def save_case(table: Mapping[str, Any], folder: Path) -> Path:
    """Write a case file named by its content, so that no run overwrites another's."""
    text = case_toml(table)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"case-{hashlib.sha256(text.encode()).hexdigest()[:12]}.toml"
    path.write_text(text, encoding="utf-8")
    return path
