"""Renders results; computes nothing."""

import json
import os
from pathlib import Path

from wlc_verify.results import Record


def write_report(record: Record, folder: str | os.PathLike[str]) -> Path:
    """Write results.json and index.html, and return the page's path."""
    from wlc_verify.report.page import render_page

    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "results.json").write_text(json.dumps(record, allow_nan=False), encoding="utf-8")
    page = Path(folder, "index.html")
    page.write_text(render_page(record), encoding="utf-8")
    return page
