"""Correct samplers, and one mutation for each kind of fault. benchmarks/detection.py runs them too."""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy.integrate import solve_ivp

from wlc_verify import solvers
from wlc_verify.adapters import k_diffusion


def velocity(score, x, schedule, t):
    return schedule.f(t) * x + schedule.g(t) ** 2 / 2 * score(x, t)


def exponential(score, x, schedule, times):
    for t, s in pairwise(times):
        weight = schedule.score_weight(schedule.G(t) - schedule.G(s))
        x = schedule.scale(s) / schedule.scale(t) * x + weight * score(x, t)
    return x


def midpoint_in_place(score, x, schedule, times):
    """It also passes one time for each row."""
    for t, s in pairwise(times):
        half = x + (t - s) / 2 * velocity(score, x, schedule, t)
        middle = (t + s) / 2
        pull = score(half, np.full(len(x), middle))
        x += (t - s) * (schedule.f(middle) * half + schedule.g(middle) ** 2 / 2 * pull)
    return x


def kutta3(score, x, schedule, times):
    for t, s in pairwise(times):
        h = t - s
        k1 = velocity(score, x, schedule, t)
        k2 = velocity(score, x + h / 2 * k1, schedule, t - h / 2)
        k3 = velocity(score, x + h * (2 * k2 - k1), schedule, s)
        x = x + h / 6 * (k1 + 4 * k2 + k3)
    return x


def implicit_euler(score, x, schedule, times):
    for t, s in pairwise(times):
        guess = x
        for _ in range(3):
            guess = x + (t - s) * velocity(score, guess, schedule, s)
        x = guess
    return x


def adaptive(score, x, schedule, times, rtol=1e-3):
    def slope(t, flat):
        return -velocity(score, flat.reshape(x.shape), schedule, t).ravel()

    return solve_ivp(slope, (times[0], times[-1]), x.ravel(), rtol=rtol).y[:, -1].reshape(x.shape)


def linear_multistep(model, x, sigmas, order=4):
    """Adams–Bashforth on any grid, with lower orders while its history fills."""
    slopes = []
    for index, (sigma, following) in enumerate(pairwise(sigmas)):
        slopes = [(x - model(x, sigma)) / sigma, *slopes[: order - 1]]
        nodes = (sigmas[index::-1][: len(slopes)] - sigma) / (following - sigma)
        weights = np.linalg.solve(np.vander(nodes, increasing=True).T, 1 / np.arange(1, len(nodes) + 1))
        x = x + (following - sigma) * sum(
            weight * slope for weight, slope in zip(weights, slopes, strict=True)
        )
    return x


def dpm_2(model, x, sigmas, is_last=lambda sigmas, index: sigmas[index + 1] == 0):
    """The midpoint rule in log σ, which must not be used for the step into σ = 0."""
    for index, (sigma, following) in enumerate(pairwise(sigmas)):
        slope = (x - model(x, sigma)) / sigma
        if not is_last(sigmas, index):
            middle = np.exp((np.log(sigma) + np.log(following)) / 2)
            half = x + (middle - sigma) * slope
            slope = (half - model(half, middle)) / middle
        x = x + (following - sigma) * slope
    return x


def dpm_2m(model, x, sigmas, correction=0.5, history=None):
    """It divides by σ = 0 on its last step, and is right all the same."""
    history = [] if history is None else history
    for sigma, following in pairwise(sigmas):
        denoised = aim = model(x, sigma * np.ones(len(x)))
        width = np.log(sigma / following)
        if history and following > 0:
            aim = denoised + correction * width / history[1] * (denoised - history[0])
        history[:] = denoised, width
        x = following / sigma * x - np.expm1(-width) * aim
    return x


class _SingleSchedule:
    def __init__(self, schedule):
        self._schedule = schedule

    def __getattr__(self, name):
        return lambda t: np.float32(getattr(self._schedule, name)(float(t)))


def single(sampler):
    """The sampler with its state, its times and its schedule in float32."""

    def run(score, x, schedule, times):
        return sampler(score, x.astype(np.float32), _SingleSchedule(schedule), times.astype(np.float32))

    return run


def single_k(sampler):
    def run(model, x, sigmas):
        def rounded(x, sigma):
            return model(x.astype(np.float32), sigma)

        return sampler(rounded, x.astype(np.float32), sigmas.astype(np.float32)).astype(np.float32)

    return run


# name: (sampler, claim)
CONTROLS = {
    "Euler": (solvers.euler, {"order": 1, "scheme": "euler"}),
    "DDIM": (solvers.ddim, {"order": 1, "scheme": "ddim"}),
    "Heun": (solvers.heun, {"order": 2}),
    "midpoint, in place": (midpoint_in_place, {"order": 2}),
    "DPM-Solver++(2M)": (solvers.dpm_solver_2m, {"order": 2}),
    "Kutta 3": (kutta3, {"order": 3}),
    "Runge–Kutta 4": (solvers.rk4, {"order": 4}),
}
CONTROLS |= {f"{name}, float32": (single(sampler), claim) for name, (sampler, claim) in CONTROLS.items()}
CONTROLS |= {
    "linear multistep 4": (k_diffusion(linear_multistep), {"order": 4}),
    "linear multistep 4, float32": (k_diffusion(single_k(linear_multistep)), {"order": 4}),
}


def on_grid(change, sampler=solvers.ddim):
    return lambda score, x, schedule, times: sampler(score, x, schedule, change(times.copy(), schedule))


