"""A user's score at every noise level, and the moments, must describe one distribution.

The exact samples come from that score, so a contradiction would otherwise be measured against itself.
S(z, λ) is the score of X_0 + √λ ξ.
"""

import math

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.curvature.survey import Survey
from wlc_verify.model.curvature.terrain import lengths
from wlc_verify.model.targets.family import Family
from wlc_verify.model.user_code import require_repeatable
from wlc_verify.model.values import Array

_TOLERANCE = 1e-3
_LEVEL_RATIO = 2.0
_BISECTIONS = 3
_MAX_DIRECTIONS = 32
_FINE, _COARSE = np.array([1, 4, 2, 4, 1]) / 12, np.array([1, 0, 4, 0, 1]) / 6  # Simpson's rules


@np.errstate(all="ignore")
def require_consistent(target: Family, survey: Survey) -> None:
    rng, terrain = np.random.default_rng(4), survey.terrain
    normal = rng.standard_normal((max(4, min(12, 256 // target.dim)), target.dim))
    width = math.sqrt(target.variance / target.dim)
    require_repeatable(target.score, "target.score", target.own_mean + width * normal)
    if not terrain.is_gradient:
        raise BadInput("target.score: its Jacobian is not symmetric, so it is the gradient of no log-density")
    # Rounding, relative to the score, grows with the distance from the origin.
    eps = terrain.eps * (1 + float(lengths(target.own_mean)) / terrain.narrow)
    _require_scaling(target, normal, width, eps)

    bulk = survey.distances() <= survey.radii[1]
    finest = 1 / max(float(survey.pairs.least_slope[bulk].max(initial=0)), terrain.narrow**-2)
    finest = max(finest, 1e-6 * terrain.narrow**2)
    top = 100 * max(target.variance, terrain.wide**2)
    ladder = np.geomspace(finest / 16, top, 2 + int(math.log(16 * top / finest, _LEVEL_RATIO)))
    heat = _Heat(target, finest, eps, rng)
    # Outside the bulk, a feature may be narrower than the differences' step.
    tight = target.tight_lines()[0]
    tight = tight[lengths(tight - terrain.centre) <= survey.radii[1]][:2]
    for low, high in zip([0, *ladder[:-1]], ladder, strict=True):
        z = np.concatenate([target.own_mean + math.sqrt(width**2 + low) * normal, tight])
        if (broken := heat.broken(z, low, high, _BISECTIONS)) is not None:
            raise BadInput(
                f"target.score: from sigma = {math.sqrt(broken[0]):.4g} to {math.sqrt(broken[1]):.4g} "
                "it does not change as added noise would change it (the heat equation fails); it must be the "
                "score of scale·X_0 + sigma·ξ, "
                "which is plus the gradient of log p, and where sigma is a standard deviation"
            )
    _require_moments(target, terrain.eps)


def _require_scaling(target: Family, normal: Array, width: float, eps: float) -> None:
    for scale, sigma in ((0.9, 0.1), (0.5, 0.7), (0.03, 1.0), (0.6, 0.0)):
        z = target.own_mean + width * math.hypot(1, sigma / scale) * normal
        unscaled = target.score(z, 1.0, width * sigma / scale)
        scaled = scale * target.score(scale * z, scale, width * sigma)
        if not np.isfinite(scaled + unscaled).all():
            raise BadInput(
                f"target.score: is NaN or infinite in the bulk of the mass, at scale = {scale:g} and sigma = "
                f"{width * sigma:.4g}; make it finite for every scale > 0 and sigma ≥ 0"
            )
        if np.abs(scaled - unscaled).max() > (_TOLERANCE + 100 * eps) * np.abs(unscaled).max():
            raise BadInput(
                "target.score: score(x, scale, sigma) differs from score(x/scale, 1, sigma/scale)/scale, at "
                f"scale = {scale:g}; it must be the score of scale·X_0 + sigma·ξ"
            )


def _require_moments(target: Family, eps: float) -> None:
    """Under great noise, x + σ² S(x) = E[X_0 | x] tends to the mean, and its divergence to tr Cov/σ²."""
    dim, implied = target.dim, []
    for sigma in target.spread * np.array([1000, 100, 10]):
        mean = target.own_mean + sigma**2 * target.score(target.own_mean[None], 1.0, sigma)[0]
        ahead, behind = mean + sigma * np.eye(dim), mean - sigma * np.eye(dim)
        change = (target.score(ahead, 1.0, sigma) - target.score(behind, 1.0, sigma)).diagonal()
        variance = float((sigma**2 * ((ahead - behind).diagonal() / -change / sigma**2 - 1)).sum())
        tolerance = _TOLERANCE + 30 * eps * dim * (sigma / target.spread) ** 2
        misses = float(lengths(mean - target.own_mean)) / target.spread, abs(variance / target.variance - 1)
        if tolerance < 0.1 and max(misses) <= tolerance:
            return
        implied += (
            [(mean, variance, misses[0] > tolerance)] if tolerance < 0.1 and np.isfinite(variance) else []
        )
    for mean, variance, is_off_centre in implied[:1]:
        if is_off_centre:
            shown = np.array2string(mean, precision=6, threshold=8, separator=", ", suppress_small=True)
            raise BadInput(f"target.mean: the score at large sigma has the mean {shown}; make the two agree")
        raise BadInput(
            f"target.variance: is {target.variance:.6g}, but the score at large sigma has {variance:.6g}; "
            "give the trace of the covariance, which sums over all coordinates"
        )


class _Heat:
    """Tests ∂_λ S = ΔS/2 + (S·∇)S, integrated over a range of λ so that a jump cannot hide."""

    def __init__(self, target: Family, finest: float, eps: float, rng: np.random.Generator) -> None:
        self._score, self._finest, self._eps = target.score, finest, eps
        self._is_sampled = target.dim > _MAX_DIRECTIONS
        signs = rng.choice([-1.0, 1.0], (_MAX_DIRECTIONS, target.dim))
        self._directions = signs if self._is_sampled else np.eye(target.dim)

    def broken(self, z: Array, low: float, high: float, bisections: int) -> tuple[float, float] | None:
        """A range in which the equation fails however finely it is integrated."""
        levels = np.linspace(low, high, 5)
        scores, rates, doubts = map(np.array, zip(*(self._rate(z, level) for level in levels), strict=True))
        change = scores[-1] - scores[0]
        fine, coarse = ((high - low) * np.tensordot(rule, rates, 1) for rule in (_FINE, _COARSE))
        allowed = (
            3 * lengths(fine - coarse)
            + (high - low) * doubts.max(axis=0)
            + 100 * self._eps * lengths(scores[0])
        )
        failing = lengths(change - fine) > allowed + _TOLERANCE * (lengths(change) + lengths(change).mean())
        if not failing.any():
            return None
        if not bisections:
            return low, high
        middle = (low + high) / 2
        return self.broken(z, low, middle, bisections - 1) or self.broken(z, middle, high, bisections - 1)

    def _rate(self, z: Array, level: float) -> tuple[Array, Array, Array]:
        """S, the right side of the equation, and a limit on that side's error."""
        sigma, width = math.sqrt(level), math.sqrt(level + self._finest)
        here = self._score(z, 1.0, sigma)
        size = np.maximum(lengths(here), 1e-300)[:, None]
        arms = np.concatenate([(here / size)[None], self._directions[:, None] * np.ones_like(z)])
        steps = width * max(0.02, self._eps**0.25) * np.array([1, 2])[:, None, None, None]
        points = z + np.array([steps * arms, -steps * arms])
        ahead, behind = self._score(points.reshape(-1, z.shape[1]), 1.0, sigma).reshape(points.shape)
        bends = ((ahead + behind - 2 * here) / steps**2)[:, 1:]
        laplacian = bends.mean(axis=1) if self._is_sampled else bends.sum(axis=1)
        near, far = laplacian / 2 + size * ((ahead - behind) / (2 * steps))[:, 0]
        doubt = (
            2 * lengths(near - far) + 30 * self._eps * len(arms) * (size[:, 0] + 1 / width) / steps.min() ** 2
        )
        if self._is_sampled:
            doubt += lengths(bends[0].std(axis=0))
        return here, near + (near - far) / 3, doubt
