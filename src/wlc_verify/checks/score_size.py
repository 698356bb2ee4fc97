"""Assumption 3. A synthetic error has a known size; that of a user's model has to be measured."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from wlc_verify.flow.sampling import Run
from wlc_verify.measure.score_error import ScoreErrorSize, score_error_size
from wlc_verify.model.case import Case
from wlc_verify.model.score_errors import Model, Oscillation
from wlc_verify.model.user_code import called, require_repeatable
from wlc_verify.results import Check, Verdict


def with_score_size(case: Case) -> Case:
    """The case with its score model's size set to the upper confidence limit of 𝓔."""
    if not isinstance(case.score_error, Model):
        return case
    if "score_error_size" not in vars(case):
        model = partial(called, case.score_error.source, "score_error", t=float(case.grid.times[-2]))
        normal = np.random.default_rng(0).standard_normal((7 + (case.target.dim == 7), case.target.dim))
        require_repeatable(model, "score_error", case.target.mean + case.target.spread * normal)
    if case.claim.score_error is not None:
        return case
    size = measured_size(case)
    if case.score_error.size == size.upper:
        return case
    sized = replace(case, score_error=replace(case.score_error, size=size.upper))
    vars(sized)["score_error_size"] = size
    return sized


def measured_size(case: Case) -> ScoreErrorSize:
    """Kept on the case, since it takes a run of the sampler."""
    if "score_error_size" not in vars(case):
        vars(case)["score_error_size"] = score_error_size(case)
    return vars(case)["score_error_size"]  # type: ignore[no-any-return]


def judge_score_error(case: Case, run: Run, claimed: float) -> Check:
    """`run` is the one that W2 was measured on."""
    error = case.score_error
    is_sampled = isinstance(error, Model) or (isinstance(error, Oscillation) and claimed < error.size)
    size = measured_size(case) if is_sampled else _size_on(run)
    t = float(case.grid.times[size.step])
    witness = {"step": size.step + 1, "t": t, "size": size.value}
    if size.lower == math.inf:
        message = f"the score model returns NaN or infinity at t = {t:.6g}, so no 𝓔 is finite"
        return Check("score_error", "violated", message, None, witness)
    if size.upper == math.inf:
        return Check("score_error", "undecided", "the sampler's iterates overflow")
    limit = f" (at most {size.upper:.6g}, with 99.9% confidence)" if is_sampled else ""
    message = f"‖s_θ − s‖ reaches {size.value:.6g}{limit} where 𝓔 = {claimed:.6g}"
    allowed = claimed + size.rounding
    if size.lower > allowed:
        return Check("score_error", "violated", message, allowed - size.lower, witness)
    verdict: Verdict = "holds" if size.upper <= allowed else "undecided"
    return Check("score_error", verdict, message, allowed - size.upper)


def _size_on(run: Run) -> ScoreErrorSize:
    """Where 𝓔 limits the error at every point, any average may refute it, from a random sample or not."""
    seen = math.sqrt(run.error_squares.max())
    if not math.isfinite(seen):
        return ScoreErrorSize(math.inf, 0, math.inf, 0)
    return ScoreErrorSize(seen, seen, seen, int(run.error_squares.argmax()), rounding=1e-9 * seen)
