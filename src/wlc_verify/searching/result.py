"""The result of a search: the records of its cases, and what they add up to."""

import json
from collections import Counter
from dataclasses import dataclass, field

from wlc_verify.checks.story import case_story, figure
from wlc_verify.results import Record, Result, Verdict

MAX_UNDECIDED = 0.01


@dataclass
class SearchResult(Result):
    kind = "run"

    seed: int
    command: str  # repeats the run
    results: list[Record] = field(default_factory=list)
    counterexamples: list[Record] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(record["verdict"] for record in self.results)
        return {verdict: found[verdict] for verdict in ("holds", "violated", "vacuous", "undecided")}

    @property
    def verdict(self) -> Verdict:
        counts = self.counts
        if self.errors:
            return "error"
        if counts["violated"] or self.counterexamples:
            return "violated"
        if counts["undecided"] > MAX_UNDECIDED * len(self.results):
            return "undecided"
        return "holds" if counts["holds"] else "vacuous" if counts["vacuous"] else "undecided"

    def details(self) -> Record:
        return {"counts": self.counts, **vars(self)}

    def story(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items())
        lines = [f"{self.verdict.upper()}  {len(self.results):,} cases: {counts}"]
        if held := [
            record["summary"]["tightness"] for record in self.results if record["verdict"] == "holds"
        ]:
            lines.append(f"The tightest case that holds has W2/bound = {figure(max(held))}.")
        lines.append(f"Repeat: {self.command}")
        for record in self.counterexamples:
            lines += ["", "Simplest counterexample", case_story(record)]
        return "\n".join([*lines, *(f"\nError: {error}" for error in dict.fromkeys(self.errors))])


def broken_checks(record: Record) -> list[str]:
    return [check["name"] for check in record["checks"] if check["verdict"] == "violated"]


def complexity(record: Record) -> tuple[int, ...]:
    """Orders cases from the easiest to read."""
    case, summary = record["case"], record["summary"]
    exotic = case["target"]["kind"] != "mixture"
    return exotic, summary["dim"], summary["modes"], case["sampler"]["steps"], len(json.dumps(case))
