"""A run's report folder, kept readable at every moment: a kill loses no finished result."""

import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from wlc_verify.checks.explain import with_curves
from wlc_verify.model.user_code import Allow
from wlc_verify.report import write_report
from wlc_verify.searching import counterexamples
from wlc_verify.searching.result import SearchResult

JOURNAL_PREFIX = "journal-"

_REST = 60  # times the cost of a checkpoint, before the next
_LEAST_REST_SECONDS = 2.0


class Ledger:
    """`journal` takes results as they come. It is removed once the report holds them all."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._due = folder, 0.0
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self.journal = Path(tempfile.mkdtemp(prefix=JOURNAL_PREFIX, dir=folder)).absolute()

    def checkpoint(self, so_far: Callable[[], SearchResult], *, now: bool = False) -> None:
        """Write a report that says the run is incomplete, if one is due."""
        started = time.monotonic()
        if self._folder is None or not (now or started >= self._due):
            return
        found = so_far()
        interim = [counterexamples.saved(record, self.journal) for record in found.counterexamples]
        record = replace(found, complete=False, counterexamples=interim).to_dict()
        write_report(record | {"journal": self.journal.name}, self._folder)
        cost = time.monotonic() - started if self._due else 0  # the first one pays for imports
        self._due = time.monotonic() + max(_REST * cost, _LEAST_REST_SECONDS)

    def close(self, found: SearchResult | None, allow: Allow = ()) -> None:
        """With None, an earlier run's report stays as it is."""
        if self._folder and found:
            publish(found, self._folder, allow)
        shutil.rmtree(self.journal)


def publish(found: SearchResult, folder: Path, allow: Allow = ()) -> None:
    """Save the counterexamples as case files, and write the report."""
    saved = folder / counterexamples.FOLDER
    found.counterexamples = [counterexamples.saved(record, saved) for record in found.counterexamples]
    counterexamples.save_samplers(found.results, saved)
    write_report(with_curves(found.to_dict(), allow), folder)
