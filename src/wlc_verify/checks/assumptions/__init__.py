"""`wlc.assumptions`: test or fit the constants of Assumption 1 for any score."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from wlc_verify.checks.assumptions.judging import Finding, judge_concavity, judge_smoothness, top_alpha
from wlc_verify.checks.assumptions.story import assumptions_story
from wlc_verify.errors import BadInput
from wlc_verify.listeners import announced
from wlc_verify.model.case import Case, Claim, as_target
from wlc_verify.model.case_files import CaseLike, load_target
from wlc_verify.model.curvature import fitting
from wlc_verify.model.curvature.survey import Survey, survey_of
from wlc_verify.model.curvature.terrain import MAX_DIM
from wlc_verify.model.targets.custom import Custom, Target
from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.tanh_fit import tanh_profile
from wlc_verify.model.user_code import Allow, called, require_repeatable
from wlc_verify.model.validation import build, to_table
from wlc_verify.model.values import Array
from wlc_verify.results import Record, Result, Verdict, strict_json
from wlc_verify.specs import load_spec, spec_of

_CONSTANTS = {"alpha0": "alpha", "M0": "M", "L0": "L"}  # with the arguments that claim them
_SPEC = re.compile(r".+:[^\W\d]\w*")


@dataclass(frozen=True)
class AssumptionsResult(Result):
    kind = "assumptions"

    subject: str
    dim: int
    case: Record | None
    labels: dict[str, str]
    findings: tuple[Finding, Finding]
    curves: Record
    note: str

    @property
    def verdict(self) -> Verdict:
        verdicts = {finding.check.verdict for finding in self.findings}
        return "violated" if "violated" in verdicts else "undecided" if "undecided" in verdicts else "holds"

    @property
    def constants(self) -> dict[str, float]:
        """alpha0, M0 and L0, as claimed or fitted; NaN where none exists."""
        return self.findings[0].constants | self.findings[1].constants

    @property
    def witness(self) -> Record | None:
        """A pair that breaks a claimed constant, or else one that shows why no constant exists."""
        broken = [finding.check for finding in self.findings if finding.check.witness]
        return min(broken, key=lambda check: check.margin is None).witness if broken else None

    def details(self) -> Record:
        judged = {
            "constants": self.constants,
            "labels": self.labels,
            "checks": [finding.check.to_dict() for finding in self.findings],
            "reasons": list(dict.fromkeys(reason for finding in self.findings for reason in finding.reasons)),
            "witness": self.witness,
        }
        about = {"subject": self.subject, "dim": self.dim, "case": self.case, "note": self.note}
        return about | strict_json(judged | self.curves)  # type: ignore[no-any-return]

    def story(self) -> str:
        return assumptions_story(self.to_dict())


@announced
def assumptions(
    score: Callable[[Array], Any] | Target | CaseLike,
    dim: int | None = None,
    *,
    alpha: float | None = None,
    M: float | None = None,
    L: float | None = None,
    seed: int = 0,
    allow: Allow = (),
) -> AssumptionsResult:
    """Hunt for a pair of points that breaks the constants given, and fit the others.

    `score` is a function x[n, d] → [n, d] with `dim` = d, a Target, a case, or the SPEC of any of them.
    Without `alpha`, `M` and `L`, a target's or a case's own constants are tested.
    """
    given = _claims({"alpha0": alpha, "M0": M, "L0": L})
    if not isinstance(seed, Integral) or seed < 0:
        raise BadInput(f"seed: must be a whole number from 0 up, not {seed!r}")
    subject, spec = _subject(score)
    labels, table = dict.fromkeys(given, "claimed"), None
    if callable(subject) and not hasattr(subject, "score"):
        name, survey = spec or spec_of(subject), _survey_function(subject, dim, seed)
    else:
        target, claim = _target(subject, spec, allow)
        table = {"target": to_table(target)}
        if dim not in (None, target.dim):
            raise BadInput(f"dim: the target has {target.dim} dimensions, not {dim}; leave dim out")
        name = spec or (target.spec if isinstance(target, Custom) else f"the {target.kind} target")
        survey = (
            Survey(target.score, target.dim, seed=seed, start=target.mean)
            if isinstance(target, Custom)
            else survey_of(target, seed)
        )
        if not given:
            given, labels = _stated(target, claim)
    with np.errstate(all="ignore"):
        trend = fitting.Trend.of(survey)
        concavity = judge_concavity(survey, trend, given.get("alpha0"), given.get("M0"))
        findings = concavity, judge_smoothness(survey, trend, given.get("L0"))
        top = top_alpha(survey, trend) if set(concavity.reasons) <= {"false_claim"} else 0
        curves = {
            "profile": _profile(survey, **concavity.constants),
            "frontier": dict(
                zip(
                    ("alpha0", "M0"),
                    fitting.frontier(survey.pairs, top) if top > 0 else ([], []),
                    strict=True,
                )
            ),
            "trend": {"radius": trend.radius, "alpha0": trend.outward.convexity, "L0": trend.steepest.slope},
        }
    labels = {constant: labels.get(constant, "estimated") for constant in _CONSTANTS}
    return AssumptionsResult(name, survey.terrain.field.dim, table, labels, findings, curves, _note(survey))


def judge_constants(target: Family, alpha0: float, M0: float, L0: float) -> tuple[Finding, Finding]:
    """Assumption 1 for a case's target, by the whole hunt."""
    survey = target.survey if isinstance(target, Custom) else survey_of(target, 0, 0.5)
    trend = fitting.Trend.of(survey)
    return judge_concavity(survey, trend, alpha0, M0, polish=False), judge_smoothness(survey, trend, L0)


