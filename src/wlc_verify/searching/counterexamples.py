"""Which violations are shown as counterexamples, and their case files."""

import json
from collections.abc import Iterable
from pathlib import Path

from wlc_verify.checks.story import replay_line, sampler_replay_line
from wlc_verify.model.case_files import save_case
from wlc_verify.results import Record

FOLDER = "counterexamples"


def is_violation(record: Record) -> bool:
    return (record["kind"], record["verdict"]) == ("check", "violated")


def by_broken_check(records: Iterable[Record]) -> dict[str, list[Record]]:
    """The cases that violate each check, the easiest to read first."""
    groups: dict[str, list[Record]] = {}
    for record in sorted(filter(is_violation, records), key=_complexity):
        for check in record["checks"]:
            if check["verdict"] == "violated":
                groups.setdefault(check["name"], []).append(record)
    return groups


def simplest(results: Iterable[Record], shrunk: Iterable[Record] = ()) -> list[Record]:
    """One counterexample for each broken check, with the worst of `results` that breaks it too."""
    found, preferred = by_broken_check(results), by_broken_check(shrunk)
    chosen: dict[int, Record] = {}
    for name, records in (found | preferred).items():
        worst = max(found.get(name, records), key=lambda record: _severity(record, name))
        chosen.setdefault(id(records[0]), records[0] | ({} if worst is records[0] else {"worst": worst}))
    return list(chosen.values())


def saved(record: Record, folder: Path) -> Record:
    """The counterexample with its case file written to `folder`, and the line that replays it."""
    path = str(save_case(record["case"], folder))
    return record | {"case_file": path, "replay": replay_line(path, record["case"])}


def save_samplers(results: Iterable[Record], folder: Path) -> None:
    """Give each failure of a sampler a case file in `folder`, and a command where one can name it."""
    for found in of_samplers(results):
        path = str(save_case(found["case"], folder))
        if found["command"]:
            found["replay"] = sampler_replay_line(found["command"], path)


def of_samplers(results: Iterable[Record]) -> list[Record]:
    checked = (record for record in results if record["kind"] == "check-sampler")
    return [found for record in checked for found in record["counterexamples"] if not found["known"]]


def _complexity(record: Record) -> tuple[int, ...]:
    case, summary = record["case"], record["summary"]
    exotic = case["target"]["kind"] != "mixture"
    dim, modes = summary["dim"], summary["modes"]
    return dim, max(modes, 2), exotic, modes, case["sampler"]["steps"], len(json.dumps(case))


def _severity(record: Record, name: str) -> float:
    margin: float = next(check["margin"] for check in record["checks"] if check["name"] == name) or 0.0
    return -margin / record["w2"]["lower"] if name in record["bounds"] else -margin
