"""Samplers whose horizon and steps suit the target, so that few bounds are vacuous."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict, Unpack

import numpy as np
from hypothesis import strategies as st

from wlc_verify.model.schedules import Schedule
from wlc_verify.model.schemes import SCHEMES, Sampler
from wlc_verify.model.targets.family import Family
from wlc_verify.strategies._ladders import IntRange, Range, check_names, check_range, confined, pick, rounded
from wlc_verify.strategies._limits import ANY

_INITIAL_ERRORS = (0.1, 0.2, 0.3, 0.5, 0.15, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0001)
_EFFORTS = (0, 0.3, 1.3, 1.6, 2, 2.3, 2.6, 3, 3.3, 3.6, 4, 4.5, 5, 5.5, 6, 7, 8, 9, 10, 13, 16, 20, 50)
_GRID_POWERS = (1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 1.5, 5.0, 7.0, 0.7)
_STOPS = (0, 0, 0, 0, 0, 0, 0, 0, 0.003, 0.03, 0.1)  # the noise that is left, over the narrowest deviation
_AFFORDABLE_STEPS = 60
_RUNGS = np.linspace(0, 1, 16)


class SamplerOptions(TypedDict, total=False):
    schemes: Collection[str]
    steps: IntRange
    initial_error: Range
    effort: Range


@dataclass(frozen=True)
class SamplerLimits:
    schemes: Collection[str] = tuple(SCHEMES)
    steps: IntRange = (1, 1000)
    initial_error: Range = ANY
    effort: Range = ANY

    def __post_init__(self) -> None:
        check_names("schemes", self.schemes, SCHEMES)
        check_range("steps", self.steps, least=1, whole=True)
        check_range("initial_error", self.initial_error)
        check_range("effort", self.effort)

    def draw(self, draw: st.DrawFn, target: Family, schedule: Schedule) -> Sampler:
        scheme, power, left = pick(draw, self.schemes), pick(draw, _GRID_POWERS), pick(draw, _STOPS)
        effort = pick(draw, confined(_EFFORTS, *self.effort))
        T = _horizon(target, schedule, pick(draw, confined(_INITIAL_ERRORS, *self.initial_error)))
        needed = _steps_needed(target, schedule, T)
        if needed[power] > _AFFORDABLE_STEPS and effort:
            power = min(needed, key=needed.__getitem__)
        steps = min(max(math.ceil(rounded(effort * needed[power])), self.steps[0]), self.steps[1])
        stop = rounded(min(schedule.time_at(left**2 / target.constants.U0), T / 4), 1)
        return Sampler(scheme=scheme, T=T, steps=steps, stop=stop, grid_power=power if steps > 1 else 1.0)


def samplers(
    target: Family, schedule: Schedule, **options: Unpack[SamplerOptions]
) -> st.SearchStrategy[Sampler]:
    """Samplers that suit a target and schedule. They shrink to one step of the first scheme.

    `schemes` lists names, and the rest are inclusive ranges. T is chosen so that E0 is about
    `initial_error` times the target's spread. At an `effort` of 1 there are about enough steps for a
    bound that is not vacuous; `steps` confines the count.
    """
    return st.composite(SamplerLimits(**options).draw)(target, schedule)


def stretch(target: Family) -> float:
    """exp(M0/2α0), by which the flow may magnify an error, up to where no budget could make up for it."""
    return math.exp(min(target.constants.M0 / (2 * target.constants.alpha0), 3))


def _horizon(target: Family, schedule: Schedule, initial_error: float) -> float:
    norm = math.sqrt(target.variance + float(target.own_mean @ target.own_mean))
    growth = (stretch(target) * norm / (max(initial_error, 1e-12) * target.spread)) ** 2
    return rounded(schedule.time_at(max(growth - 1, 0.1) / target.constants.alpha0))


def _steps_needed(target: Family, schedule: Schedule, T: float) -> dict[float, float]:
    """For each grid power, by a rule of thumb: a step errs by the square of the variance that it removes."""
    alpha0, M0, _, U0 = target.constants
    top = float(schedule.sigma(T) / schedule.scale(T)) ** 2
    finest = min(0.1 / max(U0, schedule.preserves_variance), top / 2)
    times = schedule.time_at(np.concatenate([[0], finest * (top / finest) ** _RUNGS]))
    levels = schedule.levels((times[1:] + times[:-1]) / 2)
    signal = levels.scale**2
    removed = levels.g2 * np.diff(times) / (signal / U0 + levels.noise)
    between_modes = min(M0 / alpha0, 6) * signal / (signal + alpha0 * levels.noise)
    errors = removed**2 * levels.scale * (1 + between_modes)
    shares = np.diff((times / T) ** (1 / np.array(_GRID_POWERS))[:, None])
    needed = 0.4 * stretch(target) * (errors / shares).sum(axis=1)
    return dict(zip(_GRID_POWERS, needed.tolist(), strict=True))
