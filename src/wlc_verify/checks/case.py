"""`wlc.check` and `wlc.bound`: judge one case."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from wlc_verify.checks.claims import BoundDoesNotApply, BoundLike, ClaimedBound, recorded_bound, resolve_bound
from wlc_verify.checks.premises import PREMISES, check_premises
from wlc_verify.checks.score_size import with_score_size
from wlc_verify.checks.story import case_story
from wlc_verify.checks.verdicts import judge_bound, needs_finer_look
from wlc_verify.errors import BadInput, suggestion
from wlc_verify.listeners import announced
from wlc_verify.measure.w2 import measurements
from wlc_verify.measure.w2.interval import Interval
from wlc_verify.model.case import Case
from wlc_verify.model.case_files import CaseLike, load_case
from wlc_verify.model.score_errors import Model
from wlc_verify.model.targets.data import Data
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Check, Record, Result, Verdict, strict_json
from wlc_verify.theory.bounds import BOUND_NAMES, Constants, Promise, Terms, promise
from wlc_verify.theory.rounding import rounding_error


@dataclass(frozen=True)
class CaseResult(Result):
    kind = "check"

    case: Case
    constants: Constants
    bounds: dict[str, Terms]  # the built-in ones
    deciding: str  # the claimed bound, or else the smallest
    deciding_total: float
    w2: Interval
    checks: list[Check]
    first_look: "CaseResult | None" = None  # the violation on rougher estimates that led to this result

    @property
    def verdict(self) -> Verdict:
        if any(check.verdict == "violated" for check in self.checks):
            return "violated"
        return next(check.verdict for check in self.checks if check.name == self.deciding)

    @property
    def tightness(self) -> float:
        """W2 over the deciding bound."""
        return self.w2.value / self.deciding_total if self.deciding_total else np.inf

    @property
    def dominant(self) -> str:
        """The largest term of the deciding bound, or of `sharp` where that is a user's."""
        return self.bounds.get(self.deciding, self.bounds["sharp"]).dominant

    @property
    def labels(self) -> dict[str, str]:
        """Where each constant comes from."""
        labels: dict[str, str] = {**self.case.target.labels}
        labels["score_error"] = "measured" if isinstance(self.case.score_error, Model) else "proved"
        return {
            name: label if getattr(self.case.claim, name) is None else "claimed"
            for name, label in labels.items()
        }

    @property
    def notes(self) -> list[str]:
        target = self.case.target
        notes = [
            note for part in target.factors or (target,) if isinstance(part, Data) for note in part.notes
        ]
        if self.first_look:
            outcome = "and it is still violated" if self.verdict == "violated" else "which were at fault"
            notes.append(f"After a violation a finer search re-examined the estimated constants, {outcome}.")
        return notes

    def details(self) -> Record:
        target = self.case.target
        bounds = {name: terms.to_dict() for name, terms in self.bounds.items()}
        bounds.setdefault(self.deciding, {"total": self.deciding_total})
        measured: Record = {
            "constants": self.constants._asdict(),
            "labels": self.labels,
            "bounds": bounds,
            "w2": self.w2._asdict(),
            "checks": [check.to_dict() for check in self.checks],
            "summary": {
                "bound": self.deciding,
                "tightness": self.tightness,
                "dominant": self.dominant,
                "dim": target.dim,
                "modes": target.modes,
                "vacuous_above": target.spread,
            },
        }
        if notes := self.notes:
            measured["notes"] = notes
        if self.first_look:
            measured["reexamined"] = {"before": self.first_look.constants._asdict(), "message": notes[-1]}
        return {"case": self.case.to_dict(), **strict_json(measured)}

    def story(self) -> str:
        return case_story(self.to_dict())


@announced
def check(
    case: CaseLike,
    bound: BoundLike | ClaimedBound | None = None,
    *,
    method: str | None = None,
    allow: Allow = (),
) -> CaseResult:
    """Check the three assumptions, measure W2 and judge every built-in bound.

    `bound` is a built-in name, a SPEC or a function of the case; it then decides the verdict. `method`
    forces a route to W2, such as "paired". `allow` lists the SPECs that the case may import.
    """
    case = load_case(case, allow=allow)
    claimed = recorded_bound(case, allow) if bound is None else resolve_bound(bound)
    if claimed and claimed.spec != case.claim.bound:
        case = case.claiming(bound=claimed.spec)
    result = _judged(with_score_size(case), claimed, method)
    if not case.target.estimated or not _rests_on_estimates(result):
        return result
    again = _judged(replace(result.case, target=case.target.reexamined()), claimed, method)
    checks = [_unless_only_estimated(entry, again.labels) for entry in again.checks]
    return replace(again, checks=checks, first_look=result)


def _rests_on_estimates(result: CaseResult) -> bool:
    """Whether better estimates could undo a violation."""
    estimated = {name for name, label in result.labels.items() if label == "estimated"}
    broken = [entry.name for entry in result.checks if entry.verdict == "violated"]
    return any(estimated.intersection(PREMISES.get(name, estimated)) for name in broken)


def _unless_only_estimated(entry: Check, labels: Mapping[str, str]) -> Check:
    """Some L₁ is true of every smooth target, so breaking the estimate refutes nobody's claim."""
    if (entry.name, entry.verdict, labels["L1"]) != ("time_lipschitz", "violated", "estimated"):
        return entry
    return replace(entry, verdict="undecided", message=f"the estimate of L₁ is too low: {entry.message}")


def _judged(case: Case, claimed: ClaimedBound | None, method: str | None) -> CaseResult:
    promised = promise(case)
    totals = {name: terms.total for name, terms in promised.bounds.items()}
    if claimed and claimed.function:
        totals[claimed.name] = claimed.evaluate(case)
    elif claimed:
        _terms(promised, claimed.name)
    deciding = claimed.name if claimed else min(totals, key=totals.__getitem__)

    spread = case.target.spread
    with np.errstate(all="ignore"):
        for measured in measurements(case, method):
            w2 = measured.w2.widened(rounding_error(case, measured.run.sizes))
            if not any(
                needs_finer_look(total, w2, spread, measured.provisional) for total in totals.values()
            ):
                break
        checks = check_premises(case, promised, measured.run)
    checks += [judge_bound(name, total, w2, spread) for name, total in totals.items()]
    return CaseResult(case, promised.constants, promised.bounds, deciding, totals[deciding], w2, checks)


def bound(
    case: CaseLike, name: str = "sharp", *, constants: Mapping[str, float] | None = None, allow: Allow = ()
) -> Terms:
    """The terms of a built-in bound, with any of alpha0, M0, L0, L1 and score_error replaced."""
    if name not in BOUND_NAMES:
        raise BadInput(f"bound: there is no built-in bound {name!r}; {suggestion(name, BOUND_NAMES)}")
    for key in constants or {}:
        if key not in Constants._fields:
            raise BadInput(f"constants: there is no constant {key!r}; {suggestion(key, Constants._fields)}")
    case = load_case(case, allow=allow)
    return _terms(promise(with_score_size(case.claiming(**constants) if constants else case)), name)


def _terms(promised: Promise, name: str) -> Terms:
    if name not in promised.bounds:
        raise BoundDoesNotApply(
            f"bound: {name!r} needs a Gaussian or a product target, with its own alpha0, M0 and L0; "
            f"use one of {', '.join(promised.bounds)}"
        )
    return promised.bounds[name]
