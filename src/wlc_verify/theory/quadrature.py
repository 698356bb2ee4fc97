"""Integrals over each step of a grid, with their estimated error added so that they err high."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wlc_verify.model.values import Array

Steps = NDArray[np.intp]

# Five-point Lobatto, checked against Simpson's rule on three of its nodes. Both see the ends of a
# panel, where the boundary layer at t = 0 hides from Gauss nodes.
_NODES = (1 + np.array([-1, -np.sqrt(3 / 7), 0, np.sqrt(3 / 7), 1])) / 2
_LOBATTO = np.array([9, 49, 64, 49, 9]) / 180
_SAFETY = 2  # across a kink the two rules err alike
_RULES = np.array([_LOBATTO, _SAFETY * (_LOBATTO - np.array([1, 0, 4, 0, 1]) / 6)])
_SPLIT = np.linspace(0, 1, 5)
_MAX_ROUNDS = 20
_MAX_SPLITS = 2_000
_BLOCK = 1_024  # panels; their temporaries then stay in the cache


def integrate_steps(
    integrands: Callable[[Array, Steps], Array],
    times: Array,
    breaks: Array,
    tolerable: Callable[[Array], Array],
    chosen: Steps | slice = slice(None),
) -> Array:
    """Upper estimates [row, step] of the integrals of non-negative `integrands(t, step)[row]`.

    `times` fall. Panels end at them and at `breaks`, and are split until the error of each step is
    within `tolerable(integrals)`. Only the `chosen` steps, in rising order, are integrated.
    """
    numbers = np.arange(len(times) - 1)[chosen]
    steps, lows, highs = len(numbers), times[1:][chosen][::-1], times[:-1][chosen][::-1]
    home = lows.searchsorted(breaks, side="right") - 1
    inside = (home >= 0) & (breaks < highs[home])
    low = np.concatenate([lows, breaks[inside]])
    low.sort()
    home = lows.searchsorted(low, side="right") - 1
    width, step = np.minimum(np.append(low[1:], np.inf), highs[home]) - low, steps - 1 - home
    sums = _panels(integrands, low, width, numbers[step])
    for round_number in range(_MAX_ROUNDS + 1):
        integrals, step_errors = _by_step(sums, step, steps)
        allowed = tolerable(integrals)
        rough_steps = step_errors > allowed
        if not rough_steps.any() or round_number == _MAX_ROUNDS:
            break
        share = allowed / np.bincount(step, minlength=steps)
        rough = (rough_steps[:, step] & (sums[1] > share[:, step])).any(axis=0)
        if not 0 < rough.sum() <= _MAX_SPLITS:
            break
        parts = len(_SPLIT) - 1
        new_low = (low[rough, None] + width[rough, None] * _SPLIT[:-1]).ravel()
        new_width, new_step = (width[rough] / parts).repeat(parts), step[rough].repeat(parts)
        new_sums = _panels(integrands, new_low, new_width, numbers[new_step])
        low, width = np.append(low[~rough], new_low), np.append(width[~rough], new_width)
        step, sums = np.append(step[~rough], new_step), np.append(sums[..., ~rough], new_sums, axis=-1)
    upper: Array = np.fmin(integrals + step_errors, np.inf)  # NaN becomes ∞
    return upper


def _panels(integrands: Callable[[Array, Steps], Array], low: Array, width: Array, step: Steps) -> Array:
    """The value and the error of each panel: [2, row, panel]."""
    blocks = []
    for start in range(0, len(low), _BLOCK):
        block = slice(start, start + _BLOCK)
        nodes = low[block, None] + width[block, None] * _NODES
        rows = integrands(nodes.ravel(), step[block].repeat(len(_NODES)))
        blocks.append((_RULES @ rows.reshape(-1, len(_NODES)).T).reshape(2, len(rows), -1))
    return np.abs(np.concatenate(blocks, axis=2)) * width  # type: ignore[no-any-return]


def _by_step(panels: Array, step: Steps, steps: int) -> Array:
    bins = np.arange(0, panels[..., 0].size * steps, steps)[:, None] + step
    sums = np.bincount(bins.ravel(), panels.ravel(), len(bins) * steps)
    return sums.reshape(*panels.shape[:-1], steps)  # type: ignore[return-value]
