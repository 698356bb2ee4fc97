"""From the findings to the parts of a result: the curves, and counterexamples that can be replayed."""

import hashlib
from pathlib import Path

from wlc_verify.adapters.trial import Subject
from wlc_verify.checks.story import sampler_replay_line
from wlc_verify.model.case_files import save_case
from wlc_verify.results import Record
from wlc_verify.sampler_checks.accuracy import INTERIOR
from wlc_verify.sampler_checks.bench import Bench
from wlc_verify.sampler_checks.case_tables import SamplerClaim, case_table, describe
from wlc_verify.sampler_checks.findings import Finding
from wlc_verify.sampler_checks.verdicts import Outcome

_MAX_CURVES = 24


def command_line(subject: Subject) -> list[str] | None:
    """The words that name the sampler to `check-sampler`, if any can."""
    named = ":" in subject.name or (subject.style == "diffusers" and Path(subject.name).exists())
    if not named or (subject.options and not subject.options_in_name):
        return None
    style = ["--style", subject.style] if subject.style == "k-diffusion" else []
    return ["wlc-verify", "check-sampler", subject.name, *style]


def counterexample(bench: Bench, name: str, finding: Finding, found_by: str, folder: Path | None) -> Record:
    """Saved under `folder`, where a command can name the sampler; the line to paste is Python otherwise."""
    subject, scheduler = bench.subject, bench.scheduler
    words, spec = command_line(subject), subject.name
    if folder and not words and scheduler and scheduler.is_stock and not subject.options:
        spec = str(_save_config(scheduler.original.to_json_string(), folder))
        words = ["wlc-verify", "check-sampler", spec]
    mu = scheduler.mu if scheduler else None
    claim = SamplerClaim(sampler=spec, style=subject.style, check=found_by, mu=mu, **bench.claim._asdict())  # type: ignore[arg-type]
    table = case_table(finding.trial, claim)
    replay = f"wlc.check_sampler(sampler, case={table!r}).assert_ok()"
    if folder:
        path = str(save_case(table, folder))
        replay = sampler_replay_line(words, path) if words else replay.replace(repr(table), repr(path))
    return {
        "check": name,
        "message": finding.message,
        "case": table,
        "first_wrong_call": finding.first_wrong_call,
        "traceback": finding.traceback,
        "replay": replay,
        "command": words,
        "mark": f"{name}:{finding.trial.steps}" + f"+{finding.later_failures}" * bool(finding.later_failures),
    }


def curves(bench: Bench, outcome: Outcome) -> list[Record]:
    """Those of the failures first. Only the check of the order fits one."""
    failures = [(name, finding) for name, finding in outcome.decisive.items() if finding.failed]
    source = "order" if outcome.findings.get("order") else "convergence"
    others = [(source, finding) for finding in outcome.findings.get(source, []) if not finding.failed]
    records = []
    for name, finding in failures + others:
        for part, curve in (finding.curves or {}).items():
            window = curve.above_floors()
            fitted = (
                name == "order" and window.order is not None and (part == INTERIOR or not bench.scheduler)
            )
            fit = {"window": [window.steps[-3], window.steps[-1]], "order": window.order} if fitted else {}
            label = {"label": describe(finding.trial), "part": part}
            records.append(label | curve._asdict() | {"window": None, "order": None} | fit)
    return records[:_MAX_CURVES]


def step_counts(bench: Bench, outcome: Outcome) -> Record:
    plain = bench.trials.plain(1)
    tried = (
        finding.trial for name in ("finite", "step_counts") for finding in outcome.findings.get(name, [])
    )
    swept = sorted({trial.steps: trial for trial in tried if trial._replace(steps=1) == plain}.items())
    return {
        "label": describe(plain),
        "steps": [steps for steps, _ in swept],
        "errors": [run.error if (run := bench.finished(trial)) else None for _, trial in swept],
    }


def _save_config(text: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"scheduler-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
    path.write_text(text, encoding="utf-8")
    return path
