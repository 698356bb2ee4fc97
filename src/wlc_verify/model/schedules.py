"""Forward processes dX = −f X dt + g dB, under which X_t = scale(t) X_0 + sigma(t) ξ."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from wlc_verify.model.values import Array, Positive, value

Time = Any  # a float or an array of them; results have the same shape


class Levels(NamedTuple):
    """A schedule's coefficients at an array of times."""

    G: Array
    scale: Array
    noise: Array  # σ²
    f: Array
    g2: Array
    preserves_variance: bool

    def variance_rate(self, variance: Array | float) -> Array:
        """d/dt of a² s + σ², in a form that does not cancel."""
        return self.g2 * self.scale**2 * (1 - self.preserves_variance * variance)

    def at(self, index: Any) -> "Levels":
        return Levels._make([*(field[index] for field in self[:5]), self.preserves_variance])


class Schedule(ABC):
    """Variance preserving (f = g²/2) or variance exploding (f = 0); a kind supplies g², G = ∫g² and G⁻¹."""

    kind: str
    preserves_variance: ClassVar[bool]

    @abstractmethod
    def g2(self, t: Time) -> Time: ...

    @abstractmethod
    def G(self, t: Time) -> Time: ...

    @abstractmethod
    def G_inverse(self, G: Time) -> Time: ...

    def f(self, t: Time) -> Time:
        return self.g2(t) * (self.preserves_variance / 2)

    def g(self, t: Time) -> Time:
        return np.sqrt(self.g2(t))

    def scale(self, t: Time) -> Time:
        return self.levels(t).scale

    def sigma(self, t: Time) -> Time:
        return np.sqrt(self.levels(t).noise)

    def levels(self, t: Time) -> Levels:
        G, g2, half = self.G(t), self.g2(t), self.preserves_variance / 2
        noise = -np.expm1(-G) if self.preserves_variance else G
        return Levels(G, np.exp(-half * G), noise, half * g2, g2, self.preserves_variance)

    def time_at(self, noise_to_signal: Time) -> Time:
        """The time at which λ = σ²/a² takes the given value."""
        return self.G_inverse(np.log1p(noise_to_signal) if self.preserves_variance else noise_to_signal)

    def score_weight(self, G_elapsed: Time) -> Time:
        """Ω: the weight that the exact flow gives a frozen score while G falls by `G_elapsed`."""
        return np.expm1(G_elapsed / 2) if self.preserves_variance else G_elapsed / 2


class _Constant(Schedule):
    @property
    @abstractmethod
    def _rate(self) -> float: ...

    def g2(self, t: Time) -> Time:
        return self._rate + 0 * t

    def G(self, t: Time) -> Time:
        return self._rate * t

    def G_inverse(self, G: Time) -> Time:
        return G / self._rate


class _Power(Schedule):
    """g² = (b + a t)^power."""

    a: float
    b: float

    @property
    @abstractmethod
    def _power(self) -> float: ...

    @property
    def _unit(self) -> Any:
        return np.power(self.b, self._power + 1) / (self.a * (self._power + 1))

    def g2(self, t: Time) -> Time:
        return np.power(self.b + self.a * t, self._power)

    def G(self, t: Time) -> Time:
        return self._unit * np.expm1((self._power + 1) * np.log1p(self.a / self.b * t))

    def G_inverse(self, G: Time) -> Time:
        return self.b / self.a * np.expm1(np.log1p(G / self._unit) / (self._power + 1))


@value
class OU(_Constant):
    kind: Literal["ou"] = "ou"
    preserves_variance = True

    @property
    def _rate(self) -> float:
        return 2.0


@value
class VPConstant(_Constant):
    kind: Literal["vp-constant"] = "vp-constant"
    b: Positive
    preserves_variance = True

    @property
    def _rate(self) -> float:
        return self.b


@value
class VPLinear(_Power):
    kind: Literal["vp-linear"] = "vp-linear"
    a: Positive
    b: Positive
    preserves_variance = True

    @property
    def _power(self) -> float:
        return 1.0


@value
class VPPolynomial(_Power):
    kind: Literal["vp-polynomial"] = "vp-polynomial"
    a: Positive
    b: Positive
    rho: Positive
    preserves_variance = True

    @property
    def _power(self) -> float:
        return self.rho


@value
class VEPolynomial(_Power):
    kind: Literal["ve-polynomial"] = "ve-polynomial"
    a: Positive
    b: Positive
    c: Positive
    preserves_variance = False

    @property
    def _power(self) -> float:
        return 2 * self.c


@value
class VEExponential(Schedule):
    kind: Literal["ve-exponential"] = "ve-exponential"
    a: Positive
    b: Positive
    preserves_variance = False

    def g2(self, t: Time) -> Time:
        return self.a * self.a * np.exp(2 * self.b * t)

    def G(self, t: Time) -> Time:
        return self.a * self.a / (2 * self.b) * np.expm1(2 * self.b * t)

    def G_inverse(self, G: Time) -> Time:
        return np.log1p(2 * self.b * G / (self.a * self.a)) / (2 * self.b)


@value
class EDM(Schedule):
    kind: Literal["edm"] = "edm"
    preserves_variance = False

    def g2(self, t: Time) -> Time:
        return 2.0 * t

    def G(self, t: Time) -> Time:
        return 1.0 * t * t

    def G_inverse(self, G: Time) -> Time:
        return np.sqrt(G)


SCHEDULES: dict[str, type[Schedule]] = {
    schedule.kind: schedule
    for schedule in (OU, VPConstant, VPLinear, VPPolynomial, VEExponential, VEPolynomial, EDM)
}
