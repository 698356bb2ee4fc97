"""Hypothesis strategies for cases and their parts. Values are valid by construction, and round."""

from wlc_verify.strategies._cases import cases
from wlc_verify.strategies._lines import ripples, unequal_mixtures, uniforms
from wlc_verify.strategies._mixtures import mixtures
from wlc_verify.strategies._products import products
from wlc_verify.strategies._samplers import samplers
from wlc_verify.strategies._schedules import schedules
from wlc_verify.strategies._score_errors import score_errors
from wlc_verify.strategies._targets import targets

__all__ = [
    "cases",
    "mixtures",
    "products",
    "ripples",
    "samplers",
    "schedules",
    "score_errors",
    "targets",
    "unequal_mixtures",
    "uniforms",
]
