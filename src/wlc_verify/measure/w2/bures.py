"""A Gaussian target under an affine sampler: both laws are diagonal Gaussians in the target's axes."""

from collections.abc import Iterator

import numpy as np

from wlc_verify.flow.sampling import run_sampler
from wlc_verify.measure.w2.interval import Interval, Measurement
from wlc_verify.model.case import Case


def bures_route(case: Case) -> Iterator[Measurement]:
    target = case.target
    assert target.gaussian_variances is not None
    # The images of ξ = ±1 fix an affine map, and have the same second moments as its law.
    run = run_sampler(case, np.ones((target.dim, 1)) * [1, -1])
    plus, minus = run.output.T
    mean_gap = (plus + minus) / 2 - target.own_mean
    deviation_gap = np.abs(plus - minus) / 2 - np.sqrt(target.gaussian_variances)
    w2 = float(np.sqrt(mean_gap @ mean_gap + deviation_gap @ deviation_gap))
    yield Measurement(
        Interval(w2, w2, w2, "bures", 2) if np.isfinite(w2) else Interval.unknown("bures", 2), run
    )
