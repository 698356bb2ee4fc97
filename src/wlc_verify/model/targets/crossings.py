"""Where one component of a one-dimensional mixture gives way to another, and how steeply the score rises.

The log-odds ℓ(x) of a narrower component against a wider one is a parabola, whose slope is the gap δ between
their scores: δ² = even − 2 Δp ℓ, where Δp is the gap between their precisions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wlc_verify.model.targets.tanh_fit import least_M
from wlc_verify.model.values import EPS, Array

# Components of nearly equal variance cross a second time, very far out. That crossing mirrors the first,
# and rounding hides it, so the search ends this many deviations beyond the outermost means.
_REACH = 1e4
_WIDEST_ODDS = 25.0
_ODDS_STEPS = 12
_MAX_POINTS = 200_000
_ZOOM = np.linspace(-1, 1, 9)
_ZOOMS = 3
_CANDIDATES = 4


class Parts(NamedTuple):
    """Columns [m, 1] by rising variance. The weights are positive, and the mean is 0."""

    weights: Array
    means: Array
    variances: Array


class Pairs(NamedTuple):
    """Every two components, at some noise levels."""

    narrow: NDArray[np.intp]
    wide: NDArray[np.intp]
    precisions: Array  # [m, level]
    precision_gap: Array  # [pair, level]
    even: Array  # δ² where the two are equally likely; negative if the narrower never is

    @classmethod
    def of(cls, parts: Parts, scale: Array, noise: Array) -> "Pairs":
        weights, means, variances = parts
        order = np.arange(len(weights))
        i, j = np.nonzero(order[:, None] < order)
        precisions = 1 / (scale * scale * variances + noise)
        narrow, wide = precisions[i], precisions[j]
        both = (scale * narrow) * (scale * wide)
        gap = both * (variances[j] - variances[i])
        lean = 2 * (np.log(weights[i]) - np.log(weights[j])) + np.log(narrow / wide)
        return cls(i, j, precisions, gap, gap * lean + both * (means[i] - means[j]) ** 2)

    @property
    def variance_limit(self) -> Array:
        """An upper bound over x on π_i π_j δ², the pair's share of the variance of the components' scores."""
        return (self.even + np.hypot(self.even, 4 * self.precision_gap)) / 8

    @np.errstate(all="ignore")
    def crossings(self, parts: Parts, odds: Array) -> Array:
        """The x [side, pair, odds] with these log-odds, at one level; NaN where there is none in reach.

        Where the narrower component never wins, the odds are counted from its best.
        """
        i, j, gap, means = self.narrow, self.wide, self.precision_gap, parts.means
        best = np.where(self.even < 0, self.even / (2 * gap), 0)
        # About the narrower mean, ℓ = top + slope·y − Δp y²/2.
        slope = self.precisions[j] * (means[i] - means[j])
        top = np.log(parts.weights[i] / parts.weights[j] * np.sqrt(self.precisions[i] / self.precisions[j]))
        room = top + slope * (means[i] - means[j]) / 2 - best - odds
        total = slope + np.copysign(np.sqrt(np.maximum(self.even, 0) - 2 * gap * odds), slope)
        x = means[i] + np.array([total / gap, -2 * room / total])
        reach = np.abs(means).max() + _REACH * np.sqrt(parts.variances[-1])
        return np.where(np.abs(x) < reach, x, np.nan)


class Steepest(NamedTuple):
    M: float
    at: float  # midway between the two points that need it


@np.errstate(all="ignore")
def steepest_rise(parts: Parts, fineness: int = 1) -> Steepest:
    """The largest M that any two points found need, at α0 = 1/(the widest variance).

    s(x) + α0 x rises only where two components compete, so the points follow each pair's log-odds.
    """
    pairs = Pairs.of(parts, np.ones(1), np.zeros(1))
    steps = min(fineness * _ODDS_STEPS, _MAX_POINTS // (4 * len(pairs.narrow)))
    odds = np.sinh(np.arange(-steps, steps + 1) * (np.arcsinh(_WIDEST_ODDS) / steps))
    around_means = parts.means + np.sqrt(parts.variances) * odds / 4
    x = np.concatenate([pairs.crossings(parts, odds).ravel(), around_means.ravel()])
    x = np.unique(x[np.isfinite(x)])
    least, most = np.concatenate([_excess(parts, x[at : at + 4096]) for at in range(0, len(x), 4096)], axis=1)

    # Each point is paired with those a geometric ladder of places before it, and with the lowest before it.
    index = np.arange(len(x))
    strides = np.unique(np.geomspace(1, len(x), 2 * len(x).bit_length()).astype(int))
    lowest = np.maximum.accumulate(np.where(most == np.minimum.accumulate(most), index, 0))
    starts = np.vstack([np.maximum(index - strides[:, None], 0), lowest])
    needed = _needed(least - most[starts], x - x[starts])
    rows = np.argsort(-needed.max(axis=1))[: fineness * _CANDIDATES]
    ends = needed[rows].argmax(axis=1)

    places = np.array([starts[rows, ends], ends])
    points = x[places]
    spacing = np.maximum(
        x[np.minimum(places + 2, len(x) - 1)] - points, points - x[np.maximum(places - 2, 0)]
    )
    candidates = np.arange(len(rows))
    for _ in range(_ZOOMS + fineness // 2):
        near = points[..., None] + spacing[..., None] * _ZOOM
        least, most = _excess(parts, near.ravel()).reshape(2, *near.shape)
        rise, distance = least[1, :, None] - most[0, ..., None], near[1, :, None] - near[0, ..., None]
        needed = _needed(rise, distance).reshape(len(rows), -1)
        first, second = np.divmod(needed.argmax(axis=1), len(_ZOOM))
        points, spacing = np.array([near[0, candidates, first], near[1, candidates, second]]), spacing / 3
    return Steepest(float(needed.max()), float(points[:, needed.max(axis=1).argmax()].mean()))


def _excess(parts: Parts, x: Array) -> Array:
    """Limits below and above on s(x) + α0 x, whose rounding must not pass for a slope."""
    weights, means, variances = parts
    squares = (x - means) ** 2 / variances
    logits = np.log(weights / np.sqrt(variances)) - squares / 2
    posterior = np.exp(logits - logits.max(axis=0))
    posterior /= posterior.sum(axis=0)
    by_component = (means - x) * (
        (variances[-1] - variances) / variances / variances[-1]
    ) + means / variances[-1]
    excess = (posterior * by_component).sum(axis=0)
    doubt = np.minimum(16 * EPS * (1 + (posterior * np.abs(logits)).sum(axis=0)), 1e-4)
    rounding = doubt * (posterior * np.abs(by_component)).sum(axis=0)
    return np.array([excess - rounding, excess + rounding])


def _needed(rise: Array, distance: Array) -> Array:
    """The least M for each pair of points; 0 for those too far below their row's best to matter."""
    rising = (rise > 0) & (distance > 0)
    ceiling = np.where(rising, rise / distance + rise * rise / 4, 0)  # within a factor 2 of M
    matters = rising & (ceiling >= ceiling.max(axis=-1, keepdims=True) / 2)
    needed = np.zeros(rise.shape)
    needed[matters] = least_M(rise[matters], distance[matters])
    return needed
