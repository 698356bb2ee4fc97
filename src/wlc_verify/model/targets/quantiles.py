"""Quantiles of a one-dimensional Gaussian mixture, accurate far into both tails."""

import numpy as np
from scipy.special import ndtr, ndtri

from wlc_verify.model.values import EPS, Array

_TABLE_SIZE = 256
_MAX_ITERATIONS = 200


@np.errstate(all="ignore")
def mixture_quantiles(normal: Array, weights: Array, means: Array, deviations: Array | float) -> Array:
    """Solve Φ⁻¹(F(x)) = normal by Newton's method, falling back on bisection in the gaps between modes."""
    centres, widths = means[:, None], np.reshape(deviations, (-1, 1))
    heights = weights / np.ravel(deviations)

    def probit(x: Array, side: Array) -> tuple[Array, Array]:
        # Summing the nearer tail keeps the digits that 1 − F would lose.
        z = (x - centres) / widths
        level = side * ndtri(weights @ ndtr(side * z))
        return level, heights @ np.exp((level * level - z * z) / 2)

    by_component = centres + widths * normal
    low, high = by_component.min(axis=0), by_component.max(axis=0)
    table = np.sort(by_component, axis=None)[:: max(1, by_component.size // _TABLE_SIZE)]
    table_levels, _ = probit(table, np.where(table > weights @ means, -1.0, 1.0))
    x: Array = np.clip(np.interp(normal, np.nan_to_num(table_levels), table), low, high)

    side = np.where(normal > 0, -1.0, 1.0)
    resolution = 8 * EPS * (np.abs(means).max() + 10 * widths.max())
    active = np.arange(len(normal))
    for _ in range(_MAX_ITERATIONS):
        here = x[active]
        level, slope = probit(here, side[active])
        miss = level - normal[active]
        low[active] = below = np.where(miss <= 0, here, low[active])
        high[active] = above = np.where(miss >= 0, here, high[active])
        step = miss / slope
        inside = (below <= here - step) & (here - step <= above)
        x[active] = np.where(inside, here - step, (below + above) / 2)
        # Newton's error after a step is about the square of that step.
        done = inside & (np.abs(step) < 1e-8 * widths.min()) | (above - below <= resolution)
        active = active[~done]
        if not len(active):
            break
    return x
