"""Targets of every family."""

from collections.abc import Callable
from typing import Any, Unpack

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wlc_verify.model.targets.family import Family
from wlc_verify.strategies._ladders import check_names, pick
from wlc_verify.strategies._limits import FamilyOptions, Limits
from wlc_verify.strategies._lines import ripples, unequal_mixtures, uniforms
from wlc_verify.strategies._mixtures import mixtures
from wlc_verify.strategies._products import products

_STRATEGIES: dict[str, Callable[..., st.SearchStrategy[Family]]] = {
    "mixture": mixtures,
    "uniform": uniforms,
    "ripple": ripples,
    "unequal-mixture": unequal_mixtures,
    "product": products,
}
# Hypothesis shrinks across branches that draw differently only where there are at most eleven rungs.
_MIXTURE_RUNGS = 6


def targets(**options: Unpack[FamilyOptions]) -> st.SearchStrategy[Family]:
    """Targets within the inclusive ranges `dims`, `modes`, `alpha0`, `M0`, `L0` and `separation` = M0/α0.

    `families` lists kinds; one that cannot meet the ranges is left out. With all of them, six targets in
    ten are mixtures, and the others shrink to a mixture.
    """
    ranges: dict[str, Any] = {name: option for name, option in options.items() if name != "families"}
    kinds = options.get("families", tuple(_STRATEGIES))
    check_names("families", kinds, _STRATEGIES)
    Limits(**ranges)  # a malformed range is no reason to leave a family out

    found, refusals = {}, []
    for kind, strategy in _STRATEGIES.items():
        if kind in kinds:
            try:
                found[kind] = strategy(**ranges)
            except InvalidArgument as refusal:
                refusals.append(refusal)
    if not found:
        raise refusals[0]
    if len(found) == 1:
        return next(iter(found.values()))
    ladder = [kind for kind in found for _ in range(_MIXTURE_RUNGS if kind == "mixture" else 1)]

    @st.composite
    def target(draw: st.DrawFn) -> Family:
        kind = pick(draw, ladder)
        # The shrinker prefers fewer draws, so the first family is drawn even where another replaces it.
        plainest = draw(found[ladder[0]])
        return plainest if kind == ladder[0] else draw(found[kind])

    return target()
