"""Two samplers for `wlc-verify check-sampler`: one is right, and one only looks it."""

from itertools import pairwise


def euler(score, x, schedule, times):
    for t, s in pairwise(times):
        x = x + (t - s) * (schedule.f(t) * x + schedule.g(t) ** 2 / 2 * score(x, t))
    return x


def adams_bashforth(score, x, schedule, times):
    """Second order on an even grid. Its weights ignore the step sizes, so a rough one costs an order."""
    previous = None
    for t, s in pairwise(times):
        velocity = schedule.f(t) * x + schedule.g(t) ** 2 / 2 * score(x, t)
        x = x + (t - s) * (velocity if previous is None else 1.5 * velocity - 0.5 * previous)
        previous = velocity
    return x
