"""The neighbourhood of a plan, by forecast: why this T, this count and this split."""

import numpy as np

from wlc_verify.checks.plan.optimum import Optimum, Planner
from wlc_verify.results import Record

_SCORE_SHARES = (0.0, 0.1, 0.25, 0.5, 0.75)
_COUNTS = 10


def plan_curves(planner: Planner, best: Optimum) -> Record:
    counts = sorted({best.steps, *map(round, np.geomspace(1, 4.0 * best.steps, _COUNTS).tolist())})
    fixed = best.terms.E0 + best.terms.E_stop

    def total(steps: int) -> float:
        E1, gain = planner.forecast(best.T, steps)
        return (
            best.terms.total
            if steps == best.steps
            else fixed + E1 + (best.score_error and best.score_error * gain)
        )

    horizons = sorted(best.steps_by_T)
    return {
        "bound_by_steps": {"steps": counts, "total": list(map(total, counts))},
        "steps_by_T": {"T": horizons, "steps": [best.steps_by_T[T] for T in horizons]},
        "tradeoff": _tradeoff(planner, best),
    }


def _tradeoff(planner: Planner, best: Optimum) -> Record:
    """For other shares of 𝓔, with E0 and E1 in the plan's proportion."""
    rows: Record = {"share": [], "steps": [], "score_error": []}
    for share in _SCORE_SHARES:
        budget = (1 - share) * planner.room
        T = planner.horizon(best.terms.E0 * budget / planner.budget)
        if T and (steps := planner.steps_within(T, budget, best.steps * planner.budget / budget)):
            rows["share"].append(share)
            rows["steps"].append(steps)
            rows["score_error"].append(share * planner.room / (planner.forecast(T, steps).gain or np.inf))
    return rows
