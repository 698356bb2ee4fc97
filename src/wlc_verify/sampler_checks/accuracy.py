"""Convergence to the exact flow and its order, from errors at doubling step counts."""

import math
from collections.abc import Iterator

from wlc_verify.adapters.trial import Run, Trial
from wlc_verify.measure.convergence import Curve, rms
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.findings import Finding, Interrupted, first_stray

ORDER_SLACK = 0.3
WHOLE, INTERIOR = "whole run", "interior"
# Multiples of 6, so that methods which group two or three steps finish a group at each quarter.
_COUNTS = tuple(6 * 2**doubling for doubling in range(10))
_LEAST_FINEST = 384
_NEGLIGIBLE = 2e-4  # guards such as σ + 1e-5 leave a bias below this
_BIAS_PER_JITTER = 40  # a rounding error that stays the same along a path adds up

Curves = dict[str, Curve]


def convergence(bench: Bench, trial: Trial) -> Finding:
    for run, curves, last in _refinements(bench, trial, _LEAST_FINEST):
        limits = {part: _harmless(bench, run, part) for part in curves}
        open_parts = {part: curve for part, curve in curves.items() if curve.errors[-1] > limits[part]}
        for part, curve in open_parts.items():
            if _has_stalled(curve, last):
                return _stalled(run, part, curves, limits[part])
        if all(_is_falling(curve, last) for curve in open_parts.values()):
            message = f"the error falls to {run.error:.3g} at {run.trial.steps} steps"
            return Finding("holds", message, run.trial, curves=curves)
    return Finding("undecided", "the error neither falls steadily nor settles", run.trial, curves=curves)


def order(bench: Bench, trial: Trial) -> Finding:
    """The better of the whole run's order and the interior's.

    A first-order step at either end, as multistep methods take, holds the whole run to order 2 and no lower.
    """
    claim = bench.claim.order
    # A scheduler's single-precision coefficients cancel on fine grids, so its order is read earlier.
    for run, curves, last in _refinements(bench, trial, 96 if bench.scheduler else _LEAST_FINEST):
        # Double precision may hide a single-precision part, so the floor of the latter is tried too.
        for precision in (bench.precision, None):
            floored = {part: _floored(bench, curve, precision) for part, curve in curves.items()}
            finding = _judge_order(bench, run.trial, {p: c.above_floors() for p, c in floored.items()}, last)
            if finding.verdict != "undecided":
                return finding._replace(curves=floored)
        if all(len(curve.above_floors().steps) < len(curve.steps) for curve in floored.values()):
            break
        if claim is None and run.trial.steps >= 2 * _LEAST_FINEST:
            break
    return finding._replace(curves=floored)


def precision_notes(bench: Bench) -> list[str]:
    if (bias := _BIAS_PER_JITTER * bench.jitter) <= _NEGLIGIBLE:
        return []
    return [
        f"The output has rounding noise of {bench.jitter:.1g}, as half precision leaves, so a bias below "
        f"{bias:.1g} goes unseen. Check it in single precision too."
    ]


def _judge_order(bench: Bench, trial: Trial, windows: Curves, last: bool) -> Finding:
    claim = bench.claim.order
    orders = {part: curve.order for part, curve in windows.items() if curve.order is not None}
    if not orders:
        return Finding("undecided", "the error is at its floor before an order can be fitted", trial)

    def finding(part: str, needed: float, holds: bool) -> Finding:
        steps, errors, _ = (column[-3:] for column in windows[part])
        message = (
            f"the {part} has order {orders[part]:.2f}, where {needed:g} is expected: errors "
            f"{', '.join(f'{error:.3g}' for error in errors)} at {', '.join(map(str, steps))} steps"
        )
        margin = orders[part] - needed + ORDER_SLACK
        return Finding("holds" if holds else "violated", message, trial, margin, order=orders[part])

    steady = [part for part in orders if abs(windows[part].slopes[-1] - windows[part].slopes[-2]) < 0.3]
    if claim is None:
        if steady:
            best = max(steady, key=orders.__getitem__)
            return Finding("holds", "", trial, order=orders[best])
    else:
        short = [
            part
            for part, curve in windows.items()
            if not bench.adaptive and (last or curve.steps[-1:] != [trial.steps]) and part in orders
        ]
        whole = min(claim, 2)
        if WHOLE in short and _falls_short(windows[WHOLE], whole) and not bench.scheduler:
            return finding(WHOLE, whole, False)
        reached = [part for part in orders if _reaches(windows[part], claim)]
        whole_is_open = WHOLE in orders and not bench.scheduler and not _reaches(windows[WHOLE], whole)
        if reached and (WHOLE in short or not whole_is_open):
            return finding(min(reached, key=lambda part: (part not in steady, -orders[part])), claim, True)
        # Without calls on the grid there is no interior, and the whole run must speak for it.
        decisive = INTERIOR if INTERIOR in windows else WHOLE
        if not reached and decisive in short and _falls_short(windows[decisive], claim):
            return finding(decisive, claim, False)
    return Finding("undecided", "the errors follow no steady order above their floor", trial)


