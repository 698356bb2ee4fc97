"""The whole hunt: the steepest pairs in each of some nested balls, and the least convex at each distance."""

import math
from typing import NamedTuple

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.curvature.climbing import Climb, steepest_turns
from wlc_verify.model.curvature.features import Sites, find_sites, rays
from wlc_verify.model.curvature.pairs import Pairs
from wlc_verify.model.curvature.terrain import MAX_DIM, Field, Score, dots, explore, lengths, roughness, unit
from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import Array

DECADES = 8  # from the bulk of the mass out to the largest ball
_RUNGS_A_DECADE = 5
_UNDERFLOW_WORK = 60  # pull × distance, about twice the fall in log-density, where a naive score may give out


class Extent(NamedTuple):
    """How far out the score is finite."""

    reach: float
    is_complete: bool
    hole: Array | None  # a point where it is not, though the density there is not negligible


class Survey:
    """`effort` scales the search. `lines` are centres and directions that are known to be worth a look."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        score: Score,
        dim: int,
        *,
        seed: int = 0,
        effort: float = 1.0,
        start: Array | None = None,
        lines: tuple[Array, Array] | None = None,
    ) -> None:
        if dim > MAX_DIM:
            raise BadInput(f"dim: {dim:,} is past the limit of the numerical search; use at most {MAX_DIM:,}")
        self._rng, self._effort = np.random.default_rng([seed, 2]), effort
        self._rounds = round(12 + 12 * min(effort, 3)) if dim <= 256 else 9
        self.terrain = explore(Field(score, dim), np.zeros(dim) if start is None else start, self._rng)
        self._rays = rays(self.terrain, 16 if dim <= 256 else 2, self._rng)
        self.extent = self._extent()
        inner = min(self.terrain.wide, self.extent.reach / 8)
        self.radii = np.geomspace(
            inner, self.extent.reach, max(4, round(math.log10(self.extent.reach / inner)) + 1)
        )
        self.local = self._local_pairs(lines)
        self.by_distance = self._least_convex(self._rungs(), self.local)
        self.pairs = Pairs.joined(self.local, self.by_distance)
        if not len(self.local.r) or not len(self.by_distance.r):
            raise BadInput(
                "score: it is NaN or infinite nearly everywhere; make it finite on the whole space"
            )

    @np.errstate(all="ignore")
    def refine(self, distances: Array, ratio: float) -> None:
        """Look at more distances, within a factor `ratio` of these."""
        rungs = np.outer(distances, np.geomspace(1 / ratio, ratio, 8)).ravel()
        near = np.abs(np.log(self.pairs.r / distances[:, None])).min(axis=0) < 1
        self.pairs = Pairs.joined(self.pairs, self._least_convex(rungs, self.pairs.at(near), passes=1))

    @np.errstate(all="ignore")
    def shake(self, pair: Pairs) -> None:
        """Climb again from random kicks to one pair, which may have stopped on a lesser summit."""
        dim = self.terrain.field.dim
        count = max(4, round(min(32, 1024 / dim) * min(self._effort, 2)))
        kicks = unit(self._rng.normal(size=(2, count, dim))) * self._rng.uniform(0.1, 1, (2, count, 1))
        r = pair.r * self._rng.uniform(0.95, 1.2, count)
        kicked = Pairs.measure(
            self.terrain, pair.middle + pair.r * kicks[0], unit(pair.direction + kicks[1]), r
        )
        self.pairs = Pairs.joined(self.pairs, self._descended(kicked).audited(self.terrain, self._rng))

    @np.errstate(all="ignore")
    def outward(self) -> Pairs:
        """For each ball, the least convex pair from the centre to its edge: the tails' own α₀."""
        farthest = self.by_distance.at(np.argsort(self.by_distance.r)[-8:])
        centre = self.terrain.centre
        directions = np.concatenate([self._rays, farthest.direction, unit(farthest.middle - centre)])
        directions, radii = np.concatenate([directions, -directions]), self.radii[:, None]
        pairs = Pairs.measure(self.terrain, centre + directions * radii[..., None] / 2, directions, radii)
        return pairs.at((np.arange(len(radii)), np.nan_to_num(pairs.convexity, nan=np.inf).argmin(axis=1)))

    def _extent(self) -> Extent:
        field, centre, reach = self.terrain.field, self.terrain.centre, self.terrain.wide * 10**DECADES
        directions = np.concatenate([self._rays, -self._rays])[:, None]
        if np.isfinite(
            field(centre + np.geomspace(self.terrain.narrow, reach, 48)[:, None] * directions)
        ).all():
            return Extent(self._clean_reach(), True, None)
        distances = np.geomspace(self.terrain.narrow / 100, reach, 400 if field.dim <= 256 else 100)
        points = centre + distances[:, None] * directions
        work = -dots(field(points), directions) * distances
        finite = np.isfinite(work)
        ends, ray = finite.argmin(axis=1), np.arange(len(finite))
        abrupt = ~(work[ray, np.maximum(ends - 1, 0)] > _UNDERFLOW_WORK) | (finite.sum(axis=1) > ends + 2)
        holes = points[ray, ends][abrupt & ~finite.all(axis=1)]
        field.shrink_towards = centre
        farthest = np.where(finite.all(axis=1), 0, distances[np.maximum(ends - 1, 0)]).max() / 1.2
        reach = reach if finite.all(axis=1).any() else float(farthest)
        return Extent(reach, False, holes[0] if len(holes) else None)

    def _clean_reach(self) -> float:
        """A score made of finite differences loses digits far out, and is left before it is all noise."""
        terrain, radii = self.terrain, self.terrain.wide * 10.0 ** np.arange(DECADES + 1)
        arms = radii[:, None, None] * unit(self._rng.normal(size=(5, terrain.field.dim)))
        points = (terrain.centre + arms).reshape(-1, terrain.field.dim)
        noise = lengths(roughness(terrain.field, points, 1.234e-10 * arms.reshape(points.shape)))
        relative = np.median((noise / lengths(terrain.field(points))).reshape(len(radii), -1), axis=1)
        is_lost = (relative > max(1e-7, 30 * terrain.eps)) & (relative[-2] > 10 * relative[-4])
        return float(radii[max(3, int(is_lost.argmax()) - 1) if is_lost[-2] else -1])

    def _local_pairs(self, lines: tuple[Array, Array] | None) -> Pairs:
        """Short pairs of least and greatest convexity, each kept in the ball where it started."""
        terrain, radii, dim = self.terrain, self.radii, self.terrain.field.dim
        per_ball = max(1, round(min(12, 400 / dim) * self._effort))
        sites = find_sites(terrain, radii, per_ball, self._effort, self._rng)
        if lines is not None:
            known = *lines, np.full(len(lines[0]), terrain.narrow / 100)
            sites = Sites._make(np.concatenate(part) for part in zip(sites, known, strict=True))
        found = Pairs.measure(terrain, *sites)

        # On a score without bends, the best of a few pairs at the centre and at the edge of each ball.
        places = np.concatenate([[0], 0.98 * radii, -0.98 * radii])[:, None]
        r = np.maximum(1e-2 * np.maximum(np.abs(places), terrain.narrow), terrain.resolution(terrain.centre))
        plain = Pairs.measure(terrain, terrain.centre + places[..., None] * self._rays, self._rays, r)
        each = np.arange(len(places))
        starts = [Pairs.joined(found, plain.at((each, plain.merit(sign).argmax(axis=1)))) for sign in (-1, 1)]
        pairs, sign = Pairs.joined(*starts), np.repeat([-1.0, 1.0], len(starts[0].r))
        ball = np.searchsorted(radii, pairs.distance(terrain.centre))
        usable = np.isfinite(pairs.slope) & (ball < len(radii))
        climb = Climb(terrain, pairs.at(usable), sign[usable], radii[ball[usable]], self._rng)
        pairs = climb.run(self._rounds, resize=True).audited(terrain, self._rng)
        if terrain.is_gradient or not len(pairs.r):
            return pairs
        return Pairs.joined(pairs, steepest_turns(terrain, pairs).audited(terrain, self._rng))

    def _rungs(self) -> Array:
        terrain, reach = self.terrain, self.extent.reach
        bulk = self.local.distance(terrain.centre) <= 1e3 * terrain.wide
        steepest = max(float(self.local.least_slope[bulk].max(initial=0)), terrain.narrow**-2)
        low = max(
            0.05 / math.sqrt(steepest), 1e-6 * terrain.narrow, 4 * float(terrain.resolution(terrain.centre))
        )
        knee = max(min(1e3 * terrain.wide, reach), low)
        density = _RUNGS_A_DECADE if terrain.field.dim <= 256 else 2
        inner = np.geomspace(low, knee, 2 + int(density * math.log10(knee / low)))
        return np.concatenate([inner, self.radii[self.radii > 1.5 * knee]])

    def _least_convex(self, rungs: Array, seeds: Pairs, passes: int = 2) -> Pairs:
        """One pair for each distance. Each starts on the best line found so far at any distance."""
        terrain, each, reach = self.terrain, np.arange(len(rungs)), self.extent.reach
        seeds = seeds.at(np.argsort(seeds.most_convexity)[: max(8, 2**15 // terrain.field.dim)])
        middle = np.concatenate([seeds.middle, np.broadcast_to(terrain.centre, self._rays.shape)])
        direction = np.concatenate([seeds.direction, self._rays])
        for _ in range(passes):
            tried = Pairs.measure(terrain, middle, direction, rungs[:, None])
            fair = (tried.distance(terrain.centre) <= reach) & (tried.r > terrain.resolution(tried.x) / 2)
            merit = np.where(fair, tried.merit(-1), -np.inf)
            pairs = self._descended(tried.at((each, merit.argmax(axis=1))).at(merit.max(axis=1) > -np.inf))
            if not len(pairs.r):
                break
            middle, direction = pairs.middle, pairs.direction
        return pairs.audited(terrain, self._rng)

    def _descended(self, pairs: Pairs) -> Pairs:
        ones = np.ones_like(pairs.r)
        climb = Climb(self.terrain, pairs, -ones, self.extent.reach * ones, self._rng)
        return climb.run(self._rounds, resize=False)

    @np.errstate(all="ignore")
    def widening(self, pair: Pairs) -> Array:
        """The slopes across one pair's middle at 1, 10, 100 and 1,000 times its length."""
        r = pair.r * 10.0 ** np.arange(4)
        return Pairs.measure(self.terrain, pair.middle, pair.direction, r).slope

    def distances(self) -> Array:
        return self.pairs.distance(self.terrain.centre)


def survey_of(target: Family, seed: int, effort: float = 1.0) -> Survey:
    """Of a target's score at time 0, starting from its mean and its tight lines."""
    centres, directions = (target.from_own(rows.T).T for rows in target.tight_lines())
    effort *= min(1.0, max(0.1, 100 / target.modes))
    return Survey(
        target.score, target.dim, seed=seed, effort=effort, start=target.mean, lines=(centres, directions)
    )
