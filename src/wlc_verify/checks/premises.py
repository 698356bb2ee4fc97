"""The three assumptions, checked numerically on one case."""

from wlc_verify.checks.score_size import judge_score_error
from wlc_verify.flow.sampling import Run
from wlc_verify.measure.margins import Margin, Probes
from wlc_verify.model.case import Case
from wlc_verify.model.curvature.terrain import MAX_DIM
from wlc_verify.results import Check
from wlc_verify.theory.bounds import Promise

# Each check, and the constants that it tests.
PREMISES = {
    "weak_log_concavity": ("alpha0", "M0"),
    "smoothness": ("L0",),
    "time_lipschitz": ("L1",),
    "score_error": ("score_error",),
}


def check_premises(case: Case, promised: Promise, run: Run) -> list[Check]:
    alpha0, M0, L0, L1, score_error = promised.constants
    probes = Probes(case.target, case.seed)
    in_time = probes.in_time(case, L1, promised.steepest_step)
    return [
        *_in_space(case, probes, alpha0, M0, L0),
        _judge("time_lipschitz", in_time, "|s_t(x) − s_τ(x)|/h(1 + |x|)", "L₁"),
        judge_score_error(case, run, score_error),
    ]


def _in_space(case: Case, probes: Probes, alpha0: float, M0: float, L0: float) -> list[Check]:
    """A family knows where its own constants are tight. For anything else, the optimiser looks."""
    target = case.target
    if all(part.kind != "custom" for part in target.factors or (target,)):
        concavity, smoothness = probes.in_space(alpha0, M0, L0)
        own = target.constants
        if (
            (alpha0 <= own.alpha0 and M0 >= own.M0 and L0 >= own.L0)
            or min(concavity.room, smoothness.room) < 0
            or target.dim > MAX_DIM
        ):
            return [
                _judge("weak_log_concavity", concavity, "⟨s(x) − s(y), x − y⟩/r²", "f_M(r)/r − α₀"),
                _judge("smoothness", smoothness, "|s(x) − s(y)|/r", "L₀"),
            ]
    from wlc_verify.checks.assumptions import judge_constants  # most cases do without its imports

    return [finding.check for finding in judge_constants(target, alpha0, M0, L0)]


def _judge(name: str, margin: Margin, found: str, allowed: str) -> Check:
    message = f"{found} reaches {margin.found:.6g} where {allowed} = {margin.allowed:.6g}"
    if margin.room < 0:
        return Check(name, "violated", message, margin.room, margin.place)
    return Check(name, "holds" if margin.room >= 0 else "undecided", message, margin.room)
