"""R: the exact probability flow from infinite noise, which carries N(0, I) to the target."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import EPS, Array

_BLOCK = 2**17  # numbers in one solve, which keeps some thirty copies of them
_GLOBAL_OVER_LOCAL = 20  # the solver controls the error of one step; tests hold the total to this factor


def exact_samples(target: Family, normal: Array, tolerance: float) -> tuple[Array, float]:
    """R(ξ) for the columns ξ of `normal`, and a limit on its RMS error of about tolerance × spread."""
    mean = target.own_mean[:, None]
    if (variances := target.gaussian_variances) is not None:
        return mean + np.sqrt(variances)[:, None] * normal, 0.0
    ends, worst = [], 0.0
    width = max(1, _BLOCK // target.dim)
    for first in range(0, normal.shape[1], width):
        solution, reached = _solve(target, normal[:, first : first + width], tolerance, dense=False)
        ends.append(_unit(target) * solution.y[:, -1].reshape(target.dim, -1))
        worst = max(worst, reached)
    return mean + np.concatenate(ends, axis=1), worst * target.spread


def exact_path(
    target: Family, normal: Array, tolerance: float, start: tuple[float, float] | None = None
) -> Callable[[Array, Array], Array]:
    """The particles that end at R(ξ), as a function from (scale[k], noise[k]) to positions [k, d, n].

    With `start`, a (scale, noise), they are instead those that are at σ · ξ there, as a sampler's are.
    """
    if (variances := target.gaussian_variances) is not None:
        return _gaussian_path(target.own_mean[:, None], variances[:, None], normal, start)
    unit, angle, first = _unit(target), math.pi / 2, normal
    if start is not None:
        signal, sigma = unit * start[0], math.sqrt(start[1])
        angle = math.atan2(sigma, signal)
        first = (sigma * normal - start[0] * target.own_mean[:, None]) / math.hypot(signal, sigma)
    solution, _ = _solve(target, first, tolerance, dense=True, angle=angle)

    def positions(scale: Array, noise: Array) -> Array:
        signal, sigma = unit * scale, np.sqrt(noise)
        z = solution.sol(np.arctan2(sigma, signal)).T.reshape(-1, *normal.shape)
        centre = scale[:, None, None] * target.own_mean[:, None]
        return centre + np.hypot(signal, sigma)[:, None, None] * z  # type: ignore[no-any-return]

    return positions


def _gaussian_path(
    mean: Array, variances: Array, normal: Array, start: tuple[float, float] | None
) -> Callable[[Array, Array], Array]:
    """Each particle keeps its distance from the mean, in deviations."""
    if start is not None:
        normal = (math.sqrt(start[1]) * normal - start[0] * mean) / np.sqrt(
            start[0] ** 2 * variances + start[1]
        )

    def positions(scale: Array, noise: Array) -> Array:
        a = scale[:, None, None]
        return a * mean + np.sqrt(a * a * variances + noise[:, None, None]) * normal

    return positions


def _unit(target: Family) -> float:
    return math.sqrt(target.variance / target.dim)


def _solve(
    target: Family, normal: Array, tolerance: float, dense: bool, angle: float = math.pi / 2
) -> tuple[Any, float]:
    """Follow z, the standardised point of cos φ · X_0 + sin φ · unit · ξ, from φ = `angle` down to 0.

    In these coordinates a round Gaussian stands still, whatever its mean and scale.
    """
    from scipy.integrate import solve_ivp  # slow to import, and the exact routes do without it

    unit, mean = _unit(target), target.own_mean[:, None]

    def velocity(angle: float, flat: Array) -> Array:
        scale, sine = math.cos(angle), math.sin(angle)
        if scale < 1e-12 or sine <= 0:
            return np.zeros(len(flat))
        score = target.scores(np.array([scale]), np.array([(unit * sine) ** 2]))
        x = flat.reshape(normal.shape) * unit
        x += scale * mean
        pull = score(0, x).ravel()
        pull *= unit
        pull += flat
        pull *= -sine / scale
        return pull

    # A target far from the origin has a noisy velocity, which the solver must not chase.
    floor = 100 * EPS * (10 + float(np.abs(mean).max()) / unit)
    local = max(tolerance / _GLOBAL_OVER_LOCAL, floor)
    first_step = min(0.6, angle, 2.5 * local ** (1 / 8))
    solution = solve_ivp(
        velocity,
        (angle, 0),
        normal.ravel(),
        method="DOP853",
        rtol=1e-13,
        atol=local,
        first_step=first_step,
        dense_output=dense,
    )
    return solution, _GLOBAL_OVER_LOCAL * local if solution.success else math.inf
