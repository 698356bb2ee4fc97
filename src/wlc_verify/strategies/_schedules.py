"""Noise schedules."""

import dataclasses
from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from wlc_verify.model.schedules import SCHEDULES, Schedule
from wlc_verify.strategies._ladders import check_names, decimals, pick

_EXPONENTS = (1.0, 2.0, 0.5, 1.5, 3.0)
_PARAMETERS = {"a": decimals(0.2, 20), "b": decimals(0.1, 5), "c": _EXPONENTS, "rho": _EXPONENTS}


def schedules(*, kinds: Collection[str] = tuple(SCHEDULES)) -> st.SearchStrategy[Schedule]:
    """Schedules of the given kinds. They shrink to the first kind, with parameters of 1."""
    check_names("kinds", kinds, SCHEDULES)

    @st.composite
    def schedule(draw: st.DrawFn) -> Schedule:
        cls: Any = SCHEDULES[pick(draw, kinds)]
        # Every kind draws every parameter, so that a change of kind leaves the later draws in place.
        drawn = {name: pick(draw, ladder) for name, ladder in _PARAMETERS.items()}
        built: Schedule = cls(**{f.name: drawn[f.name] for f in dataclasses.fields(cls) if f.name in drawn})
        return built

    return schedule()