def _claims(numbers: Mapping[str, float | None]) -> dict[str, float]:
    try:
        return to_table(build(Claim, numbers, ""))  # type: ignore[no-any-return]
    except BadInput as error:
        name, _, reason = str(error).partition(":")
        raise BadInput(f"{_CONSTANTS[name]}:{reason}") from None


def _subject(score: object) -> tuple[object, str | None]:
    """What the caller means, and its SPEC if that is how it was named."""
    if not isinstance(score, str) or (Path(score).is_file() and not score.endswith(".py")):
        return score, None
    return (load_spec(score), score) if _SPEC.fullmatch(score) or score.endswith(".py") else (score, None)


def _survey_function(function: Callable[..., Any], dim: int | None, seed: int) -> Survey:
    if dim is None:
        raise BadInput("dim: missing; a score function needs --dim D (in Python, dim=)")
    if not isinstance(dim, Integral) or not 1 <= dim <= MAX_DIM:
        raise BadInput(f"dim: must be a whole number from 1 to {MAX_DIM:,}, not {dim!r}")
    score = partial(called, function, "score")
    require_repeatable(score, "score", np.random.default_rng(0).standard_normal((7 + (dim == 7), dim)))
    return Survey(score, int(dim), seed=seed)


def _target(subject: object, spec: str | None, allow: Allow) -> tuple[Family, Claim]:
    if isinstance(subject, Case | str | os.PathLike | Mapping):
        return load_target(subject, allow)
    if not isinstance(subject, Family) and not hasattr(subject, "score"):
        raise BadInput(
            f"score: {spec or 'it'} is a {type(subject).__name__}; name a function, a Target or a case"
        )
    return as_target(subject), Claim()


def _stated(target: Family, claim: Claim) -> tuple[dict[str, float], dict[str, str]]:
    """The constants that the target or its case states, and their labels."""
    own = target.stated if isinstance(target, Custom) else target.constants._asdict()
    claimed = {name: number for name, number in to_table(claim).items() if name in _CONSTANTS}
    labels: dict[str, str] = {name: target.labels[name] for name in _CONSTANTS if name in own}
    return {name: own[name] for name in labels} | claimed, labels | dict.fromkeys(claimed, "claimed")


def _profile(survey: Survey, alpha0: float, M0: float) -> Record:
    pairs = survey.by_distance
    pairs = pairs.at(np.argsort(pairs.r))
    allowed = alpha0 - tanh_profile(M0, pairs.r) / pairs.r
    return {
        "r": pairs.r,
        "convexity": pairs.convexity,
        "allowed": None if np.isnan(allowed).all() else allowed,
    }


def _note(survey: Survey) -> str:
    note = (
        f"A numerical pass is evidence and not proof: the search went out to {survey.extent.reach:.2g} from "
        "the bulk of the mass, and can miss a feature that is narrow and off its lines."
    )
    if not survey.extent.is_complete:
        note += " Farther out the score turns NaN or infinite, and there nothing was tested."
    if not survey.terrain.is_gradient:
        note += " The score's Jacobian is not symmetric, so it is the gradient of no log-density."
    return note
