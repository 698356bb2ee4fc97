"""What a worker is handed."""

import time
from dataclasses import dataclass
from pathlib import Path

from wlc_verify.checks.case import CaseResult
from wlc_verify.results import Record
from wlc_verify.searching import journal
from wlc_verify.searching.units import Unit
from wlc_verify.searching.walk import StopWalk, search_unit, shrink


@dataclass(frozen=True)
class SearchTask:
    unit: Unit
    file: Path  # in the run's journal
    deadline: float

    def __call__(self) -> None:
        search_unit(self.unit, self._record)

    def _record(self, result: CaseResult) -> None:
        journal.append(self.file, [result.to_dict() | {"origin": self.unit.name}])
        if time.time() > self.deadline:
            raise StopWalk


@dataclass(frozen=True)
class ShrinkTask:
    unit: Unit
    case: Record
    check_name: str

    def __call__(self) -> Record:
        result = shrink(self.unit, self.case, self.check_name)
        return result.to_dict() | {"origin": self.unit.name, "shrunk_from": self.case}
