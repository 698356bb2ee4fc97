"""The curves that show why a case came out as it did. They illustrate; no verdict rests on them."""

import heapq
import math
from collections.abc import Callable

import numpy as np

from wlc_verify.checks.explain.particles import particle_curves
from wlc_verify.checks.explain.shape import convexity_profile, regime
from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case
from wlc_verify.model.case_files import load_case
from wlc_verify.model.user_code import Allow
from wlc_verify.results import Record, strict_json

TIGHTEST = 20


def explain(case: Case, witness: Record | None = None) -> Record:
    """The curves of one case. One that cannot be drawn is left out, with the reason under `missing`.

    `witness` holds points x and y that break the tanh inequality, for the convexity profile to pass through.
    """
    parts: dict[str, Callable[[], Record]] = {
        "particles": lambda: particle_curves(case),
        "convexity": lambda: {"convexity": convexity_profile(case, witness)},
        "regime": lambda: {"regime": regime(case)},
    }
    curves: Record = {"missing": {}}
    for name, draw in parts.items():
        try:
            with np.errstate(all="ignore"):
                curves |= strict_json(draw())
        except Exception as error:  # a picture is never worth a result
            curves["missing"][name] = str(error) or type(error).__name__
    return curves


def with_curves(record: Record, allow: Allow = ()) -> Record:
    """A copy of `record` with `curves` on a `check`, or on a run's counterexamples and tightest cases.

    `allow` lists the SPECs that may be imported; a case that names other code stays as it is.
    """
    drawn: dict[str, Record | None] = {}

    def explained(result: Record) -> Record:
        if result.get("kind") != "check" or "curves" in result:
            return result
        key = repr(result.get("case"))
        if key not in drawn:
            drawn[key] = _curves_of(result, allow)
        return result if drawn[key] is None else result | {"curves": drawn[key]}

    if record.get("kind") != "run":
        return explained(record)
    results = list(record["results"])
    cases = (position for position, result in enumerate(results) if result["kind"] == "check")
    for position in heapq.nlargest(TIGHTEST, cases, key=lambda position: interest(results[position])):
        results[position] = explained(results[position])
    counterexamples = [
        explained(found) | ({"worst": explained(found["worst"])} if found.get("worst") else {})
        for found in record["counterexamples"]
    ]
    return record | {"results": results, "counterexamples": counterexamples}


def interest(result: Record) -> tuple[bool, bool, float]:
    """Orders `check` records: violations are highest, then cases that hold, each by W2/bound."""
    verdict, ratio = result["verdict"], result["summary"]["tightness"]
    if ratio is None:  # a bound of zero, or a W2 that overflows
        ratio = math.inf if verdict == "violated" else 0.0
    return verdict == "violated", verdict == "holds", ratio


def _curves_of(result: Record, allow: Allow) -> Record | None:
    try:
        case = load_case(result["case"], allow=allow)
        witnesses = {check["name"]: check.get("witness") for check in result["checks"]}
    except BadInput:  # it names code that may not run, or a file that is not here
        return None
    except Exception as error:
        return {"missing": {"case": str(error)}}
    return explain(case, witnesses.get("weak_log_concavity"))
