"""In the process that leads the session: gather what the tests found, and write the report."""

import json
import shlex
from contextlib import suppress
from typing import Any

import pytest

from wlc_verify.errors import BadInput
from wlc_verify.model.case_files import read_table
from wlc_verify.searching import journal
from wlc_verify.searching.counterexamples import of_samplers
from wlc_verify.searching.ledger import Ledger
from wlc_verify.searching.replays import saved_files
from wlc_verify.searching.result import SearchResult, distinct

_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Gatherer:
    def __init__(self, config: pytest.Config) -> None:
        self._folder = config.invocation_params.dir / config.option.wlc_report
        try:
            self._ledger = Ledger(self._folder)
        except OSError as error:
            raise pytest.UsageError(
                f"--wlc-report: {self._folder}: {error.strerror}; choose another"
            ) from None
        # Read once, so that no test replays what another finds in this session.
        self.saved_claims: dict[str, str] = {}
        for file in saved_files(self._folder):
            with suppress(BadInput):
                self.saved_claims[str(file)] = json.dumps(read_table(file).get("claim", {}), default=str)
        self._found = SearchResult(
            config.option.wlc_seed, shlex.join(["pytest", *config.invocation_params.args])
        )
        self._seeds: set[int] = set()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["wlc_saved_claims"] = self.saved_claims

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._found.errors.append(f"{report.nodeid} could not be collected.")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        found = self._found
        if report.when not in ("setup", "call", "teardown"):  # how xdist reports a crash
            found.errors.append(f"A worker died, and its test's results are lost: {report.longrepr}")
        elif report.failed:
            found.notes.append(f"Failed: {report.nodeid}")
        findings = json.loads(getattr(report, "wlc_findings", "null"))
        if findings:
            journal.append(self._ledger.journal / "tests.jsonl", findings["results"])
            found.results += findings["results"]
            found.counterexamples = distinct([found.counterexamples, findings["counterexamples"]])
            found.errors += findings["errors"]
            found.notes += [note for note in findings["notes"] if note not in found.notes]
            self._seeds.update(findings["seeds"])
            self._ledger.checkpoint(lambda: found, now=bool(findings["counterexamples"]))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        found = self._found
        found.complete = exitstatus in _FINISHED and not (session.shouldfail or session.shouldstop)
        if found.seed is None and len(self._seeds) == 1:
            found.seed = self._seeds.pop()
        found.results.sort(key=lambda record: record["origin"])  # the same order for any number of workers
        self._ledger.close(found)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("wlc-verify")
        terminalreporter.line(self._found.headline())
        for record in self._found.counterexamples + of_samplers(self._found.results):
            terminalreporter.line(f"Replay: {record['replay']}")
        terminalreporter.line(f"Report: {self._folder / 'index.html'}")
