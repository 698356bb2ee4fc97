"""A judged case in plain text."""

import shlex
import textwrap

from wlc_verify.model.case_files import case_toml
from wlc_verify.results import Record

_TERMS = ("E0", "E1", "E2", "E_stop", "total")
_WITNESS = ("x", "y", "t", "step_start", "step")
_LINE_LIMIT = 200


def figure(number: float | None) -> str:
    """A number of a record, where null stands for an overflow."""
    return "inf" if number is None else f"{number:.4g}"


def point(coordinates: list[float]) -> str:
    """In full precision, so that a witness can be tried by hand. Only the JSON has all of a long one."""
    return _clipped(str(coordinates), 16 * 26)


def constants_line(record: Record, missing: str = "inf") -> str:
    """The constants, grouped by where they come from."""
    groups: dict[str, list[str]] = {}
    for name, constant in record["constants"].items():
        shown = missing if constant is None else f"{constant:.5g}"
        groups.setdefault(record["labels"][name], []).append(f"{name} = {shown}")
    return "\n".join(f"{label + ':':<11}{'  '.join(entries)}" for label, entries in groups.items())


def case_story(record: Record) -> str:
    w2, checks = record["w2"], record["checks"]
    broken = [check for check in checks if check["verdict"] == "violated"]
    leading = broken or [check for check in checks if check["name"] == record["summary"]["bound"]]
    width = max(len(check["name"]) for check in checks)
    lines = [f"{record['verdict'].upper()}  {check['name']}: {check['message']}" for check in leading]
    if record["verdict"] == "holds":
        doubts = (c for c in checks if c["verdict"] == "undecided" and c["name"] not in record["bounds"])
        lines += [
            f"       if {check['name']} does, which is undecided: {check['message']}" for check in doubts
        ]
    lines += [
        "",
        f"W2 = {figure(w2['value'])} in [{figure(w2['lower'])}, {figure(w2['upper'])}], "
        f"by the {w2['method']} route",
        constants_line(record),
        "",
        " " * width + "".join(f"{term:>11}" for term in _TERMS),
    ]
    for name, terms in record["bounds"].items():
        cells = (figure(terms[term]) if term in terms else "" for term in _TERMS)
        lines.append(f"{name:<{width}}" + "".join(f"{cell:>11}" for cell in cells))
    lines.append("")
    for check in checks:
        lines.append(f"{check['name']:<{width}}  {check['verdict']:<9}  {check['message']}")
        if check["witness"] and check["name"] not in record["bounds"]:
            entries = [(key, entry) for key, entry in check["witness"].items() if key in _WITNESS]
            shown = (
                f"{key} = {point(entry) if isinstance(entry, list) else entry}" for key, entry in entries
            )
            lines += [f"{'':<{width}}  witness    {entry}" for entry in shown]
    lines += ["", *record["notes"]] if record.get("notes") else []
    if broken:
        lines += ["", *map(_clipped, textwrap.indent(case_toml(record["case"]), "    ").splitlines())]
    if "replay" in record:
        lines += ["", f"Replay: {record['replay']}"]
    return "\n".join(lines)


def replay_line(path: str, case: Record) -> str:
    """The command that judges a saved case again. It names each SPEC, since a file alone runs no code."""
    bound = case.get("claim", {}).get("bound")
    words = ["wlc-verify", "check", path, *(["--bound", bound] if bound else [])]
    for spec in dict.fromkeys(_specs(case)):
        words += ["--allow", spec]
    return shlex.join(words)


def sampler_replay_line(command: list[str], path: str) -> str:
    """The same for a sampler's counterexample, from the words that name the sampler to `check-sampler`."""
    return shlex.join([*command, "--case", path])


def _specs(table: Record) -> list[str]:
    parts = [part for part in (*table.values(), *table.get("factors", ())) if isinstance(part, dict)]
    return ([table["spec"]] if "spec" in table else []) + [
        spec for part in parts if "parameters" not in table for spec in _specs(part)
    ]


def _clipped(line: str, limit: int = _LINE_LIMIT) -> str:
    return line if len(line) <= limit else f"{line[:limit]}…"
