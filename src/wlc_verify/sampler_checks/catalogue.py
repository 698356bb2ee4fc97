"""The checks in the order in which they run, and the trials that each is tried on."""

from collections.abc import Callable
from typing import NamedTuple

from wlc_verify.adapters.trial import Trial
from wlc_verify.sampler_checks import accuracy, agreement, counts, ends, hygiene
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.findings import Finding
from wlc_verify.sampler_checks.properties import Space
from wlc_verify.sampler_checks.trials import trial

_FEW_STEPS = (1, 2, 3, 4, 5, 6, 7, 8)
_STEPS = (*_FEW_STEPS, 10, 13, 20, 25, 32, 50)
_COMMON_STEPS = (*range(1, 33), 40, 50)  # at more, one step of a short run is lost in a negligible bias
# Target, schedule, range and roughness. Between them, every entry of each and the pairs that matter.
_CORNERS = (
    (0, 0, 0, 0),
    (1, 1, 1, 1),
    (2, 2, 2, 0),
    (0, 1, 4, 0),
    (4, 0, 3, 1),
    (0, 1, 5, 0),
    (5, 3, 6, 1),
    (3, 4, 5, 0),
    (1, 5, 0, 0),
    (3, 6, 4, 0),
)
_LADDER_BUDGET = 6e6  # lines of Python


class Property(NamedTuple):
    judge: Callable[[Bench, Trial], Finding]
    space: Callable[[Bench], Space]
    needs: tuple[str, ...] = ()  # checks without which it would mean nothing


def catalogue(bench: Bench) -> dict[str, Property]:
    """The checks that apply to this sampler and claim."""
    own_grid = bench.scheduler is not None
    checks = {
        "repeatable": Property(hygiene.repeatable, lambda bench: _short_runs(bench, (12, 5, 20), 2)),
        "shape": Property(hygiene.shape, lambda bench: _short_runs(bench, _FEW_STEPS, 2)),
        "finite": Property(hygiene.finite, _finite),
        "batch": Property(hygiene.batch, lambda bench: _short_runs(bench, _STEPS[3:10], 2)),
        "start": Property(ends.scheduler_start if own_grid else ends.start, _starts),
        "timing": Property(ends.timing, lambda bench: _short_runs(bench, _STEPS[3:10], 2)),
        "last_step": Property(ends.last_step, _last_steps),
        "convergence": Property(accuracy.convergence, _ladders),
        "order": Property(accuracy.order, lambda bench: _ladders(bench, False), ("convergence",)),
        "step_counts": Property(counts.step_counts, _counts),
        "rounding": Property(agreement.rounding, lambda bench: _short_runs(bench, (20, 25, 50), 1)),
        "predictions": Property(agreement.predictions, lambda bench: _short_runs(bench, (5, 10, 20), 1)),
        "scheme": Property(agreement.scheme, lambda bench: _short_runs(bench, _STEPS, 20)),
        "bound": Property(agreement.bound, _bounds, ("scheme",)),
    }
    absent = {"timing", "bound"} if own_grid else {"rounding", "predictions"}
    absent |= {"scheme", "bound"} if bench.claim.scheme is None else set()
    return {name: check for name, check in checks.items() if name not in absent}


def _allowed(bench: Bench, steps: tuple[int, ...]) -> tuple[int, ...]:
    # A scheduler's grid of one timestep cannot be at both ends of its schedule.
    return tuple(count for count in steps if count >= max(bench.fewest_steps, 2 if bench.scheduler else 1))


def _up_to_limit(bench: Bench, fewest: int) -> range:
    return range(fewest, min(bench.trials.max_steps or 99, 99) + 1)


def _short_runs(bench: Bench, steps: tuple[int, ...], draws: int) -> Space:
    trials = bench.trials
    # The first check must see the sampler before any run with other sizes has left state in it.
    steps = steps if steps[0] == 12 else _allowed(bench, steps)
    ladders = (trials.targets, trials.schedules, trials.ranges, trials.roughness, steps)
    corners = [(*corner, 2 * turn) for turn, corner in enumerate(_CORNERS[: 3 if bench.scheduler else None])]
    return Space(trial, ladders, draws, corners)


