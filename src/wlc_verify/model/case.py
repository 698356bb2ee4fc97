"""A case: everything needed to repeat a result."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from wlc_verify.errors import BadInput
from wlc_verify.model.schedules import SCHEDULES, Schedule
from wlc_verify.model.schemes import SCHEMES, Grid, Sampler
from wlc_verify.model.score_errors import SCORE_ERRORS, Adversary, Model, ScoreError
from wlc_verify.model.targets import FAMILIES
from wlc_verify.model.targets.custom import Custom
from wlc_verify.model.targets.custom_names import remembered, wrap
from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.mixture import MAX_PAIRED_DIM
from wlc_verify.model.validation import build, build_kind, to_table
from wlc_verify.model.values import Array, Index, NonNegative, Positive, value
from wlc_verify.specs import spec_of

MAX_WORK = 1_000_000_000  # steps × dimension × modes
_G_RANGE_VP, _G_RANGE_VE = (1e-100, 700.0), (1e-100, 1e100)


@value
class Claim:
    """What is asserted in place of the proved defaults: a bound's name or SPEC, and any constants."""

    bound: str | None = None
    alpha0: Positive | None = None
    M0: NonNegative | None = None
    L0: Positive | None = None
    L1: NonNegative | None = None
    score_error: NonNegative | None = None


def as_target(table: object) -> Family:
    """A family from its table, or from a user's own `Target`."""
    if isinstance(table, Family):
        return table
    if hasattr(table, "score"):
        return wrap(table)
    target = build_kind(Family, FAMILIES, table, "target")  # type: ignore[type-abstract]
    return remembered(target) if isinstance(target, Custom) else target


def _schedule(table: object) -> Schedule:
    return build_kind(Schedule, SCHEDULES, table, "schedule")  # type: ignore[type-abstract]


def _score_error(table: object) -> ScoreError | None:
    if callable(table):
        return Model(spec=spec_of(table), source=table)
    return None if table is None else build_kind(ScoreError, SCORE_ERRORS, table, "score_error")


@value
class Case:
    seed: Index = 0
    target: Annotated[Family, PlainValidator(as_target)]
    schedule: Annotated[Schedule, PlainValidator(_schedule)]
    sampler: Annotated[Sampler, PlainValidator(lambda table: build(Sampler, table, "sampler"))]
    score_error: Annotated[ScoreError | None, PlainValidator(_score_error)] = None
    claim: Annotated[Claim, PlainValidator(lambda table: build(Claim, table, "claim"))] = Claim()

    def __post_init__(self) -> None:
        T, steps = self.sampler.T, self.sampler.steps
        low, high = _G_RANGE_VP if self.schedule.preserves_variance else _G_RANGE_VE
        with np.errstate(all="ignore"):
            G = self.schedule.G(np.float64(T))
        if not low <= G <= high:
            raise BadInput(
                f"sampler.T: the integral of g² up to T = {T:g} is {G:.3g}, outside the limits {low:g} to "
                f"{high:g}; {'raise' if low > G else 'lower'} T or change the schedule's parameters"
            )
        if self.target.dim > MAX_PAIRED_DIM and isinstance(self.score_error, Adversary | Model):
            raise BadInput(
                f"score_error.kind: {self.score_error.kind!r} is limited to {MAX_PAIRED_DIM:,} dimensions; "
                "use fewer, or a shift"
            )
        if steps * self.target.dim * self.target.modes > MAX_WORK:
            raise BadInput(
                f"sampler.steps: steps × dimensions × modes is past the limit of {MAX_WORK:,}; use at most "
                f"{MAX_WORK // (self.target.dim * self.target.modes):,} steps for this target"
            )

    @cached_property
    def grid(self) -> Grid:
        return Grid.over(self.schedule, self.sampler.times())

    @cached_property
    def coefficients(self) -> tuple[Array, Array]:
        """ρ_k and w_k of the case's scheme."""
        return SCHEMES[self.sampler.scheme](self.grid)

    def claiming(self, **claims: Any) -> "Case":
        """This case with some entries of its claim replaced."""
        return replace(self, claim=build(Claim, to_table(self.claim) | claims, "claim"))

    def to_dict(self) -> dict[str, Any]:
        return {key: part for key, part in to_table(self).items() if part != {}}
