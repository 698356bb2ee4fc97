"""The ranges that confine a drawn target."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

from wlc_verify.strategies._ladders import IntRange, Range, check_range

ANY: Range = (0, math.inf)


class TargetOptions(TypedDict, total=False):
    dims: IntRange
    modes: IntRange
    alpha0: Range
    M0: Range
    L0: Range
    separation: Range


class FamilyOptions(TargetOptions, total=False):
    families: Collection[str]


@dataclass(frozen=True)
class Limits:
    """Inclusive ranges. `separation` is M0/α0: above 1 the target is not log-concave."""

    dims: IntRange = (1, 8)
    modes: IntRange = (1, 4)
    alpha0: Range = ANY
    M0: Range = ANY
    L0: Range = ANY
    separation: Range = ANY

    def __post_init__(self) -> None:
        for name, limits in vars(self).items():
            whole = name in ("dims", "modes")
            check_range(name, limits, least=int(whole), whole=whole)

    def M0_range(self, alpha0: float, stiffness: float) -> Range:
        """Where M0 may lie, for a target with L0 = max(stiffness, M0 − α0). Empty if low > high."""
        if not self.alpha0[0] <= alpha0 <= self.alpha0[1] or stiffness > self.L0[1]:
            return (1, 0)
        for_L0 = self.L0[0] + alpha0 if stiffness < self.L0[0] else 0
        return (
            max(self.M0[0], self.separation[0] * alpha0, for_L0),
            min(self.M0[1], self.separation[1] * alpha0, self.L0[1] + alpha0),
        )
