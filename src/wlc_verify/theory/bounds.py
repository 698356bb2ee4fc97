"""W2 ≤ E0 + E1 + E2 + E_stop, term by term. docs/bound.md has the proof and names the symbols."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wlc_verify.model.case import Case
from wlc_verify.model.schedules import Levels
from wlc_verify.model.schemes import exponential
from wlc_verify.model.targets.family import Regularity
from wlc_verify.model.values import Array
from wlc_verify.theory.quadrature import Steps, integrate_steps
from wlc_verify.theory.regularity import Envelope, amplification, initial_error, times, weak_log_concavity

BOUND_NAMES = ("standard", "sharp")

_L1_TOLERANCE = 5e-4
_E1_TOLERANCE = 2e-3
_PANEL_RATIO = 1.25  # of λ between the ends of a first panel


class Constants(NamedTuple):
    """Those of the three assumptions."""

    alpha0: float
    M0: float
    L0: float
    L1: float
    score_error: float


@dataclass(frozen=True)
class Terms:
    """Initialisation, discretisation, score error and early stopping."""

    E0: float
    E1: float
    E2: float
    E_stop: float

    @property
    def total(self) -> float:
        return self.E0 + self.E1 + self.E2 + self.E_stop

    @property
    def dominant(self) -> str:
        return max(vars(self), key=vars(self).__getitem__)

    def to_dict(self) -> dict[str, float]:
        return vars(self) | {"total": self.total}


class Promise(NamedTuple):
    """What the theory says of one case."""

    constants: Constants
    bounds: dict[str, Terms]
    steepest_step: int  # the step that sets L1


def claimed_regularity(case: Case) -> Regularity:
    """The target's constants, with those that the case claims in their place."""
    own, claim = case.target.constants, case.claim
    L0 = claim.L0 or own.L0
    return Regularity(
        claim.alpha0 or own.alpha0, own.M0 if claim.M0 is None else claim.M0, L0, min(own.U0, L0)
    )


@np.errstate(all="ignore")
def promise(case: Case) -> Promise:
    """Both bounds at once, because they share their quadrature nodes."""
    target, schedule, grid = case.target, case.schedule, case.grid
    constants = claimed_regularity(case)
    offset = float(np.linalg.norm(target.own_mean))
    second_moment = target.variance + offset**2
    start, before, end = (grid.levels.at(index) for index in (0, slice(None, -1), -1))

    def envelopes(levels: Levels) -> tuple[Envelope, Envelope]:
        """`standard` takes the assumptions as stated; `sharp` takes U0 and moves with the mean."""
        alpha, M = weak_log_concavity(constants, levels)
        kappa, drift = alpha - M, initial_error(constants, np.sqrt(second_moment), levels, start)
        return (
            Envelope.of(target.dim, kappa, constants.L0, second_moment, levels, drift),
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

    rho, w = case.coefficients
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
        integrands, grid.times, _breaks(case, constants), tolerable
    )
    rates = np.where(h > 0, np.maximum(A, B) / h, 0)
    L1 = float(rates.max()) if case.claim.L1 is None else case.claim.L1
    standard_local = times(L1 * h, frozen_time) + times(score_lipschitz, frozen_place)
    if case.sampler.scheme != "exponential":
        exact_rho, exact_w = exponential(grid)
        standard_local += plain.norm(rho - exact_rho, w - exact_w)
        sharp_local += (
            moving.norm(rho - exact_rho, w - exact_w) + abs(rho - exact_rho) * before.scale * offset
        )

    size = case.score_error.size if case.score_error else 0.0
    score_error = size if case.claim.score_error is None else case.claim.score_error
    E0 = float(initial_error(constants, np.sqrt(second_moment), end, start))
    shrinkage = np.expm1(-end.G / 2) * schedule.preserves_variance  # a − 1
    E_stop = float(np.sqrt(shrinkage**2 * second_moment + target.dim * end.noise))

    def terms(P: Array, local: Array) -> Terms:
        E1 = times(P, np.where(np.isnan(local), np.inf, local)).sum()
        return Terms(E0, float(E1), float(times(score_error, times(P, np.abs(w)).sum())), E_stop)

    return Promise(
        Constants(constants.alpha0, constants.M0, constants.L0, L1, score_error),
        {"standard": terms(P_plain, standard_local), "sharp": terms(P_moving, sharp_local)},
        int(rates.argmax()),
    )


def _breaks(case: Case, constants: Regularity) -> Array:
    """Times between which the integrands change little: a geometric ladder of λ from the finest scale."""
    own, start = case.target.constants, case.grid.levels.at(0)
    finest = 0.1 / max(constants.L0 + constants.M0, own.L0 + own.M0, case.schedule.preserves_variance)
    top = np.log(start.noise) - 2 * np.log(start.scale)
    ladder = np.exp(np.arange(np.log(finest), top, np.log(_PANEL_RATIO)))
    return case.schedule.time_at(ladder)  # type: ignore[no-any-return]
