"""Saved counterexamples, which a run judges again before it draws anything."""

from pathlib import Path

from wlc_verify.checks.case import check
from wlc_verify.checks.claims import BoundLike
from wlc_verify.errors import BadInput
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Record
from wlc_verify.searching import counterexamples
from wlc_verify.searching.ledger import JOURNAL_PREFIX


def saved_files(report: Path) -> list[Path]:
    """Those of finished runs, and those that a killed run left in its journal."""
    return sorted(
        [*report.glob(f"{counterexamples.FOLDER}/*.toml"), *report.glob(f"{JOURNAL_PREFIX}*/*.toml")]
    )


def replay(file: Path, bound: BoundLike | None, allow: Allow) -> Record | str:
    """The record of a saved case, or a note on why this run cannot judge it."""
    try:
        return check(file, bound, allow=allow).to_dict() | {"origin": str(file)}
    except BadInput as error:
        return f"Not replayed: {file}: {str(error).removeprefix(f'{file}: ')}"
