"""𝓔 = max_k ‖s_θ − s‖ along the sampler's own iterates, with confidence limits."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from wlc_verify.flow.sampling import run_sampler
from wlc_verify.measure.w2.interval import FALSE_ALARM_RATE, MISS_RATE
from wlc_verify.model.case import Case

# A model is worst in the tails, which a plain sample seldom visits. So the noise is drawn in shells: the
# mass outside each one's inner and outer edge, and its share of the points.
_SHELLS = ((1.0, 0.03, 0.7), (0.03, 5e-4, 0.2), (5e-4, 1e-9, 0.1))
_POINT_RANGE = (320, 4096)
_WORK = 5e7  # points × steps × (dimension + modes)
_MODERATE = 1e15


class ScoreErrorSize(NamedTuple):
    """`step` counts from 0. It is where the error is greatest, or first fails to be finite."""

    value: float
    lower: float
    upper: float
    step: int


@np.errstate(all="ignore")
def score_error_size(case: Case) -> ScoreErrorSize:
    dim, steps, rng = case.target.dim, case.sampler.steps, np.random.default_rng([case.seed, 5])
    total = np.clip(_WORK / (steps * (dim + case.target.modes)), *_POINT_RANGE)
    squares, variance, unseen, sizes = np.zeros((4, steps))
    for inner, outer, share in _SHELLS:
        points = int(share * total)
        normal = rng.standard_normal((dim, points))
        normal *= np.sqrt(chdtri(dim, rng.uniform(outer, inner, points)) / (normal * normal).sum(axis=0))
        run, mass = run_sampler(case, normal), inner - outer
        squares += mass * run.error_squares
        variance += mass**2 * np.maximum(run.error_fourths - run.error_squares**2, 0) / (points - 1)
        unseen += mass * run.error_squares / points
        sizes = np.maximum(sizes, run.sizes[:-1])
    if not np.isfinite(squares + variance).all():
        step = int(np.isfinite(squares + variance).argmin())
        # With iterates of a moderate size, the fault is the model's and no overflow.
        return ScoreErrorSize(math.inf, math.inf if sizes[step] < _MODERATE else 0.0, math.inf, step)

    noise, rate = np.sqrt(variance), FALSE_ALARM_RATE / steps
    # A light region where the error is 0 may have been missed.
    lower = (squares + ndtri(rate) * noise + math.log(rate) * unseen).max()
    # On the log scale, because a mean of squares is skewed to the right. Only the limit at the true
    # maximum has to hold, so the steps need no share of the miss rate each.
    upper = (squares * np.exp(-ndtri(MISS_RATE) * noise / np.maximum(squares, 1e-300))).max() * (1 + 1e-8)
    value, lower, upper = np.sqrt([squares.max(), max(lower, 0), upper]).tolist()
    return ScoreErrorSize(value, lower, upper, int(squares.argmax()))
