"""What a plan starts from: a case that need not have a schedule, T, steps or a size of score error yet."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case
from wlc_verify.model.case_files import CaseLike, linked, load_case, opened
from wlc_verify.model.schedules import SCHEDULES, Schedule
from wlc_verify.model.schemes import Sampler
from wlc_verify.model.score_errors import Shift
from wlc_verify.model.user_code import Allow
from wlc_verify.model.validation import build, build_kind
from wlc_verify.theory.outlook import longest_horizon

# One of each kind. Those of vp-linear and edm are the ones in common use.
USUAL_SCHEDULES: tuple[dict[str, Any], ...] = (
    {"kind": "ou"},
    {"kind": "ve-exponential", "a": 1.0, "b": 1.0},
    {"kind": "ve-polynomial", "a": 1.0, "b": 1.0, "c": 2.0},
    {"kind": "vp-constant", "b": 1.0},
    {"kind": "vp-linear", "a": 19.9, "b": 0.1},
    {"kind": "vp-polynomial", "a": 2.0, "b": 1.0, "rho": 2.0},
    {"kind": "edm"},
)


def load_problem(source: CaseLike, allow: Allow) -> tuple[Case, bool]:
    """The case with stand-ins for what is to be planned, and whether it names a schedule."""
    if isinstance(source, Case):
        source = {field.name: getattr(source, field.name) for field in fields(source)}
    with opened(source) as (table, folder):
        return _from_table(table, allow, folder), "schedule" in table


def _from_table(table: Mapping[str, Any], allow: Allow, folder: Path) -> Case:
    parts = dict(table)
    error = parts.get("score_error") or Shift(size=0.0)
    if (error.get("kind") if isinstance(error, Mapping) else getattr(error, "kind", None)) == "model":
        error = Shift(size=0.0)  # a model's error cannot be set to a size
    parts["score_error"] = {"kind": "shift", **error, "size": 0.0} if isinstance(error, Mapping) else error
    parts["schedule"] = schedule = _schedule(parts.get("schedule", USUAL_SCHEDULES[0]))
    given = parts.get("sampler", {})
    endless = {**given, "T": 1e308, "steps": 1} if isinstance(given, Mapping) else given
    parts["sampler"] = _brief(build(Sampler, endless, "sampler"), schedule)
    case = load_case({key: linked(part, key, allow, folder) for key, part in parts.items()}, allow=allow)
    return case.claiming(score_error=None)


def rivals(case: Case) -> list[Case]:
    """The case under a schedule of each kind, its own among them, stopping at the same level of noise."""
    end = case.schedule.levels(np.float64(case.sampler.stop))

    def under(schedule: Schedule) -> Case:
        stop = float(schedule.time_at(end.noise / end.scale**2))
        sampler = _brief(replace(case.sampler, T=1e308, stop=stop), schedule)
        return replace(case, schedule=schedule, sampler=sampler)

    return [
        case if usual["kind"] == case.schedule.kind else under(_schedule(usual)) for usual in USUAL_SCHEDULES
    ]


def filled(case: Case, T: float, steps: int, size: float = 0.0) -> Case:
    error: Any = case.score_error
    return replace(
        case, sampler=replace(case.sampler, T=T, steps=steps), score_error=replace(error, size=size)
    )


def _schedule(table: object) -> Schedule:
    return build_kind(Schedule, SCHEDULES, table, "schedule")  # type: ignore[type-abstract]


@np.errstate(all="ignore")
def _brief(sampler: Sampler, schedule: Schedule) -> Sampler:
    """The sampler with one step, from a T that a case accepts."""
    if 1.01 * sampler.stop > longest_horizon(schedule):
        raise BadInput(f"sampler.stop: t = {sampler.stop:g} is past the largest T of this schedule; lower it")
    return replace(sampler, T=max(1.01 * sampler.stop, float(schedule.time_at(1.0))), steps=1)
