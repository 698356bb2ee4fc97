"""The three errors of the poster's sampler, as a bound has them and as they truly are."""

import math
from abc import ABC, abstractmethod
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from wlc_verify.checks.counts import fewest_steps
from wlc_verify.checks.plan.optimum import MAX_ESTIMATE
from wlc_verify.checks.plan.problem import filled, load_problem
from wlc_verify.checks.rates.poster import Setting
from wlc_verify.flow.sampling import run_sampler
from wlc_verify.model.case import Case
from wlc_verify.model.targets.quantiles import mixture_quantiles
from wlc_verify.model.values import Array
from wlc_verify.results import Record
from wlc_verify.theory.outlook import Outlook

# The means along the first axis; every other coordinate is centred. So α0, M0, L0 and L1 do not grow with
# the dimension, as the poster's rates assume.
CENTRES = {"gaussian": (1.0,), "two-modes": (0.0, 2.0)}
TARGETS = {
    "gaussian": "N(e₁, I/2), which is log-concave",
    "two-modes": "N(0, I/2) and N(2e₁, I/2) in equal parts, which is not: M₀ = 2α₀",
}
SOURCES = ("standard", "sharp", "w2")

_VARIANCE = 0.5
_NORMAL = np.linspace(-6, 6, 49)
_WEIGHTS = np.exp(-(_NORMAL**2) / 2) / np.exp(-(_NORMAL**2) / 2).sum()
_WIDEST_STEP, _FEWEST_STEPS = 0.05, 300  # of a run from which the error at finer steps is extrapolated


class Source(ABC):
    """For one target, schedule and dimension."""

    @abstractmethod
    def E0(self, T: float) -> float: ...

    @abstractmethod
    def E1(self, T: float, steps: int) -> float: ...

    @abstractmethod
    def E2(self, T: float, steps: int, size: float) -> float: ...

    @abstractmethod
    def horizon(self, third: float) -> float:
        """The T at which E0 is `third`."""

    @abstractmethod
    def advice(self, third: float) -> Setting:
        """The h and 𝓔 at which, from that T, each of the other errors is `third`."""

    def value(self, quantity: str, at: Setting) -> float:
        T, steps = at["T"], round(at["T"] / at["h"])
        if quantity == "E0":
            return self.E0(T)
        return self.E1(T, steps) if quantity == "E1" else self.E2(T, steps, at["score_error"])


def source(name: str, target: str, schedule: Record, dim: int) -> Source:
    if name == "w2":
        return _Truth(_case(target, schedule, 2), CENTRES[target], dim)
    return _Bound(Outlook(_case(target, schedule, dim), name))


def _case(target: str, schedule: Record, dim: int) -> Case:
    means = np.outer(CENTRES[target], np.arange(dim) == 0)
    table = {"kind": "mixture", "means": means, "covariance": _VARIANCE}
    return load_problem({"target": table, "schedule": schedule}, ())[0]


class _Bound(Source):
    def __init__(self, outlook: Outlook) -> None:
        self._outlook, self._forecast = outlook, cache(outlook.forecast)

    def E0(self, T: float) -> float:
        return self._outlook.E0(T)

    def E1(self, T: float, steps: int) -> float:
        return self._outlook.exact(T, steps).E1

    def E2(self, T: float, steps: int, size: float) -> float:
        return size * self._outlook.exact(T, steps).gain

    def horizon(self, third: float) -> float:
        T = self._outlook.horizon(third)
        assert T is not None
        return T

    def advice(self, third: float) -> Setting:
        T = self.horizon(third)
        steps = fewest_steps(lambda steps: self._forecast(T, steps).E1, third, 1e6, MAX_ESTIMATE, slack=0.003)
        assert steps is not None
        return {"h": T / steps, "score_error": third / self._forecast(T, steps).gain}


class _Truth(Source):
    """W2 between the poster's successive approximations, without sampling.

    Coordinates are independent and each map is increasing, so W2² is a sum of integrals over ξ. All axes
    but the first are alike, and one stands for them.
    """

    def __init__(self, plane: Case, centres: tuple[float, ...], dim: int) -> None:
        self._plane, self._dim = plane, dim
        self._centres = np.array(centres), np.zeros(1)
        self._target = self._quantiles([_NORMAL, _NORMAL])
        self._output = cache(self._run)

    def E0(self, T: float) -> float:
        return self._distance(self._exact_flow(T), self._target)

    def E1(self, T: float, steps: int) -> float:
        return self._distance(self._output(T, steps, 0.0), self._exact_flow(T))

    def E2(self, T: float, steps: int, size: float) -> float:
        return self._distance(self._output(T, steps, size), self._output(T, steps, 0.0))

    def horizon(self, third: float) -> float:
        # E0 is of the order of 1/√λ.
        shortest, longest = self._plane.schedule.time_at(np.array([1e-2, 1e3]) / third**2)
        return float(brentq(lambda T: math.log(self.E0(T) / third), shortest, longest, rtol=1e-4))

    def advice(self, third: float) -> Setting:
        T = self.horizon(third)
        steps = max(_FEWEST_STEPS, round(T / _WIDEST_STEP))
        coarse, fine = self.E1(T, steps), self.E1(T, 2 * steps)
        h = T / (2 * steps) * (third / fine) ** (1 / math.log2(coarse / fine))
        trial = third / (1 + self._plane.schedule.sigma(T))  # near enough for the response to be linear
        return {"h": h, "score_error": trial * third / self.E2(T, steps, trial)}

    def _run(self, T: float, steps: int, size: float) -> Array:
        case = filled(self._plane, T, steps, size * math.sqrt(2 / self._dim))
        return run_sampler(case, np.array([_NORMAL, _NORMAL])).output

    def _exact_flow(self, T: float) -> Array:
        """From σ(T)ξ. In one dimension the flow keeps every point's rank."""
        at = self._plane.schedule.levels(np.float64(T))
        width, side = np.sqrt(at.scale**2 * _VARIANCE + at.noise), np.where(_NORMAL > 0, -1, 1)
        scores = (
            (np.sqrt(at.noise) * _NORMAL - at.scale * centres[:, None]) / width for centres in self._centres
        )
        return self._quantiles([side * ndtri(ndtr(side * z).mean(axis=0)) for z in scores])

    def _quantiles(self, ranks: list[Array]) -> Array:
        return np.array(
            [
                mixture_quantiles(
                    normal, np.full(len(centres), 1 / len(centres)), centres, math.sqrt(_VARIANCE)
                )
                for normal, centres in zip(ranks, self._centres, strict=True)
            ]
        )

    def _distance(self, one: Array, other: Array) -> float:
        first, rest = (one - other) ** 2 @ _WEIGHTS
        return math.sqrt(first + (self._dim - 1) * rest)
