"""A search is cut into fixed units. Jobs and shards only hand them out, so a seed repeats a run."""

import hashlib
import itertools
from collections.abc import Callable
from typing import NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity

from wlc_verify.checks.case import CaseResult, check
from wlc_verify.checks.claims import BoundLike
from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case
from wlc_verify.results import Record
from wlc_verify.searching.recipes import Recipe, load_recipe

UNIT_SIZE = 100

# Hypothesis starts to climb at half of max_examples, and pads its first tenth with the simplest choices.
_MAX_EXAMPLES = 170
_WARM_UP = _MAX_EXAMPLES // 10 + 1
# A unit climbs in one niche, or else all of them would end at the same tight Gaussian.
_NICHES = tuple(itertools.product((True, False), ("E0", "E1", "E2")))


class Unit(NamedTuple):
    recipe: Recipe
    name: str
    number: int
    size: int
    seed: int  # of the run
    bound: BoundLike | None


def case_key(case: Record) -> str:
    """Two cases that differ only in their Monte Carlo seed are one case."""
    return repr({name: part for name, part in case.items() if name != "seed"})


def search_unit(unit: Unit, on_result: Callable[[CaseResult], None]) -> None:
    """Judge `unit.size` distinct cases, or as many as the recipe has."""
    _walk(unit, on_result, lambda case: None)


def shrink(unit: Unit, violation: Record, check_name: str) -> CaseResult:
    """Walk the unit again up to a violation that it found, then let Hypothesis simplify that."""
    wanted, failures = case_key(violation["case"]), list[CaseResult]()

    def fail_on_violation(result: CaseResult) -> None:
        if any(entry.name == check_name and entry.verdict == "violated" for entry in result.checks):
            failures.append(result)
            raise _Violation

    def on_result(result: CaseResult) -> None:
        if case_key(result.case.to_dict()) == wanted:
            fail_on_violation(result)

    def while_shrinking(case: Case) -> bool | None:
        if failures:
            fail_on_violation(check(case, unit.bound))
        return bool(failures)

    try:
        _walk(unit, on_result, while_shrinking)
    except _Violation:
        return failures[-1]  # Hypothesis runs the simplest failure last
    raise BadInput(f"recipe: {unit.name} or the bound did not repeat itself; keep randomness out of both")


class _Violation(Exception):
    pass


class _UnitIsFull(BaseException):
    """Not an Exception, so that Hypothesis stops instead of shrinking."""


def _walk(
    unit: Unit, on_result: Callable[[CaseResult], None], intercept: Callable[[Case], bool | None]
) -> None:
    strategy, scores = load_recipe(unit.recipe), dict[str, float]()
    draws = attempt = 0

    def visit(case: Case) -> None:
        nonlocal draws
        if not isinstance(case, Case):
            raise BadInput(f"recipe: {unit.name} drew a {type(case).__name__}; it must draw cases")
        draws += 1
        # Every unit would begin with the same simple cases, so only the first judges them.
        if intercept(case) or (draws <= _WARM_UP and (unit.number or attempt)):
            return
        key = case_key(case.to_dict() | ({"claim": None} if unit.bound else {}))
        if key not in scores:
            result = check(case, unit.bound)
            scores[key] = _score(result, *_NICHES[unit.number % len(_NICHES)])
            on_result(result)
            if len(scores) == unit.size:
                raise _UnitIsFull
        hypothesis.target(scores[key], label="W2/bound")

    settings = hypothesis.settings(
        max_examples=_MAX_EXAMPLES,
        phases=(Phase.generate, Phase.target, Phase.shrink),
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        print_blob=False,
        backend="hypothesis",
    )
    for attempt in itertools.count():
        known, draws = len(scores), 0
        digest = hashlib.sha256(f"{unit.seed} {unit.name} {unit.number} {attempt}".encode()).digest()
        try:
            hypothesis.seed(int.from_bytes(digest))(settings(hypothesis.given(strategy)(visit)))()
        except _UnitIsFull:
            return
        if len(scores) == known:
            return


def _score(result: CaseResult, several_modes: bool, term: str) -> float:
    """W2/bound, to three digits so that rounding noise cannot change the run."""
    if result.verdict == "undecided":  # climbing here would only find more cases without evidence
        return 0.0
    in_niche = result.dominant == term and (result.case.target.constants.M0 > 0) == several_modes
    tightness = min(result.tightness, 1e6) * (0.01 if result.verdict == "vacuous" else 1)
    return float(f"{tightness if in_niche else tightness / 100:.3g}")
