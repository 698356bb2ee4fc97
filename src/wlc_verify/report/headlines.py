"""The top of a page: what was tested, what was found, and how much that means."""

from collections import Counter

from wlc_verify.checks.story import figure
from wlc_verify.report.job_headlines import JOB_HEADLINES
from wlc_verify.report.wording import NAMES, Headline, broken, counted, described, family, listed, ratio
from wlc_verify.results import Record

_CLOSE = 0.5  # a case this tight would refute a bound of half the size


def headline(record: Record) -> Headline:
    return ({"run": _of_run, "check": _of_check} | JOB_HEADLINES)[record["kind"]](record)


def _of_check(record: Record) -> Headline:
    name, tightness, verdict = record["summary"]["bound"], record["summary"]["tightness"], record["verdict"]
    failed = broken(record)
    leading = failed or [check for check in record["checks"] if check["name"] == name]
    title = {
        "holds": f"W2 is within the “{name}” bound",
        "vacuous": f"The “{name}” bound says nothing about this case",
        "undecided": f"The measurement cannot decide the “{name}” bound",
    }.get(verdict) or f"This case breaks {listed(check['name'] for check in failed)}"
    if verdict == "holds":
        meaning = f"W2 is {ratio(tightness)} of the bound. " + (
            "A bound of half the size would not hold here."
            if (tightness or 0) > _CLOSE
            else "The bound has room to spare, so a small fault in it would not show here."
        )
    elif verdict == "violated":
        meaning = "The gap is larger than the error of the measurement, so it is not sampling noise."
        if any(check["name"] not in record["bounds"] for check in failed):
            meaning += " An assumption fails, so the bound's proof does not apply to this case."
    else:
        term = record["summary"]["dominant"]
        meaning = "This is no evidence for or against the bound."
        meaning += f" Its largest term is {term} ({NAMES[term]})." if verdict == "vacuous" else ""
    return Headline(
        title,
        f"One case: {described(record)}.",
        " ".join(f"{check['name']}: {check['message']}." for check in leading[:3]),
        meaning + _caveat([record]),
    )


def _of_run(record: Record) -> Headline:
    results = record["results"]
    cases = [result for result in results if result["kind"] == "check"]
    jobs = Counter(result["kind"] for result in results if result["kind"] != "check")
    total = counted(len(results), "result" if jobs else "case")
    violated = [result for result in results if result["verdict"] == "violated"]
    names = Counter(
        check["name"] for result in violated or record["counterexamples"] for check in broken(result)
    )
    culprits = listed(name for name, _ in names.most_common()) if names else "a claim"

    failed_jobs = [result for result in violated if result["kind"] != "check"]
    if len(violated) == 1 and failed_jobs:
        title = headline(failed_jobs[0]).title
    elif failed_jobs:
        title = f"{len(violated):,} of {total} are violated"
    elif violated:
        verb = "breaks" if len(violated) == 1 else "break"
        title = f"{len(violated):,} of {total} {verb} {culprits}"
    elif record["counterexamples"]:
        title = f"A counterexample breaks {culprits}"
    elif record["verdict"] == "holds":
        title = f"No {'violation' if jobs else 'counterexample'} in {total}"
    elif record["verdict"] == "error":
        title = f"The run {'had errors' if record.get('errors') else 'did not finish'}, after {total}"
    else:
        title = f"Too little evidence in {total}" if results else "Nothing was tested"
    others = [f"{counted(count, f'{kind} result')}" for kind, count in jobs.items()]
    tested = _scope(cases) + (f" {'Also ' if cases else ''}{listed(others)}." if others else "")
    return Headline(
        title,
        tested or "No result was recorded.",
        _found(record, cases, failed_jobs),
        _strength(record, cases),
    )


def _scope(cases: list[Record]) -> str:
    if not cases:
        return ""
    claims = dict.fromkeys(result["case"].get("claim", {}).get("bound") for result in cases)
    bounds = listed(claim.rpartition(":")[2] if claim else "the least built-in bound" for claim in claims)
    families = sorted(set(map(family, cases)))
    targets = f"{listed(families)} targets" if len(families) <= 2 else f"{len(families)} families of targets"
    schedules = {result["case"]["schedule"]["kind"] for result in cases}
    dimensions = _span([result["summary"]["dim"] for result in cases], "dimension")
    steps = _span([result["case"]["sampler"]["steps"] for result in cases], "step")
    return (
        f"W2 ≤ {bounds}, and the three assumptions, on {targets} "
        f"in {dimensions}, with {counted(len(schedules), 'schedule')} and {steps}."
    )


def _span(counts: list[int], noun: str) -> str:
    return (f"{min(counts):,} to " if min(counts) < max(counts) else "") + counted(max(counts), noun)


def _found(record: Record, cases: list[Record], failed_jobs: list[Record]) -> str:
    sentences = [f"{headline(job).title}." for job in failed_jobs[:3]]
    violated = [result for result in cases if result["verdict"] == "violated"]
    if found := record["counterexamples"]:
        count = "A counterexample" if len(found) == 1 else f"{len(found):,} counterexamples. The first"
        sentences.append(f"{count}: {described(found[0])}.")
    elif violated:
        sentences.append(f"The first: {described(violated[0])}.")
    elif cases:
        sentences.append("No case breaks a bound or an assumption.")
    if (excess := max(map(_certain_excess, violated), default=0)) > 1:
        sentences.append(f"In the worst case, W2 is at least {ratio(excess)} times the bound.")
    elif not (violated or failed_jobs) and (held := _tightness_of_held(cases)):
        sentences.append(f"In the tightest case, W2 is {ratio(max(held))} of the bound.")
    return " ".join(sentences) or ("No claim is broken." if record["results"] else "Nothing.")


def _certain_excess(result: Record) -> float:
    total = result["bounds"][result["summary"]["bound"]]["total"]
    return float((result["w2"]["lower"] or 0) / total) if total else 0.0


def _tightness_of_held(cases: list[Record]) -> list[float]:
    return [result["summary"]["tightness"] or 0.0 for result in cases if result["verdict"] == "holds"]


def _strength(record: Record, cases: list[Record]) -> str:
    if record["counterexamples"] or any(result["verdict"] == "violated" for result in record["results"]):
        return (
            "A violation is reported only beyond the error of its measurement, so this is not sampling noise."
        )
    if not cases:
        return "Each result below says what it is worth." if record["results"] else "This is no evidence."
    if not (held := _tightness_of_held(cases)):
        return "No case could have refuted the bound, so this is no evidence for it."
    close = sum(tightness > _CLOSE for tightness in held)
    reach = (
        f"In {close:,} of them a bound of half the size would not hold."
        if close
        else f"None came close: a bound {figure(1 / max(*held, 1e-300))} times smaller would have passed too."
    )
    if record["verdict"] == "undecided":
        reach += " Too many cases are undecided to call this a pass."
    share = f"{len(held):,} of {counted(len(cases), 'case')}"
    return f"{share} could have refuted the bound. {reach}{_caveat(cases)}"


def _caveat(cases: list[Record]) -> str:
    estimated = sum("estimated" in result.get("labels", {}).values() for result in cases)
    where = "Some constants are" if len(cases) == 1 else f"In {estimated:,}, some constants are"
    return f" {where} estimated, not proved." if estimated else ""
