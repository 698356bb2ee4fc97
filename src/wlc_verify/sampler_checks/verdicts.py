"""Run the checks, and make one verdict of each one's findings."""

import statistics
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from wlc_verify.adapters.trial import Trial
from wlc_verify.errors import BadInput
from wlc_verify.sampler_checks.accuracy import ORDER_SLACK
from wlc_verify.sampler_checks.agreement import offered_predictions
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.catalogue import catalogue
from wlc_verify.sampler_checks.counts import counts_to_run
from wlc_verify.sampler_checks.findings import Finding, Interrupted
from wlc_verify.sampler_checks.properties import search

# After one of these fails, every other check would fail for the same reason.
_FOUNDATIONS = ("repeatable", "shape")


@dataclass
class Outcome:
    """`decisive` is a check's simplest failure or else its summary; `found_by` is the check that met it."""

    decisive: dict[str, Finding] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    found_by: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    def settle(self, name: str, finding: Finding, found_by: str) -> None:
        if not self.failed(name):
            self.decisive[name], self.found_by[name] = finding, found_by

    def violated(self, name: str) -> bool:
        return name in self.decisive and self.decisive[name].verdict == "violated"

    def failed(self, name: str) -> bool:
        return name in self.decisive and self.decisive[name].failed


def run_checks(bench: Bench, seed: int, known: Collection[str]) -> Outcome:
    outcome, checks = Outcome(), catalogue(bench)
    _refuse_noise(bench)
    for name, check in checks.items():
        blocking = [need for need in _FOUNDATIONS if outcome.violated(need) and need not in known]
        blocking += [need for need in check.needs if outcome.violated(need)]
        crashed = any(finding.verdict == "error" for finding in outcome.decisive.values())
        if blocking:
            outcome.skipped[name] = f"{blocking[0]} failed"
        elif name == "predictions" and not offered_predictions(bench):
            outcome.skipped[name] = "the scheduler offers one prediction type"
        else:
            findings = search(check.space(bench), partial(_judge, bench, outcome, name, crashed), seed)
            outcome.findings[name] = findings
            summary = _summary(bench, name, findings)
            if summary.verdict == "violated":  # simpler than any that another check came upon
                outcome.decisive.pop(name, None)
            outcome.settle(name, summary, name)
    counts_to_run.cache_clear()  # or it would keep every run alive
    return outcome


def replay_check(bench: Bench, name: str, trial: Trial) -> Outcome:
    outcome = Outcome()
    _refuse_noise(bench)
    outcome.findings[name] = [finding := _judge(bench, outcome, name, False, trial)]
    if finding.failed or not outcome.decisive:
        outcome.settle(name, _summary(bench, name, [finding], replayed=True), name)
    return outcome


def _refuse_noise(bench: Bench) -> None:
    try:
        stochastic = bench.draws_noise()
    except Interrupted as stop:
        if bench.scheduler and bench.scheduler.is_stock and stop.finding.verdict == "error":
            raise bench.scheduler.refusal(f"in a pipeline's loop, {stop}") from None
        return  # the checks will meet it again, and report it
    if stochastic:
        raise BadInput(
            f"sampler: {bench.subject.name} is stochastic: equal points end in different places. Only "
            "deterministic (ODE) samplers are supported; turn its noise off, as eta=0 or s_churn=0 does"
        )


def _judge(bench: Bench, outcome: Outcome, name: str, crashed: bool, trial: Trial) -> Finding:
    try:
        return catalogue(bench)[name].judge(bench, trial)
    except Interrupted as stop:
        # A failure goes to the check that it belongs to, and a crash is shown once.
        if stop.check == name or (stop.check is None and not crashed):
            return stop.finding
        if stop.check is not None:
            outcome.settle(stop.check, stop.finding, name)
        return Finding("undecided", f"cannot be judged: {stop}", trial)


def _summary(bench: Bench, name: str, findings: list[Finding], replayed: bool = False) -> Finding:
    held = [finding for finding in findings if finding.verdict == "holds"]
    if findings[-1].failed:
        return findings[-1] if replayed else _with_other_counts(bench, name, findings[-1])
    if name == "order":
        return _order_summary(bench, findings, held)
    # One trial in three must have given evidence.
    if 3 * len(held) < len(findings):
        return next(finding for finding in findings if finding.verdict != "holds")
    if name == "step_counts" and not replayed:
        return held[0]._replace(message=f"none stands out; {counts_to_run(bench)[1]}", margin=None)
    return min(held, key=lambda finding: (finding.margin is None, finding.margin))


def _with_other_counts(bench: Bench, name: str, simplest: Finding) -> Finding:
    """The pattern of the failing counts is often the diagnosis."""
    swept = name in ("finite", "step_counts", "start") and simplest.verdict == "violated"
    if not swept or simplest.trial != bench.trials.plain(simplest.trial.steps):
        return simplest
    later = (steps for steps in counts_to_run(bench)[0] if steps > simplest.trial.steps)
    failing = [n for n in later if _judge(bench, Outcome(), name, True, bench.trials.plain(n)).failed]
    shown = [*failing[:6], "…", *failing[-2:]] if len(failing) > 12 else failing
    also = f"also at {', '.join(map(str, shown))}" if failing else "no later count that was run fails"
    return simplest._replace(message=f"{simplest.message}; {also}", later_failures=len(failing))


def _order_summary(bench: Bench, findings: list[Finding], held: list[Finding]) -> Finding:
    claim, orders = bench.claim.order, [finding.order for finding in held if finding.order is not None]
    if len(orders) < min(2, len(findings)):  # a high order soon reaches the floor on the easier trials
        reason = next(finding for finding in findings if finding.verdict != "holds")
        if bench.adaptive:
            reason = reason._replace(message="it chooses its own steps, so the grid does not set its order")
        return (
            reason
            if claim
            else reason._replace(verdict="holds", message=f"none is claimed; {reason.message}")
        )
    order = statistics.median(orders)
    seen = f"the observed order is {order:.2f} ({min(orders):.2f} to {max(orders):.2f})"
    if claim is None:
        return Finding("holds", f"{seen}; none is claimed", held[0].trial, order=order)
    margin = min(orders) - claim + ORDER_SLACK
    return Finding("holds", f"{seen}, where {claim:g} is claimed", held[0].trial, margin, order=order)
