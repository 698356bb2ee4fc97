"""Renders results; computes nothing."""

import json
import os
import secrets
from pathlib import Path

from wlc_verify.results import Record


def write_report(record: Record, folder: str | os.PathLike[str]) -> Path:
    """Write results.json and index.html, and return the page's path."""
    from wlc_verify.report.page import render_page

    Path(folder).mkdir(parents=True, exist_ok=True)
    page = Path(folder, "index.html")
    _replace(Path(folder, "results.json"), json.dumps(record, allow_nan=False))
    try:
        _replace(page, render_page(record))
    except Exception:
        page.unlink(missing_ok=True)  # an earlier run's page would pass for this one's
        raise
    return page


def _replace(path: Path, text: str) -> None:
    """In one step, so that a kill leaves the old file or the new one."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
