"""`wlc.check_sampler`: verify someone's sampler, or replay one of its counterexamples."""

import math
import os
import shlex
import sys
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from wlc_verify.errors import BadInput, suggestion
from wlc_verify.listeners import announced
from wlc_verify.model.schemes import SCHEMES
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Check
from wlc_verify.sampler_checks import records
from wlc_verify.sampler_checks.accuracy import precision_notes
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.case_tables import MAX_STEPS, CaseSource, read_case
from wlc_verify.sampler_checks.catalogue import catalogue
from wlc_verify.sampler_checks.findings import Claim
from wlc_verify.sampler_checks.result import SamplerResult
from wlc_verify.sampler_checks.subjects import allowed_subject, as_subject
from wlc_verify.sampler_checks.trials import Trials
from wlc_verify.sampler_checks.verdicts import Outcome, replay_check, run_checks


@announced
def check_sampler(
    sampler: Any,
    *,
    order: float | None = None,
    scheme: str | None = None,
    style: str | None = None,
    seed: int = 0,
    known_failures: Collection[str] = (),
    schedules: Collection[str] | None = None,
    to_zero: bool = True,
    max_steps: int | None = None,
    case: CaseSource | None = None,
    report: str | os.PathLike[str] | None = None,
    save: str | os.PathLike[str] | None = None,
) -> SamplerResult:
    """Check a deterministic sampler against the exact flow, and shrink each failure.

    `sampler` is a function, an adapter's result, a scheduler, a SPEC or a `scheduler_config.json`. `order`
    and `scheme` are what is claimed of it. `known_failures` holds the marks, or just the checks' names, of
    failures that must occur and then do not count. `schedules`, `to_zero=False` and `max_steps` confine the
    trials to what the sampler is meant for. `case` replays one counterexample. Counterexamples go to the
    folder `save`, or else to `report`/counterexamples.
    """
    trial, recorded = read_case(case) if case is not None else (None, None)
    if recorded:
        order, scheme = recorded.order if order is None else order, scheme or recorded.scheme
        style = style or recorded.style
    marks = [known_failures] if isinstance(known_failures, str) else list(known_failures)
    _validate(order, scheme, seed, max_steps)
    # Dividing by σ = 0 is no fault while the output is right, whatever the caller does with warnings.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        subject = as_subject(sampler, style, recorded.mu if recorded else None)
        bench = Bench(
            subject, Claim(order, scheme), Trials.for_subject(subject, schedules, to_zero, max_steps)
        )
        if bench.scheduler and scheme not in (None, "ddim"):
            raise BadInput(
                f"scheme: a scheduler has no times for {scheme!r}; use ddim, which is Euler in σ/a"
            )
        names = catalogue(bench)
        asked = [("known_failures", str(mark).partition(":")[0]) for mark in marks]
        for field, name in asked + ([("claim.check", recorded.check)] if recorded else []):
            if name not in names:
                raise BadInput(
                    f"{field}: this sampler and claim have no check {name!r}; {suggestion(name, names)}"
                )
        if trial and recorded:
            outcome = replay_check(bench, recorded.check, trial)
        else:
            outcome = run_checks(bench, int(seed), [name for _, name in asked])
        options = {
            "order": order,
            "scheme": scheme,
            "seed": seed,
            "schedules": schedules,
            "known_failures": marks,
        }
        command = _command(bench, options | {"to_zero": to_zero, "max_steps": max_steps, "case": case})
        folder = Path(save) if save else Path(report, "counterexamples") if report else None
        result = _result(bench, outcome, marks, int(seed), command, folder)
    if case is not None and folder is None:
        for found in result.counterexamples:
            found["replay"] = command
    if report is not None:
        from wlc_verify.report import write_report

        write_report(result.to_dict(), report)
    return result


def replay(case: str | Path, allow: Allow = ()) -> SamplerResult:
    """Judge a saved counterexample again. The SPEC in it is imported only if `allow` names it too."""
    return check_sampler(allowed_subject(read_case(case)[1], allow, Path(case).parent), case=case)


def _validate(order: object, scheme: object, seed: object, max_steps: object) -> None:
    if order is not None and (
        not isinstance(order, Real) or isinstance(order, bool) or not 0 < float(order) < math.inf
    ):
        raise BadInput(f"order: must be a positive number such as 1 or 2, not {order!r}")
    if scheme is not None and scheme not in list(SCHEMES):
        raise BadInput(
            f"scheme: there is no scheme {scheme!r}; {suggestion(scheme, SCHEMES)}, or claim only an order"
        )
    if max_steps is not None and max_steps not in range(50, MAX_STEPS + 1):
        raise BadInput(f"max_steps: must be a whole number from 50 to {MAX_STEPS:,}, not {max_steps!r}")
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise BadInput(f"seed: must be a whole number ≥ 0, not {seed!r}")


def _result(
    bench: Bench, outcome: Outcome, marks: list[str], seed: int, command: str, folder: Path | None
) -> SamplerResult:
    checks, known, found = [], [], []
    for name in (name for name in catalogue(bench) if name in outcome.decisive):
        finding = outcome.decisive[name]
        check = Check(name, finding.verdict, finding.message, finding.margin)
        marked = [mark for mark in marks if mark.partition(":")[0] == name]
        if finding.failed:
            record = records.counterexample(bench, name, finding, outcome.found_by[name], folder)
            is_known = name in marked or record["mark"] in marked
            known += [name] * is_known
            found.append(record | {"known": is_known})
            changed = f"; this is not the known failure {marked[0]}" if marked and not is_known else ""
            check = Check(name, finding.verdict, finding.message + changed, finding.margin, record["case"])
        elif marked and finding.verdict == "holds":
            check = Check(name, "violated", f"the known failure {marked[0]} is gone; remove its mark")
        checks.append(check)
    subject = bench.subject
    libraries = () if subject.style == "native" else ("torch", "diffusers")
    return SamplerResult(
        sampler={
            "name": subject.name,
            "style": subject.style,
            "notes": [*subject.notes, *precision_notes(bench)],
        },
        claim=bench.claim._asdict(),
        seed=seed,
        command=command,
        checks=checks,
        cases={name: len(findings) for name, findings in outcome.findings.items()},
        known=known,
        skipped={name: reason for name, reason in outcome.skipped.items() if name not in outcome.decisive},
        observed_order=outcome.decisive["order"].order if "order" in outcome.decisive else None,
        curves=records.curves(bench, outcome),
        step_counts=records.step_counts(bench, outcome),
        counterexamples=found,
        libraries={name: str(sys.modules[name].__version__) for name in libraries if name in sys.modules},
    )


def _command(bench: Bench, options: dict[str, Any]) -> str:
    given = {
        name: option for name, option in options.items() if option not in (None, []) and option is not True
    }
    words = records.command_line(bench.subject)
    if (
        not words
        or isinstance(given.get("case"), dict)
        or (bench.scheduler and bench.scheduler.mu is not None)
    ):
        return (
            f"wlc.check_sampler(sampler, {', '.join(f'{name}={option!r}' for name, option in given.items())})"
        )
    for name, option in given.items():
        flag = "--" + {"schedules": "schedule", "known_failures": "known-failure"}.get(
            name, name.replace("_", "-")
        )
        items = [option] if isinstance(option, str | Real | os.PathLike) else option
        words += (
            ["--not-to-zero"] if name == "to_zero" else [word for item in items for word in (flag, str(item))]
        )
    return shlex.join(words)
