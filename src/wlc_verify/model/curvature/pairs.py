"""Pairs of points, and what the score does between them."""

from typing import Any, NamedTuple

import numpy as np

from wlc_verify.model.curvature.terrain import Terrain, dots, lengths, roughness, unit
from wlc_verify.model.values import Array

_ROUNDINGS = 16


class Pairs(NamedTuple):
    """Every field has one entry a pair. Where the score is NaN, so are the measurements."""

    x: Array
    y: Array
    r: Array
    convexity: Array  # −⟨s(x) − s(y), x − y⟩/r²
    slope: Array  # |s(x) − s(y)|/r
    convexity_slack: Array  # how far rounding may have moved the two
    slope_slack: Array

    @classmethod
    def measure(cls, terrain: Terrain, middle: Array, direction: Array, r: Array) -> "Pairs":
        half = direction * (r / 2)[..., None]
        ends = np.array([middle + half, middle - half])
        scores, gap = terrain.field(ends), ends[0] - ends[1]
        r, change = lengths(gap), scores[0] - scores[1]
        along, slope = gap / r[..., None], lengths(change) / r

        # Coordinate by coordinate, so that a stiff axis does not drown a soft one.
        sizes, pulls = np.abs(ends).sum(axis=0) + np.abs(terrain.centre), np.abs(scores).sum(axis=0)
        size = lengths(sizes)
        (near, far), (cross_near, cross_far) = terrain.own_stiffness, terrain.cross_stiffness
        bulk = 3 * (float(lengths(terrain.centre)) + terrain.wide)
        errors = pulls + far * sizes + near * np.minimum(sizes, bulk) + np.sqrt(near)
        errors += cross_far * size[..., None] + cross_near * np.minimum(size, bulk)[..., None]
        # Far out, log-densities are large, and their rounding shifts the border between two modes.
        energy = dots(pulls, np.abs(middle - terrain.centre) + np.abs(half))
        shared = terrain.eps * slope * size + np.minimum(terrain.eps * energy, 1) * np.sqrt(slope)
        slacks = (terrain.eps * error + shared for error in (dots(errors, np.abs(along)), lengths(errors)))
        return cls._make(
            [*ends, r, -dots(change, along) / r, slope, *(_ROUNDINGS * slack / r for slack in slacks)]
        )

    @classmethod
    def joined(cls, *parts: "Pairs") -> "Pairs":
        return cls._make(np.concatenate(fields) for fields in zip(*parts, strict=True))

    def at(self, index: Any) -> "Pairs":
        return Pairs._make(field[index] for field in self)

    def audited(self, terrain: Terrain, rng: np.random.Generator) -> "Pairs":
        """The finite pairs, with the noise at their ends added to the slack: an optimiser finds noise."""
        outward = unit(self.direction + 0.5 * unit(rng.standard_normal(self.x.shape)))
        steps = outward * (terrain.resolution(self.x) / 7.3)[:, None]
        noise = roughness(terrain.field, self.x, steps) + roughness(terrain.field, self.y, -steps)
        audited = self._replace(
            convexity_slack=self.convexity_slack + 8 * dots(noise, np.abs(self.direction)) / self.r,
            slope_slack=self.slope_slack + 8 * lengths(noise) / self.r,
        )
        return audited.at(np.isfinite(audited.slope + audited.slope_slack))

    @property
    def middle(self) -> Array:
        return (self.x + self.y) / 2

    @property
    def direction(self) -> Array:
        return unit(self.x - self.y)

    @property
    def most_convexity(self) -> Array:
        """Rounding is counted in the assumption's favour."""
        return self.convexity + self.convexity_slack

    @property
    def least_slope(self) -> Array:
        return self.slope - self.slope_slack

    def merit(self, sign: Array | float) -> Array:
        """What is climbed: the convexity for a sign of 1, and the lack of it for −1."""
        return np.nan_to_num(sign * self.convexity - self.convexity_slack, nan=-np.inf)

    def distance(self, centre: Array) -> Array:
        return np.maximum(lengths(self.x - centre), lengths(self.y - centre))
