"""How far a state is from the exact flow, and at what order that distance falls with the step count."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from wlc_verify.model.targets.shared_covariance import SharedCovariance
from wlc_verify.model.values import Array

_STALLED = 0.5  # a slope below this is a floor, not an order
_LEAP = 0.4
_CLEARANCE = 8  # times a floor that the errors ran into


def is_product(target: SharedCovariance) -> bool:
    """Whether the own axes are independent, as `flow_labels` needs."""
    _, means, variances, _ = target.components
    return bool(np.count_nonzero(np.ptp(means, axis=0) > 1e-12 * np.sqrt(variances)) <= 1)


@np.errstate(all="ignore")
def flow_labels(target: SharedCovariance, x: Array, scale: float, sigma: float) -> Array:
    """Φ⁻¹(F(x)) along each own axis, for the points x[n, d] and the law F of scale·X_0 + sigma·ξ.

    The exact flow of a product target keeps every quantile, so it keeps these labels. Their change is the
    error that a sampler has made, in standard deviations, and needs no reference solution.
    """
    weights, means, variances, _ = target.components
    z: Array = (target.to_own(x.T).T - scale * means[:, None]) / np.sqrt(scale**2 * variances + sigma**2)
    rough: Array = np.tensordot(weights, z, 1)
    if len(weights) == 1:
        return rough
    # Summing the nearer tail keeps the digits that 1 − F would lose.
    side = np.where(rough > 0, -1.0, 1.0)
    labels = side * ndtri(np.tensordot(weights, ndtr(side * z), 1))
    return np.where(np.isfinite(labels), labels, rough)


@np.errstate(all="ignore")
def rms(numbers: Array) -> float:
    return float(np.sqrt(np.mean(numbers * numbers)))


class Curve(NamedTuple):
    """Errors at rising step counts, and what rounding alone may cause at each."""

    steps: Sequence[int]
    errors: Sequence[float]
    floors: Sequence[float]

    @property
    def slopes(self) -> list[float]:
        """The order between each count and the next."""
        points = zip(self.steps, (max(error, 1e-300) for error in self.errors), strict=True)
        return [math.log(e / finer) / math.log(more / n) for (n, e), (more, finer) in pairwise(points)]

    @property
    def order(self) -> float | None:
        """The last slope, or the one before if it leaps, as where the error nears a change of sign."""
        if len(self.steps) < 3:
            return None
        before, latest = self.slopes[-2:]
        return latest if latest - before < _LEAP else before

    def with_plateau(self) -> "Curve":
        """With the floors raised to clear any level at which the errors have stopped falling."""
        if len(self.steps) < 2 or self.slopes[-1] >= _STALLED:
            return self
        return self._replace(floors=[max(floor, _CLEARANCE * self.errors[-1]) for floor in self.floors])

    def above_floors(self) -> "Curve":
        """The counts before the first that reaches its floor."""
        reached = (error <= floor for error, floor in zip(self.errors, self.floors, strict=True))
        count = next((index for index, there in enumerate(reached) if there), len(self.steps))
        return Curve(self.steps[:count], self.errors[:count], self.floors[:count])
