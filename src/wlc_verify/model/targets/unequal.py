"""`kind = "unequal-mixture"`: one-dimensional Gaussians, each with a variance of its own."""

import copy
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.crossings import Pairs, Parts, Steepest, steepest_rise
from wlc_verify.model.targets.family import Family, Regularity, Scores, TimeRates
from wlc_verify.model.targets.mixture import MAX_COORDINATE, VARIANCE_RANGE, checked_weights
from wlc_verify.model.targets.quantiles import mixture_quantiles
from wlc_verify.model.values import Array, frozen, numbers, value

MAX_COMPONENTS = 100
_MARGIN = 1.01  # on the largest M that the search for M0 found
_SECOND_LOOK = 8  # times finer than the first
_BLOCK = 2**18  # numbers in one temporary array
_PAIRS_PROBED = 6


def _column(raw: object) -> Array:
    column = numbers(raw)
    if column.ndim == 0:
        raise ValueError("write a list with one number a component")
    if column.size != len(column):
        raise ValueError(
            "write one number a component. In more dimensions unequal covariances can be outside the class "
            '(no L0 exists), so use kind = "product" with one such mixture a factor'
        )
    if len(column) > MAX_COMPONENTS:
        raise ValueError(f"{len(column):,} components are past the limit; use at most {MAX_COMPONENTS}")
    return column.ravel()


def _means(raw: object) -> Any:
    means = _column(raw)
    if np.abs(means).max() > MAX_COORDINATE:
        raise ValueError(f"a mean is past the limit of {MAX_COORDINATE:g}; rescale the target")
    return frozen(means)


def _variances(raw: object) -> Any:
    variances = _column(raw)
    if variances.min() <= 0:
        raise ValueError("a variance is not positive; give positive ones")
    if variances.min() < VARIANCE_RANGE[0] or variances.max() > VARIANCE_RANGE[1]:
        raise ValueError(f"a variance is outside the limits {VARIANCE_RANGE}; rescale the target")
    return frozen(variances)


