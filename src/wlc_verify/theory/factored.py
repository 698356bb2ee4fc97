"""`factored`: E0 and E1 of a Gaussian or a product, one coordinate at a time. See docs/factored.md."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity
from wlc_verify.model.values import Array
from wlc_verify.theory.regularity import initial_error
from wlc_verify.theory.stepping import Stepping
from wlc_verify.theory.whole import second_moment, whole_sums

_BLOCK = 2**14  # numbers in one temporary array, which then stays in the cache
_FEW = 16  # coordinates, among which equal ones are not worth finding


class Factors(NamedTuple):
    """A target's independent coordinates. Equal ones appear once, with their count."""

    variances: Array  # of the Gaussian ones
    means: Array
    counts: Array
    others: Counter[Family]

    @classmethod
    def of(cls, target: Family) -> "Factors":
        variances, means, others = target.gaussian_variances, target.own_mean, Counter[Family]()
        if variances is None:
            assert target.factors is not None
            others.update(factor for factor in target.factors if factor.gaussian_variances is None)
            gaussian = np.array([factor.gaussian_variances is not None for factor in target.factors])
            variances = np.array([factor.variance for factor in target.factors])[gaussian]
            means = means[gaussian]
        if len(means) <= _FEW:
            return cls(variances, means, np.ones(len(means)), others)
        distinct, counts = np.unique(variances + 1j * np.abs(means), return_counts=True)
        return cls(distinct.real.copy(), distinct.imag.copy(), counts.astype(float), others)

    def E0(self, start: Levels, end: Levels) -> float:
        s = self.variances
        contraction = (end.scale**2 * s + end.noise) / (start.scale**2 * s + start.noise)
        return math.hypot(
            float(start.scale * np.sqrt(self.counts @ ((self.means**2 + s) * contraction))),
            *(
                math.sqrt(count) * initial_error(other.constants, math.sqrt(second_moment(other)), end, start)
                for other, count in self.others.items()
            ),
        )

    def E1(self, stepping: Stepping) -> float:
        errors = _gaussian_errors(self.variances, self.means, stepping) if len(self.means) else self.means
        total = math.hypot(
            math.sqrt(self.counts @ errors**2),
            *(
                math.sqrt(count) * whole_sums(other, other.constants, stepping).sharp.E1
                for other, count in self.others.items()
            ),
        )
        return math.inf if math.isnan(total) else total


def factors_apply(target: Family, constants: Regularity) -> bool:
    """A claim about the whole target does not say which factor's constants it replaces."""
    splits = target.gaussian_variances is not None or target.factors is not None
    return splits and constants[:3] == target.constants[:3]


def _gaussian_errors(variances: Array, means: Array, stepping: Stepping) -> Array:
    """Σ P_k (ℓ_k + m_k) for each coordinate. The exact flow is a μ + √v z, and z does not change."""
    grid, _, rho, w, merged = stepping
    scale, noise = grid.levels.scale, grid.levels.noise
    signal, mean_defect = scale * scale, rho * scale[:-1] - scale[1:]
    share = np.ones_like(rho) / merged
    first_variance = signal[0] * variances + noise[0]
    z_mean, z_variance = -scale[0] * means / np.sqrt(first_variance), noise[0] / first_variance

    errors, P = np.zeros(len(means)), np.ones(len(means))
    length = max(4, _BLOCK // len(means))
    for last in range(len(rho), 0, -length):
        first = max(0, last - length)
        steps, ends = slice(first, last), slice(first, last + 1)
        v = signal[ends, None] * variances + noise[ends, None]
        slope = rho[steps, None] - w[steps, None] / v[:-1]
        deviation = np.sqrt(v, out=v)
        defect = slope * deviation[:-1] - deviation[1:]
        local = np.sqrt((mean_defect[steps, None] * means + defect * z_mean) ** 2 + defect**2 * z_variance)
        if stepping.is_forecast:
            slope = (deviation[1:] + defect * share[steps, None]) / deviation[:-1]
        carried = np.cumprod(np.abs(slope[::-1]), axis=0)[::-1]
        local[:-1] *= carried[1:]
        errors += P * (share[steps] @ local)
        P *= carried[0]
    return errors
