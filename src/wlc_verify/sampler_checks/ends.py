"""The start, the last step and the times of the calls.

A fault in one step fades as steps are added, so the sampler still converges. These trials are short enough
for any consistent method to be accurate on them, and then one step's worth of error stands out.
"""

import math
from typing import NoReturn

import numpy as np

from wlc_verify.adapters.trial import Run, Span, Trial
from wlc_verify.measure.convergence import rms
from wlc_verify.model.schedules import EDM, Schedule
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.sampler_checks import trials
from wlc_verify.sampler_checks.bench import Bench, noise
from wlc_verify.sampler_checks.findings import Finding, Interrupted, compared, describe_call, first_stray

SHORT = (0.5, 0.475)  # σ/a
NARROW = Trial(Mixture(means=[[0.0]], covariance=1e-6), 400, Span(EDM(), 0.02, 0.0))
POINT = Mixture(means=[[0.2]], covariance=1e-8)


def start_trial(target: Mixture, schedule: Schedule, high: bool, steps: int) -> Trial:
    # At high noise a variance-preserving flow barely moves, and no step would stand out.
    return trials.trial(
        target, schedule, (80, 76) if high and not schedule.preserves_variance else SHORT, 0, steps
    )


def last_step_trial(target: Mixture, schedule: Schedule, to_zero: bool, steps: int) -> Trial:
    """A grid power far below 1 makes the last step the longest."""
    span = trials.trial(target, schedule, (0.15, 0) if to_zero else SHORT, 0).span
    assert span is not None
    return Trial(target, steps, span._replace(grid_power=0.1 if to_zero else 1.0))


def start(bench: Bench, trial: Trial) -> Finding:
    run = bench.run(trial)
    if not run.states:
        return compared(trial, "the error of a short run is", run.error, _length(run, run.start, 0) / 2)
    # An implicit method also opens with a call off the flow, but it ends on it.
    first = run.states[0]
    lost = min(run.drift(first.x, first.level), run.error)
    allowed = _length(run, run.start, 0) / 2 + bench.rounding(trial.steps)
    finding = compared(trial, "the first call and the output are both off the exact flow by", lost, allowed)
    if not finding.failed:
        return finding
    where = (
        f"{describe_call(run, 0)} has an input {rms(first.x) / rms(run.start):.4g} times the size of the x "
        f"that was given at σ/a = {run.grid[0].ratio:.4g}"
    )
    return finding._replace(first_wrong_call=where)


def scheduler_start(bench: Bench, trial: Trial) -> Finding:
    """A pipeline starts from noise of mean zero, which will do only at the top and at the right scale."""
    assert bench.scheduler is not None
    run, points, top = (
        bench.run(trial, bench.unrounded),
        noise(trial.target.dim),
        bench.scheduler.convention.top,
    )
    level, size = run.grid[0], rms(run.start) / rms(points)
    where = f"{describe_call(run, 0)} has an input of deviation {size:.4g}"
    least, most = level.sigma, math.hypot(*level)
    if not 0.997 * least <= size <= 1.003 * most:
        message = (
            f"the initial noise reaches the model with deviation {size:.4g}, not {least:.4g} to {most:.4g}"
        )
        return Finding("violated", message, trial, -abs(size - least), where)
    what = (
        f"it starts at σ/a = {level.ratio:.4g} of the schedule's {top.ratio:.4g}, which alone is an error of"
    )
    floor = rms(run.labels(top.sigma * points, top) - points)
    finding = compared(trial, what, rms(run.labels(run.start, level) - points), 1.5 * floor + 0.05)
    return finding._replace(first_wrong_call=where)


def last_step(bench: Bench, trial: Trial) -> Finding:
    if trial.target.variance < 1e-4:
        return _noise_left(bench, trial)
    run = bench.run(trial)
    length, before = _length(run, run.output, -2), run.state(-2)
    moved = run.drift(run.output, run.grid[-2])
    where = f"none; the last is {describe_call(run, len(run.calls) - 1)[:-1]}" if run.calls else None
    if length < 4 * bench.rounding(trial.steps):
        return Finding("undecided", "the last step is lost in rounding", trial)
    # An implicit method asks at σ = 0 itself, where the flow may stand still.
    if moved < length / 4 and all(call.level.sigma for call in run.calls[-1:]):
        if before and run.drift(before.x, before.level) > length / 2:
            _blame_earlier_step(run, length)
        message = (
            f"the last step, from σ/a = {run.grid[-2].ratio:.4g} to {run.grid[-1].ratio:.4g}, moves the "
            f"points by {moved:.3g}, where the exact flow moves them by {length:.3g}"
        )
        return Finding("violated", message, trial, moved - length / 4, where)
    if before and run.drift(before.x, before.level) < length / 5 and trial.steps > 1:
        # Into σ = 0 a correct first-order step may go twice as far, however short it is.
        allowed = (0.6 if run.grid[-1].sigma else 2) * length
        return compared(trial, "the last step errs by", run.error, allowed)._replace(first_wrong_call=where)
    return Finding("holds", "the last step moves the points", trial)


def _blame_earlier_step(run: Run, length: float) -> NoReturn:
    """The run ends a step short, and was already behind when its last step began."""
    message = f"at {run.trial.steps} steps, the run falls one step behind its times and ends there"
    finding = Finding("violated", message, run.trial, first_wrong_call=first_stray(run, length / 2))
    first = run.states[0]
    raise Interrupted("start" if run.drift(first.x, first.level) > length / 2 else "timing", finding)


def timing(bench: Bench, trial: Trial) -> Finding:
    """With one call a step, call k holds the state of times[k], and may not pass another step's time."""
    run = bench.run(trial)
    ratios = np.array([level.ratio for level in run.grid])
    off = []
    for index, call in enumerate(run.calls if len(run.calls) == trial.steps else ()):
        step = int(np.abs(ratios - call.level.ratio).argmin())
        if step != index and math.isclose(ratios[step], call.level.ratio, rel_tol=1e-5):
            off.append((index, step))
    if len(off) <= trial.steps / 2:
        return Finding("holds", "no call is made with the time of another step", trial)
    index, step = off[0]
    message = f"{len(off)} of the {trial.steps} calls pass the time of another step than their state's"
    where = f"{describe_call(run, index)} passes times[{step}] with the state of times[{index}]"
    return Finding("violated", message, trial, first_wrong_call=where)


def _noise_left(bench: Bench, trial: Trial) -> Finding:
    """On a target narrower than any usual σ_min, what is left of the noise is all of the spread."""
    run = bench.run(trial, bench.unrounded)
    if bench.scheduler and run.drift(run.calls[-1].x, run.calls[-1].level) > 0.5:
        return Finding("undecided", "the run is off the exact flow before its last step", trial)
    end, width = run.grid[-1], trial.target.spread
    spread = rms(run.output - end.scale * trial.target.mean) / rms(noise(trial.target.dim))
    allowed = 1.25 * math.hypot(width, end.sigma) + (3e-4 if bench.scheduler else 0)
    what = f"it should end at σ = {end.sigma:.3g}, and for a target of deviation {width:g} the output's is"
    where = f"none; the last is {describe_call(run, len(run.calls) - 1)[:-1]}" if run.calls else None
    return compared(trial, what, spread, allowed)._replace(first_wrong_call=where)


def _length(run: Run, x: np.ndarray, step: int) -> float:
    """How far the exact flow moves points near x in one step."""
    return rms(run.labels(x, run.grid[step]) - run.labels(x, run.grid[step + 1]))
