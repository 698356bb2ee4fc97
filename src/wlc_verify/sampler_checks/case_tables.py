"""A failed trial as a case file, and back. It records the claim, so a replay judges the same thing."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from wlc_verify.adapters.trial import Span, Trial
from wlc_verify.errors import BadInput
from wlc_verify.measure.convergence import is_product
from wlc_verify.model.case_files import load_case, opened
from wlc_verify.model.schemes import known_scheme
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.validation import build, build_kind, to_table
from wlc_verify.model.values import Count, Number, Positive, value
from wlc_verify.results import Record

MAX_STEPS = 10_000
CaseSource = Mapping[str, Any] | str | Path


@value
class SamplerClaim:
    """The `[claim]` of a sampler's counterexample. `check` is the one to run again."""

    sampler: str
    style: Literal["native", "k-diffusion", "diffusers"] = "native"
    check: str
    order: Positive | None = None
    scheme: Annotated[str, AfterValidator(known_scheme)] | None = None
    mu: Number | None = None


@value
class _Steps:
    steps: Annotated[Count, Field(le=MAX_STEPS)]
    roughness: Annotated[Number, Field(ge=0, le=0.6)] = 0.0


def case_table(trial: Trial, claim: SamplerClaim) -> Record:
    target, steps, span = trial
    if span is None:
        return {"target": to_table(target), "sampler": {"steps": steps}, "claim": to_table(claim)}
    grid = {"steps": steps} | {key: part for key, part in span._asdict().items() if key != "schedule"}
    parts = {"target": to_table(target), "schedule": to_table(span.schedule), "sampler": grid}
    return parts | {"claim": to_table(claim)}


def read_case(source: CaseSource) -> tuple[Trial, SamplerClaim]:
    with opened(source) as (table, _):
        return _from_table(table)


def describe(trial: Trial) -> str:
    """The trial, less its step count, in words."""
    target, _, span = trial
    words = f"{'a Gaussian' if target.modes == 1 else f'{target.modes} modes'} in {target.dim}-D"
    if span is None:
        return f"{words} of spread {target.spread:.2g}"
    return f"{words}, {span.schedule.kind}, t = {span.T:g} to {span.stop:g}{', rough' * bool(span.roughness)}"


def _from_table(table: Record) -> tuple[Trial, SamplerClaim]:
    claim = build(SamplerClaim, table.pop("claim", {}), "claim")
    target = build_kind(Mixture, {"mixture": Mixture}, table.pop("target", {}), "target")
    if not is_product(target) or target.dim > 64:
        raise BadInput(
            "target: use at most 64 dimensions, and modes that differ along one axis of the covariance"
        )
    grid = table.pop("sampler", {})
    if not isinstance(grid, Mapping):
        raise BadInput("sampler: must be a table of keys and values")
    if claim.style == "diffusers":
        if table:
            raise BadInput(
                f"{next(iter(table))}: a scheduler's case has only target, sampler and claim; remove it"
            )
        return Trial(target, build(_Steps, grid, "sampler").steps), claim
    counted = build(_Steps, {key: grid[key] for key in ("steps", "roughness") if key in grid}, "sampler")
    smooth = {key: part for key, part in grid.items() if key != "roughness"}
    case = load_case(table | {"target": target, "sampler": smooth})
    if claim.style == "k-diffusion" and case.schedule.kind != "edm":
        raise BadInput('schedule.kind: a k-diffusion sampler runs on σ = t; write "edm"')
    span = Span(case.schedule, case.sampler.T, case.sampler.stop, case.sampler.grid_power, counted.roughness)
    return Trial(target, counted.steps, span), claim
