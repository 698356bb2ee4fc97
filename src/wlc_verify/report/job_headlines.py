"""Headlines for check-sampler, assumptions, plan and rates."""

from collections.abc import Callable

from wlc_verify.checks.story import figure
from wlc_verify.report.wording import SYMBOLS, Headline, broken, counted, listed, sentence, steps
from wlc_verify.results import Record

_REASONS = {
    "heavy_tails": "its tails are too heavy for any α₀ > 0",
    "unbounded_curvature": "its curvature grows past any L₀",
    "false_claim": "a claimed constant is false",
    "jump": "its score jumps, so no L₀ exists",
    "never_convex": "no α₀ > 0 fits it at any distance",
    "not_finite": "its score is not finite",
}


def _of_sampler(record: Record) -> Headline:
    name, claim, checks = f"The sampler {record['sampler']['name']}", record["claim"], record["checks"]
    new = [check for check in broken(record) if not check.get("known")]
    known = [check["name"] for check in broken(record) if check.get("known")]
    unsettled = [check for check in checks if check["verdict"] in ("undecided", "error")]
    if new:
        title = f"{name} fails on {listed(check['name'] for check in new)}"
    elif unsettled:
        title = f"{name} could not be judged on {listed(check['name'] for check in unsettled)}"
    else:
        title = f"{name} passes {counted(len(checks) - len(known), 'check')}"

    claims = [f"has order {claim['order']:g}"] if claim["order"] else []
    claims += [f"is the {claim['scheme']} scheme"] if claim["scheme"] else []
    tested = f"A {record['sampler']['style']} sampler, on targets whose score is exact"
    tested += (
        f", and the claim that it {listed(claims)}." if claims else ", with no claim of order or scheme."
    )

    found = [f"{len(new)} of {counted(len(checks), 'check')} failed."] if new else []
    found += [
        f"{check['name']}: {sentence(check['message'], capital=False)}" for check in (new or unsettled)[:1]
    ]
    if record["observed_order"] is not None:
        found.append(f"Its observed order is {record['observed_order']:.2f}.")
    if new:
        meaning = "The score is exact, so the fault is the sampler's. A line below replays it."
    elif unsettled:
        meaning = "This is not a pass: some checks gathered no evidence."
    else:
        meaning = "This tests the sampler's steps, not any network."
        meaning += (
            "" if claims else " With no order or scheme claimed, a fault that still converges can pass."
        )
    meaning += f" Failures marked as known: {listed(known)}." if known else ""
    meaning += f" Checks not run: {listed(record['skipped'])}." if record["skipped"] else ""
    return Headline(title, tested, " ".join(found) or "No check is broken.", meaning)


def _of_assumptions(record: Record) -> Headline:
    subject, constants = record["subject"], record["constants"]
    reasons = [_REASONS.get(reason, reason) for reason in record["reasons"]]
    if record["verdict"] == "holds":
        title = f"{subject} meets the assumptions"
    elif record["verdict"] != "violated":
        title = f"The assumptions could not be decided for {subject}"
    elif record["reasons"] == ["false_claim"]:
        title = f"The constants claimed for {subject} are false"
    else:
        title = f"{subject} is outside the class that the bound covers"
    details = [check["message"] for check in broken(record) if record["reasons"] == ["false_claim"]]
    if {"heavy_tails", "unbounded_curvature"} & set(record["reasons"]):
        meaning = "This rests on the trend as the radius grows tenfold, which is plotted below."
    elif record.get("witness"):
        meaning = "The pair of points below shows it, and anyone can evaluate the score there."
    else:
        meaning = sentence(record["note"])
    values = [
        f"{SYMBOLS[name]} = {figure(value)} ({record['labels'][name]})"
        for name, value in constants.items()
        if value is not None and name in record["labels"]
    ]
    return Headline(
        title,
        f"Weak log-concavity and smoothness of a score in {counted(record['dim'], 'dimension')}.",
        " ".join(map(sentence, [listed(reasons or values or ["no constants"]), *details[:1]])),
        meaning,
    )


def _of_plan(record: Record) -> Headline:
    plan, goal = record["plan"], f"W2 ≤ {figure(record['eps'])}"
    title = {
        "guaranteed": f"{goal} is guaranteed with {steps(plan['steps'])} step{'s' * (plan['steps'] != 1)}",
        "estimate": f"About {steps(plan['steps'])} steps would guarantee {goal}",
    }.get(plan["status"], f"No plan guarantees {goal}")
    if broken(record):
        title = f"The plan rests on a false premise: {listed(check['name'] for check in broken(record))}"
    measured = (plan.get("measured") or {}).get("steps")
    meaning = (
        "This is an estimate, not a guarantee." if plan["status"] == "estimate" else "Nothing is guaranteed."
    )
    if plan["status"] == "guaranteed":
        meaning = f"It holds for every score model whose error is at most {figure(plan['score_error'])}."
    if measured:
        meaning += f" Measured, {steps(measured)} {'step is' if measured == 1 else 'steps are'} enough"
        meaning += f": the bound asks for {steps(plan['price'])} times as many." if plan.get("price") else "."
    if record["verdict"] == "vacuous" and record["eps"] > (record["vacuous_above"] or 0):
        meaning = f"Little: a constant sampler already has W2 = {figure(record['vacuous_above'])}."
    return Headline(
        title,
        f"The cheapest T and steps, and the largest 𝓔, at which the {record['bound']} bound gives {goal} "
        f"under the {plan['schedule']['kind']} schedule.",
        sentence(record["message"]),
        meaning,
    )


def _of_rates(record: Record) -> Headline:
    sweeps = sum(len(cell["sweeps"]) for cell in record["cells"])
    agree = record["verdict"] == "holds"
    return Headline(
        f"The measured rates {'bear out' if agree else 'do not all bear out'} the poster's tables",
        f"{len(record['cells'])} cells of the poster's tables, in {counted(sweeps, 'sweep')}, on "
        f"the targets {listed(record['targets'])}.",
        sentence(record["message"].replace("`", "")),
        f"{sentence(record['finding']['message'])} "
        f"Exponents within {record['tolerance']:g} count as the same.",
    )


JOB_HEADLINES: dict[str, Callable[[Record], Headline]] = {
    "check-sampler": _of_sampler,
    "assumptions": _of_assumptions,
    "plan": _of_plan,
    "rates": _of_rates,
}
