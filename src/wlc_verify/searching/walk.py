"""One unit under Hypothesis: draw cases, climb towards tight ones, and shrink a violation."""

import hashlib
import itertools
from collections.abc import Callable

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity

from wlc_verify.checks.case import CaseResult, check
from wlc_verify.checks.claims import BoundDoesNotApply
from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case
from wlc_verify.model.case_files import case_toml
from wlc_verify.results import Record
from wlc_verify.searching.recipes import load_recipe
from wlc_verify.searching.units import Unit

# Hypothesis starts to climb at half of max_examples, and pads its first tenth with the simplest choices.
_EXAMPLES_PER_CASE = 1.5
# A unit climbs in one niche (several modes?, dominant term), or all would end at the same tight Gaussian.
_NICHES = tuple(itertools.product((True, False, True), ("E0", "E1", "E2")))
SETTINGS = hypothesis.settings(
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


class StopWalk(BaseException):
    """Ends a walk at once. It is no Exception, so Hypothesis does not shrink it."""


class _Violation(Exception):
    pass


def search_unit(unit: Unit, on_result: Callable[[CaseResult], None]) -> None:
    """Judge `unit.size` distinct cases, or as many as the recipe has."""
    _walk(unit, on_result, lambda case: False)


def shrink(unit: Unit, violating_case: Record, check_name: str) -> CaseResult:
    """Walk the unit again up to a violation that it found, then let Hypothesis simplify that."""
    failures: list[CaseResult] = []

    def fail_on_violation(result: CaseResult) -> None:
        if any(entry.name == check_name and entry.verdict == "violated" for entry in result.checks):
            failures.append(result)
            raise _Violation

    def on_result(result: CaseResult) -> None:
        if result.case.to_dict() == violating_case:
            fail_on_violation(result)

    def while_shrinking(case: Case) -> bool:
        if failures and (result := _judge(case, unit)):
            fail_on_violation(result)
        return bool(failures)

    try:
        _walk(unit, on_result, while_shrinking)
    except _Violation:
        return failures[-1]  # Hypothesis runs the simplest failure last
    raise RuntimeError(
        f"the recipe {unit.name} or the bound did not repeat itself; keep randomness out of both"
    )


def _walk(unit: Unit, on_result: Callable[[CaseResult], None], intercept: Callable[[Case], bool]) -> None:
    strategy, scores = load_recipe(unit.recipe), dict[str, float]()
    examples = int(_EXAMPLES_PER_CASE * unit.size) + 10
    draws = attempt = 0

    def visit(case: Case) -> None:
        nonlocal draws
        if not isinstance(case, Case):
            raise StopWalk from BadInput(
                f"recipe: {unit.name} drew a {type(case).__name__}; it must draw cases"
            )
        draws += 1
        if intercept(case):
            return
        key = repr(case.to_dict() | {"seed": None})
        # Every unit would begin with the same simple cases, so only the first judges them.
        warming_up = draws <= examples // 10 + 1 and (unit.number or attempt)
        if key not in scores and not warming_up and (result := _judge(case, unit)):
            scores[key] = _score(result, *_NICHES[unit.number % len(_NICHES)])
            on_result(result)
            if len(scores) == unit.size:
                raise StopWalk
        hypothesis.target(scores.get(key, 0.0), label="W2/bound")

    settings = hypothesis.settings(SETTINGS, max_examples=examples)
    for attempt in itertools.count():
        known, draws = len(scores), 0
        digest = hashlib.sha256(f"{unit.seed} {unit.name} {unit.number} {attempt}".encode()).digest()
        try:
            hypothesis.seed(int.from_bytes(digest))(settings(hypothesis.given(strategy)(visit)))()
        except StopWalk as stop:
            if stop.__cause__:
                raise stop.__cause__ from None
            return
        if len(scores) == known:
            return


def _judge(case: Case, unit: Unit) -> CaseResult | None:
    try:
        return check(case, unit.bound)
    except BoundDoesNotApply:
        return None
    except (Exception, SystemExit) as error:
        error.add_note(f"It was raised on this case:\n{case_toml(case.to_dict())}")
        raise StopWalk from error


def _score(result: CaseResult, several_modes: bool, term: str) -> float:
    """W2 over the claimed bound or `sharp`, to three digits so that rounding noise cannot change the run."""
    if result.verdict == "undecided":  # climbing here would only find more cases without evidence
        return 0.0
    sharp, target = result.bounds["sharp"], result.case.target
    total = result.deciding_total if result.case.claim.bound else sharp.total
    tightness = min(result.w2.value / total, 1e6) if total else 1e6
    in_niche = sharp.dominant == term and (target.constants.M0 > 0) == several_modes
    weight = (1 if in_niche else 0.01) * (1e-4 if total > target.spread else 1)
    return float(f"{tightness * weight:.3g}")