def _sweep(bench: Bench) -> list[Trial]:
    return [bench.trials.plain(steps) for steps in counts.counts_to_run(bench)[0]]


def _finite(bench: Bench) -> Space:
    return _short_runs(bench, _STEPS, 5 if bench.scheduler else 30)._replace(sweep=_sweep(bench))


def _counts(bench: Bench) -> Space:
    trials = bench.trials
    sweep = [plain for plain in _sweep(bench) if plain.steps >= counts.FEW]
    if not bench.scheduler:
        few = _allowed(bench, _FEW_STEPS)
        sweep[:0] = [trial(trials.targets[0], trials.schedules[0], ends.SHORT, 0, steps) for steps in few]
    ladders = (trials.targets, trials.schedules, trials.ranges[:3], (0,), _up_to_limit(bench, 2 * counts.FEW))
    return Space(trial, ladders, 0 if bench.scheduler else 10, sweep=sweep)


def _starts(bench: Bench) -> Space:
    trials = bench.trials
    if bench.scheduler:
        sweep = [plain for plain in _sweep(bench) if plain.steps > 1]
        return _short_runs(bench, _STEPS, 0)._replace(corners=(), sweep=sweep)
    ladders = (trials.targets[:1], trials.schedules, (False, True), _allowed(bench, _FEW_STEPS[1:]))
    return Space(ends.start_trial, ladders, 6, [(0, 0, 0, 0), (0, 1, 1, 1), (0, 2, 0, -1), (0, 3, 1, -1)])


def _last_steps(bench: Bench) -> Space:
    trials = bench.trials
    if bench.scheduler:
        ladder = _allowed(bench, _STEPS)
        sweep = [Trial(ends.POINT, steps) for steps in ladder]
        return Space(Trial, ((ends.POINT,), _up_to_limit(bench, ladder[0])), 2, sweep=sweep)
    to_zero = (False, True) if trials.to_zero else (False,)
    ladders = (trials.targets[:1], trials.schedules, to_zero, _allowed(bench, _FEW_STEPS))
    corners = [(0, schedule, zero, steps) for schedule in (0, 1) for zero in (0, 1) for steps in (0, 1, -1)]
    assert ends.NARROW.span is not None
    narrow = trials.to_zero and ends.NARROW.span.schedule in trials.schedules
    sweep = [
        ends.last_step_trial(trials.targets[0], schedule, zero, steps)
        for schedule in trials.schedules[:2]
        for zero in to_zero
        for steps in _allowed(bench, _COMMON_STEPS)
        if schedule
    ]
    return Space(ends.last_step_trial, ladders, 6, corners, [ends.NARROW] * narrow + sweep)


def _ladders(bench: Bench, every_range: bool = True) -> Space:
    """Convergence and order share their trials, and so their runs. Orders are not fitted into σ = 0."""
    trials = bench.trials
    ranges = [(top, low if low or every_range else 0.2) for top, low in trials.ranges]
    ladders = (trials.targets, trials.schedules, ranges, trials.roughness)
    affordable = int(_LADDER_BUDGET / bench.cost.of(768))
    if bench.scheduler:
        return Space(trial, ladders, min(affordable // 8, 1), [(index, 0, 0, 0) for index in (0, 3, 1)])
    return Space(trial, ladders, min(max(affordable - 10, 1), 5), _CORNERS[: max(affordable, 6)])


def _bounds(bench: Bench) -> Space:
    trials = bench.trials
    targets = [target for target in trials.targets if target.dim == 1]
    ranges = [(top, low) for top, low in trials.ranges if top >= 5]
    corners = [(0, 0, 0, 0, 1), (1, 1, -1, 0, 2)]
    return Space(trial, (targets, trials.schedules, ranges, (0,), (20, 50, 100, 200)), 4, corners)
