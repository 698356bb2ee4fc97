"""Where to start climbing: scan many lines, and zoom in wherever the score bends."""

from typing import NamedTuple

import numpy as np

from wlc_verify.model.curvature.terrain import Terrain, lengths, unit
from wlc_verify.model.values import Array

_SCAN_NUMBERS = 2**19  # points × dimension, at an effort of 1
_BLOCK = 2**18
_ZOOM = np.linspace(-1, 1, 9)[:, None]
_MAX_ZOOMS = 30


class Sites(NamedTuple):
    """Places where the score bends, the direction in which it does, and over what length."""

    middle: Array
    direction: Array
    r: Array


def rays(terrain: Terrain, count: int, rng: np.random.Generator) -> Array:
    """Directions: the principal axes, the coordinates and their diagonal, and `count` random ones."""
    dim = terrain.field.dim
    if dim == 1:
        return np.ones((1, 1))
    coordinates = np.eye(min(dim, count), dim)
    return unit(np.concatenate([terrain.axes, coordinates, np.ones((1, dim)), rng.normal(size=(count, dim))]))


def find_sites(
    terrain: Terrain, radii: Array, per_ball: int, effort: float, rng: np.random.Generator
) -> Sites:
    """In each shell between `radii`, the sharpest bends on the lines, and as many drawn at random."""
    dim, found = terrain.field.dim, []
    points = _SCAN_NUMBERS * effort * min(dim, 8) ** 0.75 / dim / (4 if dim == 1 else 1)
    origins, directions = _lines(terrain, radii, int(np.clip(points / 1200, 2, 200 * effort)), rng)
    count = max(64, int(points / len(origins)))
    block = max(1, _BLOCK // (count * dim))
    for start in range(0, len(origins), block):
        lines = slice(start, start + block)
        found.append(_bends(terrain, origins[lines], directions[lines], radii, count, start, rng))
    line, along, width, bend = map(np.concatenate, zip(*found, strict=True))
    line = line.astype(int)

    offsets = origins - terrain.centre
    lean = np.einsum("nd,nd->n", offsets, directions)
    distance = np.sqrt(np.abs(lengths(offsets)[line] ** 2 + along * (2 * lean[line] + along)))
    shell, chosen = np.searchsorted(radii, distance), []
    for ball in range(len(radii)):
        ranked = np.flatnonzero(shell == ball)
        ranked = ranked[np.argsort(-bend[ranked])]
        chosen += [ranked[:per_ball], rng.permutation(ranked[per_ball:])[:per_ball]]
    keep = np.concatenate(chosen)
    line = line[keep]
    return _zoomed(
        terrain, origins[line] + along[keep, None] * directions[line], directions[line], width[keep]
    )


def _lines(terrain: Terrain, radii: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Through the centre, through the origin of the coordinates, and past the centre at every distance."""
    dim, directions = terrain.field.dim, rays(terrain, count, rng)
    origins = [np.broadcast_to(terrain.centre, directions.shape)]
    all_directions = [directions]
    if 0.1 * terrain.narrow < lengths(terrain.centre) < radii[-1]:
        all_directions.append(
            np.concatenate([np.eye(min(dim, count), dim), unit(np.ones((int(dim > 1), dim)))])
        )
        origins.append(np.zeros_like(all_directions[-1]))
    if dim > 1:
        count = max(count, len(radii))
        aside, across = unit(rng.standard_normal((2, count, dim)))
        origins.append(
            terrain.centre + aside * (np.resize(radii, count) * rng.uniform(0.1, 0.6, count))[:, None]
        )
        all_directions.append(across)
    return np.concatenate(origins), np.concatenate(all_directions)


def _bends(
    terrain: Terrain,
    origins: Array,
    directions: Array,
    radii: Array,
    count: int,
    first_line: int,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array, Array]:
    """The line, place, width and size of each local maximum of the change in the score's derivative."""
    aside = lengths(origins - terrain.centre)[:, None]
    finest = np.where(lengths(origins)[:, None] == 0, terrain.narrow, np.maximum(terrain.narrow, aside / 2))
    # Even in the logarithm of the distance, with three quarters of the points in the inner decades.
    inner, outer = (np.arcsinh(radius / finest) for radius in (min(300 * terrain.wide, radii[-1]), radii[-1]))
    inner = np.maximum(inner, np.minimum(outer, 2))
    u = (np.arange(count) + rng.random((len(origins), 1))) / count * 2 - 1
    share = np.abs(u) / 0.75
    along = (
        np.sign(u)
        * finest
        * np.sinh(np.minimum(share, 1) * inner + np.maximum(share - 1, 0) * 3 * (outer - inner))
    )
    points = origins[:, None] + along[..., None] * directions[:, None]
    scores, steps = terrain.field(points), np.diff(along)
    bend = lengths(np.diff(np.diff(scores, axis=1) / steps[..., None], axis=1))
    stiffness = (terrain.own_stiffness + terrain.cross_stiffness).max()
    noise = 64 * terrain.eps * (lengths(scores) + stiffness * lengths(points))[:, 1:-1] / steps[:, 1:]
    bend = np.pad(np.where((bend > noise) & np.isfinite(bend), bend, 0), ((0, 0), (2, 2)))
    line, at = np.nonzero((bend[:, 1:-1] > bend[:, :-2]) & (bend[:, 1:-1] >= bend[:, 2:]))
    return (
        1.0 * line + first_line,
        along[line, at],
        np.maximum(steps[line, at - 1], steps[line, at]),
        bend[line, at + 1],
    )


def _zoomed(terrain: Terrain, middle: Array, direction: Array, width: Array) -> Sites:
    """Narrow each stretch about its sharpest bend, for as long as that makes the bend sharper."""
    normal, sharpest, active = direction.copy(), np.zeros(len(width)), np.arange(len(width))
    for _ in range(_MAX_ZOOMS):
        if not len(active):
            break
        points = middle[active] + (_ZOOM * width[active])[..., None] * direction[active]
        second = np.nan_to_num(np.diff(terrain.field(points), 2, axis=0))
        at = lengths(second).argmax(axis=0), np.arange(len(active))
        bend = lengths(second[at]) / width[active]
        sharper = bend > 1.1 * sharpest[active]
        active = active[sharper]
        # Across a border between two modes, a gradient changes along the border's normal.
        middle[active], normal[active] = points[1:-1][at][sharper], unit(second[at][sharper])
        sharpest[active] = bend[sharper]
        width[active] /= 4
        active = active[width[active] > 8 * terrain.resolution(middle[active])]
    return Sites(middle, normal, np.maximum(2 * width, terrain.resolution(middle)))
