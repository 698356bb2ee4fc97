"""The optimiser: many pairs climb at once, so that a score is always called on a large batch.

A score's Jacobian is symmetric, so one directional difference gives a pair's gradient in any dimension.
A move is kept only if the pair measures better, so a score that is no gradient merely climbs more slowly.
"""

import numpy as np
from numpy.typing import NDArray

from wlc_verify.model.curvature.pairs import Pairs
from wlc_verify.model.curvature.terrain import Terrain, dots, unit
from wlc_verify.model.values import Array

_STEPS = np.array([0.12, 0.4, 1.3, 5.0])[:, None]  # times the last step that worked
_LEAPS = np.array([0.5, 1.5, 5.0])[:, None, None]
_SHRINKINGS = np.array([0.1, 0.4, 2.0])[:, None]
_LEAST_GAIN = 1e-7
_PATIENCE = 3
_EIGEN_WORK = 2e7  # pairs × dimension³


class Climb:
    """Pairs that raise `sign` × convexity and stay within `limit` of the centre."""

    def __init__(
        self, terrain: Terrain, pairs: Pairs, sign: Array, limit: Array, rng: np.random.Generator
    ) -> None:
        self._terrain, self._sign, self._limit, self._rng = terrain, sign, limit, rng
        self.pairs = Pairs._make(field.copy() for field in pairs)
        self._merit, self._active = pairs.merit(sign), np.arange(len(sign))
        self._shifts, self._turns = pairs.r / 4, np.full((2, len(sign)), 0.1)

    def run(self, rounds: int, *, resize: bool) -> Pairs:
        idle = np.zeros(len(self._sign))
        for number in range(rounds):
            before, merit = self._now, self._merit.copy()
            self._follow_gradient(eased=number % 2 == 1)
            self._leap_from(before)
            self._slide()
            if resize and number:
                self._resize()
            if number % 6 == 2:
                self._turn_to_axis()
            idle = np.where(self._merit - merit > 30 * _LEAST_GAIN * np.abs(merit), 0, idle + 1)
            self._active = np.flatnonzero(idle < _PATIENCE)
            if not len(self._active):
                break
        return self.pairs

    @property
    def _now(self) -> Pairs:
        return self.pairs.at(self._active)

    def _follow_gradient(self, eased: bool) -> None:
        terrain, now, active = self._terrain, self._now, self._active
        direction, sign = now.direction, self._sign[active, None]
        step = np.maximum(1e-3 * now.r, terrain.resolution(now.x) / 4)[:, None]
        ends = np.array([now.x, now.y])
        scores = terrain.field(np.array([ends + step * direction, ends - step * direction]))
        stretch = np.nan_to_num(scores[1] - scores[0]) / (2 * step)  # −J e at both ends

        uphill = sign * (stretch[0] - stretch[1])
        uphill = unit(terrain.easing(uphill) if eased else uphill)
        shifts = _STEPS * self._shifts[active]
        taken = self._try(now.middle + shifts[..., None] * uphill, direction, now.r)
        self._shifts[active] = np.maximum(_next_step(shifts, taken), 1e-4 * step[:, 0])
        if terrain.field.dim == 1:
            return

        mean = np.nan_to_num(scores.mean(axis=0))
        pull = sign * (stretch.mean(axis=0) + (mean[1] - mean[0]) / now.r[:, None])
        pull = _across(terrain.easing(_across(pull, direction)) if eased else pull, direction)
        turns = _STEPS * self._turns[int(eased), active]
        taken = self._try(self._now.middle, unit(direction + turns[..., None] * unit(pull)), now.r)
        self._turns[int(eased), active] = np.clip(_next_step(turns, taken), 1e-9, 1)

    def _leap_from(self, before: Pairs) -> None:
        """Go on as this round went, which stops the zigzag along a ridge."""
        now = self._now
        direction = unit(now.direction + _LEAPS * (now.direction - before.direction))
        self._try(now.middle + _LEAPS * (now.middle - before.middle), direction, now.r)

    def _slide(self) -> None:
        """Along the pair's own line, which may bring a second feature between its ends."""
        now = self._now
        offsets = self._rng.uniform(-0.6, 0.6, (3, len(now.r))) * now.r
        self._try(now.middle + offsets[..., None] * now.direction, now.direction, now.r)

    def _resize(self) -> None:
        now = self._now
        r = np.maximum(_SHRINKINGS * now.r, self._terrain.resolution(now.x))
        self._try(now.middle, now.direction, r)

    def _turn_to_axis(self) -> None:
        """Onto the extreme eigenvector of the local Jacobian, which gradients find slowly if it is stiff."""
        dim, everyone = self._terrain.field.dim, self._active
        if not 1 < dim <= 1024:
            return
        count = max(1, int(_EIGEN_WORK / dim**3))
        ranked = everyone[np.argsort(-self._merit[everyone])]
        self._active = np.concatenate([ranked[self._sign[ranked] == sign][:count] for sign in (-1, 1)])
        now = self._now
        curvature = self._terrain.field.curvatures(now.middle, now.r / 2)
        signed = (curvature + curvature.swapaxes(1, 2)) * self._sign[self._active, None, None]
        self._try(now.middle[None], np.linalg.eigh(signed)[1][..., -1], now.r)
        self._active = everyone

    def _try(self, middle: Array, direction: Array, r: Array) -> NDArray[np.intp]:
        """Move each active pair to its best candidate [k, pair], and return which it was, or −1."""
        active, terrain = self._active, self._terrain
        tried = Pairs.measure(terrain, middle, direction, r)
        inside = tried.distance(terrain.centre) <= self._limit[active]
        merit = np.where(inside, tried.merit(self._sign[active]), -np.inf)
        best, top = merit.argmax(axis=0), merit.max(axis=0)
        better = np.flatnonzero(top - self._merit[active] > _LEAST_GAIN * np.abs(top))
        for field, moved in zip(self.pairs, tried.at((best[better], better)), strict=True):
            field[active[better]] = moved
        self._merit[active[better]] = top[better]
        taken = np.full(len(active), -1)
        taken[better] = best[better]
        return taken


def steepest_turns(terrain: Terrain, pairs: Pairs) -> Pairs:
    """The steepest pairs, turned onto the top singular vector: for a score that is no gradient."""
    pairs = pairs.at(np.argsort(-pairs.least_slope)[: max(1, int(_EIGEN_WORK / terrain.field.dim**3))])
    curvature = terrain.field.curvatures(pairs.middle, pairs.r / 2)
    return Pairs.measure(terrain, pairs.middle, np.linalg.svd(curvature)[2][:, 0], pairs.r)


def _across(vectors: Array, direction: Array) -> Array:
    return vectors - dots(vectors, direction)[:, None] * direction


def _next_step(steps: Array, taken: NDArray[np.intp]) -> Array:
    return np.where(taken < 0, steps[0] / 4, steps[taken, np.arange(len(taken))])
