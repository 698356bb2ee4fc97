"""Reference solvers in the native signature: controls for `check_sampler`, and examples to copy."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from wlc_verify.model.schedules import Schedule
from wlc_verify.model.values import Array

__all__ = ["ddim", "dpm_solver_2m", "euler", "heun", "rk4"]

Score = Callable[[Array, float], Array]


def euler(score: Score, x: Array, schedule: Schedule, times: Array) -> Array:
    """Order 1, and the scheme "euler"."""
    for t, s in pairwise(times):
        x = x + (t - s) * _velocity(score, x, schedule, t)
    return x


def ddim(score: Score, x: Array, schedule: Schedule, times: Array) -> Array:
    """Order 1, and the scheme "ddim"."""
    for t, s in pairwise(times):
        x = _towards(_denoised(score, x, schedule, t), x, schedule, t, s)
    return x


def heun(score: Score, x: Array, schedule: Schedule, times: Array) -> Array:
    """Order 2: the trapezoidal rule, with an Euler step as its predictor."""
    for t, s in pairwise(times):
        here = _velocity(score, x, schedule, t)
        there = _velocity(score, x + (t - s) * here, schedule, s)
        x = x + (t - s) * (here + there) / 2
    return x


def dpm_solver_2m(score: Score, x: Array, schedule: Schedule, times: Array) -> Array:
    """Order 2 with one call a step: DPM-Solver++(2M), which extrapolates the denoised point in log(a/σ)."""
    previous = None
    for t, s in pairwise(times):
        denoised = aim = _denoised(score, x, schedule, t)
        if s > 0:  # the step into σ = 0 is infinitely long, and stays first order
            width = np.log(schedule.sigma(t) * schedule.scale(s) / (schedule.sigma(s) * schedule.scale(t)))
            if previous is not None:
                aim = denoised + width / (2 * previous[1]) * (denoised - previous[0])
            previous = denoised, width
        x = _towards(aim, x, schedule, t, s)
    return x


def rk4(score: Score, x: Array, schedule: Schedule, times: Array) -> Array:
    """Order 4: the classical Runge–Kutta method."""
    for t, s in pairwise(times):
        h = t - s
        k1 = _velocity(score, x, schedule, t)
        k2 = _velocity(score, x + h / 2 * k1, schedule, t - h / 2)
        k3 = _velocity(score, x + h / 2 * k2, schedule, t - h / 2)
        k4 = _velocity(score, x + h * k3, schedule, s)
        x = x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return x


def _velocity(score: Score, x: Array, schedule: Schedule, t: float) -> Array:
    """Of the probability flow, as t falls."""
    velocity: Array = schedule.f(t) * x + schedule.g2(t) / 2 * score(x, t)
    return velocity


def _denoised(score: Score, x: Array, schedule: Schedule, t: float) -> Array:
    denoised: Array = (x + schedule.sigma(t) ** 2 * score(x, t)) / schedule.scale(t)
    return denoised


def _towards(denoised: Array, x: Array, schedule: Schedule, t: float, s: float) -> Array:
    """The exact step from t to s, if the denoised point stood still."""
    kept = schedule.sigma(s) / schedule.sigma(t)
    moved: Array = kept * x + (schedule.scale(s) - kept * schedule.scale(t)) * denoised
    return moved
