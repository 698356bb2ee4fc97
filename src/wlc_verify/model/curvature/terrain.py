"""Where an unknown score's mass lies, how wide it is, and how precisely it is computed."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.values import EPS, Array

Score = Callable[[Array], Array]  # x[n, d] → [n, d]

MAX_DIM = 4_096
_BLOCK = 2**16  # numbers handed to the score at once
_LADDER = 2.0 ** np.arange(-60, 61)  # every length that a target may have
_SINGLE_EPS = float(np.finfo(np.float32).eps)
_AXES_KEPT = 8  # at each end of the spectrum


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))  # type: ignore[no-any-return]


def dots(first: Array, second: Array) -> Array:
    return np.einsum("...d,...d->...", first, second)  # type: ignore[no-any-return]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


class Field:
    """A score at arrays of points of any shape, NaN wherever it cannot be trusted."""

    def __init__(self, score: Score, dim: int) -> None:
        self.dim, self._score = dim, score
        self.shrink_towards: Array | None = None

    def __call__(self, points: Array) -> Array:
        values = self._values(points)
        if self.shrink_towards is not None:
            # A density loses its digits on the way to underflow, a little before its score turns NaN.
            beyond = self._values(points + 0.15 * (points - self.shrink_towards))
            values[np.isnan(beyond[..., 0])] = np.nan
        return values

    def _values(self, points: Array) -> Array:
        rows, block = points.reshape(-1, self.dim), max(16, _BLOCK // self.dim)
        values = np.full_like(rows, np.nan)
        usable = np.flatnonzero(lengths(rows) < 1e100)
        for start in range(0, len(usable), block):
            chosen = usable[start : start + block]
            values[chosen] = self._score(rows[chosen])
        values[~(lengths(values) < 1e100)] = np.nan
        return values.reshape(points.shape)

    def curvatures(self, points: Array, steps: Array | float) -> Array:
        """Minus the Jacobian at each point, by central differences; 0 where the score is NaN."""
        moves = np.eye(self.dim) * np.reshape(steps, (*np.shape(steps), 1, 1))
        ahead, behind = points[..., None, :] + moves, points[..., None, :] - moves
        widths = np.diagonal(ahead - behind, axis1=-2, axis2=-1)[..., None]
        return np.nan_to_num((self(behind) - self(ahead)) / widths, posinf=0, neginf=0).swapaxes(-1, -2)  # type: ignore[no-any-return]


class Terrain(NamedTuple):
    field: Field
    centre: Array  # a mode, or another point where the score is small
    narrow: float  # the least width about it
    wide: float  # beyond this distance the score points firmly inwards
    axes: Array  # [k, d]: the softest and stiffest directions, at the centre and far from it
    easing: Callable[[Array], Array]  # multiplies by the inverse of the far curvature
    # [2, d], at the centre and far from it: how a coordinate of the score answers to that of the point
    own_stiffness: Array
    cross_stiffness: Array  # and to the others
    eps: float  # the score's relative precision
    is_gradient: bool

    def resolution(self, points: Array) -> Array:
        """The shortest distance that the score can tell from rounding."""
        return 256 * self.eps * (lengths(points) + self.narrow)


def explore(field: Field, start: Array, rng: np.random.Generator) -> Terrain:
    centre = _ascend(field, _finite_start(field, start, rng), rng)
    random = unit(rng.standard_normal((4, field.dim)))
    step = _step(centre, _widths(field, centre, random)[0])
    near = field.curvatures(centre, step)
    axes = _extremes(*_spectrum(near))
    narrow, wide = _widths(field, centre, np.concatenate([axes, random]))

    far = field.curvatures(centre + 1e4 * wide * random[0], 10 * wide)
    stiffness, far_axes = _spectrum(far if far.any() else near)
    axes = np.concatenate([axes, _extremes(stiffness, far_axes)])
    softness = _inverse(stiffness)
    own = np.abs([near.diagonal(), far.diagonal()])
    cross = np.array([lengths(matrix - np.diag(matrix.diagonal())) for matrix in (near, far)])

    def easing(vectors: Array) -> Array:
        return (vectors @ far_axes * softness) @ far_axes.T

    eps = _precision(field, centre, narrow, float((own + cross).max()), rng)
    is_gradient = bool(np.abs(near - near.T).max() <= 0.02 * max(np.abs(near).max(), narrow**-2))
    return Terrain(field, centre, narrow, wide, axes, easing, own, cross, eps, is_gradient)


def roughness(field: Field, points: Array, steps: Array) -> Array:
    """The noise in each coordinate of the score, from fourth differences along `steps`."""
    values = field(points + np.arange(8)[:, None, None] * steps)
    return np.abs(np.diff(values, 4, axis=0)).max(axis=0) / 8  # type: ignore[no-any-return]


def _finite_start(field: Field, start: Array, rng: np.random.Generator) -> Array:
    if np.isfinite(field(start)).all():
        return start
    directions = np.concatenate(
        [np.ones((1, field.dim)), np.eye(1, field.dim), rng.normal(size=(2, field.dim))]
    )
    distances = np.geomspace(1e-6, 1e9, max(32, 4096 // field.dim))[:, None, None]
    points = (start + distances * np.concatenate([directions, -directions])).reshape(-1, field.dim)
    finite = np.flatnonzero(np.isfinite(field(points)[:, 0]))
    if not len(finite):
        raise BadInput(
            "score: it is NaN or infinite at the origin and everywhere else that was tried; compute it from "
            "log-densities, with scipy.special.softmax or logsumexp"
        )
    return points[finite[len(finite) // 2]]  # type: ignore[no-any-return]


def _ascend(field: Field, x: Array, rng: np.random.Generator) -> Array:
    """Climb the density with Newton's method. Only its gradient is known, so a step ends where that turns."""
    for _ in range(max(2, min(20, 2048 // field.dim))):
        x, moved, gain = _line_search(field, x, field(x))
        if field.dim > 1:
            width = _widths(field, x, unit(rng.standard_normal((1, field.dim))))[0]
            stiffness, axes = _spectrum(field.curvatures(x, max(_step(x, width), 1e-3 * moved)))
            x, _, newton_gain = _line_search(field, x, axes @ (field(x) @ axes * _inverse(stiffness)))
            gain += newton_gain
        if gain < 1e-2:
            break
    return x


def _line_search(field: Field, x: Array, direction: Array) -> tuple[Array, float, float]:
    """The point where the density stops rising, the distance to it, and about the gain in log-density."""
    direction, distances = unit(direction), np.concatenate([[0], _LADDER])
    for _ in range(12):
        slopes = field(x + distances[:, None] * direction) @ direction
        turn = int(np.argmin(slopes > 0))
        if turn == 0:
            break
        distances = np.linspace(distances[turn - 1], distances[turn], 17)
    distance = float(distances[0])
    return x + distance * direction, distance, distance * float(field(x) @ direction)


def _widths(field: Field, centre: Array, directions: Array) -> tuple[float, float]:
    """Where the inward pull times the distance first reaches 1, and where it last falls short of it."""
    directions = np.concatenate([directions, -directions])[:, None]
    ladder = _LADDER[4 * EPS * lengths(centre) < _LADDER]
    work = -dots(field(centre + ladder[:, None] * directions), directions) * ladder
    felt, short = np.abs(work) >= 0.5, work < 0.5
    if not felt.any():
        return (1 + 1e-6 * float(lengths(centre)),) * 2
    first = ladder[felt.argmax(axis=1)][felt.any(axis=1)]
    # A direction in which the pull never takes over tells nothing of the width.
    turning = short[:, :-1] & (work[:, 1:] >= 0.5) & (work[:, -1:] >= 0.5)
    return float(first.min()), float(max(first.max(), (turning * ladder[1:]).max()))


def _step(x: Array, width: float) -> float:
    return max(0.02 * width, 64 * EPS * float(lengths(x)))


def _spectrum(curvature: Array) -> tuple[Array, Array]:
    if np.count_nonzero(curvature) == np.count_nonzero(curvature.diagonal()):
        return curvature.diagonal(), np.eye(len(curvature))
    return np.linalg.eigh((curvature + curvature.T) / 2)


def _inverse(stiffness: Array) -> Array:
    largest = float(np.abs(stiffness).max()) or 1.0
    return 1 / np.maximum(np.abs(stiffness) / largest, 1e-26)


def _extremes(stiffness: Array, axes: Array) -> Array:
    order = np.argsort(stiffness)
    kept = _AXES_KEPT if len(order) <= 256 else 2
    chosen = order if len(order) <= 2 * kept else np.concatenate([order[:kept], order[-kept:]])
    return axes.T[chosen]  # type: ignore[no-any-return]


def _precision(
    field: Field, centre: Array, narrow: float, stiffness: float, rng: np.random.Generator
) -> float:
    """That of the score's number type, or worse if its values are rough, as finite differences are."""
    points, steps = narrow * unit(rng.standard_normal((2, 32, field.dim)))
    points = centre + points * rng.uniform(0.3, 3, (32, 1))
    values = np.nan_to_num(field(points))
    if (values == values.astype(np.float32)).all() and len(np.unique(values)) > 8:
        return _SINGLE_EPS
    sizes = lengths(values) + stiffness * (lengths(points) + narrow)
    relative = np.nan_to_num(lengths(roughness(field, points, 1e-5 * steps)) / sizes)
    noise = float(np.median(relative))
    return EPS if noise < 4 * EPS else min(8 * noise, math.sqrt(_SINGLE_EPS))
