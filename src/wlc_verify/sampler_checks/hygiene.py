"""Checks that need no exact flow: the output's form, a second run, and the rest of the batch."""

import numpy as np

from wlc_verify.adapters.trial import Run, Trial
from wlc_verify.measure.convergence import rms
from wlc_verify.sampler_checks.bench import POINTS, Bench, noise
from wlc_verify.sampler_checks.findings import Finding, Interrupted, compared, describe_call

_LARGE_BATCH = 259  # leaves a remainder to any usual size of chunk


def shape(bench: Bench, trial: Trial) -> Finding:
    """The bench itself objects to a wrong shape. Batches of 1 and of d points tempt broadcasting."""
    points = noise(trial.target.dim)
    for count in sorted({1, trial.target.dim, POINTS}, reverse=True):
        bench.run_from(points[:count], trial)
    return Finding("holds", "the output has the shape of the input", trial)


def finite(bench: Bench, trial: Trial) -> Finding:
    bench.run(trial)
    return Finding("holds", "the output is finite", trial)


def repeatable(bench: Bench, trial: Trial) -> Finding:
    """The same run, at once and again after a different one; and the very first run once more."""
    session, points = bench.subject.session(), noise(trial.target.dim)
    first = bench.run_from(points, trial, session)
    try:
        second = bench.run_from(points, trial, session)
    except Interrupted as stop:
        message = f"on a second run with the same input, {stop.finding.message}"
        return stop.finding._replace(verdict="violated", message=message)
    bench.run_from(1 - points, trial._replace(steps=trial.steps + 6), session)
    later = max(second, bench.run_from(points, trial, session), key=lambda run: _gap(first, run))
    allowed = bench.rounding(0, bench.precision)
    if session.first_run and _gap(first, later) <= allowed and np.isfinite(session.first_run[1].output).all():
        points, first = session.first_run
        later = bench.run_from(points, first.trial)
    finding = compared(trial, "a later run from the same input differs by", _gap(first, later), allowed)
    if not finding.failed:
        return finding
    message = f"{finding.message}; state survives between runs, or one noise is drawn for the whole batch"
    return finding._replace(message=message, first_wrong_call=_first_difference(first, later, allowed))


def batch(bench: Bench, trial: Trial) -> Finding:
    """Some of the points, alone and in other company."""
    whole, points = bench.run(trial), noise(trial.target.dim)
    companies = [
        ([POINTS - 2], points[:0]),
        ([5, 0, 3][: trial.target.dim + 1], points[:0]),
        ([2, 7, 1, 4], 1.2 * points[:-4] + 0.5),
    ]
    if trial.steps <= 5 and not bench.adaptive:  # a sampler may call the model once for each row
        companies.append(([row % POINTS for row in range(_LARGE_BATCH)], points[:0]))
    findings = []
    for rows, others in companies:
        run = bench.run_from(np.concatenate([points[rows], others]), trial)
        gap = rms(run.output[: len(rows)] - whole.output[rows])
        # An adaptive method takes its steps from the whole batch, and may differ within its own error.
        allowed = 4 * bench.rounding(trial.steps) + (4 * (run.error + whole.error) if bench.adaptive else 0)
        finding = compared(trial, f"in a batch of {len(run.output)}, the same points move by", gap, allowed)
        if finding.failed:
            return finding._replace(first_wrong_call=_first_difference(whole, run, allowed, rows))
        findings.append(finding)
    return min(findings, key=lambda finding: finding.margin or 0)


def _gap(one: Run, other: Run) -> float:
    return rms(one.output - other.output)


def _first_difference(one: Run, other: Run, limit: float, rows: list[int] | None = None) -> str:
    """`rows` of one run are the leading rows of the other."""
    rows = rows or list(range(POINTS))
    for index, (call, twin) in enumerate(zip(one.calls, other.calls, strict=False)):
        whole = call.x.shape == one.start.shape and len(twin.x) >= len(rows)
        if whole and (gap := rms(call.x[rows] - twin.x[: len(rows)])) > limit:
            return f"{describe_call(one, index)} has inputs {gap:.3g} apart in the two runs"
    return "none: the inputs agree in the two runs, so look at the last step"
