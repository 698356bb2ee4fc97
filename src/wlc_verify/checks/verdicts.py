"""From an interval and a bound to a verdict."""

import math

from wlc_verify.measure.w2.interval import Interval
from wlc_verify.results import Check


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Both numbers, with enough digits to differ."""
    digits = next((digits for digits in (6, 9, 12) if f"{first:.{digits}g}" != f"{second:.{digits}g}"), 17)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def judge_bound(name: str, bound: float, w2: Interval, spread: float) -> Check:
    """The first row that matches decides."""
    stated = f"the bound {bound:.6g}"
    if not math.isfinite(w2.value):
        return Check(name, "undecided", "the sampler's output overflows, so W2 cannot be measured")
    if w2.lower > bound:
        message = "W2 ≥ {} exceeds the bound {}".format(*told_apart(w2.lower, bound))
        return Check(name, "violated", message, bound - w2.lower, {"w2_lower": w2.lower, "bound": bound})
    margin = bound - w2.upper
    if bound > spread:
        return Check(
            name, "vacuous", f"{stated} is above {spread:.6g}, which a constant sampler meets", margin
        )
    if w2.upper <= bound:
        return Check(name, "holds", f"W2 ≤ {w2.upper:.6g} is within {stated}", margin)
    return Check(
        name, "undecided", f"{stated} lies inside W2's interval [{w2.lower:.6g}, {w2.upper:.6g}]", margin
    )


def needs_finer_look(bound: float, w2: Interval, spread: float, provisional: bool) -> bool:
    if w2.lower > bound:
        return provisional
    return w2.value > bound if bound > spread else w2.upper > bound
