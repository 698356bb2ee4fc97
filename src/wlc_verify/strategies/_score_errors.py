"""Score errors whose size suits the rest of the case."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from hypothesis import strategies as st

from wlc_verify.model.schedules import Schedule
from wlc_verify.model.schemes import Sampler
from wlc_verify.model.score_errors import SCORE_ERRORS, ScoreError
from wlc_verify.model.targets.family import Family
from wlc_verify.strategies._ladders import Range, check_names, check_range, confined, pick, rounded
from wlc_verify.strategies._limits import ANY
from wlc_verify.strategies._samplers import stretch

_KINDS = ("shift", "oscillation", "adversary")
_IMPACTS = (0, 0, 0, 0, 0, 0, 0.003, 0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_FREQUENCIES = (1, 2, 0.5, 0.2, 5)  # per standard deviation


class ScoreErrorOptions(TypedDict, total=False):
    error_kinds: Collection[str]
    error_impact: Range


@dataclass(frozen=True)
class ScoreErrorLimits:
    error_kinds: Collection[str] = ("shift", *_KINDS)
    error_impact: Range = ANY

    def __post_init__(self) -> None:
        check_names("error_kinds", self.error_kinds, _KINDS)
        check_range("error_impact", self.error_impact)

    def draw(
        self, draw: st.DrawFn, target: Family, schedule: Schedule, sampler: Sampler
    ) -> ScoreError | None:
        kind, frequency = pick(draw, self.error_kinds), pick(draw, _FREQUENCIES)
        impact = pick(draw, confined(_IMPACTS, *self.error_impact))
        if impact == 0:
            return None
        fields = {"size": rounded(impact * target.spread / _gain(target, schedule, sampler.T), 1)}
        if kind == "oscillation":
            fields["frequency"] = rounded(frequency * math.sqrt(target.constants.alpha0), 1)
        cls: Any = SCORE_ERRORS[kind]
        built: ScoreError = cls(**fields)
        return built


def score_errors(
    target: Family, schedule: Schedule, sampler: Sampler, **options: Unpack[ScoreErrorOptions]
) -> st.SearchStrategy[ScoreError | None]:
    """Score errors of the `error_kinds`, sized so that E2 is about `error_impact` times the target's spread.

    An impact of 0 gives None, the exact score, which is what they shrink to.
    """
    return st.composite(ScoreErrorLimits(**options).draw)(target, schedule, sampler)


def _gain(target: Family, schedule: Schedule, T: float) -> float:
    """About E2/𝓔 for small steps."""
    alpha0, scale = target.constants.alpha0, float(schedule.scale(T))
    widened = math.sqrt(1 + alpha0 * (float(schedule.sigma(T)) / scale) ** 2)
    if schedule.preserves_variance:
        root = math.sqrt(alpha0)
        gain = math.log((root / scale + widened) / (root + 1)) / root
    else:
        gain = (widened - 1) / alpha0
    return stretch(target) * max(gain, 1e-30)
