"""Whole cases."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Unpack

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wlc_verify.errors import suggestion
from wlc_verify.model.case import Case, as_target
from wlc_verify.model.schedules import Schedule
from wlc_verify.strategies import _schedules, _targets
from wlc_verify.strategies._ladders import pick
from wlc_verify.strategies._limits import FamilyOptions
from wlc_verify.strategies._samplers import SamplerLimits, SamplerOptions
from wlc_verify.strategies._score_errors import ScoreErrorLimits, ScoreErrorOptions

_NEEDED_BY_CHECKS = ("wlc_verify.checks.case", "wlc_verify.measure.w2.transport", "scipy.integrate", "ot")


class CaseOptions(FamilyOptions, SamplerOptions, ScoreErrorOptions):
    pass


def cases(
    *,
    targets: st.SearchStrategy[Any] | None = None,
    schedules: st.SearchStrategy[Schedule] | None = None,
    **options: Unpack[CaseOptions],
) -> st.SearchStrategy[Case]:
    """Cases with a sampler and score error that suit the drawn target and schedule.

    The options are those of `targets()`, `samplers()` and `score_errors()`.
    """
    for name in options:
        if name not in CaseOptions.__annotations__:
            raise InvalidArgument(
                f"there is no option {name!r}; {suggestion(name, CaseOptions.__annotations__)}"
            )
    for name, strategy in (("targets", targets), ("schedules", schedules)):
        if strategy is not None and not isinstance(strategy, st.SearchStrategy):
            raise InvalidArgument(
                f"{name} must be a strategy; wrap a single value in hypothesis.strategies.just"
            )
    if targets is not None and _among(options, FamilyOptions):
        raise InvalidArgument(f"pass {_among(options, FamilyOptions)} to the strategy given as targets")
    target_strategy = _targets.targets(**_among(options, FamilyOptions)) if targets is None else targets
    schedule_strategy = _schedules.schedules() if schedules is None else schedules
    samplers = SamplerLimits(**_among(options, SamplerOptions))
    score_errors = ScoreErrorLimits(**_among(options, ScoreErrorOptions))

    # Imported during a test's first example, these would break Hypothesis' default deadline.
    for module in _NEEDED_BY_CHECKS:
        import_module(module)

    @st.composite
    def case(draw: st.DrawFn) -> Case:
        # The shrinker simplifies early draws first, and target() climbs on late ones first.
        seed = pick(draw, range(99))
        target, schedule = as_target(draw(target_strategy)), draw(schedule_strategy)
        sampler = samplers.draw(draw, target, schedule)
        score_error = score_errors.draw(draw, target, schedule, sampler)
        return Case(seed=seed, target=target, schedule=schedule, sampler=sampler, score_error=score_error)

    return case()


def _among(options: Mapping[str, object], group: type) -> dict[str, Any]:
    return {name: option for name, option in options.items() if name in group.__annotations__}