def with_score(change, sampler=solvers.euler):
    def run(score, x, schedule, times):
        return sampler(lambda x, t: change(score(x, t), x, schedule, t), x, schedule, times)

    return run


def floored_stride(score, x, schedule, times):
    stride = (times[0] - times[-1]) * (1000 // (len(times) - 1)) / 1000
    for t in times[:-1]:
        x = x + stride * velocity(score, x, schedule, t)
    return x


def below_the_top(times, schedule):
    return np.linspace(times[0], times[-1], len(times) + 1)[1:]


def stop_at_sigma_min(times, schedule):
    least = schedule.time_at(0.002**2)
    return np.append(times[times > least], least) if times[-1] < least else times


def repeat_the_last_level(times, schedule):
    times[-1] = times[-2]
    return times


def nan_at_some_counts(model, x, sigmas):
    return dpm_2(model, x, sigmas, lambda sigmas, index: sigmas[index + 1] == 0 and len(sigmas) % 3 != 0)


def x0_as_epsilon(score, x, schedule, t):
    return -(x + schedule.sigma(t) ** 2 * score) / schedule.scale(t) / schedule.sigma(t)


def multistep_on_v(model, x, sigmas):
    """Extrapolates raw v predictions, and then converts them at the step's start."""
    previous = None
    for sigma, following in pairwise(sigmas):
        root = np.hypot(1, sigma)
        v = aim = (x / root**2 - model(x, sigma)) * root / sigma
        if previous:
            aim = v + (following - sigma) / (sigma - previous[1]) / 2 * (v - previous[0])
        previous = v, sigma
        x = x + (following - sigma) * (aim / root + sigma * x / root**2)
    return x


def unscaled_start(score, x, schedule, times):
    return solvers.euler(score, x / schedule.sigma(times[0]), schedule, times)


def off_by_one(score, x, schedule, times):
    for t, s in pairwise(times):
        x = x + (t - s) * (schedule.f(t) * x + schedule.g(t) ** 2 / 2 * score(x, s))
    return x


def even_grid_only(score, x, schedule, times):
    previous = None
    for t, s in pairwise(times):
        here = velocity(score, x, schedule, t)
        x, previous = x + (t - s) * (here if previous is None else 1.5 * here - 0.5 * previous), here
    return x


def bad_at_61(score, x, schedule, times):
    return solvers.euler(score, x, schedule, times) * (1.3 if len(times) == 62 else 1)


def last_chunk_skipped(score, x, schedule, times):
    for end in range(64, max(len(x), 64) + 1, 64):
        x[end - 64 : end] = solvers.euler(score, x[end - 64 : end], schedule, times)
    return x


def without_time(index, fewest=15):
    """The step after times[index] is left out, at the counts that people use."""

    def run(score, x, schedule, times):
        if len(times) <= fewest:
            return solvers.ddim(score, x, schedule, times)
        at = index % len(times)
        return solvers.ddim(
            score, solvers.ddim(score, x, schedule, times[: at + 1]), schedule, times[at + 1 :]
        )

    return run


def scaled(factor):
    return with_score(lambda score, *_: factor * score)


FIRST, SECOND = {"order": 1}, {"order": 2}
# name: (a function that makes the sampler, its claim, the check that must catch it)
FAULTS = {
    "a step lands off the grid": (lambda: floored_stride, FIRST, "convergence"),
    "the run starts below the top": (lambda: on_grid(below_the_top), FIRST, "start"),
    "noise is left in the output": (lambda: on_grid(stop_at_sigma_min), FIRST, "last_step"),
    "the last step does nothing": (lambda: on_grid(repeat_the_last_level), FIRST, "last_step"),
    "NaN for some step counts": (lambda: k_diffusion(nan_at_some_counts), SECOND, "finite"),
    "x0 is used as ε": (lambda: with_score(x0_as_epsilon, solvers.ddim), FIRST, "convergence"),
    "v is converted too late": (lambda: k_diffusion(multistep_on_v), SECOND, "order"),
    "state survives between runs": (lambda: k_diffusion(partial(dpm_2m, history=[])), SECOND, "repeatable"),
    "the score is doubled": (lambda: scaled(2), FIRST, "convergence"),
    "the score is halved": (lambda: scaled(0.5), FIRST, "convergence"),
    "the score is scaled by 1.01": (lambda: scaled(1.01), FIRST, "convergence"),
    "the initial noise is not scaled": (lambda: unscaled_start, FIRST, "start"),
    "off by one": (lambda: off_by_one, FIRST, "timing"),
    "2M's correction is doubled": (lambda: k_diffusion(dpm_2m, correction=1), SECOND, "order"),
    "coefficients assume an even grid": (lambda: even_grid_only, SECOND, "order"),
    "one step count is wrong": (lambda: bad_at_61, FIRST, "step_counts"),
    "the batch leaks in": (lambda: with_score(lambda s, *_: s + 0.01 * s.mean(axis=0)), FIRST, "batch"),
    "from 15 steps on, the first is skipped": (lambda: without_time(0), FIRST, "start"),
    "from 15 steps on, the eighth is skipped": (lambda: without_time(7), FIRST, "timing"),
    "from 15 steps on, the last is skipped": (lambda: without_time(-2), FIRST, "last_step"),
    "a large batch's last chunk is skipped": (lambda: last_chunk_skipped, FIRST, "batch"),
    "DDIM is passed off as Euler": (lambda: solvers.ddim, {"scheme": "euler"}, "scheme"),
}
