"""Checks against a second way to the same answer: another prediction type, a named scheme and its bound."""

import math
from itertools import pairwise

import numpy as np

from wlc_verify.adapters.trial import Run, Trial
from wlc_verify.checks.verdicts import judge_bound, needs_finer_look
from wlc_verify.measure.convergence import rms
from wlc_verify.measure.w2.quantile import quantile_intervals
from wlc_verify.model.case import Case
from wlc_verify.model.schemes import SCHEMES, Grid
from wlc_verify.model.values import Array
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.findings import Finding, Interrupted, compared, describe_call
from wlc_verify.theory.bounds import promise

_PREDICTION_GAP = 2e-3  # converting in single precision at low signal costs up to a tenth of this
_TIMESTEP_ROUNDING = 0.05


def offered_predictions(bench: Bench) -> list[str]:
    """The prediction types, besides its own, that a scheduler does not decline."""
    offered = []
    for name, other in (bench.scheduler.other_predictions() if bench.scheduler else {}).items():
        try:
            bench.run(bench.trials.plain(12), other)
        except Interrupted as stop:
            if isinstance(stop.__cause__, ValueError | NotImplementedError):
                continue
        offered.append(name)
    return offered


def predictions(bench: Bench, trial: Trial) -> Finding:
    assert bench.scheduler is not None
    run, others = bench.run(trial, bench.unrounded), bench.scheduler.other_predictions()
    findings = [Finding("undecided", "the scheduler offers one prediction type", trial)]
    for name in offered_predictions(bench):
        other = bench.run(trial, others[name].unrounded())
        what = f"the outputs with {bench.scheduler.prediction} (error {run.error:.3g}) and with {name} "
        finding = compared(
            trial, f"{what}(error {other.error:.3g}) differ by", _gap(run, other.output), _PREDICTION_GAP
        )
        if finding.failed:
            states = [call.x for call in other.calls]
            return finding._replace(first_wrong_call=_first_mismatch(run, states, _PREDICTION_GAP / 10, name))
        findings.append(finding)
    return findings[-1]


def rounding(bench: Bench, trial: Trial) -> Finding:
    """A network sees only the timestep, which may be a rounded form of the level that the scheduler means."""
    gap = _gap(bench.run(trial), bench.run(trial, bench.unrounded).output)
    return compared(trial, "rounding the timesteps moves the output by", gap, _TIMESTEP_ROUNDING)


def scheme(bench: Bench, trial: Trial) -> Finding:
    name, run = bench.claim.scheme, bench.run(trial, bench.unrounded)
    assert name is not None
    states = _ddim_states(run) if bench.scheduler else _scheme_states(run, name)
    # Rounding grows with the largest state, less what the flow contracts afterwards.
    widths = (math.hypot(level.scale * trial.target.spread, level.sigma) for level in run.grid)
    growth = max(rms(x) / width for x, width in zip(states, widths, strict=True))
    reach = max(rms(states[-1]), growth * trial.target.spread, rms(states[0]) / min(trial.steps, 8))
    allowed = (40 if bench.scheduler else 4) * bench.rounding(trial.steps) * reach
    finding = compared(
        trial, f"the output differs from that of {name} by", rms(run.output - states[-1]), allowed
    )
    if not finding.failed:
        return finding
    return finding._replace(first_wrong_call=_first_mismatch(run, states[:-1], allowed, name, on_grid=True))


def bound(bench: Bench, trial: Trial) -> Finding:
    """The sampler's own W2, by quadrature, against the least bound that is proved for its scheme."""
    target, steps, span = trial
    assert span is not None
    assert bench.claim.scheme is not None
    if target.dim > 1 or span.roughness:
        return Finding("undecided", "the bound is checked in one dimension, on a smooth grid", trial)
    case = Case(target=target, schedule=span.schedule, sampler=span.sampler(steps, bench.claim.scheme))
    total = min(terms.total for terms in promise(case).bounds.values())

    def sampler(normal: Array, _: Array) -> Array:
        return bench.run_from(normal[:, None], trial).output.ravel().astype(float)  # type: ignore[no-any-return]

    for look, interval in enumerate(quantile_intervals(target, sampler, steps)):
        w2 = interval.widened(4 * bench.rounding(steps) * target.spread)
        if look or not needs_finer_look(total, w2, target.spread, provisional=True):
            break
    check = judge_bound("bound", total, w2, target.spread)
    return Finding(
        "undecided" if check.verdict == "vacuous" else check.verdict, check.message, trial, check.margin
    )


def _scheme_states(run: Run, name: str) -> list[Array]:
    target, steps, span = run.trial
    assert span is not None
    states = [run.start]
    for rho, w, level in zip(
        *SCHEMES[name](Grid.over(span.schedule, span.times(steps))), run.grid, strict=False
    ):
        states.append(rho * states[-1] + w * target.score(states[-1], *level))
    return states


def _ddim_states(run: Run) -> list[Array]:
    """From the levels alone, since a scheduler's may start with no signal."""
    states, target = [run.start], run.trial.target
    for here, there in pairwise(run.grid):
        noise = -here.sigma * target.score(states[-1], *here)
        x0 = (states[-1] - here.sigma * noise) / here.scale if here.scale else target.mean
        states.append(there.scale * x0 + there.sigma * noise)
    return states


def _gap(run: Run, output: Array) -> float:
    return rms(run.labels(output, run.grid[-1]) - run.labels(run.output, run.grid[-1]))


def _first_mismatch(run: Run, states: list[Array], limit: float, name: str, on_grid: bool = False) -> str:
    for index, (call, x) in enumerate(zip(run.calls, states, strict=False)):
        if on_grid and not np.isclose(call.level.ratio, run.grid[index].ratio, rtol=1e-4):
            return f"{describe_call(run, index)} is where {name} calls at σ/a = {run.grid[index].ratio:.4g}"
        if call.x.shape == x.shape and (gap := rms(call.x - x)) > limit:
            return f"{describe_call(run, index)} has an input {gap:.3g} from that of {name}"
    return f"none: the inputs are those of {name}, so look at the last step"
