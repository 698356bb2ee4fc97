"""A lower confidence limit for W2, from the marginals of two paired clouds.

Along orthonormal directions j, W2² ≥ Σ_j ∫ Δ_j(u)² du, where Δ_j is the gap between the quantile
functions. So W2 ≥ Σ_j ∫ c_j Δ_j for any c of unit norm. Step functions c see shifts, spreads and shapes.
"""

import numpy as np
from scipy.special import stdtrit

from wlc_verify.measure.w2.interval import FALSE_ALARM_RATE
from wlc_verify.model.values import Array

_POINTS_PER_BIN = 16
_MAX_BINS = 32


def lower_limit(output: Array, exact: Array) -> float:
    """For clouds [d, n], n a power of two. One half picks the test, so that the other's mean is unbiased."""
    dim, half = len(output), output.shape[1] // 2
    clouds = np.array([output, exact]) - exact[:, :1]
    if 1 < dim <= half // 4:
        pilot = clouds[..., :half] - clouds[..., :half].mean(axis=2, keepdims=True)
        clouds = np.linalg.eigh(pilot[0] @ pilot[0].T - pilot[1] @ pilot[1].T)[1].T @ clouds
    pilot, fresh = np.sort(clouds[..., :half]), clouds[..., half:]

    bins = min(_MAX_BINS, half // _POINTS_PER_BIN)
    gaps = (pilot[0] - pilot[1]).reshape(dim, bins, -1).mean(axis=2)
    norm = np.sqrt(np.vdot(gaps, gaps) / bins)
    if norm == 0:
        return 0.0
    test = np.repeat(gaps / norm, half // bins, axis=1)

    order = np.argsort(fresh)
    ranked = np.take_along_axis(fresh, order, axis=2)
    estimate = np.vdot(test, ranked[0] - ranked[1]) / half
    # A point's influence on ∫ c Q is the integral of c(F(y)) up to that point.
    integrals = np.zeros_like(ranked)
    np.cumsum((test[:, 1:] + test[:, :-1]) / 2 * np.diff(ranked), axis=2, out=integrals[..., 1:])
    influence = np.empty_like(ranked)
    np.put_along_axis(influence, order, integrals, axis=2)
    standard_error = (influence[0] - influence[1]).sum(axis=0).std(ddof=1) / np.sqrt(half)
    return max(0.0, float(estimate + stdtrit(half - 1, FALSE_ALARM_RATE) * standard_error))
