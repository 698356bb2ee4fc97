"""`standard` and `sharp`, which take the target as a whole. docs/bound.md names the symbols."""

import math
from typing import NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.schemes import Grid, exponential
from wlc_verify.model.targets.family import Family, Regularity
from wlc_verify.model.values import Array
from wlc_verify.theory.narrow import integrate_narrow_steps
from wlc_verify.theory.quadrature import Steps, integrate_steps
from wlc_verify.theory.regularity import Envelope, amplification, initial_error, times, weak_log_concavity
from wlc_verify.theory.stepping import Stepping

_L1_TOLERANCE = 5e-4
_E1_TOLERANCE = 2e-3
_MANY_STEPS = 2_000  # below this, few are narrow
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


def carried(constants: Regularity, stepping: Stepping, stretch: Array) -> Array:
    """P_k from γ_k. Merged steps depart from the exact flow's stretch by 1/m of what one step would."""
    if stepping.is_forecast:
        before, after = stepping.grid.levels.at(slice(None, -1)), stepping.grid.levels.at(slice(1, None))
        of_flow = initial_error(constants, 1.0, after, before) / before.scale
        stretch = of_flow * (stretch / of_flow) ** (1 / stepping.merged)
    return amplification(stretch)


def score_gain(P: Array, w: Array) -> Array:
    return times(P, np.abs(w)).sum(axis=-1)  # type: ignore[no-any-return]


def whole_sums(target: Family, constants: Regularity, stepping: Stepping, L1: float | None = None) -> Whole:
    """Both bounds at once, because they share their quadrature nodes. `L1` replaces the target's own."""
    grid, scheme, rho, w, merged = stepping
    schedule, moment, h = grid.schedule, second_moment(target), grid.widths
    start, before, after = grid.levels.at(0), grid.levels.at(slice(None, -1)), grid.levels.at(slice(1, None))
    # A row for each bound: `standard` takes the assumptions as stated, `sharp` U0 and the centred target.
    stiffness, moments = np.array([[[constants.L0], [constants.U0]], [[moment], [target.variance]]])
    vp = float(schedule.preserves_variance)

    def envelope(levels: Levels) -> Envelope:
        alpha, M = weak_log_concavity(constants, levels)
        drift = initial_error(constants, math.sqrt(moment), levels, start)
        return Envelope.of(target.dim, alpha - M, stiffness, moments, levels, drift)

    def factors(levels: Levels) -> Array:
        """What each integrand has of t alone: A, B, `standard`'s two parts and `sharp`'s one."""
        A, B, B_centred = target.time_rates(levels)
        both, half_g2 = envelope(levels), levels.g2 / 2
        size, speed = both.size(), half_g2 * both.norm(vp, 1.0)
        score_speed = A * size[1] + B_centred + np.maximum(abs(both.kappa), both.Lambda[1]) * speed[1]
        return np.array([A, B, half_g2 / levels.scale * (1 + size[0]), speed[0], score_speed])

    def weigh(rows: Array, levels: Levels, step: Steps) -> Array:
        rows[3:] *= schedule.score_weight(np.maximum(levels.G - after.G[step], 0))  # Ω_k(t)
        return rows

    def integrands(t: Array, step: Steps) -> Array:
        levels = schedule.levels(t)
        return weigh(factors(levels), levels, step)

    both = envelope(before)
    P, score_lipschitz = (
        carried(constants, stepping, both.lipschitz(rho, w)),
        np.maximum(abs(both.kappa), both.Lambda[0]),
    )

    def integrate(chosen: Steps | slice) -> Array:
        P_plain, P_moving = P[:, chosen]
        width, frozen = h[chosen], P_plain * after.scale[chosen]
        importance = np.array([frozen * width, P_plain * score_lipschitz[chosen], P_moving])

        def tolerable(integrals: Array) -> Array:
            """An error matters where it could move L1, or is a visible part of E1."""
            rates, parts = integrals[:2], integrals[2:]
            room = (1 + _L1_TOLERANCE) * np.fmax.reduce(rates / width, axis=None) * width - rates
            typical = (importance * parts).sum(axis=1, keepdims=True) / (importance * min(len(width), 16))
            return np.concatenate([room, _E1_TOLERANCE * np.fmax(parts, typical)])

        return integrate_steps(integrands, grid.times, _breaks(target, constants, grid), tolerable, chosen)

    if len(h) < _MANY_STEPS and not stepping.is_forecast:
        integrals = integrate(slice(None))
    else:
        integrals, good = integrate_narrow_steps(factors, weigh, stepping)
        integrals[:, ~good] = integrate(np.flatnonzero(~good))

    A, B, frozen_time, frozen_place, sharp_local = integrals
    rates = np.where(h > 0, np.maximum(A, B) / h, 0)
    L1 = float(rates.max()) if L1 is None else L1
    standard_local = times(L1 * h * after.scale, frozen_time) + times(score_lipschitz, frozen_place)
    local = np.array([standard_local, sharp_local])
    if scheme != "exponential":
        exact_rho, exact_w = exponential(grid)
        local += both.norm(rho - exact_rho, w - exact_w)
        local[1] += abs(rho - exact_rho) * before.scale * math.sqrt(target.own_mean @ target.own_mean)
    E1 = times(P, np.fmin(local / merged, np.inf)).sum(axis=1)
    standard, sharp = map(Sums, E1.tolist(), score_gain(P, w).tolist())
    return Whole(standard, sharp, L1, int(rates.argmax()))


def _breaks(target: Family, constants: Regularity, grid: Grid) -> Array:
    """Times between which the integrands change little: a geometric ladder of λ from the finest scale."""
    finest = finest_noise(target, constants, grid.schedule.preserves_variance)
    top = np.log(grid.levels.noise[0]) - 2 * np.log(grid.levels.scale[0])
    ladder = np.exp(np.arange(np.log(finest), top, np.log(_PANEL_RATIO)))
    return grid.schedule.time_at(ladder)  # type: ignore[no-any-return]
