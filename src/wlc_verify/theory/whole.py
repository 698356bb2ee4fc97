"""`standard` and `sharp`, which take the target as a whole. docs/bound.md names the symbols."""

import math
from typing import NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.schemes import Grid, exponential
from wlc_verify.model.targets.family import Family, Regularity
from wlc_verify.model.values import Array
from wlc_verify.theory.quadrature import Steps, integrate_steps
from wlc_verify.theory.regularity import Envelope, amplification, initial_error, times, weak_log_concavity
from wlc_verify.theory.stepping import Stepping

_L1_TOLERANCE = 5e-4
_E1_TOLERANCE = 2e-3
_PANEL_RATIO = 1.25  # of λ between the ends of a first panel


class Sums(NamedTuple):
    """What a bound adds up over the steps."""

    E1: float
    gain: float  # E2/𝓔


class Whole(NamedTuple):
    standard: Sums
    sharp: Sums
    L1: float
    steepest_step: int


def second_moment(target: Family) -> float:
    return target.variance + float(target.own_mean @ target.own_mean)


def finest_noise(target: Family, constants: Regularity, preserves_variance: bool) -> float:
    """The λ below which the noise has changed no feature of the target, nor the scale a."""
    own = target.constants
    return 0.1 / max(constants.L0 + constants.M0, own.L0 + own.M0, preserves_variance)


def score_gain(P: Array, w: Array) -> float:
    return float(times(P, np.abs(w)).sum())


def whole_sums(target: Family, constants: Regularity, stepping: Stepping, L1: float | None = None) -> Whole:
    """Both bounds at once, because they share their quadrature nodes. `L1` replaces the target's own."""
    grid, scheme, rho, w, merged = stepping
    schedule, moment = grid.schedule, second_moment(target)
    start, before = grid.levels.at(0), grid.levels.at(slice(None, -1))

    def envelopes(levels: Levels) -> tuple[Envelope, Envelope]:
        """`standard` takes the assumptions as stated; `sharp` takes U0 and moves with the mean."""
        alpha, M = weak_log_concavity(constants, levels)
        kappa, drift = alpha - M, initial_error(constants, math.sqrt(moment), levels, start)
        return (
            Envelope.of(target.dim, kappa, constants.L0, moment, levels, drift),
            Envelope.of(target.dim, kappa, constants.U0, target.variance, levels, drift),
        )

    def integrands(t: Array, step: Steps) -> Array:
        levels = schedule.levels(t)
        A, B, B_centred = target.time_rates(levels)
        plain, moving = envelopes(levels)
        half_g2 = levels.g2 / 2
        omega = schedule.score_weight(np.maximum(levels.G - grid.levels.G[step + 1], 0))
        W = half_g2 * grid.levels.scale[step + 1] / levels.scale
        score_speed = A * moving.size() + B_centred + moving.lipschitz(0, 1) * moving.norm(levels.f, half_g2)
        return np.array(
            [A, B, W * (1 + plain.size()), omega * plain.norm(levels.f, half_g2), omega * score_speed]
        )

    plain, moving = envelopes(before)
    P_plain, P_moving = amplification(plain.lipschitz(rho, w)), amplification(moving.lipschitz(rho, w))
    h, score_lipschitz = grid.widths, plain.lipschitz(0, 1)
    importance = np.array([P_plain * h, P_plain * score_lipschitz, P_moving])

    def tolerable(integrals: Array) -> Array:
        """An error matters where it could move L1, or is a visible part of E1."""
        rates, parts = integrals[:2], integrals[2:]
        room = (1 + _L1_TOLERANCE) * np.fmax.reduce(rates / h, axis=None) * h - rates
        typical = (importance * parts).sum(axis=1, keepdims=True) / (importance * min(len(h), 16))
        return np.concatenate([room, _E1_TOLERANCE * np.fmax(parts, typical)])

    A, B, frozen_time, frozen_place, sharp_local = integrate_steps(
        integrands, grid.times, _breaks(target, constants, grid), tolerable
    )
    rates = np.where(h > 0, np.maximum(A, B) / h, 0)
    L1 = float(rates.max()) if L1 is None else L1
    standard_local = times(L1 * h, frozen_time) + times(score_lipschitz, frozen_place)
    if scheme != "exponential":
        exact_rho, exact_w = exponential(grid)
        standard_local += plain.norm(rho - exact_rho, w - exact_w)
        sharp_local += moving.norm(rho - exact_rho, w - exact_w)
        sharp_local += abs(rho - exact_rho) * before.scale * np.linalg.norm(target.own_mean)

    def sums(P: Array, local: Array) -> Sums:
        return Sums(float(times(P, np.fmin(local / merged, np.inf)).sum()), score_gain(P, w))

    return Whole(sums(P_plain, standard_local), sums(P_moving, sharp_local), L1, int(rates.argmax()))


def _breaks(target: Family, constants: Regularity, grid: Grid) -> Array:
    """Times between which the integrands change little: a geometric ladder of λ from the finest scale."""
    finest = finest_noise(target, constants, grid.schedule.preserves_variance)
    top = np.log(grid.levels.noise[0]) - 2 * np.log(grid.levels.scale[0])
    ladder = np.exp(np.arange(np.log(finest), top, np.log(_PANEL_RATIO)))
    return grid.schedule.time_at(ladder)  # type: ignore[no-any-return]
