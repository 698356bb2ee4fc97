"""The fewest steps for which a bound is within ε, with their T and 𝓔."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from functools import cache
from typing import Literal, NamedTuple

from scipy.optimize import minimize_scalar

from wlc_verify.checks.counts import fewest_steps
from wlc_verify.checks.plan.problem import filled
from wlc_verify.model.case import MAX_WORK
from wlc_verify.model.schemes import MAX_STEPS
from wlc_verify.model.values import EPS
from wlc_verify.theory.bounds import Terms
from wlc_verify.theory.outlook import LISTED_STEPS, Outlook
from wlc_verify.theory.regularity import log_stretch
from wlc_verify.theory.rounding import expected_rounding
from wlc_verify.theory.whole import Sums, second_moment

MAX_ESTIMATE = 10**100

# Of what E0 and E1 have between them. The count changes by under 1% from the best to the nearest of these.
_E0_SHARES = (0.003, 0.02, 0.05, 0.1, 0.17, 0.25, 0.35, 0.45, 0.55, 0.67, 0.8, 0.92, 0.99)
_FORECAST_SLACK = 0.01
_EXACT_SLACK = 0.005
_CALIBRATION_STEPS = 5_000
_FEW_STEPS = 8  # among so few, a bound need not fall as steps are added
_FINEST_ERROR = 100 * EPS  # of the size of a sample
_ROUNDING = "rounding in double precision would cost more than eps; raise eps, or centre the target"


class Optimum(NamedTuple):
    status: Literal["guaranteed", "estimate"]
    T: float
    steps: int
    score_error: float
    terms: Terms
    steps_by_T: dict[float, int]
    reason: str = ""


class NoPlan(Exception):
    def __init__(self, reason: str, *, overflows: bool = False) -> None:
        self.reason, self.overflows = reason, overflows


class Planner:
    """E_stop is taken from ε first. 𝓔 gets at least `score_share` of the rest, and E0 and E1 the budget."""

    def __init__(self, outlook: Outlook, eps: float, score_share: float) -> None:
        self.outlook, self.eps, self.room = outlook, eps, eps - outlook.E_stop
        self.budget = (1 - score_share) * self.room
        target = outlook.case.target
        self.max_steps = min(MAX_STEPS, MAX_WORK // (target.dim * target.modes))
        self.forecast, self._exact = cache(outlook.forecast), cache(self._with_rounding)

    def optimum(self) -> Optimum:
        if self.room <= 0:
            raise NoPlan(
                f"stopping at t = {self.outlook.case.sampler.stop:g} alone costs E_stop = "
                f"{self.outlook.E_stop:.4g}, which is all of eps; lower sampler.stop or raise eps"
            )
        target = self.outlook.case.target
        if self.room < _FINEST_ERROR * math.sqrt(second_moment(target)):
            raise NoPlan(_ROUNDING)
        steps_by_T = self._steps_by_T()
        T = min(steps_by_T, key=lambda T: (steps_by_T[T], self._spent(T, steps_by_T[T])))
        steps = steps_by_T[T]
        if steps <= LISTED_STEPS:
            T, steps = self._polished(T, steps, min(steps_by_T), max(steps_by_T))
        if (exact_steps := self._exact_steps(T, steps)) is not None:
            return self._guaranteed(T, exact_steps, steps_by_T)
        if steps < self.max_steps / 2:
            raise NoPlan(_ROUNDING)
        steps = int(_digits(max(steps, self.max_steps + 1), 3, ROUND_CEILING))
        reason = f"the count is past the limit of {self.max_steps:,} steps that a case may have"
        return Optimum("estimate", T, steps, *self._split(T, self.forecast(T, steps)), steps_by_T, reason)

    def steps_within(self, T: float, budget: float, guess: float) -> int | None:
        """The forecast count at which E0 + E1 falls to `budget`."""
        if (allowed := budget - self.outlook.E0(T)) <= 0:
            return None
        return fewest_steps(
            lambda steps: self.forecast(T, steps).E1, allowed, guess, MAX_ESTIMATE, slack=_FORECAST_SLACK
        )

    def horizon(self, E0: float) -> float | None:
        T = self.outlook.horizon(E0)
        return None if T is None else _digits(T, 4, ROUND_CEILING)

    def _steps_by_T(self) -> dict[float, int]:
        found: dict[float, int] = {}
        guess = 1000.0
        for share in _E0_SHARES:
            T = self.horizon(share * self.budget)
            if T is None or T in found:
                continue
            if (steps := self.steps_within(T, self.budget, guess / (1 - share))) is None:
                break
            found[T], guess = steps, steps * (1 - share)
        if found:
            return found
        if (stretch := log_stretch(self.outlook.constants)) > 30:
            raise NoPlan(
                f"the bound carries the factor exp(M0/2α0) = exp({stretch:.4g}), which no T and no count can "
                "make up for; the modes are too far apart for their width, so smooth the target",
                overflows=True,
            )
        raise NoPlan("no T and no count within the range of double precision reach it; raise eps")

    def _spent(self, T: float, steps: int) -> float:
        return self.outlook.E0(T) + self.forecast(T, steps).E1

    def _polished(self, T: float, steps: int, shortest: float, longest: float) -> tuple[float, int]:
        """Where each step counts: drop steps while any T allows it, and take the T with the largest 𝓔."""

        def cost(T: float, steps: int) -> float:
            spent = self._spent(T, steps)
            if not spent <= self.budget:
                return math.atan(spent / self.budget - 1)
            return -(self.room - spent) / self.forecast(T, steps).gain

        def best(steps: int) -> float:
            found = minimize_scalar(
                lambda x: cost(float(x), steps), bounds=(shortest, longest), options={"xatol": T / 1000}
            )
            return min(T, _digits(found.x, 4, ROUND_CEILING), key=lambda T: cost(T, steps))

        while steps > 1 and cost(fewer := best(steps - 1), steps - 1) <= 0:
            T, steps = fewer, steps - 1
        return best(steps), steps

    def _with_rounding(self, T: float, steps: int) -> Sums:
        """Every plan leaves the room for rounding that `factored` has, so that `check` can confirm it."""
        E1, gain = self.outlook.exact(T, steps)
        return Sums(E1 + 2 * expected_rounding(filled(self.outlook.case, T, steps)), gain)

    def _exact_steps(self, T: float, forecast: int) -> int | None:
        if forecast > 1.1 * self.max_steps:
            return None
        guess = float(forecast)
        allowed = self.budget - self.outlook.E0(T)
        if forecast > 2 * _CALIBRATION_STEPS:  # then one evaluation in full is usually enough
            bias = self.outlook.exact(T, _CALIBRATION_STEPS).E1 / self.forecast(T, _CALIBRATION_STEPS).E1
            guess *= (bias if 0.8 < bias < 1.25 else 1) * self.forecast(T, forecast).E1 / allowed
            guess *= 1 + _EXACT_SLACK / 2
        limit = min(self.max_steps, 2 * forecast + LISTED_STEPS)
        slack = _EXACT_SLACK * (forecast > _CALIBRATION_STEPS)
        return fewest_steps(lambda steps: self._exact(T, steps).E1, allowed, guess, limit, slack=slack)

    def _guaranteed(self, T: float, steps: int, steps_by_T: dict[float, int]) -> Optimum:
        """The bound is not always monotone in the steps, so smaller counts get a last chance."""
        size, terms = self._split(T, self._exact(T, steps))
        smaller = {*range(1, _FEW_STEPS), int(0.9 * steps), steps - 1} if steps <= LISTED_STEPS else ()
        for fewer in sorted(count for count in smaller if 0 < count < steps):
            E1, gain = self._exact(T, fewer)
            if terms.E0 + E1 + size * gain <= self.room:
                return self._guaranteed(T, fewer, steps_by_T)
        return Optimum("guaranteed", T, steps, size, terms, steps_by_T)

    def _split(self, T: float, sums: Sums) -> tuple[float, Terms]:
        """𝓔 takes all that the other terms leave."""
        E0 = self.outlook.E0(T)
        left = self.room - E0 - sums.E1 - 1e-12 * self.eps
        size = _digits(min(left / sums.gain, 1e30), 4, ROUND_FLOOR) if left > 0 and sums.gain else 0.0
        return size, Terms(E0, sums.E1, size * sums.gain if size else 0.0, self.outlook.E_stop)


def _digits(number: float, count: int, rounding: str) -> float:
    return float(Context(prec=count, rounding=rounding).create_decimal(repr(float(number))))
