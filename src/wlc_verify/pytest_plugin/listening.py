"""In the process that runs a test: hear its results, and attach them to its reports."""

import functools
import json
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

import hypothesis
import pytest
from hypothesis.errors import UnsatisfiedAssumption

from wlc_verify.listeners import LISTENERS
from wlc_verify.results import Record, Result
from wlc_verify.searching import counterexamples
from wlc_verify.searching.counterexamples import is_violation


@dataclass
class _Heard:
    results: list[Result] = field(default_factory=list)
    drawn: set[int] = field(default_factory=set)  # positions of the results that came from a @given test
    first_failure: int | None = None  # how many results there were when an example first failed


class Listener:
    def __init__(self) -> None:
        self._heard = _Heard()
        LISTENERS.append(self._hear)

    def pytest_unconfigure(self) -> None:
        LISTENERS.remove(self._hear)

    def _hear(self, result: Result) -> None:
        heard = self._heard
        if hypothesis.currently_in_test_context():
            heard.drawn.add(len(heard.results))
        heard.results.append(result)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        handle = getattr(getattr(item, "obj", None), "hypothesis", None)
        with pytest.MonkeyPatch.context() as patch:
            if handle:
                patch.setattr(handle, "inner_test", self._noting_failure(handle.inner_test))
            return (yield)

    def _noting_failure(self, example: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(example)
        def run(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            try:
                return example(*args, **kwargs)
            except UnsatisfiedAssumption:
                raise
            except (Exception, pytest.fail.Exception):
                if self._heard.first_failure is None:
                    self._heard.first_failure = len(self._heard.results)
                raise

        return run

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        heard, self._heard = self._heard, _Heard()
        if heard.results:
            # As text, because xdist cannot send a NumPy number; on the report, because that outlives a crash.
            findings = _findings(heard, item.nodeid, failed=call.excinfo is not None)
            vars(report)["wlc_findings"] = json.dumps(findings)
        return report


def _findings(heard: _Heard, test: str, failed: bool) -> Record:
    records = [result.to_dict() | {"origin": test} for result in heard.results]
    cut = heard.first_failure
    if cut is None and failed:
        # A @given inside the test's body is out of reach, so its first violation stands for its failure.
        cut = next((at + 1 for at in sorted(heard.drawn) if is_violation(records[at])), None)
    kept, attempts = records[:cut], [] if cut is None else records[cut:]
    runs = [record for record in kept if record["kind"] == "run"]
    singles = [record for record in kept if record["kind"] != "run"]

    found = counterexamples.simplest(singles)
    starts, ends = (list(filter(is_violation, part)) for part in (singles, attempts))
    if starts and ends:  # Hypothesis runs the simplest failure last
        shrunk = ends[-1] | {"shrunk_from": starts[-1]["case"]}
        found = [record for record in counterexamples.simplest(singles, [shrunk]) if "shrunk_from" in record]

    def of_runs(key: str) -> list[Any]:
        return [entry for run in runs for entry in run[key]]

    return {
        "results": singles + [record | {"origin": test} for record in of_runs("results")],
        "counterexamples": found + of_runs("counterexamples"),
        "errors": of_runs("errors"),
        "notes": of_runs("notes"),
        "seeds": [run["seed"] for run in runs],
    }
