"""A scheme on a grid: all that the bounds know of a sampler."""

from typing import NamedTuple

from wlc_verify.model.case import Case
from wlc_verify.model.schemes import Grid
from wlc_verify.model.values import Array


class Stepping(NamedTuple):
    grid: Grid
    scheme: str
    rho: Array
    w: Array
    # How many of the sampler's steps each one stands for. A local error is of second order, so m steps
    # commit 1/m of what one step across them all does. Anything but 1 gives a forecast, not a bound.
    merged: Array | float = 1.0

    @property
    def is_forecast(self) -> bool:
        return not isinstance(self.merged, float)

    @classmethod
    def of(cls, case: Case) -> "Stepping":
        return cls(case.grid, case.sampler.scheme, *case.coefficients)
