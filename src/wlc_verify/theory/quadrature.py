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
_RULES = np.stack([_LOBATTO, _LOBATTO - np.array([1, 0, 4, 0, 1]) / 6], axis=1)
_SAFETY = 2  # across a kink the two rules err alike
_SPLIT = np.linspace(0, 1, 5)
_MAX_ROUNDS = 20
_MAX_SPLITS = 2_000
_BLOCK = 4_096


def integrate_steps(
    integrands: Callable[[Array, Steps], Array],
    times: Array,
    breaks: Array,
    tolerable: Callable[[Array], Array],
) -> Array:
    """Upper estimates [row, step] of the integrals of non-negative `integrands(t, step)[row]`.

    `times` fall. Panels end at them and at `breaks`, and are split until the error of each step is
    within `tolerable(integrals)`.
    """
    rising, steps = times[::-1], len(times) - 1
    edges = np.sort(np.concatenate([rising, breaks[(breaks > rising[0]) & (breaks < rising[-1])]]))
    low, width = edges[:-1], edges[1:] - edges[:-1]
    step = np.maximum(steps - np.searchsorted(rising, low, side="right"), 0)
    values, errors = _panels(integrands, low, width, step)
    for round_number in range(_MAX_ROUNDS + 1):
        integrals, step_errors = _by_step(values, step, steps), _by_step(errors, step, steps)
        allowed = tolerable(integrals)
        rough_steps = step_errors > allowed
        if not rough_steps.any() or round_number == _MAX_ROUNDS:
            break
        share = allowed / np.bincount(step, minlength=steps)
        rough = (rough_steps[:, step] & (errors > share[:, step])).any(axis=0)
        if not 0 < rough.sum() <= _MAX_SPLITS:
            break
        parts = len(_SPLIT) - 1
        new_low = (low[rough, None] + width[rough, None] * _SPLIT[:-1]).ravel()
        new = new_low, np.repeat(width[rough] / parts, parts), np.repeat(step[rough], parts)
        kept = (old[..., ~rough] for old in (low, width, step, values, errors))
        low, width, step, values, errors = (
            np.concatenate(pair, axis=-1)
            for pair in zip(kept, (*new, *_panels(integrands, *new)), strict=True)
        )
    upper = integrals + step_errors
    return np.where(np.isnan(upper), np.inf, upper)


def _panels(
    integrands: Callable[[Array, Steps], Array], low: Array, width: Array, step: Steps
) -> tuple[Array, Array]:
    sums = []
    for start in range(0, len(low), _BLOCK):
        block = slice(start, start + _BLOCK)
        nodes = low[block, None] + width[block, None] * _NODES
        rows = integrands(nodes.ravel(), np.repeat(step[block], len(_NODES)))
        sums.append(rows.reshape(len(rows), -1, len(_NODES)) @ _RULES)
    both = np.concatenate(sums, axis=1)
    return both[..., 0] * width, _SAFETY * np.abs(both[..., 1]) * width


def _by_step(panels: Array, step: Steps, steps: int) -> Array:
    return np.array([np.bincount(step, row, steps) for row in panels])
