"""A plan's record."""

from dataclasses import dataclass, field

from wlc_verify.checks.plan.measured import Measured
from wlc_verify.checks.plan.optimum import NoPlan, Optimum
from wlc_verify.checks.plan.problem import filled
from wlc_verify.checks.plan.story import plan_story
from wlc_verify.model.case import Case
from wlc_verify.model.validation import to_table
from wlc_verify.results import Check, Record, Result, Verdict, strict_json

_NO_CURVES: Record = {
    "bound_by_steps": {"steps": [], "total": []},
    "steps_by_T": {"T": [], "steps": []},
    "tradeoff": {"share": [], "steps": [], "score_error": []},
}


@dataclass(frozen=True)
class SchedulePlan:
    """The answer for one schedule."""

    problem: Case
    eps: float
    found: Optimum | NoPlan
    T: float | None  # without a plan, the one at which W2 was measured
    measured: Measured | None

    @property
    def case(self) -> Case | None:
        best = self.found
        if isinstance(best, NoPlan) or best.status != "guaranteed":
            return None
        return filled(self.problem, best.T, best.steps, best.score_error)

    def to_dict(self, curves: Record | None = None) -> Record:
        best, measured = self.found, self.measured
        record = {
            "schedule": to_table(self.problem.schedule),
            "status": "none",
            "reason": best.reason,
            "T": self.T,
        }
        record |= dict.fromkeys(("steps", "h", "score_error", "terms", "shares", "measured", "price"))
        if measured:
            curve = {"steps": list(measured.curve), "w2": list(measured.curve.values())}
            record["measured"] = measured._asdict() | {"curve": curve}
        if isinstance(best, Optimum):
            record |= {
                "status": best.status,
                "steps": best.steps,
                "h": (best.T - self.problem.sampler.stop) / best.steps,
                "score_error": best.score_error,
                "terms": best.terms.to_dict(),
                "shares": {name: term / self.eps for name, term in vars(best.terms).items()},
                "price": best.steps / measured.steps if measured and measured.steps else None,
            }
        return record | {"curves": curves or _NO_CURVES}


@dataclass(frozen=True)
class PlanResult(Result):
    kind = "plan"

    bound: str
    score_share: float
    plan: SchedulePlan
    schedules: list[SchedulePlan]
    curves: Record | None
    outcome: Verdict
    message: str
    checks: list[Check] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return self.outcome

    @property
    def case(self) -> Case | None:
        """The input with T, steps and 𝓔 filled in. None for an estimate, and where there is no plan."""
        return self.plan.case

    def details(self) -> Record:
        case, given = self.case, self.plan.problem.to_dict()
        for table, key in (("sampler", "T"), ("sampler", "steps"), ("score_error", "size")):
            del given[table][key]
        found = {
            "eps": self.plan.eps,
            "bound": self.bound,
            "score_share": self.score_share,
            "vacuous_above": self.plan.problem.target.spread,
            "message": self.message,
            "plan": self.plan.to_dict(self.curves),
            "schedules": [rival.to_dict() for rival in self.schedules],
            "checks": [check.to_dict() for check in self.checks],
        }
        return {"case": case and case.to_dict(), "input": given, **strict_json(found)}

    def story(self) -> str:
        return plan_story(self.to_dict())
