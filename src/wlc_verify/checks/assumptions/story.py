"""A judged score in plain text."""

from wlc_verify.checks.story import constants_line, figure, point
from wlc_verify.results import Record

_FRONTIER_ROWS = 6


def assumptions_story(record: Record) -> str:
    checks, dim = record["checks"], record["dim"]
    lines = [f"{record['verdict'].upper()}  Assumption 1 for {record['subject']}, in dimension {dim}"]
    lines += ["", constants_line(record, missing="none"), ""]
    for check in checks:
        lines.append(f"{check['name']:<18}  {check['verdict']:<9}  {check['message']}")
        if check["witness"]:
            lines += [f"{'':<18}  witness    {end} = {point(check['witness'][end])}" for end in "xy"]
    if alphas := record["frontier"]["alpha0"]:
        rows = range(len(alphas) - 1, -1, -(len(alphas) // (_FRONTIER_ROWS + 1) or 1))[:_FRONTIER_ROWS]
        lines += ["", "The least M₀ for each α₀:"]
        for name, column in record["frontier"].items():
            lines.append(f"  {name:<6}" + "".join(f"{figure(column[row]):>11}" for row in rows))
    return "\n".join([*lines, "", record["note"]])
