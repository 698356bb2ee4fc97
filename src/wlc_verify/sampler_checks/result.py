"""The result of `check_sampler`, and its story."""

import textwrap
import warnings
from dataclasses import dataclass

from wlc_verify.model.case_files import case_toml
from wlc_verify.results import Check, Record, Result, Verdict, strict_json, versions


@dataclass(frozen=True)
class SamplerResult(Result):
    kind = "check-sampler"

    sampler: Record
    claim: Record
    seed: int
    command: str  # repeats the run
    checks: list[Check]
    cases: dict[str, int]  # how many trials each check judged
    known: list[str]  # checks whose failure the team has marked
    skipped: dict[str, str]
    observed_order: float | None
    curves: list[Record]
    step_counts: Record
    counterexamples: list[Record]
    libraries: dict[str, str]

    @property
    def verdict(self) -> Verdict:
        """A violation stands whatever else crashed, since it was seen on a run that finished."""
        found = {check.verdict for check in self.checks if check.name not in self.known}
        ranked: tuple[Verdict, ...] = ("violated", "error", "undecided")
        return next((verdict for verdict in ranked if verdict in found), "holds")

    def details(self) -> Record:
        checks = [
            check.to_dict() | {"cases": self.cases.get(check.name, 1), "known": check.name in self.known}
            for check in self.checks
        ]
        shown = {key: part for key, part in vars(self).items() if key not in ("cases", "known", "libraries")}
        record: Record = strict_json(shown | {"checks": checks, "versions": versions() | self.libraries})
        return record

    def assert_ok(self) -> None:
        __tracebackhide__ = True
        super().assert_ok()
        if self.verdict == "undecided":
            warnings.warn(f"part of the claim has no evidence\n{self.story()}", stacklevel=2)

    def story(self) -> str:
        claimed = "".join(f", {key} {part}" for key, part in self.claim.items() if part is not None)
        width = max(map(len, [*(check.name for check in self.checks), *self.skipped]))
        lines = [f"{self.verdict.upper()}  {self.sampler['name']} ({self.sampler['style']}{claimed})", ""]
        for check in self.checks:
            verdict = "known" if check.name in self.known else check.verdict
            lines.append(f"{check.name:<{width}}  {verdict:<9}  {check.message}")
        lines += [f"{name:<{width}}  {'skipped':<9}  {reason}" for name, reason in self.skipped.items()]
        lines += [
            "",
            "Errors against the exact flow are RMS, in standard deviations.",
            *self.sampler["notes"],
        ]
        for found in self.counterexamples:
            if not found["known"]:
                lines += ["", *_counterexample(found)]
        return "\n".join([*lines, "", f"Repeat: {self.command}"])


def _counterexample(found: Record) -> list[str]:
    lines = [f"Simplest case for {found['check']}: {found['message']}"]
    if found["first_wrong_call"]:
        lines.append(f"First wrong model call: {found['first_wrong_call']}")
    lines += ["", textwrap.indent(case_toml(found["case"]), "    ")]
    if found["traceback"]:
        lines.append(found["traceback"])
    mark = found["mark"]
    return [
        *lines,
        f"Replay: {found['replay']}",
        f"To accept it until it changes: --known-failure {mark} (in Python, known_failures=[{mark!r}])",
    ]
