"""Quantiles of one-dimensional targets, accurate far into both tails."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from wlc_verify.model.values import EPS, Array

# Φ⁻¹(F(x)) and its slope, from x and the side (±1) whose tail is the smaller: 1 − F would lose digits.
_Probit = Callable[[Array, Array], tuple[Array, Array]]

_TABLE_SIZE = 256
_MAX_ITERATIONS = 200


@np.errstate(all="ignore")
def mixture_quantiles(normal: Array, weights: Array, means: Array, deviations: Array | float) -> Array:
    """Of a Gaussian mixture, at the levels Φ(normal)."""
    centres, widths = means[:, None], np.reshape(deviations, (-1, 1))
    heights = weights / np.ravel(deviations)

    def probit(x: Array, side: Array) -> tuple[Array, Array]:
        z = (x - centres) / widths
        level = side * ndtri(weights @ ndtr(side * z))
        return level, heights @ np.exp((level * level - z * z) / 2)

    by_component = centres + widths * normal
    low, high = by_component.min(axis=0), by_component.max(axis=0)
    table = np.sort(by_component, axis=None)[:: max(1, by_component.size // _TABLE_SIZE)]
    table_levels, _ = probit(table, np.where(table > weights @ means, -1.0, 1.0))
    guess = np.interp(normal, np.nan_to_num(table_levels), table)
    resolution = 8 * EPS * (np.abs(means).max() + 10 * widths.max())
    return _invert(probit, normal, guess, low, high, float(widths.min()), resolution)


@np.errstate(all="ignore")
def symmetric_quantiles(
    normal: Array,
    lower_tail: Callable[[Array], tuple[Array, Array]],
    bracket: Callable[[Array], tuple[Array, Array]],
    finest: float,
) -> Array:
    """Of a law symmetric about 0, whose features are no narrower than `finest`.

    `lower_tail` gives the distribution function and the density at x ≤ 0, and `bracket` gives limits on
    the quantiles at the levels Φ(normal ≤ 0).
    """

    def probit(x: Array, _: Array) -> tuple[Array, Array]:
        mass, density = lower_tail(x)
        level = ndtri(mass)
        return level, density * np.sqrt(2 * np.pi) * np.exp(level * level / 2)

    levels, place = np.unique(-np.abs(normal), return_inverse=True)
    low, high = bracket(levels)
    high = np.minimum(high, 0)
    table = np.linspace(low[0], high[-1], _TABLE_SIZE // 2)
    guess = np.interp(levels, np.nan_to_num(probit(table, table)[0]), table)
    found = _invert(probit, levels, guess, low, high, finest, 8 * EPS * abs(low[0]))
    return -np.sign(normal) * found[place]


def _invert(
    probit: _Probit, normal: Array, guess: Array, low: Array, high: Array, finest: float, resolution: float
) -> Array:
    """Solve Φ⁻¹(F(x)) = normal by Newton's method, falling back on bisection in the gaps between modes."""
    x: Array = np.clip(guess, low, high)
    side = np.where(normal > 0, -1.0, 1.0)
    active = np.arange(len(normal))
    for _ in range(_MAX_ITERATIONS):
        here = x[active]
        level, slope = probit(here, side[active])
        miss = level - normal[active]
        low[active] = below = np.where(miss <= 0, here, low[active])
        high[active] = above = np.where(miss >= 0, here, high[active])
        step = miss / slope
        # Landing on the bracket's other end could repeat for ever.
        inside = (below < here - step) & (here - step < above) | (np.abs(step) < 1e-8 * finest)
        x[active] = np.where(inside, here - step, (below + above) / 2)
        # Newton's error after a step is about the square of that step.
        done = (np.abs(step) < 1e-8 * finest) | (above - below <= resolution)
        active = active[~done]
        if not len(active):
            break
    return x
