"""A product target under a coordinatewise sampler: W2² is the sum of the factors' W2²."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wlc_verify.flow.sampling import Run
from wlc_verify.flow.score_errors import is_affine
from wlc_verify.measure.w2.bures import bures_route
from wlc_verify.measure.w2.interval import Interval, Measurement
from wlc_verify.measure.w2.paired import paired_route
from wlc_verify.measure.w2.quantile import quantile_route
from wlc_verify.model.case import Case
from wlc_verify.model.score_errors import Oscillation, ScoreError, Shift
from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.targets.product import Product

# A first paired look costs about as much as one axis, and one more for every eight dimensions.
_DIMENSIONS_PER_AXIS = 8
_MAX_AXIS_STEPS = 10**7

# The one-dimensional target and score error of an own axis, and the number of axes that have them.
Axes = Counter[tuple[Family, ScoreError | None]]


def is_coordinatewise(case: Case) -> bool:
    """Whether the target is a product of several factors, and the sampler keeps them apart."""
    target = case.target
    apart = is_affine(case) or (isinstance(case.score_error, Oscillation) and target.axes is None)
    return apart and target.dim > 1 and (target.factors is not None or target.gaussian_variances is not None)


def independent_axes(case: Case) -> Axes:
    target, error = case.target, case.score_error
    factors = target.factors or _gaussian_factors(target)
    if isinstance(error, Oscillation):
        own_error = replace(error, size=error.size / math.sqrt(target.dim))
        return Counter((factor, own_error) for factor in factors)
    if not isinstance(error, Shift):
        return Counter((factor, None) for factor in factors)
    shifts = target.to_own(np.full(target.dim, error.size / math.sqrt(target.dim))).tolist()
    # A shift has no sign, so an axis that it pushes backwards is turned round.
    return Counter(
        (factor if shift >= 0 else Product(factors=(factor,), rotation=[[-1]]), Shift(size=abs(shift)))
        for factor, shift in zip(factors, shifts, strict=True)
    )


def _gaussian_factors(target: Family) -> tuple[Family, ...]:
    assert target.gaussian_variances is not None
    moments = list(zip(target.own_mean.tolist(), target.gaussian_variances.tolist(), strict=True))
    gaussians = {pair: Mixture(means=[[pair[0]]], covariance=pair[1]) for pair in set(moments)}
    return tuple(gaussians[pair] for pair in moments)


def product_route(case: Case) -> Iterator[Measurement]:
    axes, routes = independent_axes(case), []
    for factor, error in axes:
        line = Case(target=factor, schedule=case.schedule, sampler=case.sampler, score_error=error)
        vars(line).update(grid=case.grid, coefficients=case.coefficients)  # fills the caches
        affine = factor.gaussian_variances is not None and is_affine(line)
        routes.append(bures_route(line) if affine else quantile_route(line))
    copies = np.array(list(axes.values()))
    latest = [next(route) for route in routes]
    run = _joined([measured.run for measured in latest], copies)
    while True:
        limits = np.hypot.reduce(np.sqrt(copies)[:, None] * [measured.w2[:3] for measured in latest])
        value, lower, upper = limits.tolist()
        w2 = Interval(value, lower, upper, "product", sum(measured.w2.points for measured in latest))
        yield Measurement(w2, run, any(measured.provisional for measured in latest))
        finer = [next(route, None) for route in routes]
        if not any(finer):
            return
        latest = [new or old._replace(provisional=False) for new, old in zip(finer, latest, strict=True)]


def gaussian_route(case: Case) -> Iterator[Measurement]:
    """For a diagonal Gaussian: axis by axis where few differ, or where one paired look is too rough."""
    target = case.target
    assert target.gaussian_variances is not None
    distinct = len(set(zip(target.own_mean.tolist(), target.gaussian_variances.tolist(), strict=True)))
    if distinct > 1 + target.dim // _DIMENSIONS_PER_AXIS:
        paired = paired_route(case)
        if distinct * case.sampler.steps > _MAX_AXIS_STEPS:
            yield from paired
            return
        yield next(paired)
    yield from product_route(case)


def _joined(runs: list[Run], copies: np.ndarray) -> Run:
    """The norms of a run of the whole target. Its output is that of the axis with the most points."""
    squares = np.array([run.error_squares for run in runs])
    variances = np.array([run.error_fourths for run in runs]) - squares**2
    return max(runs, key=lambda run: run.output.size)._replace(
        sizes=np.sqrt(copies @ np.array([run.sizes for run in runs]) ** 2),
        error_squares=copies @ squares,
        error_fourths=(copies @ squares) ** 2 + copies @ variances,
    )
