"""What each kind of score error adds to the exact score."""

import math
from collections.abc import Callable

import numpy as np

from wlc_verify.flow.exact import exact_path
from wlc_verify.model.case import Case
from wlc_verify.model.score_errors import Adversary, Model, Oscillation, Shift
from wlc_verify.model.user_code import called
from wlc_verify.model.values import Array

# s_θ − s at the k-th step of a block, from the iterates and their exact score.
Perturbation = Callable[[int, Array, Array], Array]

_PATH_TOLERANCE = 1e-5


def is_affine(case: Case) -> bool:
    """Whether the score error is the same at every point."""
    return _is_exact(case) or isinstance(case.score_error, Shift)


def _is_exact(case: Case) -> bool:
    return case.score_error is None or (
        case.score_error.size == 0 and not isinstance(case.score_error, Model)
    )


def perturbations(case: Case, normal: Array) -> Callable[[slice], Perturbation] | None:
    """The perturbation for each block of steps, for the particles that start from σ(T) · normal."""
    error, target = case.score_error, case.target
    if error is None or _is_exact(case):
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
        case Model(source=model):

            def model_minus_exact(steps: slice) -> Perturbation:
                times = case.grid.times[steps].tolist()

                def difference(k: int, x: Array, score: Array) -> Array:
                    if not np.isfinite(x).all():  # the run is lost, and a model may refuse such input
                        return np.full_like(x, np.nan)
                    return (
                        target.to_own(called(model, "score_error", target.from_own(x).T, t=times[k]).T)
                        - score
                    )

                return difference

            return model_minus_exact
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
