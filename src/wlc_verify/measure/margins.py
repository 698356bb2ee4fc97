"""How much room the first two assumptions have at the places where they are tightest."""

import math
from typing import Any, NamedTuple

import numpy as np

from wlc_verify.model.case import Case
from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.tanh_fit import tanh_profile
from wlc_verify.model.values import EPS, Array

_RANDOM_LINES = 4
_RADII = np.array([0.01, 0.3, 1.0, 3.0, 10.0, 100.0])  # in units of the finest and widest scales
_ALONG_LINE = np.array([0.0, 1.0, -1.0, 1000.0])
_ROUNDINGS = 64


class Margin(NamedTuple):
    """The least of (allowed − found), and where. Rounding is counted in the assumption's favour."""

    room: float
    found: float
    allowed: float
    place: dict[str, Any]


class Probes:
    """Pairs and points about a target's tight lines and a few random ones."""

    def __init__(self, target: Family, seed: int) -> None:
        self._target = target
        self._rng = np.random.default_rng([seed, 1])
        centres, directions = target.tight_lines()
        places, turns = self._rng.standard_normal((2, _RANDOM_LINES, target.dim))
        places = target.own_mean + places * math.sqrt(target.variance / target.dim)
        turns /= np.sqrt((turns * turns).sum(axis=1, keepdims=True))
        self._centres = np.concatenate([centres, places]).T[..., None]
        self._directions = np.concatenate([directions, turns]).T[..., None]
        self._reach = float(np.linalg.norm(target.own_mean)) + target.diameter + target.spread

    def in_space(self, alpha0: float, M0: float, L0: float) -> tuple[Margin, Margin]:
        """Of the tanh inequality and of L0, both divided by |x − y|²."""
        target, own = self._target, self._target.constants
        radii = np.concatenate([_RADII[:-1] / math.sqrt(own.L0 + own.M0), _RADII[2:] / math.sqrt(own.alpha0)])
        both = (self._centres + self._directions * np.concatenate([radii, -radii]) / 2).reshape(
            target.dim, -1
        )
        scores = target.scores(np.ones(1), np.zeros(1))(0, both)
        (x, y), (at_x, at_y) = (_halves(columns, len(radii)) for columns in (both, scores))
        gap, change = x - y, at_x - at_y
        r = np.maximum(_lengths(gap), 1e-300)
        slack = self._rounding(x) * (own.L0 + own.M0) * (_lengths(x) + r + self._reach) / r

        def tightest(found: Array, allowed: Array) -> Margin:
            at = int(np.argmin(allowed - found + slack))
            place = {"x": target.from_own(x[:, at]), "y": target.from_own(y[:, at])}
            return Margin(
                float(allowed[at] - found[at] + slack[at]), float(found[at]), float(allowed[at]), place
            )

        return (
            tightest((change * gap).sum(axis=0) / r / r, tanh_profile(M0, r) / r - alpha0),
            tightest(_lengths(change) / r, np.full_like(r, L0)),
        )

    def in_time(self, case: Case, L1: float, steepest_step: int) -> Margin:
        """Of |s_t(x) − s_τ(x)| / (h (1 + |x|)) ≤ L1, in the steepest step, the last and a random one."""
        target, times, widths = self._target, case.grid.times, case.grid.widths
        # Over a shorter step, the score's change would be lost in its rounding.
        last = int(np.flatnonzero(widths >= 1e-7 * widths.max())[-1])
        steps = np.array(sorted({steepest_step, last, int(self._rng.integers(last + 1))}))
        start, end = times[steps], times[steps + 1]
        moments = np.array([start, (start + end) / 2, end])
        levels = case.schedule.levels(moments.ravel())
        score = target.scores(levels.scale, levels.noise)
        lines = (self._centres + self._directions * _ALONG_LINE * target.spread).reshape(target.dim, -1)
        x = np.concatenate([np.zeros((target.dim, 1)), lines], axis=1)
        values = np.array([score(k, x) for k in range(moments.size)]).reshape(*moments.shape, *x.shape)

        own, size = target.constants, _lengths(x)
        per_step = np.maximum(start - end, 1e-300)[:, None] * (1 + size)
        found = np.sqrt(((values[1:] - values[0]) ** 2).sum(axis=2)) / per_step
        signal, noise = levels.scale[-len(steps) :, None] ** 2, levels.noise[-len(steps) :, None]
        stiffness = (1 + own.M0 / own.alpha0) / np.minimum(signal / own.U0 + noise, 1 / own.alpha0 + noise)
        slack = self._rounding(x) * (stiffness + 1) * (size + self._reach) / per_step
        moment, step, point = at = np.unravel_index(np.argmax(np.fmax(found - slack, -np.inf)), found.shape)
        place = {"x": target.from_own(x[:, point]), "t": moments[moment + 1, step], "step_start": start[step]}
        return Margin(float(L1 - found[at] + slack[step, point]), float(found[at]), L1, place)

    def _rounding(self, x: Array) -> Array:
        """The score's relative error. Far out, log-densities are large, and rounding them moves the border
        between two modes, across which the score changes by up to 2√M0."""
        distance = _lengths(x - self._target.own_mean[:, None])
        return EPS * (_ROUNDINGS + 4 * math.sqrt(self._target.constants.M0) * distance)


def _lengths(columns: Array) -> Array:
    return np.sqrt((columns * columns).sum(axis=0))  # type: ignore[no-any-return]


def _halves(columns: Array, radii: int) -> Array:
    """Columns ordered (line, side, radius) as [side, d, line × radius]."""
    return columns.reshape(len(columns), -1, 2, radii).transpose(2, 0, 1, 3).reshape(2, len(columns), -1)
