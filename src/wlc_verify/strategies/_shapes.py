"""Drawing a target as a shape, a width and an offset.

M0/α0, L0/α0 and the number of modes belong to the shape, and α0 = 1/width². So the widths at which a shape
meets the limits are known before anything is drawn.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wlc_verify.model.targets.family import Family
from wlc_verify.strategies._ladders import Range, pick, rounded
from wlc_verify.strategies._limits import Limits, TargetOptions
from wlc_verify.strategies._mixtures import OFFSETS

Target = TypeVar("Target", bound=Family, covariant=True)

_MANTISSAS = (1, 1.25, 1.6, 2, 2.5, 4, 5, 8)  # their reciprocals are short too
_USUAL_WIDTHS = (0.2, 2.5)
_WIDTHS = (1e-12, 1e12)
_INSIDE = 1e-4  # the share by which a constant keeps clear of its limits, since it is rounded or estimated


class Shape(NamedTuple, Generic[Target]):
    build: Callable[[float, float], Target]  # from a width, and an offset in widths
    separation: float  # M0/α0
    stiffness: float  # L0/α0
    modes: int

    @staticmethod
    def of(build: Callable[[float, float], Target]) -> "Shape[Target]":
        unit = build(1, 0)
        return Shape(build, unit.constants.M0, unit.constants.L0, unit.modes)

    def widths(self, limits: Limits) -> tuple[float, ...]:
        """The round widths at which the shape meets the limits, the nearest to 1 first."""
        least, most = _inside(limits.separation)
        if not (least <= self.separation <= most and limits.modes[0] <= self.modes <= limits.modes[1]):
            return ()
        (low_M0, high_M0), (low_L0, high_L0) = _inside(limits.M0), _inside(limits.L0)
        return _widths(
            max(limits.alpha0[0], low_M0 / self.separation, low_L0 / self.stiffness),
            min(limits.alpha0[1], high_M0 / self.separation, high_L0 / self.stiffness),
        )


def scaled(shapes: Iterable[Shape[Target]], limits: Limits) -> st.SearchStrategy[Target] | None:
    """The shapes at the widths that the limits allow; None if there are none."""
    widths = {shape: found for shape in shapes if (found := shape.widths(limits))}

    @st.composite
    def target(draw: st.DrawFn) -> Target:
        shape = pick(draw, widths)
        return shape.build(pick(draw, widths[shape]), pick(draw, OFFSETS))

    return target() if widths else None


def required(
    strategy: st.SearchStrategy[Target] | None, name: str, options: TargetOptions
) -> st.SearchStrategy[Target]:
    if strategy is None:
        raise InvalidArgument(f"no {name} on the ladders meets {options}; widen a range")
    return strategy


def tidy(number: float) -> float:
    """Without the rounding error of a product of short decimals."""
    return rounded(number, 14) + 0.0


def _inside(limits: Range) -> Range:
    return limits[0] * (1 + _INSIDE), limits[1] * (1 - _INSIDE)


@lru_cache(maxsize=1024)
def _widths(low_alpha0: float, high_alpha0: float) -> tuple[float, ...]:
    if high_alpha0 == 0:
        return ()
    low = max(high_alpha0**-0.5, _WIDTHS[0])
    high = min(low_alpha0**-0.5 if low_alpha0 else math.inf, _WIDTHS[1])
    if low > high:
        return ()
    # Keep to the usual widths, or to the decade of the range that is nearest to them.
    low, high = max(low, min(_USUAL_WIDTHS[0], high / 10)), min(high, max(_USUAL_WIDTHS[1], low * 10))
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    inside = [x for power in powers for m in _MANTISSAS if low <= (x := tidy(m * 10.0**power)) <= high]
    return tuple(sorted(inside, key=lambda x: abs(math.log(x)))) or ((low + high) / 2,)
