"""One-step schemes Z_k = ρ_k Z_(k−1) + w_k s_θ(Z_(k−1), τ_(k−1)), and the grids they run on."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator

from wlc_verify.errors import suggestion
from wlc_verify.model.schedules import Levels, Schedule
from wlc_verify.model.values import Array, Count, NonNegative, Positive, value

MAX_STEPS = 1_000_000


class Grid(NamedTuple):
    """Falling times τ_0 … τ_K, with the schedule's coefficients at each."""

    schedule: Schedule
    times: Array
    levels: Levels

    @classmethod
    def over(cls, schedule: Schedule, times: Array) -> "Grid":
        return cls(schedule, times, schedule.levels(times))

    @property
    def widths(self) -> Array:
        return self.times[:-1] - self.times[1:]


def exponential(grid: Grid) -> tuple[Array, Array]:
    levels = grid.levels
    return levels.scale[1:] / levels.scale[:-1], grid.schedule.score_weight(levels.G[:-1] - levels.G[1:])


def euler(grid: Grid) -> tuple[Array, Array]:
    return 1 + grid.widths * grid.levels.f[:-1], grid.widths * grid.levels.g2[:-1] / 2


def ddim(grid: Grid) -> tuple[Array, Array]:
    rho, sigma = grid.levels.scale[1:] / grid.levels.scale[:-1], np.sqrt(grid.levels.noise)
    return rho, sigma[:-1] * (rho * sigma[:-1] - sigma[1:])


SCHEMES: dict[str, Callable[[Grid], tuple[Array, Array]]] = {
    "exponential": exponential,
    "euler": euler,
    "ddim": ddim,
}


def known_scheme(name: str) -> str:
    if name not in SCHEMES:
        raise ValueError(f"there is no scheme {name!r}; {suggestion(name, SCHEMES)}")
    return name


@value
class Sampler:
    scheme: Annotated[str, AfterValidator(known_scheme)] = "exponential"
    T: Positive
    steps: Count
    stop: NonNegative = 0.0
    grid_power: Positive = 1.0

    def __post_init__(self) -> None:
        if self.stop >= self.T:
            raise ValueError(f"stop = {self.stop:g} is not below T = {self.T:g}; lower stop or raise T")
        if self.steps > MAX_STEPS:
            raise ValueError(f"steps = {self.steps:,} is past the limit; use at most {MAX_STEPS:,}")

    def times(self) -> Array:
        """From T down to stop, evenly spaced in t^(1/grid_power)."""
        last = (self.stop / self.T) ** (1 / self.grid_power)
        fractions = last + (1 - last) / self.steps * np.arange(self.steps, -1, -1)
        times: Array = self.T * fractions**self.grid_power
        times[0], times[-1] = self.T, self.stop
        return times
