"""W2 ≤ E0 + E1 + E2 + E_stop, term by term. docs/bound.md has the proof and names the symbols."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wlc_verify.model.case import Case
from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity
from wlc_verify.theory.factored import Factors, factors_apply
from wlc_verify.theory.regularity import initial_error, times
from wlc_verify.theory.rounding import expected_rounding
from wlc_verify.theory.stepping import Stepping
from wlc_verify.theory.whole import Sums, second_moment, whole_sums

BOUND_NAMES = ("standard", "sharp", "factored")


class Constants(NamedTuple):
    """Those of the three assumptions."""

    alpha0: float
    M0: float
    L0: float
    L1: float
    score_error: float


@dataclass(frozen=True)
class Terms:
    """Initialisation, discretisation, score error and early stopping."""

    E0: float
    E1: float
    E2: float
    E_stop: float

    @property
    def total(self) -> float:
        return self.E0 + self.E1 + self.E2 + self.E_stop

    @property
    def dominant(self) -> str:
        return max(vars(self), key=vars(self).__getitem__)

    def to_dict(self) -> dict[str, float]:
        return vars(self) | {"total": self.total}


class Promise(NamedTuple):
    """What the theory says of one case."""

    constants: Constants
    bounds: dict[str, Terms]
    steepest_step: int  # the step that sets L1


def claimed_regularity(case: Case) -> Regularity:
    """The target's constants, with those that the case claims in their place."""
    own, claim = case.target.constants, case.claim
    L0 = claim.L0 or own.L0
    return Regularity(
        claim.alpha0 or own.alpha0, own.M0 if claim.M0 is None else claim.M0, L0, min(own.U0, L0)
    )


def stopping_error(target: Family, end: Levels) -> float:
    shrinkage = math.expm1(-end.G / 2) * end.preserves_variance  # a − 1
    return math.sqrt(shrinkage**2 * second_moment(target) + target.dim * end.noise)


def promise(case: Case) -> Promise:
    """Every bound that applies. The case keeps it, because users' bounds ask for it again."""
    kept: dict[str, Promise] = vars(case)
    if "_promise" not in kept:
        kept["_promise"] = _promise(case)
    return kept["_promise"]


@np.errstate(all="ignore")
def _promise(case: Case) -> Promise:
    target, constants, stepping = case.target, claimed_regularity(case), Stepping.of(case)
    start, end = case.grid.levels.at(0), case.grid.levels.at(-1)
    size = case.score_error.size if case.score_error else 0.0
    score_error = size if case.claim.score_error is None else case.claim.score_error
    E_stop = stopping_error(target, end)

    def terms(E0: float, sums: Sums) -> Terms:
        return Terms(E0, sums.E1, float(times(score_error, sums.gain)), E_stop)

    whole = whole_sums(target, constants, stepping, case.claim.L1)
    E0 = float(initial_error(constants, math.sqrt(second_moment(target)), end, start))
    bounds = {"standard": terms(E0, whole.standard), "sharp": terms(E0, whole.sharp)}
    if factors_apply(target, constants):
        factors = Factors.of(target)
        # Gaussians attain this bound, so it must cover its own rounding, and that of the measurement.
        E1 = factors.E1(stepping) + 2 * expected_rounding(case)
        bounds["factored"] = terms(factors.E0(start, end), Sums(E1, whole.sharp.gain))
    return Promise(Constants(*constants[:3], whole.L1, score_error), bounds, whole.steepest_step)
