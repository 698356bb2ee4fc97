"""Which bound a case is judged by: a built-in one by name, or a user's function of the case."""

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

from wlc_verify.checks.premises import PREMISES
from wlc_verify.errors import BadInput, suggestion
from wlc_verify.model.case import Case
from wlc_verify.model.user_code import Allow, permitted
from wlc_verify.specs import load_spec, spec_of
from wlc_verify.theory.bounds import BOUND_NAMES

BoundLike = str | Callable[[Case], float]


class BoundDoesNotApply(BadInput):
    """A built-in bound was named for a target that lacks it. A search passes over such a case."""


class ClaimedBound(NamedTuple):
    spec: str  # as a case file records it
    function: Callable[[Case], float] | None = None  # None for a built-in bound

    @property
    def name(self) -> str:
        """Its key among a result's bounds and checks."""
        name = self.spec.rpartition(":")[2]
        return f"claimed_{name}" if self.function and name in _RESERVED else name

    def evaluate(self, case: Case) -> float:
        assert self.function is not None
        total = self.function(case)
        if not isinstance(total, Real) or isinstance(total, bool) or math.isnan(total) or total < 0:
            raise BadInput(
                f"bound: {self.spec} returned {total!r}; return one number ≥ 0 (math.inf for no claim)"
            )
        return float(total)


_RESERVED = (*BOUND_NAMES, *PREMISES)


def resolve_bound(bound: BoundLike | ClaimedBound) -> ClaimedBound:
    """A bound that the caller names, and so allows to be imported."""
    if isinstance(bound, ClaimedBound):
        return bound
    if callable(bound):
        return ClaimedBound(spec_of(bound), bound)
    if bound in BOUND_NAMES:
        return ClaimedBound(bound)
    if ":" not in str(bound):
        raise BadInput(
            f"bound: {bound!r} is no built-in bound and no file.py:name; {suggestion(bound, BOUND_NAMES)}"
        )
    return _user_bound(bound, load_spec(bound, "bound"))


def recorded_bound(case: Case, allow: Allow = ()) -> ClaimedBound | None:
    """The bound in the case's own claim, which is imported only if the caller allows it."""
    spec = case.claim.bound
    if spec is None or spec in BOUND_NAMES:
        return None if spec is None else ClaimedBound(spec)
    if ":" not in spec and not allow:
        raise BadInput(
            f"claim.bound: there is no built-in bound {spec!r}; {suggestion(spec, BOUND_NAMES)} "
            "(for a function of your own, add --bound file.py:name or pass bound=)"
        )
    return _user_bound(*permitted(spec, allow, "claim.bound", option="bound"))


def _user_bound(spec: str, function: object) -> ClaimedBound:
    if not callable(function):
        raise BadInput(f"bound: {spec} is not a function; name one that takes a case and returns a number")
    return ClaimedBound(spec, function)