def _reaches(curve: Curve, claim: float) -> bool:
    """An error that is about to change sign falls ever faster, which is no evidence of order."""
    before, latest = curve.slopes[-2:]
    return (curve.order or 0) >= claim - ORDER_SLACK and latest - before < 1


def _falls_short(curve: Curve, claim: float) -> bool:
    """The slopes are short of the claim, and are not on their way up to it."""
    if len(curve.steps) == 3:  # a floor cuts it short, so only a whole order missing will do
        return abs(curve.slopes[1] - curve.slopes[0]) < 0.15 and max(curve.slopes) < claim - 0.75
    first, before, latest = curve.slopes[-3:]
    if curve.steps[-1] == _COUNTS[-1] and max(first, before, latest) < claim - 2 * ORDER_SLACK:
        return True
    settling = abs(latest - before) < 0.2 and abs(before - first) < 0.4
    sinking = first > before > latest > 0.8 and curve.steps[-1] == _COUNTS[-1]
    return (settling or sinking) and max(before, latest + 2 * max(latest - before, 0)) < claim - ORDER_SLACK


def _refinements(bench: Bench, trial: Trial, least: int) -> Iterator[tuple[Run, Curves, bool]]:
    """From `least` steps on: the finest run so far, the curves up to it, and whether it is the last."""
    counts = _COUNTS
    if bench.scheduler:
        most = min(bench.scheduler.length / 2.5, bench.trials.max_steps or _LEAST_FINEST, _LEAST_FINEST)
        counts = tuple(steps for steps in _COUNTS[1:] if steps <= max(most, 96))
    errors: dict[str, dict[int, float]] = {WHOLE: {}, INTERIOR: {}}
    for steps in counts:
        run = bench.run(trial._replace(steps=steps), bench.unrounded)
        errors[WHOLE][steps] = run.error
        taken = len(run.grid) - 1  # a scheduler may take fewer than it is asked for
        if steps >= 12 and (early := run.state(taken // 4)) and (late := run.state(3 * taken // 4)):
            errors[INTERIOR][steps] = rms(run.labels(late.x, late.level) - run.labels(early.x, early.level))
        exhausted = len(errors[WHOLE]) >= 4 and run.error < bench.rounding(steps, bench.precision)
        if steps >= min(least, counts[-1]) or exhausted:
            curves = {
                part: Curve(list(found), list(found.values()), [bench.rounding(n) for n in found])
                for part, found in errors.items()
                if steps in found and len(found) >= 3
            }
            yield run, curves, steps == counts[-1]


def _floored(bench: Bench, curve: Curve, precision: float | None) -> Curve:
    floors = [max(bench.rounding(steps, precision) / 2, bench.jitter) for steps in curve.steps]
    return curve._replace(floors=floors).with_plateau()


def _harmless(bench: Bench, run: Run, part: str) -> float:
    """An error that need not shrink."""
    floor = max(_NEGLIGIBLE, 2 * bench.rounding(run.trial.steps), _BIAS_PER_JITTER * bench.jitter)
    if bench.adaptive:
        # Over a short range even a loose tolerance is far exceeded, so that is where a bias shows.
        width = math.log(run.grid[0].ratio / run.grid[-1].ratio) if run.grid[-1].sigma else math.inf
        return max(min(0.1, 0.04 * width**2), 1e-4, 2 * bench.rounding(run.trial.steps))
    if bench.scheduler and part == WHOLE:
        # Its last step is first order, and may start from the same level at every count.
        return 10 * floor + run.grid[-2].ratio ** 2 / float(run.trial.target.components.variances.min())
    return floor


def _is_falling(curve: Curve, last: bool) -> bool:
    before, latest = curve.slopes[-2:]
    return min(before, latest) >= 0.5 if last else latest >= 0.75 and (latest >= 1.5 or latest > before - 0.1)


def _has_stalled(curve: Curve, last: bool) -> bool:
    if not last:
        return len(curve.steps) >= 4 and max(map(abs, curve.slopes[-2:])) < 0.1
    # Against two coarser counts, since the error may pass through zero at one.
    return curve.errors[-1] > 0.57 * max(curve.errors[-3], curve.errors[-4:][0] / 2)


def _stalled(run: Run, part: str, curves: Curves, harmless: float) -> Finding:
    """A failure of convergence, unless the first call or the last step accounts for it."""
    steps, errors, _ = (column[-3:] for column in curves[part])
    message = (
        f"the error of the {part} does not vanish: {', '.join(f'{error:.3g}' for error in errors)} at "
        f"{', '.join(map(str, steps))} steps, where it should fall below {harmless:.3g}"
    )
    where = first_stray(run, errors[-1] / 4)
    finding = Finding("violated", message, run.trial, harmless - errors[-1], where, curves=curves)
    if part == WHOLE and len(run.states) >= run.trial.steps:
        first, final = (run.drift(call.x, call.level) for call in (run.states[0], run.states[-1]))
        if first > 0.75 * run.error:
            raise Interrupted("start", finding)
        if final < run.error / 4:
            raise Interrupted("last_step", finding)
    return finding
