"""𝓔 = max_k ‖s_θ − s‖ along the sampler's own iterates, with confidence limits."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from wlc_verify.flow.sampling import run_sampler
from wlc_verify.measure.w2.interval import FALSE_ALARM_RATE, MISS_RATE
from wlc_verify.model.case import Case
from wlc_verify.model.score_errors import Model
from wlc_verify.model.values import EPS, Array

# A model is worst in the tails and at the centre, which a plain sample seldom visits. So the noise is drawn
# in shells: the mass outside each one's inner and outer edge, and its share of the points.
_SHELLS = ((1.0, 0.995, 0.05), (0.995, 0.03, 0.65), (0.03, 5e-4, 0.2), (5e-4, 1e-9, 0.1))
_POINT_RANGE = (320, 4096)
_WORK = 5e7  # points × steps × (dimension + modes)
_FINER = (8, 64)  # times as many points
_MAX_WORK = 1e9
_MAX_NUMBERS = 2**22  # points × (dimension + modes)
_MODERATE = 1e15
_ROUNDINGS = 64


class ScoreErrorSize(NamedTuple):
    """`step` counts from 0. It is where the error is greatest, or first fails to be finite."""

    value: float
    lower: float
    upper: float
    step: int
    rounding: float = 0.0  # how far two ways to compute the exact score may differ

    def settles(self, claimed: float) -> bool:
        return not self.lower <= claimed + self.rounding < self.upper < math.inf


def score_error_size(case: Case) -> ScoreErrorSize:
    """From more points while a claimed 𝓔 lies between the limits, as far as work and memory allow."""
    steps, width, claimed = case.sampler.steps, case.target.dim + case.target.modes, case.claim.score_error
    points = float(np.clip(_WORK / (steps * width), *_POINT_RANGE))
    rng = np.random.default_rng([case.seed, 5])
    size = _estimate(case, points, rng)
    for finer in _FINER:
        is_affordable = finer * points * width <= min(_MAX_NUMBERS, _MAX_WORK / steps)
        if claimed is not None and not size.settles(claimed) and is_affordable:
            size = _estimate(case, finer * points, rng)
    return size


@np.errstate(all="ignore")
def _estimate(case: Case, total: float, rng: np.random.Generator) -> ScoreErrorSize:
    dim, steps = case.target.dim, case.sampler.steps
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
    return ScoreErrorSize(value, lower, upper, int(squares.argmax()), _rounding(case, sizes))


def _rounding(case: Case, sizes: Array) -> float:
    """A synthetic error is added to the exact score, so only a model's is a difference of two."""
    if not isinstance(case.score_error, Model):
        return 0.0
    target, levels = case.target, case.grid.levels.at(slice(None, -1))
    stiffness = 1 / (levels.scale**2 / target.constants.U0 + levels.noise)
    reach = sizes + levels.scale * (np.linalg.norm(target.own_mean) + target.diameter)
    return _ROUNDINGS * EPS * float((stiffness * reach).max())
