"""What a sampler is asked to do, and the record of what it did."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wlc_verify.measure.convergence import flow_labels, rms
from wlc_verify.model.schedules import Schedule
from wlc_verify.model.schemes import Sampler
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.values import Array

# How far roughness moves each time, in steps. The pattern repeats, so refining a grid never smooths it.
_JOLTS = np.array([0, 1, -0.5])


class Level(NamedTuple):
    """The noise level of scale·X_0 + sigma·ξ."""

    scale: float
    sigma: float

    @property
    def ratio(self) -> float:
        return self.sigma / self.scale if self.scale else math.inf


class Span(NamedTuple):
    """A schedule and the shape of a grid on it."""

    schedule: Schedule
    T: float
    stop: float
    grid_power: float = 1.0
    roughness: float = 0.0

    def sampler(self, steps: int, scheme: str = "exponential") -> Sampler:
        return Sampler(scheme=scheme, T=self.T, steps=steps, stop=self.stop, grid_power=self.grid_power)

    def times(self, steps: int) -> Array:
        times = self.sampler(steps).times()
        if self.roughness:
            power, shifts = self.grid_power, self.roughness * np.resize(_JOLTS, steps)[1:]
            even = times ** (1 / power)
            times[1:-1] = (even[1:-1] + shifts * (even[1] - even[0])) ** power
        return times

    def level(self, t: float) -> Level:
        levels = self.schedule.levels(t)
        return Level(float(levels.scale), math.sqrt(levels.noise))


class Trial(NamedTuple):
    """One run's input. A diffusers scheduler brings its own schedule and grid, and has no span."""

    target: Mixture
    steps: int
    span: Span | None = None


class Call(NamedTuple):
    """One call of the model: the time as the sampler passed it, and the points that the model saw."""

    time: float
    level: Level
    x: Array


class Runaway(Exception):
    pass


@dataclass
class Model:
    """The target's exact score, which keeps a list of its calls."""

    trial: Trial
    calls: list[Call] = field(default_factory=list)

    def score(self, x: Array, time: float, level: Level) -> Array:
        if len(self.calls) > 50_000 + 200 * self.trial.steps:
            raise Runaway(f"stopped after {len(self.calls):,} model calls for {self.trial.steps} steps")
        self.calls.append(Call(time, level, x))
        return self.trial.target.score(x, *level)

    def predict(self, x: Array, time: float, level: Level) -> tuple[Array, Array]:
        """The exact predictions of x0 and ε."""
        noise = -level.sigma * self.score(x, time, level)
        if level.scale == 0:
            return np.tile(self.trial.target.mean, (len(x), 1)), noise
        return (x - level.sigma * noise) / level.scale, noise


@dataclass(frozen=True)
class Run:
    """A finished run. `grid` holds the level at which each step starts, and last the one it should end at."""

    trial: Trial
    grid: list[Level]
    start: Array
    calls: list[Call]
    output: Any

    def labels(self, x: Array, level: Level) -> Array:
        return flow_labels(self.trial.target, x, *level)

    def drift(self, x: Array, level: Level) -> float:
        """How far x is from where the exact flow has carried the start by this level."""
        return rms(self.labels(x, level) - self._start_labels)

    @cached_property
    def error(self) -> float:
        return self.drift(self.output, self.grid[-1])

    @cached_property
    def states(self) -> list[Call]:
        """The calls that were given the whole batch."""
        return [call for call in self.calls if call.x.shape == self.start.shape]

    def state(self, step: int) -> Call | None:
        """The last call at the level where a step starts: earlier ones there may be a predictor's."""
        wanted = self.grid[step].ratio
        there = (
            call for call in reversed(self.states) if math.isclose(call.level.ratio, wanted, rel_tol=1e-5)
        )
        return next(there, None)

    @cached_property
    def _start_labels(self) -> Array:
        return self.labels(self.start, self.grid[0])


class Subject(ABC):
    """A sampler under test."""

    style: str
    name: str  # its SPEC, where it has one
    options: dict[str, Any]  # extra arguments, which a command line cannot pass
    options_in_name = False  # whether the SPEC names an adapter's result, options and all
    first_run: tuple[Array, Run] | None = None  # and its noise; no earlier run can have touched it
    notes: tuple[str, ...] = ()  # what was assumed in order to run it

    @abstractmethod
    def run(self, trial: Trial, noise: Array) -> Run:
        """Run from the standard normal points noise[n, d]."""

    def session(self) -> "Subject":
        """A subject whose runs follow one another as a user's would, on one object."""
        return self
