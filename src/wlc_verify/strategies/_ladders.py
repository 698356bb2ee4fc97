"""Ladders of round numbers, simplest first, and the one kind of draw that the strategies make.

Indices into short ladders shrink to readable cases, suit `target()`, and are immune to the constants that
Hypothesis harvests from imported modules, so a seed repeats a run.
"""

import math
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, TypeVar

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wlc_verify.errors import suggestion

Range = tuple[float, float]
IntRange = tuple[int, int]
_Rung = TypeVar("_Rung", bound=Hashable)

_MAX_RUNGS = 100
_MANTISSAS = (1, 2, 5, 3, 4, 7, 1.5)


def pick(draw: st.DrawFn, ladder: Iterable[_Rung]) -> _Rung:
    rungs = tuple(ladder)
    rung: _Rung = draw(_rungs(rungs, type(rungs[0])))
    return rung


@lru_cache(maxsize=4096)
def _rungs(rungs: tuple[Any, ...], _: type) -> st.SearchStrategy[Any]:
    # The type is in the cache's key because (1, 2) == (1.0, 2.0).
    return st.sampled_from(rungs[:: math.ceil(len(rungs) / _MAX_RUNGS)])


def rounded(number: float, digits: int = 2) -> float:
    return float(f"{number:.{digits}g}")


@lru_cache(maxsize=4096)
def decimals(low: float, high: float) -> tuple[float, ...]:
    """Round numbers in [low, high], the nearest to 1 first; the middle of a range that holds none."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    inside = [x for power in powers for m in _MANTISSAS if low <= (x := rounded(m * 10.0**power)) <= high]
    return tuple(sorted(inside, key=lambda x: abs(math.log(x)))) or ((low + high) / 2,)


def confined(ladder: Iterable[float], low: float, high: float) -> tuple[float, ...]:
    """The rungs of `ladder` in [low, high], filled up with round numbers where few are left."""
    inside = tuple(rung for rung in ladder if low <= rung <= high)
    if len(inside) >= 4 or high == 0:
        return inside or (0.0,)
    top = high if math.isfinite(high) else 10 * max(low, 1)
    return inside + tuple(x for x in decimals(low or top / 100, top) if x not in inside)


def counts(low: int, high: int, rungs: int = 24) -> tuple[int, ...]:
    """Whole numbers from low to high, evenly spread in the logarithm, so that small ones repeat."""
    ladder = [int(low * ((high + 1) / low) ** (rung / rungs)) for rung in range(rungs)]
    return (*ladder, high) if low < high else (low,)


def check_range(name: str, limits: object, *, least: float = 0, whole: bool = False) -> None:
    kind = Integral if whole else Real
    match limits:
        case (low, high) if (
            isinstance(low, kind) and isinstance(high, kind) and least <= float(low) <= float(high)
        ):
            if math.isfinite(low):
                return
    numbers = "whole numbers" if whole else "numbers"
    raise InvalidArgument(
        f"{name}={limits!r} must be a pair (low, high) of {numbers}, {least:g} ≤ low ≤ high"
    )


def check_names(name: str, chosen: Collection[str], known: Collection[str]) -> None:
    if isinstance(chosen, str) or not chosen:
        raise InvalidArgument(f"{name}={chosen!r} must be a non-empty list of names from {', '.join(known)}")
    for choice in chosen:
        if choice not in known:
            raise InvalidArgument(f"{name} has the unknown name {choice!r}; {suggestion(choice, known)}")
