"""Hypothesis strategies for cases and their parts. Values are valid by construction, and round."""

from wlc_verify.strategies._cases import cases
from wlc_verify.strategies._mixtures import mixtures
from wlc_verify.strategies._samplers import samplers
from wlc_verify.strategies._schedules import schedules
from wlc_verify.strategies._score_errors import score_errors
from wlc_verify.strategies._targets import targets

__all__ = ["cases", "mixtures", "samplers", "schedules", "score_errors", "targets"]
