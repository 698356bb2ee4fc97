"""Targets of every family."""

from typing import Unpack

from hypothesis import strategies as st

from wlc_verify.model.targets.family import Family
from wlc_verify.strategies._limits import TargetOptions
from wlc_verify.strategies._mixtures import mixtures


def targets(**options: Unpack[TargetOptions]) -> st.SearchStrategy[Family]:
    """Targets within the inclusive ranges `dims`, `modes`, `alpha0`, `M0`, `L0` and `separation` = M0/α0."""
    return mixtures(**options)
