"""The algebra of Gaussian mixtures with one shared covariance: exact scores and proved constants."""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity, Scores, TimeRates
from wlc_verify.model.targets.quantiles import mixture_quantiles
from wlc_verify.model.values import Array

_BLOCK = 2**18  # numbers in one temporary array
_MODES_PROBED = 8
_MANY_MODES = 100  # from here on, nothing is computed for every pair of modes or for all points at once


class Components(NamedTuple):
    """A mixture in the eigenbasis of its covariance."""

    weights: Array  # [m], positive, summing to 1
    means: Array  # [m, d]
    variances: Array  # [d]
    axes: Array | None = None


class _Squares(NamedTuple):
    """Squared coordinates, one column a variance: what R(y), |y′| and c′ are linear in."""

    variances: Array
    half_gaps: Array
    means: Array
    centred_means: Array


class SharedCovariance(Family):
    @property
    @abstractmethod
    def components(self) -> Components:
        """Subclasses cache this."""

    @property
    def axes(self) -> Array | None:
        return self.components.axes

    @property
    def modes(self) -> int:
        return len(self.components.weights)

    @cached_property
    def own_mean(self) -> Array:
        return self.components.weights @ self.components.means

    @cached_property
    def variance(self) -> float:
        return float(self.components.variances.sum() + (self.components.weights @ self._centred**2).sum())

    @cached_property
    def constants(self) -> Regularity:
        variances, half_gaps = self._squares[:2]
        alpha0, U0 = 1 / float(variances.max()), 1 / float(variances.min())
        M0 = float((half_gaps @ variances**-2).max())
        if self.modes > _MANY_MODES and len(variances) > 1:
            M0 = _squared_diameter(self._centred / variances) / 4
        return Regularity(alpha0, M0, max(U0, M0 - alpha0), U0)

    @property
    def diameter(self) -> float:
        return float(2 * np.sqrt(self._squares.half_gaps.sum(axis=1).max()))

    @property
    def gaussian_variances(self) -> Array | None:
        return self.components.variances if self.modes == 1 else None

    def quantiles(self, normal: Array) -> Array:
        deviation = float(np.sqrt(self.components.variances[0]))
        parts = np.array_split(normal, 1 + len(normal) * self.modes // (16 * _BLOCK))
        weights, means = self.components.weights, self._centred[:, 0]
        offsets = np.concatenate([mixture_quantiles(part, weights, means, deviation) for part in parts])
        return offsets + float(self.own_mean[0])

    def scores(self, scale: Array, noise: Array) -> Scores:
        # Working about the mean keeps the logits exact for a target far from the origin.
        a = scale[:, None, None]
        variances, mean, means, half_squares, log_weights = self._columns
        centre, precision = a * mean, 1 / (a * a * variances + noise[:, None, None])
        if len(log_weights) == 1:
            return lambda k, x: (centre[k] - x) * precision[k]
        shrunk = a * precision
        if len(log_weights) > _MANY_MODES:
            return lambda k, x: self._score_of_many(x - centre[k], float(scale[k]), precision[k])
        pull, bias = shrunk * means, log_weights - half_squares @ (a * shrunk)

        def score(k: int, x: Array) -> Array:
            offset: Array = x - centre[k]
            pulls = pull[k]
            posterior = pulls.T.dot(offset)
            posterior += bias[k]
            posterior -= np.maximum.reduce(posterior)
            np.exp(posterior, out=posterior)
            posterior /= np.add.reduce(posterior)
            offset *= precision[k]
            np.subtract(pulls.dot(posterior), offset, out=offset)
            return offset

        return score

    def _score_of_many(self, offset: Array, scale: float, precision: Array) -> Array:
        """A few points at a time, so that their posteriors over the modes stay in the cache."""
        _, _, _, half_squares, log_weights = self._columns
        shrunk, terms = scale * precision, self._means_and_ones
        bias = (log_weights - half_squares @ (scale * shrunk))[:, 0]
        leaning, sums = (shrunk * offset).T, np.empty((offset.shape[1], self.dim + 1))
        block = max(self.dim // 2, _BLOCK // 4 // self.modes, 1)
        for at in range(0, len(sums), block):
            posterior = leaning[at : at + block].dot(terms[:-1])
            posterior += bias
            posterior -= posterior.max(axis=1, keepdims=True)
            np.maximum(posterior, -300, out=posterior)  # exp and its products are slow where they underflow
            sums[at : at + block] = np.exp(posterior, out=posterior) @ terms.T
        return shrunk * (sums[:, :-1] / sums[:, -1:]).T - precision * offset

    def time_rates(self, levels: Levels) -> TimeRates:
        block = max(1, _BLOCK // max(self._squares.half_gaps.shape))
        starts = range(0, len(levels.G), block)
        if len(starts) == 1:
            return self._time_rates(levels)
        parts = [self._time_rates(levels.at(slice(start, start + block))) for start in starts]
        return TimeRates(*np.concatenate(parts, axis=1))

    def _time_rates(self, levels: Levels) -> TimeRates:
        variances, half_gaps, means, centred_means = self._squares
        s = variances[:, None]
        precision = 1 / (levels.scale**2 * s + levels.noise)
        growth = levels.variance_rate(s) * precision
        A = (np.abs(growth) * precision).max(axis=0)
        y2 = (levels.scale * precision) ** 2
        dy2 = y2 * (levels.f + growth) ** 2
        if self.modes == 1:
            return TimeRates(A, np.sqrt(means[0] @ dy2), np.zeros_like(A))
        radius = np.sqrt(half_gaps.dot(y2).max(axis=0))

        def offset_rate(squares: Array) -> Array:
            energy = squares.dot(y2)
            span = energy.max(axis=0) - energy.min(axis=0)
            return np.sqrt(squares.dot(dy2).max(axis=0)) + radius * levels.g2 / 4 * span  # type: ignore[no-any-return]

        A += radius * np.sqrt(half_gaps.dot(dy2).max(axis=0))
        return TimeRates(A, offset_rate(means), offset_rate(centred_means))

    def tight_lines(self) -> tuple[Array, Array]:
        """The softest and stiffest axes, and the points between two modes where both are equally likely."""
        weights, _, variances, _ = self.components
        directions = np.zeros((2, self.dim))
        directions[0, variances.argmax()] = directions[1, variances.argmin()] = 1
        outermost = np.argsort(-((self._centred / variances) ** 2).sum(axis=1))[:_MODES_PROBED]
        i, j = (outermost[side] for side in _pairs(len(outermost)))
        gap = self._centred[i] - self._centred[j]
        normal = gap / variances
        separation = (gap * normal).sum(axis=1, keepdims=True)
        lean = np.log(weights[i] / weights[j])[:, None]
        apart = separation[:, 0] > 1e-6  # nearer modes are as one, and their boundary is far away
        ridge = self._centred[j[apart]] + gap[apart] * (0.5 - lean[apart] / separation[apart])
        normal = normal[apart] / np.linalg.norm(normal[apart], axis=1, keepdims=True)
        centres = np.concatenate([self._centred[outermost[[0, 0]]], ridge])
        return centres + self.own_mean, np.concatenate([directions, normal])

    @cached_property
    def _centred(self) -> Array:
        return self.components.means - self.own_mean

    @cached_property
    def _means_and_ones(self) -> Array:
        return np.ascontiguousarray(np.vstack([self._centred.T, np.ones(self.modes)]))

    @cached_property
    def _columns(self) -> tuple[Array, Array, Array, Array, Array]:
        weights, _, variances, _ = self.components
        means = self._centred
        return variances[:, None], self.own_mean[:, None], means.T, means**2 / 2, np.log(weights)[:, None]

    @cached_property
    def _squares(self) -> _Squares:
        _, means, variances, _ = self.components
        if variances.min() < variances.max():
            if self.modes > _MANY_MODES:  # the box about the means: any upper bound on a diameter is valid
                corners = (
                    np.array([rows.min(axis=0), rows.max(axis=0)]) for rows in (means**2, self._centred**2)
                )
                return _Squares(variances, np.ptp(means, axis=0, keepdims=True) ** 2 / 4, *corners)
            i, j = _pairs(self.modes) if self.modes > 1 else ([0], [0])
            return _Squares(variances, (means[i] - means[j]) ** 2 / 4, means**2, self._centred**2)
        # With one variance only the extremes matter, so the bound costs the same for any number of modes.
        plain, centred = (means**2).sum(axis=1), (self._centred**2).sum(axis=1)
        extremes = (np.array([[squares.min()], [squares.max()]]) for squares in (plain, centred))
        return _Squares(variances[:1], np.array([[_squared_diameter(self._centred) / 4]]), *extremes)


def _pairs(count: int) -> tuple[np.ndarray, ...]:
    order = np.arange(count)
    return np.nonzero(order[:, None] < order)


def _squared_diameter(centred: Array) -> float:
    norms = (centred**2).sum(axis=1)
    # Only points this far out can be the end of a longer chord than the one from the outermost point.
    chord = np.sqrt(((centred - centred[norms.argmax()]) ** 2).sum(axis=1).max())
    outer = np.sqrt(norms) >= (1 - 1e-9) * chord - np.sqrt(norms.max())
    points, norms = centred[outer], norms[outer]
    block = max(1, 16 * _BLOCK // len(points))
    return max(
        float((norms[at : at + block, None] + norms - 2 * points[at : at + block] @ points.T).max(initial=0))
        for at in range(0, len(points), block)
    )
