"""The result of a run: the records that it gathered, and what they add up to."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from wlc_verify.checks.story import case_story, figure
from wlc_verify.results import Record, Result, Verdict

MAX_UNDECIDED = 0.01


@dataclass
class SearchResult(Result):
    kind = "run"

    seed: int | None
    command: str  # repeats the run
    complete: bool = True
    shards: list[tuple[int, int]] = field(default_factory=list)  # those that it covers, as (i, n)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    counterexamples: list[Record] = field(default_factory=list)
    results: list[Record] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return dict.fromkeys(("holds", "violated", "vacuous", "undecided"), 0) | Counter(
            record["verdict"] for record in self.results
        )

    @property
    def verdict(self) -> Verdict:
        counts = self.counts
        if self.errors or "error" in counts or not self.complete:
            return "error"
        if counts["violated"] or self.counterexamples:
            return "violated"
        if counts["undecided"] > MAX_UNDECIDED * len(self.results):
            return "undecided"
        return "holds" if counts["holds"] else "vacuous" if counts["vacuous"] else "undecided"

    def details(self) -> Record:
        return {"counts": self.counts, **vars(self), "shards": [list(shard) for shard in self.shards]}

    def headline(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items())
        cases = f"{len(self.results):,} case{'s' * (len(self.results) != 1)}"
        return f"{self.verdict.upper() if self.complete else 'INCOMPLETE'}  {cases}: {counts}"

    def story(self) -> str:
        lines = [self.headline()]
        if self.verdict in ("vacuous", "undecided"):
            lines.append("That is no evidence: a search needs a case that holds, and at most 1% undecided.")
        held = [
            record for record in self.results if (record["kind"], record["verdict"]) == ("check", "holds")
        ]
        if held and self.verdict == "holds":
            tightest = max(record["summary"]["tightness"] or 0 for record in held)
            lines.append(f"The tightest case has W2/bound = {figure(tightest)}.")
        lines += [*self.notes, f"Repeat: {self.command}"]
        for record in self.counterexamples:
            lines += ["", "Counterexample, shrunk" if "shrunk_from" in record else "Counterexample"]
            lines.append(case_story(record))
            if "worst" in record:
                lines.append(
                    f"The worst case seen has W2/bound = {figure(record['worst']['summary']['tightness'])}."
                )
        return "\n".join([*lines, *(f"\nError: {error}" for error in self.errors)])


def distinct(groups: Iterable[Iterable[Record]]) -> list[Record]:
    """The records of all groups, without those that an earlier group holds too."""
    records, seen = list[Record](), set[int]()
    for group in groups:
        keyed = [(hash(_identity(record)), record) for record in group]
        records += [record for key, record in keyed if key not in seen]
        seen.update(key for key, _ in keyed)
    return records


def _identity(record: Record) -> str:
    return json.dumps([record["case"], record["verdict"]] if record["kind"] == "check" else record)
