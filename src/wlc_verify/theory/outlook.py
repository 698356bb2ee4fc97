"""One bound as a function of T and the number of steps, even where they are too many to list."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from wlc_verify.model.case import Case
from wlc_verify.model.schedules import Schedule
from wlc_verify.model.schemes import SCHEMES, Grid
from wlc_verify.model.values import Array
from wlc_verify.theory.bounds import claimed_regularity, stopping_error
from wlc_verify.theory.factored import Factors
from wlc_verify.theory.regularity import initial_error, log_stretch, step_stretch
from wlc_verify.theory.stepping import Stepping
from wlc_verify.theory.whole import Sums, carried, finest_noise, score_gain, second_moment, whole_sums

LISTED_STEPS = 256  # up to here a forecast is the bound itself

_MERGE_RATIO = 1.08  # of λ between the ends of a merged step
_MAX_STRETCH_CUTS = 2_000
_FRACTIONS = np.concatenate([np.linspace(0, 1, 33), np.geomspace(1e-6, 1, 40)])


def longest_horizon(schedule: Schedule) -> float:
    """A T just inside the limits of a case."""
    return float(schedule.time_at(1e300 if schedule.preserves_variance else 1e99))


class Outlook:
    """The bound `name` for a case's target, schedule, scheme, stop and grid power, at any T and steps."""

    def __init__(self, case: Case, name: str) -> None:
        self.case, self.name, self.constants = case, name, claimed_regularity(case)
        schedule, stop = case.schedule, case.sampler.stop
        self._factors = Factors.of(case.target) if name == "factored" else None
        self._end = schedule.levels(np.float64(stop))
        self._finest = finest_noise(case.target, self.constants, schedule.preserves_variance)
        self.E_stop = stopping_error(case.target, self._end)
        self.shortest = max(1.01 * stop, float(schedule.time_at(self._finest / 100)))
        self.longest = max(self.shortest, longest_horizon(schedule))

    @np.errstate(all="ignore")
    def E0(self, T: float) -> float:
        start = self.case.schedule.levels(np.float64(T))
        if self._factors:
            return self._factors.E0(start, self._end)
        norm = math.sqrt(second_moment(self.case.target))
        return float(initial_error(self.constants, norm, self._end, start))

    def horizon(self, E0: float) -> float | None:
        """The T at which the initial error falls to `E0`, if it does within the limits."""
        if self.E0(self.shortest) <= E0:
            return self.shortest
        if not self.E0(self.longest) <= E0:
            return None

        def excess(log_T: float) -> float:
            return math.log(min(max(self.E0(math.exp(log_T)) / E0, 1e-300), 1e300))

        return math.exp(brentq(excess, math.log(self.shortest), math.log(self.longest), xtol=1e-9))

    def exact(self, T: float, steps: int) -> Sums:
        """As `promise` has them, without the allowance of `factored` for rounding."""
        return self._sums(replace(self.case.sampler, T=T, steps=steps).times(), 1.0)

    @np.errstate(all="ignore")
    def forecast(self, T: float, steps: float) -> Sums:
        """Good to a few percent at any number of steps, at the cost of a few hundred.

        Neighbouring steps across which little changes are merged, and those of a boundary layer are not.
        """
        if steps <= LISTED_STEPS:
            return self.exact(T, round(steps))
        sampler = self.case.sampler
        last = (sampler.stop / T) ** (1 / sampler.grid_power)
        cuts = ((self._cuts(T) / T) ** (1 / sampler.grid_power) - last) / (1 - last)
        remaining = np.unique(np.round(float(steps) * np.concatenate([cuts.clip(0, 1), _FRACTIONS])))[::-1]
        times = T * (last + (1 - last) * remaining / remaining[0]) ** sampler.grid_power
        times[0], times[-1] = T, sampler.stop
        return self._sums(times, -np.diff(remaining).astype(float))

    def _cuts(self, T: float) -> Array:
        """Times at equal ratios of λ, and at equal shares of the stretch between modes."""
        schedule = self.case.schedule
        start = schedule.levels(np.float64(T))
        top = np.log(start.noise) - 2 * np.log(start.scale)
        ladder = np.exp(np.arange(np.log(self._finest / 10), top, np.log(_MERGE_RATIO)))
        count = math.ceil(min(40 * log_stretch(self.constants), _MAX_STRETCH_CUTS))
        stretching = (count / np.arange(1, count) - 1) / self.constants.alpha0
        return schedule.time_at(np.concatenate([ladder, stretching]))  # type: ignore[no-any-return]

    @np.errstate(all="ignore")
    def _sums(self, times: Array, merged: Array | float) -> Sums:
        target, scheme = self.case.target, self.case.sampler.scheme
        grid = Grid.over(self.case.schedule, times)
        rho, w = SCHEMES[scheme](grid)
        stepping = Stepping(grid, scheme, rho, w, merged)
        if self._factors is None:
            whole = whole_sums(target, self.constants, stepping, self.case.claim.L1)
            return whole.sharp if self.name == "sharp" else whole.standard
        stretch = step_stretch(self.constants, grid.levels.at(slice(None, -1)), rho, w)
        return Sums(
            self._factors.E1(stepping), float(score_gain(carried(self.constants, stepping, stretch), w))
        )
