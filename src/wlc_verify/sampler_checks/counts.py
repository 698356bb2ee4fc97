"""No step count may be much worse than its neighbours. A doubling ladder would miss one that is."""

import statistics
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from wlc_verify.adapters.schedulers import Announced, Scheduler
from wlc_verify.adapters.trial import Trial
from wlc_verify.sampler_checks.bench import Bench, cost_of
from wlc_verify.sampler_checks.findings import Finding, Interrupted, compared, first_stray

FEW = 8  # below this, the error of a correct method over a long range is erratic
_WORSE = 4
_VISIBLE = 0.01
_USUAL = (50, 100, 128, 200, 250, 256, 300, 400, 500, 512, 1000)
# Budgets, in lines of Python.
_SWEEP, _SUSPECTS, _LOOKING = 8e6, 6e6, 1.5e7


def step_counts(bench: Bench, trial: Trial) -> Finding:
    run = bench.run(trial)
    visible = _VISIBLE * (10 if bench.adaptive else 1) + bench.rounding(trial.steps)

    def errors(*offsets: int) -> Iterator[float]:
        for steps in (trial.steps + offset for offset in offsets):
            if steps >= bench.fewest_steps:
                try:
                    yield bench.run(trial._replace(steps=steps)).error
                except Interrupted:  # that count has its own turn
                    continue

    what = f"the error at {trial.steps} steps is"
    if run.error <= visible:
        return compared(trial, what, run.error, visible)
    before = max(errors(-1), default=0.0)
    if run.error > _WORSE * before + visible:
        # A spike stands above both neighbours; a lasting jump, above the counts before it.
        spike = max(before, *errors(1), 0.0)
        earlier = statistics.median(list(errors(-1, -2, -3)) or [spike])
        before = spike if run.error > _WORSE * spike + visible else earlier
    finding = compared(trial, what, run.error, _WORSE * before + visible)
    if not finding.failed:
        return finding
    beside = ", ".join(f"{error:.3g} at {trial.steps + k}" for k in (-1, 1) for error in errors(k))
    return finding._replace(
        message=f"{what} {run.error:.3g}, against {beside}", first_wrong_call=first_stray(run, run.error / 2)
    )


@lru_cache(maxsize=1)
def counts_to_run(bench: Bench) -> tuple[list[int], str]:
    """Every count that the budget allows and then the suspects, with a sentence that says which."""
    most = bench.trials.max_steps or (min(bench.scheduler.length, 4000) if bench.scheduler else _USUAL[-1])
    budget = _SWEEP / (4 if bench.scheduler else 1)
    swept = _affordable(list(range(bench.fewest_steps, min(most, 256) + 1)), bench, budget, at_least=16)
    summary = f"ran every count from {swept[0]} to {swept[-1]}"
    suspects = [most, *(steps for steps in _USUAL if steps < most)]
    if bench.scheduler:
        suspects, looked = _suspects(bench.scheduler, bench.fewest_steps, most)
        summary = f"{looked}; {summary}"
    further = _affordable([steps for steps in suspects if steps > swept[-1]], bench, _SUSPECTS, at_least=2)
    return swept + sorted(further), f"{summary}, and {len(further)} more up to {max(further + swept)}"


def _affordable(counts: list[int], bench: Bench, budget: float, at_least: int) -> list[int]:
    chosen: list[int] = []
    for steps in counts:
        if len(chosen) < at_least or bench.cost.of(steps) <= budget:
            chosen.append(steps)
            budget -= bench.cost.of(steps)
    return chosen


def _suspects(scheduler: Scheduler, fewest: int, most: int) -> tuple[list[int], str]:
    """The counts whose grid is least like that of the count before, taking turns among its features."""
    session = scheduler.session()
    cost = cost_of(session.announce)
    every = sum(np.cumsum([cost.of(steps) for steps in range(1, most + 1)]) <= _LOOKING)
    looked = f"looked at the grid of every count up to {every}"
    # Where grids are dear, look beyond that only where the schedule's length divides differently.
    edges = {scheduler.length // parts + offset for parts in range(1, 5) for offset in (-1, 0, 1)}
    features: dict[int, np.ndarray] = {}
    broken = []
    for steps in sorted({*range(fewest, every + 1), *(edge for edge in edges if every < edge <= most)}):
        try:
            features[steps] = _features(session.announce(steps), steps, scheduler.length)
        except Exception:
            broken.append(steps)
    counts = np.array([steps for steps in features if steps - 1 in features and steps > 2 * FEW], int)
    rankings = [broken[:1]]
    if len(counts):
        changes = np.array([np.abs(features[steps] - features[steps - 1]) for steps in counts.tolist()])
        for change in np.nan_to_num(changes, nan=1e9).T:
            # A smooth feature changes by about 1/steps.
            odd = change > 0.02 + 4 / counts
            rankings.append(counts[odd][np.argsort(-change[odd].round(1), kind="stable")].tolist())
    turns = [ranking[turn] for turn in range(most) for ranking in rankings if turn < len(ranking)]
    return list(dict.fromkeys([*turns, *(steps for steps in _USUAL[:5] if steps <= most)])), looked


def _features(announced: Announced, steps: int, length: int) -> np.ndarray:
    timesteps, sigmas = announced
    gaps = np.abs(np.diff(timesteps))
    moving = gaps[gaps > 0] if gaps.any() else np.ones(1)
    return np.array(
        [
            len(timesteps) - round(len(timesteps) / steps) * steps,
            np.log(np.median(moving) / moving.min()),
            np.log(moving.min()),
            np.log(moving.max()),
            timesteps[0] / length,
            timesteps.min() < 0,
            timesteps.max() >= length,
            np.count_nonzero(gaps == 0) > (len(timesteps) - steps),
            not np.isfinite(sigmas).all(),
            np.log(max(sigmas[-1], 1e-3)) if len(sigmas) else 0,
        ],
        float,
    )
