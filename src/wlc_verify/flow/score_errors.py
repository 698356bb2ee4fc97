"""What each kind of score error adds to the exact score."""

import math
from collections.abc import Callable

import numpy as np

from wlc_verify.flow.exact import exact_path
from wlc_verify.model.case import Case
from wlc_verify.model.score_errors import Adversary, Oscillation, Shift
from wlc_verify.model.values import Array

# s_θ − s at the k-th step of a block, from the iterates and their exact score.
Perturbation = Callable[[int, Array, Array], Array]

_PATH_TOLERANCE = 1e-5


def is_affine(case: Case) -> bool:
    """Whether the score error is the same at every point."""
    return case.score_error is None or case.score_error.size == 0 or isinstance(case.score_error, Shift)


def perturbations(case: Case, normal: Array) -> Callable[[slice], Perturbation] | None:
    """The perturbation for each block of steps, for the particles that start from σ(T) · normal."""
    error, target = case.score_error, case.target
    if error is None or error.size == 0:
        return None
    diagonal = target.to_own(np.full((target.dim, 1), 1 / math.sqrt(target.dim)))
    match error:
        case Shift(size=size):
            shift = size * diagonal * np.ones_like(normal)
            return lambda steps: lambda k, x, score: shift
        case Oscillation(size=size, frequency=frequency):
            height = size / math.sqrt(target.dim)
            return lambda steps: (
                lambda k, x, score: target.to_own(height * np.cos(frequency * target.from_own(x)))
            )
        case Adversary(size=size):
            path = exact_path(target, normal, _PATH_TOLERANCE)

            def away_from_path(steps: slice) -> Perturbation:
                levels = case.grid.levels.at(steps)
                # A particle that is on its path, to the solver's accuracy, is pushed along the diagonal.
                width = np.sqrt(levels.scale**2 * target.variance + target.dim * levels.noise)
                rightful = (
                    path(levels.scale, levels.noise) - _PATH_TOLERANCE * width[:, None, None] * diagonal
                )

                def push(k: int, x: Array, score: Array) -> Array:
                    gap = x - rightful[k]
                    length = np.sqrt(np.add.reduce(gap * gap))
                    return gap * (size / np.maximum(length, 1e-300))  # type: ignore[no-any-return]

                return push

            return away_from_path
    raise NotImplementedError(f"no perturbation for {error.kind}")
