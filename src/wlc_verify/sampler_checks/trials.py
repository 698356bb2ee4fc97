"""The targets, schedules and grids that trials are made of, each simplest first.

All are mild. On narrow, well-separated modes a correct method is far from its order at any affordable count.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from wlc_verify.adapters.schedulers import Scheduler
from wlc_verify.adapters.trial import Span, Subject, Trial
from wlc_verify.errors import BadInput, suggestion
from wlc_verify.model import schedules as kinds
from wlc_verify.model.schedules import Schedule
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.strategies._ladders import rounded

SCHEDULES = (
    kinds.OU(),
    kinds.EDM(),
    kinds.VPLinear(a=19.9, b=0.1),
    kinds.VEExponential(a=1, b=2),
    kinds.VPConstant(b=1),
    kinds.VEPolynomial(a=2, b=1, c=1),
    kinds.VPPolynomial(a=3, b=0.5, rho=2),
)
# Ranges of σ/a, from the top down.
RANGES = ((2, 0.3), (5, 0.1), (2, 0), (20, 0.2), (80, 0.05), (0.5, 0.475), (10, 0))
ROUGHNESS = (0.0, 0.3)
_POWERS = (1.0, 2.0, 3.0, 5.0, 7.0)
TARGETS = (
    Mixture(means=[[0.7]], covariance=0.25),
    Mixture(weights=[1, 2], means=[[-0.6], [0.6]], covariance=0.3),
    Mixture(means=[[0.7, -0.3]], covariance=[0.25, 2]),
    Mixture(means=[[-1.0]], covariance=4),
    Mixture(weights=[2, 1], means=[[-0.5, 0.4, 0], [1, 0.4, 0]], covariance=[0.5, 0.25, 1]),
    Mixture(means=[[0.5, -0.5]], covariance=[[1, 0.5], [0.5, 1]]),
)


class Trials(NamedTuple):
    targets: tuple[Mixture, ...]
    schedules: tuple[Schedule | None, ...]  # None for a scheduler, which has its own
    to_zero: bool
    max_steps: int | None  # where the scan of step counts ends

    @classmethod
    def for_subject(
        cls, subject: Subject, names: Collection[str] | None, to_zero: bool, max_steps: int | None
    ) -> "Trials":
        if subject.style != "native" and names is not None:
            raise BadInput(f"schedules: the style {subject.style} fixes the schedule; leave this out")
        if isinstance(subject, Scheduler):
            return cls(tuple(_within(target, subject.clip) for target in TARGETS), (None,), True, max_steps)
        offered: dict[str, Schedule] = {schedule.kind: schedule for schedule in SCHEDULES}
        chosen = [names] if isinstance(names, str) else names or offered
        for name in chosen:
            if name not in offered:
                raise BadInput(f"schedules: there is no kind {name!r}; {suggestion(name, offered)}")
        chosen = ["edm"] if subject.style == "k-diffusion" else chosen
        return cls(TARGETS, tuple(offered[name] for name in chosen), to_zero, max_steps)

    @property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        if self.schedules[0] is None:
            return RANGES[:1]
        return tuple((top, low) for top, low in RANGES if low or self.to_zero)

    @property
    def roughness(self) -> tuple[float, ...]:
        return ROUGHNESS[:1] if self.schedules[0] is None else ROUGHNESS

    def plain(self, steps: int, to_zero: bool = True) -> Trial:
        levels = (5, 0 if to_zero and self.to_zero else 0.1)
        return trial(self.targets[0], self.schedules[0], levels, 0, steps)


def trial(
    target: Mixture, schedule: Schedule | None, levels: tuple[float, float], roughness: float, steps: int = 12
) -> Trial:
    """Between two values of σ/a, on the most even grid that resolves log(σ/a) about as well as any."""
    if schedule is None:
        return Trial(target, steps)
    T, stop = (rounded(schedule.time_at(level**2), 3) for level in levels)

    def coarsest_step(power: float) -> float:
        # Below the targets' own width, the level no longer needs resolving.
        at = schedule.levels(Span(schedule, T, stop, power).times(64))
        return float(-np.diff(np.log(at.noise / at.scale**2 + (0 if stop else 0.25))).min())

    widths = {power: coarsest_step(power) for power in (_POWERS if stop else _POWERS[:2])}
    power = next(power for power, width in widths.items() if width <= 1.8 * min(widths.values()))
    return Trial(target, steps, Span(schedule, T, stop, power, roughness))


def _within(target: Mixture, clip: float | None) -> Mixture:
    """Scaled until three deviations about every mode lie inside ±clip."""
    if clip is None:
        return target
    covariance = np.array(target.covariance)
    factor = rounded(0.9 * clip / (np.abs(target.means).max() + 3 * np.sqrt(covariance.max())), 1)
    means, covariance = (np.array(target.means) * factor).round(12), (covariance * factor**2).round(12)
    return Mixture(weights=target.weights, means=means, covariance=covariance)
