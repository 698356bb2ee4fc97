"""`wlc.plan`: the T, steps and 𝓔 that guarantee W2 ≤ ε."""

import math
from numbers import Real

from wlc_verify.checks.case import bound as bound_terms
from wlc_verify.checks.case import check
from wlc_verify.checks.plan.curves import plan_curves
from wlc_verify.checks.plan.measured import affordable_steps, measured_steps
from wlc_verify.checks.plan.optimum import NoPlan, Optimum, Planner
from wlc_verify.checks.plan.problem import filled, load_problem, rivals
from wlc_verify.checks.plan.result import PlanResult, SchedulePlan
from wlc_verify.checks.plan.story import in_steps
from wlc_verify.errors import BadInput
from wlc_verify.listeners import announced
from wlc_verify.model.case import Case
from wlc_verify.model.case_files import CaseLike
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Check, Verdict
from wlc_verify.theory.bounds import BOUND_NAMES, claimed_regularity
from wlc_verify.theory.factored import factors_apply
from wlc_verify.theory.outlook import Outlook

_EPS_RANGE = (1e-100, 1e100)
_PREMISE_STEPS = 64  # of the case on which the premises of a long plan are checked


@announced
def plan(
    case: CaseLike,
    eps: float,
    bound: str | None = None,
    *,
    score_share: float = 0.1,
    compare: bool = False,
    allow: Allow = (),
) -> PlanResult:
    """The fewest steps, with their T and the largest 𝓔, for which a built-in bound is at most `eps`.

    `bound` defaults to the one that the case claims, or else the tightest that applies. The score error
    gets at least `score_share` of `eps`. With `compare`, or if the case has no schedule, a schedule of
    each kind is planned too. `allow` lists the SPECs that the case may import.
    """
    if not _is_number(eps) or not _EPS_RANGE[0] <= eps <= _EPS_RANGE[1]:
        raise BadInput(
            f"eps: {eps!r} is no W2 to reach; give a positive number from 1e-100 to 1e100, such as 0.05"
        )
    if not _is_number(score_share) or not 0 <= score_share < 1:
        raise BadInput(f"score_share: {score_share!r} is no share of eps; give a number from 0 to below 1")
    problem, has_schedule = load_problem(case, allow)
    problem, name = _with_bound(problem, bound)
    problems = rivals(problem) if compare or not has_schedule else [problem]
    planners = [Planner(Outlook(each, name), float(eps), float(score_share)) for each in problems]
    plans = list(map(_solved, planners))
    counts = [each.found.steps if isinstance(each.found, Optimum) else math.inf for each in plans]
    kinds = [each.schedule.kind for each in problems]
    chosen = kinds.index(problem.schedule.kind) if has_schedule else counts.index(min(counts))

    best = plans[chosen].found
    curves = plan_curves(planners[chosen], best) if isinstance(best, Optimum) else None
    compared = plans if len(plans) > 1 else []
    return PlanResult(name, score_share, plans[chosen], compared, curves, *_judged(plans[chosen], name))


def _is_number(number: object) -> bool:
    return isinstance(number, Real) and not isinstance(number, bool)


def _with_bound(problem: Case, bound: str | None) -> tuple[Case, str]:
    """The bound to plan by, and the case without a claim to any other."""
    claimed = problem.claim.bound
    if bound is None:
        tightest = "factored" if factors_apply(problem.target, claimed_regularity(problem)) else "sharp"
        bound = claimed if claimed and claimed in BOUND_NAMES else tightest
    if not isinstance(bound, str) or ":" in bound:
        raise BadInput(
            f"bound: a plan needs the terms of a built-in bound; use one of {', '.join(BOUND_NAMES)}"
        )
    bound_terms(problem, bound)  # refuses one that is unknown or does not apply
    return problem.claiming(bound=bound if claimed else None), bound


def _solved(planner: Planner) -> SchedulePlan:
    problem, eps = planner.outlook.case, planner.eps
    try:
        best = planner.optimum()
    except NoPlan as refusal:
        # The stretch is the worst case of few points, so the sampler may well do without the guarantee.
        unstretched = Planner(Outlook(problem.claiming(M0=0.0), "sharp"), eps, 0.0)
        T = unstretched.horizon(unstretched.room / 10) if refusal.overflows else None
        return SchedulePlan(
            problem, eps, refusal, T, None if T is None else measured_steps(problem, eps, T, 0.0, None)
        )
    return SchedulePlan(
        problem, eps, best, best.T, measured_steps(problem, eps, best.T, best.score_error, best.steps)
    )


def _judged(solved: SchedulePlan, name: str) -> tuple[Verdict, str, list[Check]]:
    """A plan is checked in full where that is quick, and otherwise on its premises alone."""
    best, eps, spread = solved.found, solved.eps, solved.problem.target.spread
    if isinstance(best, NoPlan):
        return (
            "vacuous" if best.overflows else "undecided",
            f"no plan reaches W2 ≤ {eps:g}: {best.reason}",
            [],
        )
    case = solved.case
    # A claimed L1 can only be tested on the planned grid.
    in_full = case is not None and (best.steps <= affordable_steps(case) or case.claim.L1 is not None)
    tried = check(
        case if case and in_full else filled(solved.problem, best.T, _PREMISE_STEPS, best.score_error)
    )
    checks = [each for each in tried.checks if in_full or each.name not in BOUND_NAMES]
    if broken := next((each for each in checks if each.verdict == "violated"), None):
        return "violated", f"the plan is void, because {broken.name} fails: {broken.message}", checks
    offer = (
        f"the {name} bound is within {eps:g} for {in_steps(best.steps, case is None)} of "
        f"{solved.problem.schedule.kind} from T = {best.T:g}, with 𝓔 ≤ {best.score_error:.4g}"
    )
    if estimated := sorted(solved.problem.target.estimated):
        offer += f" ({', '.join(estimated)} estimated, not proved)"
    if case is None:
        hint = "; a sampler.grid_power above 1 may need far fewer" * (solved.problem.sampler.grid_power <= 1)
        return "undecided", f"an estimate, since {best.reason}: {offer}{hint}", checks
    if best.terms.total > spread:
        return "vacuous", f"{offer}; but a constant sampler has W2 = {spread:.4g}, so lower eps", checks
    if in_full and not tried.w2.upper <= eps:
        return "undecided", f"{offer}; but measuring shows only that W2 ≤ {tried.w2.upper:.4g}", checks
    return "holds", offer, checks
