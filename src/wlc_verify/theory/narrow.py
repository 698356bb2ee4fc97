"""Steps so narrow that the integrands are straight across them: one evaluation a step, in place of five."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wlc_verify.model.schedules import Levels
from wlc_verify.model.values import Array
from wlc_verify.theory.quadrature import Steps
from wlc_verify.theory.stepping import Stepping

# The largest ratio of λ between the ends of a step, and the largest relative bend.
_FOR_BOUNDS, _FOR_FORECASTS = (1.02, 1e-3), (1.15, 0.05)
_BLOCK = 2_048


def integrate_narrow_steps(
    factors: Callable[[Levels], Array], weigh: Callable[[Array, Levels, Steps], Array], stepping: Stepping
) -> tuple[Array, NDArray[np.bool_]]:
    """Upper estimates [row, step] of the integrals of `weigh(factors(t), t, step)`, and where they are good.

    The factors are interpolated between the ends of a step, and raised by what its neighbours show of
    their bend. A kink lifts a function above its chord by at most a quarter of that.
    """
    grid, (widest, max_bend) = stepping.grid, _FOR_FORECASTS if stepping.is_forecast else _FOR_BOUNDS
    h, count = grid.widths, len(grid.widths)
    ratio = grid.levels.noise / grid.levels.scale**2
    good = ratio[:-1] < widest * ratio[1:]
    good[[0, -1]] = False
    blocks = []
    for first in range(1, count - 1, _BLOCK):
        last = min(first + _BLOCK, count - 1)
        steps, around = np.arange(first, last), slice(first - 1, last + 2)
        levels = grid.levels.at(around)
        at_ends = factors(levels)
        turns = np.abs(np.diff(np.diff(at_ends) / h[first - 1 : last + 1]))
        bend = np.maximum(turns[:, :-1], turns[:, 1:]) * h[steps]
        high, low = at_ends[:, 1:-2] + bend / 4, at_ends[:, 2:-1] + bend / 4
        good[steps] &= (bend <= max_bend * low).all(axis=0)
        halfway = grid.schedule.levels(grid.times[first:last] - h[steps] / 2)
        simpson = 4 * weigh((high + low) / 2, halfway, steps)
        simpson += weigh(high, levels.at(slice(1, -2)), steps) + weigh(low, levels.at(slice(2, -1)), steps)
        blocks.append(simpson * (h[steps] / 6))
    outer = np.zeros((len(blocks[0]), 1))
    integrals = np.concatenate([outer, *blocks, outer], axis=1)
    return integrals, good & np.isfinite(integrals).all(axis=0)
