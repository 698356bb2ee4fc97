"""How regular p_t is along the forward process, and what that says of the exact flow."""

from typing import NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Regularity
from wlc_verify.model.values import Array


def weak_log_concavity(constants: Regularity, levels: Levels) -> tuple[Array, Array]:
    """α(t) and M(t), for which p_t meets the tanh inequality."""
    signal = levels.scale**2
    widened = signal + constants.alpha0 * levels.noise  # a²c, which cannot overflow as c does
    return constants.alpha0 / widened, constants.M0 * signal / widened / widened


def regime_shift(constants: Regularity) -> float:
    """The λ = σ²/a² after which p_t is strongly log-concave."""
    return max(0.0, (constants.M0 - constants.alpha0) / constants.alpha0**2)


def log_stretch(constants: Regularity) -> float:
    """M0/2α0: between two modes the flow may magnify an error by the exponential of this."""
    return constants.M0 / (2 * constants.alpha0)


def initial_error(constants: Regularity, norm: float, levels: Levels, start: Levels) -> Array:
    """D(t): how far the flow from σ(T)ξ is from the flow from p_T. `norm` is ‖X_0‖; `start` is at T."""
    signal, first_signal = levels.scale**2, start.scale**2
    widened = signal + constants.alpha0 * levels.noise
    first_widened = first_signal + constants.alpha0 * start.noise
    stretch = log_stretch(constants) * (signal / widened - first_signal / first_widened)
    return norm * start.scale * np.sqrt(widened / first_widened) * np.exp(stretch)


def times(left: Array | float, right: Array | float) -> Array:
    """A product of non-negative factors in which 0 · ∞ = 0."""
    return np.fmax(left * right, 0.0)


class Envelope(NamedTuple):
    """Bounds on the Hessian of log p_t and on the exact flow Y_t, at an array of times."""

    dim: int
    kappa: Array  # the spectrum of −∇²log p_t lies in [kappa, Lambda]
    Lambda: Array
    excess: Array  # a²(‖X_0‖² − d/U0)
    drift: Array  # D(t)

    @classmethod
    def of(
        cls,
        dim: int,
        kappa: Array,
        U0: Array | float,
        second_moment: Array | float,
        levels: Levels,
        drift: Array,
    ) -> "Envelope":
        signal = levels.scale**2
        excess = signal * np.maximum(0.0, second_moment - dim / U0)
        return cls(dim, kappa, 1 / (signal / U0 + levels.noise), excess, drift)

    def lipschitz(self, u: Array | float, w: Array | float) -> Array:
        """Of x ↦ u x + w s_t(x)."""
        return np.maximum(np.abs(u - w * self.kappa), np.abs(u - w * self.Lambda))

    def norm(self, u: Array | float, w: Array | float) -> Array:
        """N: a bound on ‖u Y_t + w s_t(Y_t)‖."""
        stiffest: Array = np.abs(u - w * self.Lambda)
        stationary: Array = np.sqrt(u * u * self.excess + self.dim * stiffest**2 / self.Lambda)
        return stationary + times(np.maximum(np.abs(u - w * self.kappa), stiffest), self.drift)

    def size(self) -> Array:
        """Ȳ = N(1, 0, t)."""
        return np.sqrt(self.excess + self.dim / self.Lambda) + self.drift


def amplification(stretch: Array) -> Array:
    """P_k = Π_(j>k) γ_j, through logarithms so that a huge factor and a tiny one may cancel."""
    logs = np.zeros(stretch.shape)
    logs[..., :-1] = np.log(stretch[..., :0:-1]).cumsum(axis=-1)[..., ::-1]
    return np.fmax(np.exp(logs), 0.0)


def step_stretch(constants: Regularity, levels: Levels, rho: Array, w: Array) -> Array:
    """γ: the Lipschitz constant of x ↦ ρ x + w s_t(x)."""
    alpha, M = weak_log_concavity(constants, levels)
    Lambda = 1 / (levels.scale**2 / constants.U0 + levels.noise)
    return np.maximum(np.abs(rho - w * (alpha - M)), np.abs(rho - w * Lambda))