@value
class UnequalMixture(Family):
    kind: Literal["unequal-mixture"] = "unequal-mixture"
    weights: Annotated[Any, AfterValidator(checked_weights)] = None
    means: Annotated[Any, AfterValidator(_means)]
    variances: Annotated[Any, AfterValidator(_variances)]

    def __post_init__(self) -> None:
        for name, entries in (("variances", self.variances), ("weights", self.weights or self.means)):
            if len(entries) != len(self.means):
                raise ValueError(
                    f"{name} has {len(entries)} entries for {len(self.means)} means; give one a component"
                )

    @cached_property
    def _weights(self) -> Array:
        weights = np.array(self.weights or [1.0] * len(self.means))
        weights /= weights.max()
        return weights / weights.sum()  # type: ignore[no-any-return]

    @cached_property
    def own_mean(self) -> Array:
        return np.array([self._weights @ self.means])

    @cached_property
    def _parts(self) -> Parts:
        columns = np.array([self._weights, self.means - self.own_mean, self.variances])[:, self._weights > 0]
        return Parts(*columns[:, np.argsort(columns[2], kind="stable"), None])

    @cached_property
    def variance(self) -> float:
        weights, means, variances = self._parts
        return float((weights * (variances + means**2)).sum())

    @property
    def modes(self) -> int:
        return len(self._parts.weights)

    @property
    def diameter(self) -> float:
        return max(super().diameter, float(np.ptp(self._parts.means)))

    @property
    def gaussian_variances(self) -> Array | None:
        return self._parts.variances[0] if self.modes == 1 else None

    @property
    def estimated(self) -> frozenset[str]:
        return frozenset(["M0"] if np.ptp(self._parts.variances) else [])

    def reexamined(self) -> Family:
        if not self.estimated:
            return self
        finer = copy.copy(self)
        vars(finer).pop("constants", None)
        vars(finer)["_steepest"] = steepest_rise(self._parts, _SECOND_LOOK)
        return finer

    @cached_property
    def _steepest(self) -> Steepest:
        if self.estimated:
            return steepest_rise(self._parts)
        _, means, variances = self._parts
        return Steepest(float(np.ptp(means / variances) / 2) ** 2, float(means.min() + means.max()) / 2)

    @cached_property
    def constants(self) -> Regularity:
        U0, alpha0 = (1 / self._parts.variances[[0, -1], 0]).tolist()
        convexity = float(Pairs.of(self._parts, np.ones(1), np.zeros(1)).variance_limit.sum())
        M0 = self._steepest.M * (_MARGIN if self.estimated else 1)
        return Regularity(alpha0, M0, max(U0, convexity - alpha0), U0)

    def scores(self, scale: Array, noise: Array) -> Scores:
        weights, means, variances = self._parts
        a = scale[:, None, None]
        middles, centres = (scale * self.own_mean[0]).tolist(), a * means
        precisions = 1 / (a * a * variances + noise[:, None, None])
        bias = np.log(weights * weights * precisions)

        def score(k: int, x: Array) -> Array:
            gaps = centres[k] - (x - middles[k])
            pulls = gaps * precisions[k]
            gaps *= pulls
            posterior = np.subtract(bias[k], gaps, out=gaps)
            posterior -= np.maximum.reduce(posterior)
            posterior *= 0.5
            np.exp(posterior, out=posterior)
            pulls *= posterior
            return np.add.reduce(pulls, keepdims=True) / np.add.reduce(posterior)  # type: ignore[no-any-return]

        return score

    def time_rates(self, levels: Levels) -> TimeRates:
        block = max(1, _BLOCK // self.modes**2)
        parts = [self._time_rates(levels.at(slice(at, at + block))) for at in range(0, len(levels.G), block)]
        return TimeRates(*np.concatenate(parts, axis=1))

    def _time_rates(self, levels: Levels) -> TimeRates:
        """Each component's own drift, and each pair's exchange of weight. docs/families.md has the proof."""
        _, means, variances = self._parts
        pairs = Pairs.of(self._parts, levels.scale, levels.noise)
        i, j, precisions, limit = pairs.narrow, pairs.wide, pairs.precisions, pairs.variance_limit
        growth, half_g2 = levels.variance_rate(variances) * precisions, levels.g2 / 2
        A = (np.abs(growth) * precisions).max(axis=0)
        A += (limit * np.abs(levels.f - half_g2 * (precisions[i] + precisions[j]))).sum(axis=0)
        reshaping = (pairs.precision_gap * np.sqrt(limit)).sum(axis=0) / 2

        def offset_rate(centres: Array) -> Array:
            y = levels.scale * precisions * centres
            exchange = (limit * np.abs(y[i] + y[j])).sum(axis=0) + reshaping
            return np.abs(y * (levels.f + growth)).max(axis=0) + half_g2 * exchange  # type: ignore[no-any-return]

        return TimeRates(A, offset_rate(means + self.own_mean), offset_rate(means))

    def tight_lines(self) -> tuple[Array, Array]:
        """The narrowest component, the sharpest changes of component, and the place that sets M0."""
        pairs = Pairs.of(self._parts, np.ones(1), np.zeros(1))
        sharpest = np.argsort(-pairs.variance_limit[:, 0])[:_PAIRS_PROBED]
        changes = pairs.crossings(self._parts, np.zeros(1))[:, sharpest].ravel()
        centres = np.concatenate([self._parts.means[0], changes[np.isfinite(changes)], [self._steepest.at]])
        return centres[:, None] + self.own_mean, np.ones((len(centres), 1))

    def quantiles(self, normal: Array) -> Array:
        weights, means, variances = (column[:, 0] for column in self._parts)
        return mixture_quantiles(normal, weights, means, np.sqrt(variances)) + float(self.own_mean[0])
