"""The target's convexity: at time 0 against the tanh curve, and along the forward process."""

import math

import numpy as np

from wlc_verify.model.case import Case
from wlc_verify.model.values import EPS, Array
from wlc_verify.results import Record
from wlc_verify.theory.bounds import claimed_regularity
from wlc_verify.theory.regularity import regime_shift, weak_log_concavity

_RADII = 48
_TIMES = 80
_MAX_LINES = 32
_MAX_NUMBERS = 2**20  # points × max(dimension, modes) in one call of the score
_SLIDES = np.array([0.0, 0.5, -0.5, 1.5, -1.5])  # of a pair along its line, in deviations of the target


def convexity_profile(case: Case, witness: Record | None) -> Record:
    """The least −⟨s(x) − s(y), x − y⟩/r² found among pairs r apart, and α₀ − f_M(r)/r, which is below it."""
    target = case.target
    alpha0, M0, L0, _ = claimed_regularity(case)
    centres, directions = (lines[:_MAX_LINES] for lines in target.tight_lines())
    reach = float(np.linalg.norm(target.own_mean)) + target.diameter + target.spread
    finest = 0.1 / math.sqrt(M0 + L0 if math.isfinite(M0 + L0) else alpha0)
    finest = max(finest, 1e6 * EPS * reach)  # nearer pairs differ by rounding
    r = np.geomspace(finest, max(100 * finest, 10 * (target.diameter + 1 / math.sqrt(alpha0))), _RADII)
    if witness and "y" in witness:
        x, y = (target.to_own(np.array(witness[end], float)) for end in "xy")
        apart = np.linalg.norm(x - y)
        centres, directions = np.vstack([(x + y) / 2, centres]), np.vstack([(x - y) / apart, directions])
        r = np.sort(np.append(r, apart))

    slid = centres + _SLIDES[:, None, None] * directions * math.sqrt(target.variance / target.dim)
    lines = max(2, _MAX_NUMBERS // (2 * len(r) * max(target.dim, target.modes)))
    middle = slid.reshape(-1, target.dim)[:lines].T[..., None]
    along = np.tile(directions, (len(_SLIDES), 1))[:lines].T[..., None]
    score = target.scores(np.ones(1), np.zeros(1))

    def score_at(offset: Array) -> Array:
        points = middle + along * offset
        return score(0, points.reshape(target.dim, -1)).reshape(points.shape)

    convexity = ((score_at(-r / 2) - score_at(r / 2)) * along).sum(axis=0) / r
    allowed = alpha0 - 2 * math.sqrt(M0) * np.tanh(math.sqrt(M0) * r / 2) / r
    return {"r": r, "convexity": convexity.min(axis=0), "allowed": allowed}


def regime(case: Case) -> Record:
    """α(t) − M(t) up to T, and the time after which it is positive."""
    constants, schedule, T = claimed_regularity(case), case.schedule, case.sampler.T
    shift = float(schedule.time_at(np.float64(regime_shift(constants))))
    onset = float(schedule.time_at(np.float64(0.02 / constants.alpha0)))
    first = min(time for time in (T / 100, onset, shift / 10) if time > 0)
    t = np.geomspace(first, T, _TIMES)
    alpha, M = weak_log_concavity(constants, schedule.levels(t))
    return {"t": t, "kappa": alpha - M, "shift": shift}
