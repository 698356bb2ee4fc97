"""The cases of a page, cut down until they fit it. results.json keeps them whole."""

import json
from functools import cached_property
from typing import Any

from wlc_verify.checks.explain import interest
from wlc_verify.model.case_files import case_toml
from wlc_verify.report.coverage import groups
from wlc_verify.report.packing import packed
from wlc_verify.report.wording import described, ratio, sentence
from wlc_verify.results import Record

MAX_ROWS = 20_000
MAX_BYTES = 6_200_000  # of the cases' details, packed
_MAX_WITH_CURVES = 40
_MAX_NUMBERS = 5_000  # in one case file on the page
_FEW_NUMBERS = 100  # a case file with no more is never cut
_ALL_NUMBERS = 300_000  # in all the others
_SHOWN_ITEMS = 4  # of a list that is cut


class Cases:
    """The `check` records among a run's results, the most interesting first."""

    BLOCK = 100

    def __init__(self, results: list[Record]) -> None:
        found = [(at, result) for at, result in enumerate(results) if result["kind"] == "check"]
        found.sort(key=lambda pair: interest(pair[1]), reverse=True)
        self.all = [result for _, result in found]
        if len(found) > MAX_ROWS:
            top, rest = found[: MAX_ROWS // 2], found[MAX_ROWS // 2 :]
            room = MAX_ROWS - len(top)
            found = top + [rest[index * len(rest) // room] for index in range(room)]
        self.shown = found

    @cached_property
    def rows(self) -> str:
        """What the table and the scatter plot need, as a packed list of objects."""
        return packed(_json([_row(position, result) for position, result in self.shown]))

    @cached_property
    def details(self) -> list[str]:
        """The rows' details in packed blocks, so that the page opens only the one that it needs."""
        sizes = [_numbers(result["case"]) for _, result in self.shown]
        limit = _MAX_NUMBERS  # the largest case files are cut first
        while sum(size for size in sizes if _FEW_NUMBERS < size <= limit) > _ALL_NUMBERS:
            limit = max(_FEW_NUMBERS, limit // 2)
        drawn = [position for position, result in self.shown if "curves" in result][:_MAX_WITH_CURVES]
        blocks, room = [], MAX_BYTES
        for first in range(0, len(self.shown), self.BLOCK):
            chosen = self.shown[first : first + self.BLOCK]
            block = packed(_json([self.detail(result, at in drawn, limit) for at, result in chosen]))
            if (room := room - len(block)) < 0:
                break  # the least interesting rows point to results.json instead
            blocks.append(block)
        return blocks

    @staticmethod
    def detail(result: Record, curves: bool = True, limit: int = _MAX_NUMBERS) -> Record:
        """What static/case_view.js shows of one case."""
        checks = [
            [check["name"], check["verdict"], check["message"]]
            + (
                [_cut(check["witness"])]
                if check.get("witness") and check["name"] not in result["bounds"]
                else []
            )
            for check in result["checks"]
        ]
        optional = ("labels", "notes", *(["curves"] if curves else []))
        return {
            "verdict": result["verdict"],
            "title": sentence(described(result)),
            "bound": result["summary"]["bound"],
            "ratio": ratio(result["summary"]["tightness"]),
            "checks": checks,
            "file": case_text(result["case"], limit),
            **{key: _rounded(result[key]) for key in ("w2", "bounds", "constants")},
            **{key: result[key] for key in optional if result.get(key)},
        }


def case_text(case: Record, limit: int = _MAX_NUMBERS) -> Record:
    """A case file's `text`, and whether its long lists were `cut`."""
    cut = _numbers(case) > limit and (shorter := _cut(case)) != case
    return {"text": case_toml(shorter if cut else case), "cut": cut}


def _row(position: int, result: Record) -> Record:
    summary = result["summary"]
    numbers = {
        "w2": result["w2"]["value"],
        "bound": result["bounds"][summary["bound"]]["total"],
        "spread": summary["vacuous_above"],
    }
    return {
        "id": position,
        "verdict": result["verdict"],
        "ratio": ratio(summary["tightness"]),
        "dim": summary["dim"],
        "steps": result["case"]["sampler"]["steps"],
        "origin": str(result.get("origin") or ""),
        **_rounded(numbers),
        **groups(result),
    }


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _rounded(table: Record) -> Record:
    return {
        key: float(f"{entry:.4g}")
        if type(entry) is float
        else _rounded(entry)
        if type(entry) is dict
        else entry
        for key, entry in table.items()
    }


def _numbers(part: Any) -> int:
    if isinstance(part, dict):
        return sum(map(_numbers, part.values()))
    if not isinstance(part, list) or not part:
        return 1
    return sum(map(_numbers, part)) if isinstance(part[0], dict) else len(part) * _numbers(part[0])


def _cut(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _cut(entry) for key, entry in part.items()}
    if not isinstance(part, list):
        return part
    more = [f"… {len(part) - _SHOWN_ITEMS:,} more"] if len(part) > _SHOWN_ITEMS else []
    return [*map(_cut, part[:_SHOWN_ITEMS]), *more]
