"""`kind = "ripple"`: log p = −α y²/2 + ε cos ωy with y = x − centre, which is no Gaussian mixture.

Noise keeps the form Gaussian × periodic. With k = a/(a² + ασ²), the periodic factor is the heat flow of
exp(ε cos θ) on the circle, H = I_0(ε) + 2 Σ I_n(ε) exp(−n²u) cos nθ, at θ = ωky and u = ω²σ²k/2a.
"""

import math
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from scipy.special import erfcx, iv, ndtr, ndtri

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity, Scores, TimeRates
from wlc_verify.model.targets.fields import Coordinate, Length, Variance, within
from wlc_verify.model.targets.quantiles import symmetric_quantiles
from wlc_verify.model.targets.tanh_fit import least_M
from wlc_verify.model.values import EPS, Array, Number, value

MAX_EPSILON = 5.0  # in a trough the series cancels, and loses a factor exp(2|ε|) of its accuracy
MAX_CURVATURE = 3_000  # |ε|ω²/α, which is about π times the number of peaks
_ORDERS = np.arange(32.0)
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(7)


@value
class Ripple(Family):
    kind: Literal["ripple"] = "ripple"
    alpha: Variance
    epsilon: Annotated[Number, within(-MAX_EPSILON, MAX_EPSILON, "write deeper troughs as a mixture")]
    omega: Length
    centre: Coordinate = 0.0

    def __post_init__(self) -> None:
        if self._curvature > MAX_CURVATURE:
            raise ValueError(
                f"|epsilon| × omega²/alpha = {self._curvature:.3g} is past the limit of {MAX_CURVATURE:,}; "
                "lower omega or epsilon"
            )

    @property
    def _curvature(self) -> float:
        return abs(self.epsilon) * self.omega**2 / self.alpha

    @cached_property
    def _series(self) -> tuple[Array, Array]:
        """The orders n that matter, and the coefficients of cos nθ at u = 0, divided by the first."""
        coefficients = iv(_ORDERS, self.epsilon) / iv(0, self.epsilon) * np.minimum(_ORDERS + 1, 2)
        count = 1 + np.count_nonzero(np.abs(coefficients[1:]) > self._negligible)
        return _ORDERS[:count], coefficients[:count]

    @property
    def _negligible(self) -> float:
        return EPS / 16 * min(1, abs(self.epsilon), math.sqrt(self.alpha) / self.omega)

    @cached_property
    def _masses(self) -> Array:
        """The integrals of the series' terms against N(0, 1/α)."""
        orders, coefficients = self._series
        return coefficients * np.exp(-((orders * self.omega) ** 2) / (2 * self.alpha))

    @cached_property
    def own_mean(self) -> Array:
        return np.array([self.centre])

    @cached_property
    def variance(self) -> float:
        squares = (self._series[0] * self.omega) ** 2 / self.alpha
        return float(1 - self._masses @ squares / self._masses.sum()) / self.alpha

    @cached_property
    def constants(self) -> Regularity:
        # The ripple's slope rises by at most min(|ε|ω² r, 2|ε|ω), whose corner is at r = 2/ω.
        M0 = float(least_M(2 * abs(self.epsilon) * self.omega, 2 / self.omega)) if self.epsilon else 0.0
        L0 = self.alpha * (1 + self._curvature)
        return Regularity(self.alpha, M0, L0, L0)

    @cached_property
    def modes(self) -> int:
        """The density's peaks: one near each crest that is steep enough to stand against the Gaussian."""
        if self._curvature <= 1:
            return 1
        reach = (math.sqrt(self._curvature**2 - 1) + math.acos(-1 / self._curvature)) / (2 * math.pi)
        return 1 + 2 * int(reach) if self.epsilon > 0 else 2 * int(reach + 0.5)

    def _smoothed(self, noise: Array, widened: Array) -> Array:
        """The coefficients [level, n] of H."""
        orders, coefficients = self._series
        return coefficients * np.exp((-(self.omega**2) / 2 * noise / widened)[:, None] * orders**2)

    def scores(self, scale: Array, noise: Array) -> Scores:
        widened = scale * scale + self.alpha * noise
        centres, precisions = (scale * self.centre).tolist(), (self.alpha / widened).tolist()
        frequencies = (self.omega * scale / widened).tolist()
        terms = self._smoothed(noise, widened)[:, 1:]
        counts = (np.abs(terms) > self._negligible).sum(axis=1).tolist()
        both = np.array([terms, terms * self._series[0][1:]])

        def score(k: int, x: Array) -> Array:
            y: Array = x - centres[k]
            pull: Array = y * -precisions[k]
            if noise[k] == 0:
                pull -= self.epsilon * frequencies[k] * np.sin(frequencies[k] * y)
            elif counts[k]:
                height, slope = both[:, k, : counts[k]].dot(_harmonics(frequencies[k] * y.ravel(), counts[k]))
                pull -= frequencies[k] * slope[1::2] / (1 + height[::2])
            return pull

        return score

    def time_rates(self, levels: Levels) -> TimeRates:
        """From the score −y/v + ωk ψ(θ, u), where ψ = ∂_θ log H. docs/families.md has the proof."""
        widened = levels.scale**2 + self.alpha * levels.noise
        orders, depth = self._series[0], abs(self.epsilon)
        sizes = np.abs(self._smoothed(levels.noise, widened))
        trough, *sums = np.array([(-1) ** orders, orders, orders**2, orders**3]) @ sizes.T
        first, second, third = sums / trough
        psi = np.minimum(first, depth)
        psi_theta = np.minimum(second + psi * psi, depth + depth**2)
        psi_u = np.minimum(third + second * psi, depth + 2 * depth**2 + depth**3 / 2)

        precision, frequency = self.alpha / widened, self.omega * levels.scale / widened
        growth = levels.variance_rate(1 / self.alpha) * precision
        decay = np.abs(levels.f + growth)  # |k′|/k
        A = np.abs(growth) * precision + frequency**2 * decay * psi_theta
        centred = frequency * decay * psi + frequency**3 * levels.g2 / 2 * psi_u
        per_offset = levels.scale * precision * (decay + frequency**2 * levels.g2 * psi_theta)
        return TimeRates(A, centred + abs(self.centre) * per_offset, centred)

    def tight_lines(self) -> tuple[Array, Array]:
        """A crest and the troughs beside it, or the other way round."""
        half_period = min(math.pi / self.omega, 1000 / math.sqrt(self.alpha))
        return self.centre + half_period * np.array([[0.0], [1.0], [-1.0]]), np.ones((3, 1))

    def quantiles(self, normal: Array) -> Array:
        root, (orders, coefficients) = math.sqrt(self.alpha), self._series
        frequency, total = self.omega / root, self._masses.sum()
        waves = 1j * frequency * orders[:, None]
        ratio = math.exp(2 * abs(self.epsilon))  # the most by which the density differs from the Gaussian's
        cell = 0.25 / max(1, frequency * max(1, math.sqrt(abs(self.epsilon))))
        height = 1 / (total * iv(0, self.epsilon) * math.sqrt(2 * math.pi))

        def lower_tail(z: Array) -> tuple[Array, Array]:
            # The series is costly, so it gives the mass up to a cell's edge, and quadrature the rest.
            edges, place = np.unique(np.floor(z / cell) * cell, return_inverse=True)
            terms = (np.exp(waves * edges - edges * edges / 2) * erfcx((waves - edges) / math.sqrt(2))).real
            half = (z - edges[place]) / 2
            nodes = np.vstack([z - half * (1 - _NODES[:, None]), z])
            density = height * np.exp(self.epsilon * np.cos(frequency * nodes) - nodes * nodes / 2)
            return (coefficients @ terms)[place] / (2 * total) + half * (_WEIGHTS @ density[:-1]), density[-1]

        def bracket(z: Array) -> tuple[Array, Array]:
            return ndtri(ndtr(z) / ratio) - 1e-9, ndtri(np.minimum(ndtr(z) * ratio, 0.5)) + 1e-9

        return self.centre + symmetric_quantiles(normal, lower_tail, bracket, 1 / max(1, frequency)) / root


def _harmonics(angle: Array, count: int) -> Array:
    """cos nθ and sin nθ, interleaved along a row for each n ≥ 1. Products cost far less than cosines."""
    powers = np.empty((count, len(angle)), complex)
    np.cos(angle, out=powers[0].real)
    np.sin(angle, out=powers[0].imag)
    done = 1
    while done < count:
        more = min(done, count - done)
        np.multiply(powers[:more], powers[done - 1], out=powers[done : done + more])
        done += more
    return powers.view(float)
