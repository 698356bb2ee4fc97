"""Estimates of A and B in |∂_t s_t(x)| ≤ A|x| + B, from a score that is only a black box.

Write S(z, λ) for the score of X_0 + √λ ξ. Then s_t(x) = S(x/a, λ)/a, and ∂_t s_t = g² · V/a^3 with
V = ∂_λ S under a variance-exploding schedule and V = ∂_λ S + a²(S + (z·∇)S)/2 under a preserving one.
So one table over λ serves every schedule of a kind.
"""

import math
from functools import partial

import numpy as np

from wlc_verify.model.curvature.survey import Survey
from wlc_verify.model.curvature.terrain import Field, lengths, unit
from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, TimeRates
from wlc_verify.model.values import Array

_LEVELS_A_DECADE = 6
_FAR = 30  # widths, from where the rate is taken to grow like A|x|
_SAFETY = 1.05
_STEP = 1e-4
_KEPT = 8  # points that climb, for each of A, B and B_centred
_ZOOMS = 8


class RateTable:
    """`effort` multiplies the number of points and levels."""

    def __init__(self, target: Family, survey: Survey, effort: float) -> None:
        self._target, self._survey, self._effort = target, survey, effort
        self._finest = 1 / max(target.constants.L0 + target.constants.M0, survey.terrain.narrow**-2)
        self._step = max(_STEP, survey.terrain.eps ** (1 / 3))
        self._tables: dict[bool, tuple[Array, Array]] = {}

    def at(self, levels: Levels) -> TimeRates:
        preserves = levels.preserves_variance
        if preserves not in self._tables:
            self._tables[preserves] = self._tabulate(preserves)
        ladder, table = self._tables[preserves]
        noise_to_signal = levels.noise / levels.scale**2
        place = np.log(np.maximum(noise_to_signal, 1e-300))
        scaled = np.array([np.interp(place, ladder, row) for row in table])
        return TimeRates(*(levels.g2 * scaled * self._units(noise_to_signal, preserves)))

    def _units(self, noise_to_signal: Array, preserves: bool) -> Array:
        """How A/g² and B/g² fall at great noise. In these units the table is flat beyond both of its ends."""
        signal = 1 / (1 + noise_to_signal * preserves)
        A = (1 / (signal * (self._finest + noise_to_signal))) ** 2 * signal
        return np.array([A, A / np.sqrt(signal), A / np.sqrt(signal)]) if preserves else np.array([A, A, A])

    @np.errstate(all="ignore")
    def _tabulate(self, preserves: bool) -> tuple[Array, Array]:
        target, rng = self._target, np.random.default_rng(3)
        low = 1e-3 * min(self._finest, 1 if preserves else math.inf)
        high = min(1e3, 0.03 / math.sqrt(self._survey.terrain.eps)) * max(
            target.variance + target.diameter**2, preserves
        )
        count = 2 + int(_LEVELS_A_DECADE * math.sqrt(self._effort) * math.log10(high / low))
        ladder, rates = np.geomspace(low, high, count), []
        tracked = target.tight_lines()[0]
        for level in ladder:
            found, tracked = self._level(float(level), preserves, tracked, rng)
            rates.append(found)
        table = np.array(rates).T / self._units(ladder, preserves)
        # Between two levels a rate may bulge above the chord, by about an eighth of its second difference.
        bulge = np.pad(np.maximum(-np.diff(table, 2), 0), ((0, 0), (1, 1)), mode="edge") / 4
        return np.log(ladder), _SAFETY * (table + bulge)

    def _level(
        self, level: float, preserves: bool, tracked: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """A/g², B/g² and B_centred/g² at one λ, and the points z that set them, which seed the next level."""
        target, mean = self._target, self._target.own_mean
        a, width = 1 / math.sqrt(1 + level * preserves), math.sqrt(level + target.variance) + target.diameter
        z = np.concatenate([self._scattered(width, rng), tracked, [mean], [0 * mean]])
        speeds = self._speeds(z, level, preserves)
        # Unchecked, the climb would drift out until it found the score's rounding noise.
        farthest = 3 * max(_FAR * (width + lengths(mean)), lengths(target.tight_lines()[0] - mean).max())
        for zoom in range(_ZOOMS + 1):
            sizes = a * np.array([lengths(z), lengths(z - mean)])
            outer = sizes[1] >= min(a * _FAR * width, sizes[1, speeds[1] > 0].max(initial=a * width)) / 3
            # The slope is that of the tails, about the mean: an offset changes B alone.
            steepness = np.where(outer, speeds[1] / sizes[1], 0)
            excess = speeds - steepness.max() * sizes
            best = z[np.unique(np.argsort(-np.array([steepness, *excess]))[:, :_KEPT])]
            if zoom < _ZOOMS:
                reach = np.maximum(lengths(best - mean), width)[:, None] / 2 / 2.2**zoom
                kicks = unit(rng.normal(size=(8, *best.shape))) * rng.random((8, len(best), 1))
                near = (best + reach * kicks).reshape(-1, target.dim)
                near = near[lengths(near - mean) <= farthest]
                z, speeds = (
                    np.concatenate([z, near]),
                    np.hstack([speeds, self._speeds(near, level, preserves)]),
                )
        return np.array([steepness.max(), *np.maximum(excess.max(axis=1), 0)]), best

    def _scattered(self, width: float, rng: np.random.Generator) -> Array:
        """Points on rays from the mean, out into the tails."""
        target, mean, dim = self._target, self._target.own_mean, self._target.dim
        random = rng.normal(size=(int(min(16, max(2, 256 / dim)) * self._effort), dim))
        rays = (
            unit(np.concatenate([self._survey.terrain.axes, target.tight_lines()[1], random]))
            if dim > 1
            else np.ones((1, 1))
        )
        rays, steps = np.concatenate([rays, -rays]), int((400 if dim == 1 else 24) * math.sqrt(self._effort))
        places = (np.arange(steps)[:, None] + rng.random((steps, len(rays)))) / steps
        along = 0.3 * width * np.sinh(places * math.asinh(_FAR / 0.3))
        far = _FAR * (width + float(lengths(mean))) * rays
        return np.concatenate([(mean + along[..., None] * rays).reshape(-1, dim), far, mean + far])

    def _speeds(self, z: Array, level: float, preserves: bool) -> Array:
        """|∂_t s_t|/g² at x = a z, and the same for the target moved to mean zero; 0 where it is NaN."""
        mean = self._target.own_mean

        def score(points: Array, noise: float) -> Array:
            field = Field(partial(self._target.score, sigma=math.sqrt(noise)), len(mean))
            field.shrink_towards = self._survey.terrain.field.shrink_towards
            return field(points)

        step = self._step * (level + self._finest)
        low, high = max(level - step, 0), level + step
        in_level = (score(z, high) - score(z, low)) / (high - low)
        if not preserves:
            return np.tile(np.nan_to_num(lengths(in_level)), (2, 1))
        signal, speeds = 1 / (1 + level), []
        for arm in (z, z - mean) if mean.any() else (z,):
            shift = self._step * math.sqrt(level + self._finest) * unit(arm)
            ends = np.array([z + shift, z - shift])
            ahead, behind = score(ends, level)
            outward = (ahead - behind) * (lengths(arm) / np.maximum(lengths(ends[0] - ends[1]), 1e-100))[
                :, None
            ]
            speeds.append(lengths(in_level + signal * ((ahead + behind) / 2 + outward) / 2) / signal**1.5)
        return np.nan_to_num([speeds[0], speeds[-1]])
