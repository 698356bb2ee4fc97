"""`kind = "mixture"`: Gaussians with a shared covariance, as a case file writes them."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from wlc_verify.model.targets.shared_covariance import Components, SharedCovariance
from wlc_verify.model.values import EPS, frozen, numbers, value

MAX_DIM = 100_000
MAX_PAIRED_DIM = 10_000  # several modes, or an adversary, need a cloud of points in memory
MAX_FULL_DIM = 2_000
MAX_MODES = 1_000
MAX_PAIR_ENTRIES = 20_000_000  # modes² × dimension, which the proved constants are computed from
VARIANCE_RANGE = (1e-30, 1e30)
MAX_COORDINATE = 1e15


def checked_weights(raw: object) -> Any:
    if raw is None:
        return None
    weights = numbers(raw)
    if weights.ndim != 1:
        raise ValueError("write a flat list with one weight a component")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("a weight is negative, or all are zero; give positive weights (they are normalised)")
    return frozen(weights)


def _means(raw: object) -> Any:
    means = numbers(raw)
    if means.ndim != 2:
        raise ValueError("write one row a component: [[-1], [1]] is two modes, [[-1, 1]] is one in the plane")
    modes, dim = means.shape
    if modes > MAX_MODES or dim > MAX_DIM or modes * modes * dim > MAX_PAIR_ENTRIES:
        raise ValueError(
            f"{modes:,} modes in {dim:,} dimensions is past the limit; use at most {MAX_MODES:,} modes and "
            f"{MAX_DIM:,} dimensions, with modes² × dimensions ≤ {MAX_PAIR_ENTRIES:,}"
        )
    if modes > 1 and dim > MAX_PAIRED_DIM:
        raise ValueError(
            f"several modes may have at most {MAX_PAIRED_DIM:,} dimensions; use fewer, or one mode"
        )
    if np.abs(means).max() > MAX_COORDINATE:
        raise ValueError(f"a coordinate is past the limit of {MAX_COORDINATE:g}; rescale the target")
    return frozen(means)


def _covariance(raw: object) -> Any:
    covariance = numbers(raw)
    if covariance.ndim > 2 or (covariance.ndim == 2 and covariance.shape[0] != covariance.shape[1]):
        raise ValueError("write a number, a diagonal or a square matrix, shared by all components")
    if covariance.ndim == 2 and len(covariance) > MAX_FULL_DIM:
        raise ValueError(f"a matrix may have at most {MAX_FULL_DIM:,} rows; give its eigenvalues instead")
    if np.abs(covariance - covariance.T).max() > 1e-9 * np.abs(covariance).max():
        raise ValueError("the matrix is not symmetric; make entry (i, j) equal entry (j, i)")
    return frozen(covariance)


@value
class Mixture(SharedCovariance):
    kind: Literal["mixture"] = "mixture"
    weights: Annotated[Any, AfterValidator(checked_weights)] = None
    means: Annotated[Any, AfterValidator(_means)]
    covariance: Annotated[Any, AfterValidator(_covariance)]

    def __post_init__(self) -> None:
        modes, dim = len(self.means), len(self.means[0])
        if self.weights is not None and len(self.weights) != modes:
            raise ValueError(
                f"weights has {len(self.weights)} entries for {modes} rows of means; give one a row"
            )
        if isinstance(self.covariance, tuple) and len(self.covariance) != dim:
            raise ValueError(
                f"covariance has size {len(self.covariance)} but each row of means has length {dim}; "
                "make them agree (all components share one covariance)"
            )
        _, _, variances, axes = self.components
        smallest, largest = variances.min(), variances.max()
        # An eigenvalue this far below the largest is the eigensolver's rounding.
        if smallest <= (0 if axes is None else 4 * EPS * largest):
            raise ValueError(
                f"covariance is not positive definite (least eigenvalue {smallest:.3g}); raise its diagonal"
            )
        if smallest < VARIANCE_RANGE[0] or largest > VARIANCE_RANGE[1]:
            raise ValueError(
                f"covariance has a variance outside the limits {VARIANCE_RANGE}; rescale the target"
            )

    @cached_property
    def components(self) -> Components:
        means, covariance, axes = np.array(self.means), np.array(self.covariance), None
        weights = np.ones(len(means)) if self.weights is None else np.array(self.weights) / max(self.weights)
        if covariance.ndim < 2:
            variances = covariance * np.ones(means.shape[1])
        elif np.count_nonzero(covariance) == np.count_nonzero(covariance.diagonal()):
            variances = covariance.diagonal().copy()
        else:
            variances, axes = np.linalg.eigh(covariance)
            means = means @ axes
        present = weights > 0
        return Components(weights[present] / weights.sum(), means[present], variances, axes)
