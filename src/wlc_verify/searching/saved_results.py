"""Reading results.json back, with whatever a killed run left in its journal."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Discriminator, Field, Tag, TypeAdapter, ValidationError

from wlc_verify.errors import BadInput
from wlc_verify.results import FORMAT, Record, Verdict
from wlc_verify.searching import counterexamples, journal
from wlc_verify.searching.result import distinct

MAX_BYTES = 350_000_000  # of all files together: about 130,000 cases


class _Any(BaseModel):
    kind: Literal["check-sampler", "assumptions", "plan", "rates"]
    verdict: Verdict
    versions: dict[str, str]


class _Check(BaseModel):
    verdict: Verdict
    case: Record
    constants: Record
    bounds: Record
    w2: Record
    checks: list[Record]
    summary: Record


def _tag(record: Any) -> str:
    kind = record.get("kind") if isinstance(record, dict) else None
    return kind if kind in ("check", "run") else "other"


_Single = Annotated[Annotated[_Check, Tag("check")] | Annotated[_Any, Tag("other")], Discriminator(_tag)]


class _Run(BaseModel):
    seed: int | None
    command: str
    complete: bool
    shards: list[tuple[int, Annotated[int, Field(le=1000)]]]
    errors: list[str]
    notes: list[str]
    counterexamples: list[_Check]
    results: list[Record]


_SINGLE: TypeAdapter[Any] = TypeAdapter(_Single)


def load_results(paths: Sequence[Path]) -> list[Record]:
    files = [path / "results.json" if path.is_dir() else path for path in paths]
    if not files:
        raise BadInput("results: none given; name at least one results.json")
    for file in files:
        if not file.is_file():
            raise BadInput(f"{file}: there is no such file; name a results.json or its folder")
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise BadInput(
            f"results: the files are past the limit of {MAX_BYTES // 10**6} MB in all; merge fewer"
        )
    return [_with_journal(_read(file), file.parent) for file in files]


def _read(file: Path) -> Record:
    try:
        record: Record = json.loads(file.read_bytes(), parse_constant=lambda name: None)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file}: is not valid JSON ({error}); name a results.json from wlc-verify") from None
    if not isinstance(record, dict) or not {"format", "kind", "verdict"} <= record.keys():
        raise BadInput(f"{file}: holds no results; name a results.json, or the output of --json")
    if record["format"] != FORMAT:
        raise BadInput(
            f"{file}: this version reads format {FORMAT}, not {record['format']!r}; upgrade wlc-verify"
        )
    if record["verdict"] == "error" and "message" in record:
        raise BadInput(f"{file}: records a command that failed before it had results; run that again")
    try:
        for single in _Run.model_validate(record).results if record["kind"] == "run" else [record]:
            _SINGLE.validate_python(single)
    except ValidationError as failure:
        first = failure.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise BadInput(f"{file}: {field}: {first['msg'].lower()}; use the file as it was written") from None
    return record


def _with_journal(record: Record, folder: Path) -> Record:
    if "journal" not in record:
        return record
    reader = journal.Reader()
    files = sorted((folder / str(record["journal"])).glob("*.jsonl"))
    results = distinct([record["results"], *map(reader.new_records, files)])
    shown = record["counterexamples"] or counterexamples.simplest(results)
    return record | {"results": results, "counterexamples": shown}
