"""A search under way: what its workers have found so far."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from loky import BrokenProcessPool

from wlc_verify.errors import BadInput
from wlc_verify.results import Record
from wlc_verify.searching import counterexamples, journal
from wlc_verify.searching.ledger import Ledger
from wlc_verify.searching.result import SearchResult, distinct
from wlc_verify.searching.tasks import SearchTask, ShrinkTask
from wlc_verify.searching.units import Unit
from wlc_verify.searching.workers import Outcome

_SHRINK_STARTS = 3  # the shrinker can stop at a local minimum
_MAX_FAILED_UNITS = 5


class Progress:
    def __init__(self, outline: SearchResult, ledger: Ledger, on_progress: Callable[[int], object]) -> None:
        self._outline, self._ledger, self._on_progress = outline, ledger, on_progress
        self._reader = journal.Reader()
        self._replayed: list[Record] = []
        self._started: list[tuple[SearchTask, list[Record]]] = []
        self._running: list[tuple[SearchTask, list[Record]]] = []
        self._shrunk: dict[str, Record] = {}
        self._failed_units, self._any_violation = 0, False

    def add_replay(self, outcome: Record | str) -> None:
        if isinstance(outcome, str):
            self._outline.notes.append(outcome)
        else:
            self._replayed.append(outcome)
            journal.append(self._ledger.journal / "replayed.jsonl", [outcome])

    def search_tasks(self, units: Iterable[Unit], deadline: float) -> Iterator[SearchTask]:
        for position, unit in enumerate(units):
            if self._failed_units >= _MAX_FAILED_UNITS:
                self._outline.complete = False
            if not self._outline.complete or (position and time.time() > deadline):
                return
            task = SearchTask(unit, self._ledger.journal / f"{position:06}.jsonl", deadline)
            self._started.append((task, []))
            self._running.append(self._started[-1])
            yield task

    def shrink_tasks(self) -> Iterator[ShrinkTask]:
        unit_of = {id(record): task.unit for task, records in self._started for record in records}
        violations = counterexamples.by_broken_check(
            record for _, records in self._started for record in records
        )
        for name, records in violations.items():
            # The cases of one unit are alike, and would end at the same minimum.
            simplest_by_unit: dict[int, Record] = {}
            for record in records:
                simplest_by_unit.setdefault(id(unit_of[id(record)]), record)
            for record in list(simplest_by_unit.values())[:_SHRINK_STARTS]:
                yield ShrinkTask(unit_of[id(record)], record["case"], name)

    def follow(self, outcomes: Iterable[Outcome | None]) -> None:
        for outcome in outcomes:
            first_violation = self.read_journal()
            if outcome:
                self._finish(outcome)
            if any(records for _, records in self._started):
                self._ledger.checkpoint(self.so_far, now=first_violation)

    def read_journal(self) -> bool:
        """Take in the new results, and say whether the run's first violation is among them."""
        known = self._any_violation
        for task, records in self._running:
            new = self._reader.new_records(task.file)
            records += new
            self._any_violation |= any(record["verdict"] == "violated" for record in new)
            self._on_progress(len(new))
        return self._any_violation and not known

    @property
    def judged(self) -> int:
        return sum(len(records) for _, records in self._started)

    def so_far(self) -> SearchResult:
        results = distinct([self._replayed, *(records for _, records in self._started)])
        shrunk = [*(self._shrunk[key] for key in sorted(self._shrunk)), *self._replayed]
        return replace(
            self._outline, results=results, counterexamples=counterexamples.simplest(results, shrunk)
        )

    def _finish(self, outcome: Outcome) -> None:
        task, value, error = outcome
        self._running = [entry for entry in self._running if entry[0] is not task]
        if isinstance(error, BadInput):
            raise error
        if error:
            self._failed_units += 1
            message = _describe(error)
            self._outline.errors += [] if message in self._outline.errors else [message]
        elif isinstance(task, ShrinkTask):
            self._shrunk[f"{task.check_name} {task.case}"] = value


def _describe(error: BaseException) -> str:
    if isinstance(error, BrokenProcessPool):
        return f"A worker died, and the rest of its unit was not judged. {error}"
    # A worker's traceback arrives as the cause.
    return "".join(traceback.format_exception(error))
