"""The three assumptions, checked numerically on one case."""

import math

from wlc_verify.flow.sampling import Run
from wlc_verify.measure.margins import Margin, Probes, score_error_size
from wlc_verify.model.case import Case
from wlc_verify.results import Check
from wlc_verify.theory.bounds import Promise


def check_premises(case: Case, promised: Promise, run: Run) -> list[Check]:
    alpha0, M0, L0, L1, score_error = promised.constants
    probes = Probes(case.target, case.seed)
    concavity, smoothness = probes.in_space(alpha0, M0, L0)
    in_time = probes.in_time(case, L1, promised.steepest_step)
    return [
        _judge("weak_log_concavity", concavity, "⟨s(x) − s(y), x − y⟩/r²", "f_M(r)/r − α₀"),
        _judge("smoothness", smoothness, "|s(x) − s(y)|/r", "L₀"),
        _judge("time_lipschitz", in_time, "|s_t(x) − s_τ(x)|/h(1 + |x|)", "L₁"),
        _judge_score_error(case, run, score_error),
    ]


def _judge(name: str, margin: Margin, found: str, allowed: str) -> Check:
    message = f"{found} reaches {margin.found:.6g} where {allowed} = {margin.allowed:.6g}"
    if margin.room < 0:
        return Check(name, "violated", message, margin.room, margin.place)
    return Check(name, "holds" if margin.room >= 0 else "undecided", message, margin.room)


def _judge_score_error(case: Case, run: Run, claimed: float) -> Check:
    size = score_error_size(run)
    if not math.isfinite(size.upper):
        return Check("score_error", "undecided", "the sampler's iterates overflow")
    message = f"‖s_θ − s‖ reaches {size.value:.6g} where 𝓔 = {claimed:.6g}"
    allowed = claimed * (1 + 1e-9)  # a sum of squares is rounded
    if size.lower > allowed:
        witness = {"step": size.step + 1, "t": case.grid.times[size.step], "size": size.value}
        return Check("score_error", "violated", message, allowed - size.lower, witness)
    return Check(
        "score_error", "holds" if size.value <= allowed else "undecided", message, allowed - size.value
    )
