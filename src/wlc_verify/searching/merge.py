"""`wlc.merge`: saved results, from shards or from any command, as one run."""

import os
from collections.abc import Sequence
from pathlib import Path

from wlc_verify.listeners import announced
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Record
from wlc_verify.searching import counterexamples
from wlc_verify.searching.ledger import publish
from wlc_verify.searching.result import SearchResult, distinct
from wlc_verify.searching.saved_results import load_results


@announced
def merge(
    *results: str | os.PathLike[str], report: str | os.PathLike[str] | None = None, allow: Allow = ()
) -> SearchResult:
    """Merge results.json files, or the report folders that hold them. A case in two of them counts once."""
    runs = [_as_run(record) for record in load_results([Path(path) for path in results])]
    seeds = {run["seed"] for run in runs}
    merged = SearchResult(
        seed=seeds.pop() if len(seeds) == 1 else None,
        command="\n".join(dict.fromkeys(run["command"] for run in runs if run["command"])),
        errors=list(dict.fromkeys(error for run in runs for error in run["errors"])),
        notes=list(dict.fromkeys(note for run in runs for note in run["notes"])),
        counterexamples=distinct(run["counterexamples"] for run in runs),
        results=distinct(run["results"] for run in runs),
        shards=sorted({(position, count) for run in runs for position, count in run["shards"]}),
    )
    missing = _missing_shards(merged.shards)
    merged.notes += [f"Missing shards: {', '.join(missing)}."] if missing else []
    merged.complete = not missing and all(run["complete"] for run in runs)
    if report is not None:
        publish(merged, Path(report), allow)
    return merged


def _as_run(record: Record) -> Record:
    if record["kind"] == "run":
        return record
    return SearchResult(
        None, record.get("command", ""), results=[record], counterexamples=counterexamples.simplest([record])
    ).details()


def _missing_shards(present: Sequence[tuple[int, int]]) -> list[str]:
    counts = sorted({count for _, count in present})
    return [f"{i}/{count}" for count in counts for i in range(1, count + 1) if (i, count) not in present]
