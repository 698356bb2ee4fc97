"""The words and figures that the page uses for a record's keys."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from wlc_verify.results import Record

# Each verdict has a sign of its own, so that no colour has to be told from another.
VERDICTS = {
    "holds": {"sign": "✓", "meaning": "a claim passed a test that it could have failed"},
    "violated": {"sign": "✕", "meaning": "a claim is broken by more than any measuring error"},
    "vacuous": {"sign": "○", "meaning": "the bound is so large that a constant sampler meets it"},
    "undecided": {"sign": "?", "meaning": "the measurement is too coarse to tell"},
    "error": {"sign": "!", "meaning": "the work did not finish"},
}
NAMES = {
    "E0": "initialisation",
    "E1": "discretisation",
    "E2": "score error",
    "E_stop": "early stop",
}
SYMBOLS = {
    "alpha0": "α₀",
    "M0": "M₀",
    "L0": "L₀",
    "L1": "L₁",
    "score_error": "𝓔",
    "eps": "ε",
    "w2": "true W2",
}
_MAX_LISTED = 6


class Headline(NamedTuple):
    """What a reviewer reads first."""

    title: str
    tested: str
    found: str
    meaning: str


def broken(result: Record) -> list[Record]:
    return [check for check in result.get("checks", ()) if check["verdict"] == "violated"]


def sentence(text: str, capital: bool = True) -> str:
    first = text[:1].upper() if capital and text[:1].isascii() else text[:1]  # α is no A
    return f"{first}{text[1:].rstrip('.')}."


def steps(count: float | None) -> str:
    return "inf" if count is None else f"{count:,.0f}" if count < 1e9 else f"{count:.2g}"


def exponent(number: float | None) -> str:
    return "none" if number is None else f"{number:z.2f}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    *most, last = words
    if len(most) >= _MAX_LISTED:
        most, last = most[: _MAX_LISTED - 1], f"{len(most) + 2 - _MAX_LISTED:,} more"
    return f"{', '.join(most)} and {last}" if most else last


def ratio(number: float | None) -> str:
    """W2/bound, with the digits that tell it from 1."""
    if number is None:
        return "inf"
    closeness = -math.floor(math.log10(abs(1 - number))) if number != 1 else 0
    return f"{number:.{min(15, max(3, closeness + 1 + (number > 1)))}g}"


def family(result: Record) -> str:
    kind: str = result["case"]["target"]["kind"]
    return "gaussian" if kind == "mixture" and result["summary"]["modes"] == 1 else kind


def described_target(result: Record) -> str:
    kind, summary = family(result), result["summary"]
    names = {
        "gaussian": "a Gaussian",
        "mixture": f"a mixture of {summary['modes']:,} Gaussians",
        "data": f"a smoothed data set of {counted(summary['modes'], 'point')}",
    }
    name = names.get(kind, f"the target {result['case']['target'].get('spec', f'“{kind}”')}")
    return f"{name} in {counted(summary['dim'], 'dimension')}"


def described(result: Record) -> str:
    """A `check` record's case in one line."""
    case = result["case"]
    sampler, error = case["sampler"], case.get("score_error")
    parts = [
        described_target(result),
        f"{case['schedule']['kind']} schedule",
        f"{counted(sampler['steps'], sampler['scheme'] + ' step')} from T\u00a0=\u00a0{sampler['T']:g}"
        + (f" to {sampler['stop']:g}" if sampler["stop"] else ""),
        f"{error['kind']} score error" if error else "exact score",
    ]
    return ", ".join(parts)
