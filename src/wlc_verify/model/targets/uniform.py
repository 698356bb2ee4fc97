"""`kind = "uniform"`: a uniform law on an interval, smoothed by a Gaussian kernel."""

import math
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import erfcx, ndtr

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity, Scores, TimeRates
from wlc_verify.model.targets.fields import Coordinate, Length
from wlc_verify.model.targets.quantiles import mixture_quantiles, symmetric_quantiles
from wlc_verify.model.values import Array, value

# The closed forms subtract the interval's two ends. Below this half-width, in deviations, that loses
# digits, and the interval is replaced by Gauss–Legendre nodes, which are then exact to rounding.
_NARROW = 0.05
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


@value
class Uniform(Family):
    kind: Literal["uniform"] = "uniform"
    low: Coordinate
    high: Coordinate
    bandwidth: Length

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError(f"low = {self.low:g} is not below high = {self.high:g}; lower it or raise high")

    @property
    def _half(self) -> float:
        return (self.high - self.low) / 2

    @cached_property
    def own_mean(self) -> Array:
        return np.array([(self.low + self.high) / 2])

    @property
    def variance(self) -> float:
        return self._half**2 / 3 + self.bandwidth**2

    @cached_property
    def constants(self) -> Regularity:
        precision = 1 / self.bandwidth**2
        # The law is log-concave, so the Hessian's lower end cannot raise L0 as it does for a mixture.
        return Regularity(precision, (self._half * precision) ** 2, precision, precision)

    def scores(self, scale: Array, noise: Array) -> Scores:
        deviation = np.sqrt((scale * self.bandwidth) ** 2 + noise)
        centres, halves = (scale * self.own_mean[0]).tolist(), (scale * self._half / deviation).tolist()
        inverses = (1 / deviation).tolist()

        def score(k: int, x: Array) -> Array:
            z: Array = (x - centres[k]) * inverses[k]
            standard = _wide_score(z, halves[k]) if halves[k] > _NARROW else _narrow_score(z, halves[k])
            standard *= inverses[k]
            return standard

        return score

    def time_rates(self, levels: Levels) -> TimeRates:
        """The mixtures' formulas, with the extremes taken over the interval."""
        precision = 1 / ((levels.scale * self.bandwidth) ** 2 + levels.noise)
        growth = levels.variance_rate(self.bandwidth**2) * precision
        y, half = levels.scale * precision, self._half
        dy = y * np.abs(levels.f + growth)

        def offset_rate(offset: float) -> Array:
            span = 4 * offset * half if offset > half else (offset + half) ** 2  # of μ²
            return (offset + half) * dy + half * y**3 * levels.g2 / 4 * span

        A = np.abs(growth) * precision + half**2 * y * dy
        return TimeRates(A, offset_rate(abs(float(self.own_mean[0]))), offset_rate(0))

    def tight_lines(self) -> tuple[Array, Array]:
        return np.array([self.own_mean, [self.low], [self.high]]), np.ones((3, 1))

    def quantiles(self, normal: Array) -> Array:
        half = self._half / self.bandwidth

        def lower_tail(z: Array) -> tuple[Array, Array]:
            ends = np.array([z + half, z - half])
            below = ndtr(ends)
            integral = ends * below + np.exp(-ends * ends / 2) / math.sqrt(2 * math.pi)
            return (integral[0] - integral[1]) / (2 * half), (below[0] - below[1]) / (2 * half)

        if half > _NARROW:
            standard = symmetric_quantiles(normal, lower_tail, lambda z: (z - half, z + half), 1.0)
        else:
            standard = mixture_quantiles(normal, _WEIGHTS / 2, half * _NODES, 1.0)
        return float(self.own_mean[0]) + self.bandwidth * standard


def _wide_score(z: Array, half: float) -> Array:
    """Of U(−half, half) + N(0, 1), with the nearer end's Gaussian factor divided out."""
    size = np.abs(z)
    far_end = np.expm1(size * (-2 * half))
    size *= math.sqrt(0.5)
    mass = erfcx(size - half * math.sqrt(0.5)) - (1 + far_end) * erfcx(size + half * math.sqrt(0.5))
    return np.copysign(far_end / mass, z) * -math.sqrt(2 / math.pi)  # type: ignore[no-any-return]


def _narrow_score(z: Array, half: float) -> Array:
    nodes, tilt = half * _NODES, half * z.ravel()
    far = np.abs(tilt) > 1  # where one end outweighs the other, and nothing cancels
    weights = _WEIGHTS * np.exp(-nodes * nodes / 2)
    moment, mass = np.array([weights * nodes, weights]) @ np.exp(_NODES[:, None] * np.where(far, 0, tilt))
    score: Array = moment / mass - z.ravel()
    if far.any():
        score[far] = _wide_score(z.ravel()[far], half)
    return score.reshape(z.shape)
