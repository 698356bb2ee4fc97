"""The sampler loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wlc_verify.flow.score_errors import perturbations
from wlc_verify.model.case import Case
from wlc_verify.model.values import Array

_BLOCK = 2**16  # numbers kept for a block of steps; norms cost least when taken a block at a time


class Run(NamedTuple):
    output: Array  # Z_K, [d, n]
    sizes: Array  # ‖Z_0‖ … ‖Z_K‖
    error_squares: Array  # E|s_θ − s|² at each step
    error_fourths: Array  # E|s_θ − s|⁴, for confidence limits on the former


def run_sampler(
    case: Case, normal: Array, weights: Array | None = None, watch: Callable[[int, Array], None] | None = None
) -> Run:
    """Run the case's scheme from σ(T) · normal[d, n]. Norms weigh the points by `weights`, or equally.

    `watch(k, iterates)` sees Z_k, Z_(k+1), … a block at a time, in an array that is then overwritten.
    """
    target, levels, steps = case.target, case.grid.levels, case.sampler.steps
    rho, w = (coefficient.tolist() for coefficient in case.coefficients)
    dim, points = normal.shape
    weights = np.full(points, 1 / points) if weights is None else weights
    perturbation_for = perturbations(case, normal)

    length = min(steps, max(1, _BLOCK // (dim * max(points, target.modes))))
    iterates, errors = np.empty((2, length, dim, points))
    size_squares, (error_squares, error_fourths) = np.empty(steps + 1), np.zeros((2, steps))
    x = np.sqrt(levels.noise[0]) * normal
    size_squares[0] = (x * x).sum(axis=0) @ weights
    for first in range(0, steps, length):
        count = min(length, steps - first)
        block = slice(first, first + count)
        score = target.scores(levels.scale[block], levels.noise[block])
        perturb = perturbation_for and perturbation_for(block)
        for k in range(count):
            s = score(k, x)
            if perturb:
                errors[k] = error = perturb(k, x, s)
                s += error
            s *= w[first + k]
            x = np.multiply(x, rho[first + k], out=iterates[k])
            x += s
        if watch:
            watch(first + 1, iterates[:count])
        size_squares[1:][block] = _squared_lengths(iterates[:count]) @ weights
        if perturb:
            squares = _squared_lengths(errors[:count])
            error_squares[block], error_fourths[block] = squares @ weights, squares**2 @ weights
    return Run(x.copy(), np.sqrt(size_squares), error_squares, error_fourths)


def _squared_lengths(vectors: Array) -> Array:
    return np.einsum("kdn,kdn->kn", vectors, vectors)  # type: ignore[no-any-return]
