"""Any dimension: feed the same noise to the sampler and to the exact flow, and compare the clouds."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import stdtrit

from wlc_verify.flow.exact import exact_samples
from wlc_verify.flow.sampling import Run, run_sampler
from wlc_verify.measure.w2.interval import MISS_RATE, Interval, Measurement
from wlc_verify.measure.w2.lower_limit import lower_limit
from wlc_verify.model.case import Case
from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import Array

SAMPLE_SIZES = (128, 1024, 8192, 65536)
_BATCH = 128  # points in one transport problem
_MAX_BATCHES = 64
_MAX_NUMBERS = 2**21  # points × max(dimension, modes)
_MAX_WORK = 5e8  # points × steps × (dimension + modes)
_SOLVER_SHARE = 0.05  # of the distance, that the exact flow's error may take


def paired_route(case: Case) -> Iterator[Measurement]:
    runs: list[Run] = []

    def sampler(normal: Array) -> Array:
        runs[:] = [run_sampler(case, normal)]
        return runs[0].output

    for w2 in paired_intervals(case.target, sampler, case.sampler.steps, case.seed):
        yield Measurement(w2, runs[0], provisional=w2.points == SAMPLE_SIZES[0])


def paired_intervals(
    target: Family, sampler: Callable[[Array], Array], steps: int, seed: int
) -> Iterator[Interval]:
    """Intervals from ever larger fresh samples. `sampler` maps ξ[d, n] to its output, in own axes."""
    rng = np.random.default_rng(seed)
    tolerance = min(1e-3, 0.02 / steps)
    for points in SAMPLE_SIZES:
        too_large = points * max(target.dim, target.modes) > _MAX_NUMBERS
        too_slow = points * steps * (target.dim + target.modes) > _MAX_WORK
        if (too_large and points > SAMPLE_SIZES[0]) or (too_slow and points > SAMPLE_SIZES[1]):
            return
        normal = rng.standard_normal((target.dim, points))
        output = sampler(normal)
        if not np.abs(output).max() < 1e70:  # fourth powers must stay finite
            yield Interval.unknown("paired", points)
            return
        exact, solver_error = exact_samples(target, normal, tolerance)
        distance = np.linalg.norm(output - exact) / math.sqrt(points)
        if solver_error > _SOLVER_SHARE * distance:
            tolerance = 0.2 * _SOLVER_SHARE * distance / target.spread
            exact, solver_error = exact_samples(target, normal, tolerance)
        yield _interval(target, output, exact).widened(solver_error)
        tolerance /= 8


def _interval(target: Family, output: Array, exact: Array) -> Interval:
    from wlc_verify.measure.w2.transport import transport_costs  # the exact routes skip its imports

    points = output.shape[1]
    paired = ((output - exact) ** 2).sum(axis=0)
    batches = [slice(start, start + _BATCH) for start in range(0, min(points, _MAX_BATCHES * _BATCH), _BATCH)]
    optimal = np.array([transport_costs(output[:, batch], exact[:, batch]) for batch in batches])
    upper = _upper_limit(target, paired[:, None])
    if len(batches) > 1:  # tighter where the sampler is right in law but not point by point
        upper = min(upper, _upper_limit(target, optimal))
    lower = min(lower_limit(output, exact), upper)
    return Interval(min(max(math.sqrt(optimal.mean()), lower), upper), lower, upper, "paired", points)


def _upper_limit(target: Family, squares: Array) -> float:
    """For the root of the mean of `squares`, whose rows are independent."""
    means = squares.mean(axis=1)
    mean = float(means.mean())
    if mean == 0:
        return 0.0
    # On the log scale, because the mean of squares is skewed to the right.
    relative_error = float(means.std(ddof=1)) / mean / math.sqrt(len(means))
    seen = mean * math.exp(-stdtrit(len(means) - 1, MISS_RATE / 2) * relative_error)
    # A region this light may have been missed. Between modes the flow stretches an error by up to
    # exp(M0/2α0), until the point lands in the wrong mode.
    unseen_mass = -math.log(MISS_RATE / 2) / squares.size
    stretch = math.exp(min(100, target.constants.M0 / (2 * target.constants.alpha0)))
    unseen_square = max(float(squares.max()), min(target.diameter**2, stretch**2 * mean))
    return math.sqrt(seen + unseen_mass * unseen_square)
