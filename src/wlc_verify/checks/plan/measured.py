"""The count at which the measured W2 first reaches ε: what the sampler needs, without a guarantee."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from wlc_verify.checks.counts import fewest_steps
from wlc_verify.checks.plan.problem import filled
from wlc_verify.flow.score_errors import is_affine
from wlc_verify.measure.w2 import measurements
from wlc_verify.model.case import Case

_STEPS = 4_000  # that a small target runs in about a tenth of a second
_SCANNED = 12  # counts tried one by one, because among them W2 rises as well as falls
_SLACK = 0.01
_NEAR = 1.25  # a sampled W2 within this factor of ε is measured again on more points


class Measured(NamedTuple):
    steps: int | None
    estimate: bool
    method: str
    curve: dict[int, float]


def affordable_steps(case: Case) -> int:
    """How many steps of this case can be measured while the user waits."""
    target = case.target
    few_points = target.gaussian_variances is not None and is_affine(case)
    return max(64, round(_STEPS / (1 + target.dim * target.modes / (3000 if few_points else 16))))


@np.errstate(all="ignore")
def measured_steps(case: Case, eps: float, T: float, size: float, planned: int | None) -> Measured:
    """At the given T and 𝓔. Past the affordable counts, W2 is extrapolated as a power of the steps."""
    curve: dict[int, float] = {}
    method = ""

    @cache
    def w2(steps: int) -> float:
        nonlocal method
        looks = (look.w2 for look in measurements(filled(case, T, steps, size)))
        interval = next(looks)
        if interval.lower <= eps < interval.upper and eps / _NEAR < interval.value < eps * _NEAR:
            interval = next(looks, interval)
        curve[steps], method = interval.value, interval.method
        return interval.value

    limit = min(affordable_steps(filled(case, T, 1, size)), planned or _STEPS)
    steps = next((count for count in range(1, min(limit, _SCANNED) + 1) if w2(count) <= eps), None)
    if steps is None and limit > _SCANNED:
        steps = fewest_steps(w2, eps, _SCANNED, limit, slack=_SLACK, leap=3)
    curve = dict(sorted(curve.items()))
    if steps is not None or limit == planned:
        return Measured(steps, False, method, curve)
    earlier = max(count for count in curve if count <= limit / 2)
    order = float(np.log(curve[earlier] / curve[limit]) / np.log(limit / earlier))
    if not 0.2 < order < math.inf:  # W2 has hardly begun to fall, or has met a floor
        return Measured(None, True, method, curve)
    steps = math.ceil(float(f"{limit * min(curve[limit] / eps, 1e20) ** (1 / order):.2g}"))
    return Measured(max(limit + 1, min(steps, planned or steps)), True, method, curve)
