"""A judged case in plain text."""

import shlex
import textwrap

from wlc_verify.model.case_files import case_toml
from wlc_verify.results import Record

_TERMS = ("E0", "E1", "E2", "E_stop", "total")
_LINE_LIMIT = 200


def figure(number: float | None) -> str:
    """A number of a record, where null stands for an overflow."""
    return "inf" if number is None else f"{number:.4g}"


def case_story(record: Record) -> str:
    w2, checks = record["w2"], record["checks"]
    broken = [check for check in checks if check["verdict"] == "violated"]
    leading = broken or [check for check in checks if check["name"] == record["summary"]["bound"]]
    width = max(len(check["name"]) for check in checks)
    lines = [f"{record['verdict'].upper()}  {check['name']}: {check['message']}" for check in leading]
    lines += [
        "",
        f"W2 = {figure(w2['value'])} in [{figure(w2['lower'])}, {figure(w2['upper'])}], "
        f"by the {w2['method']} route",
        "  ".join(f"{name} = {figure(constant)}" for name, constant in record["constants"].items()),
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
            lines.append(_clipped(f"{'':<{width}}  witness    {check['witness']}"))
    if broken:
        lines += ["", *map(_clipped, textwrap.indent(case_toml(record["case"]), "    ").splitlines())]
    if "replay" in record:
        lines += ["", f"Replay: {record['replay']}"]
    return "\n".join(lines)


def replay_line(path: str, case: Record) -> str:
    """The command that judges a saved case again. It names each SPEC, since a file alone runs no code."""
    bound = case.get("claim", {}).get("bound")
    words = ["wlc-verify", "check", path, *(["--bound", bound] if bound else [])]
    for part in case.values():
        words += ["--allow", part["spec"]] if isinstance(part, dict) and "spec" in part else []
    return shlex.join(words)


def _clipped(line: str) -> str:
    return line if len(line) <= _LINE_LIMIT else f"{line[:_LINE_LIMIT]}…"
