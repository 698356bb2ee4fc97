"""A plan in plain text."""

import textwrap

from wlc_verify.checks.story import figure
from wlc_verify.checks.tables import LINE_WIDTH, aligned, schedule_name
from wlc_verify.model.case_files import case_toml
from wlc_verify.results import Record

_MEANINGS = {"E0": "initialisation", "E1": "discretisation", "E2": "score error", "E_stop": "early stopping"}


def in_steps(steps: int, estimate: bool = False) -> str:
    return f"{_count(steps, estimate)} step{'s' * (steps > 1)}"


def _count(steps: int | None, estimate: bool = False) -> str:
    return "-" if steps is None else f"about {_rough(steps)}" if estimate else f"{steps:,}"


def _rough(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.0f}" if 100 <= number < 1e8 else f"{number:.3g}"


def plan_story(record: Record) -> str:
    plan = record["plan"]
    parts = [textwrap.fill(f"{record['verdict'].upper()}  {record['message']}", LINE_WIDTH)]
    if plan["terms"]:
        rows = [
            [name, meaning, figure(plan["terms"][name]), f"{plan['shares'][name]:.1%}"]
            for name, meaning in _MEANINGS.items()
        ]
        parts.append(aligned([["term", "source", "size", "share of eps"], *rows], left=2))
    if plan["measured"]:
        parts.append(_measured(plan))
    if (tradeoff := plan["curves"]["tradeoff"])["share"]:
        shares = ["share for 𝓔", *(f"{share:.0%}" for share in tradeoff["share"])]
        rows = [["steps", *map(_rough, tradeoff["steps"])], ["𝓔", *map(figure, tradeoff["score_error"])]]
        parts.append("Other splits (--score-share), as estimates:\n" + aligned([shares, *rows]))
    if record["schedules"]:
        heading = ["schedule", "T", "steps", "𝓔", "measured steps", "price"]
        parts.append(aligned([heading, *map(_schedule_row, record["schedules"])]))
    if case := record["case"]:
        tables = case_toml({key: case[key] for key in ("schedule", "sampler", "score_error")})
        parts.append("For the case file:\n\n" + textwrap.indent(tables[tables.index("[") :].rstrip(), "    "))
    return "\n\n".join(parts)


def _measured(plan: Record) -> str:
    measured = plan["measured"]
    setting = "at the same T and 𝓔" if plan["steps"] else f"at T = {plan['T']:g} with the exact score"
    opening, tried = f"Measured {setting} ({measured['method']} route)", measured["curve"]["steps"][-1]
    if measured["steps"] is None:
        return f"{opening}, W2 is still above eps at {in_steps(tried)}."
    reached = in_steps(measured["steps"], measured["estimate"])
    basis = f" (an estimate from up to {tried:,})" if measured["estimate"] else ""
    price = f"costs {_rough(plan['price'])} times as many" if plan["price"] else "is out of reach"
    return f"{opening}, W2 first reaches eps at {reached}{basis}.\nThe guarantee {price}."


def _schedule_row(plan: Record) -> list[str]:
    measured = plan["measured"] or {"steps": None, "estimate": False}
    return [
        schedule_name(plan["schedule"]),
        "-" if plan["T"] is None else f"{plan['T']:g}",
        _count(plan["steps"], plan["status"] == "estimate") if plan["steps"] else "no plan",
        figure(plan["score_error"]) if plan["steps"] else "-",
        _count(measured["steps"], measured["estimate"]),
        _rough(plan["price"]) if plan["price"] else "-",
    ]
