"""What the verdicts are worth: `python benchmarks/verdicts.py census RESULTS… | coverage | refutation`."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from textbook import random_cases

import wlc_verify as wlc

ROOT = Path(__file__).parents[1]
FALSE_BOUNDS = ("nine_tenths", "half_E0", "half_E1", "half_E2", "as_if_log_concave")


def census(*files):
    """What saved searches covered."""
    for file in files:
        found = wlc.merge(file)
        held = [record for record in found.results if record["verdict"] == "holds"]
        separation = np.array([r["constants"]["M0"] / r["constants"]["alpha0"] for r in held])
        hard = np.mean([min(r["summary"]["dim"], r["summary"]["modes"]) > 1 for r in held])
        tightest = dict.fromkeys(("E0", "E1", "E2"), 0.0)
        for record in held:
            sharp = record["bounds"]["sharp"]
            term = max(tightest, key=sharp.get)
            if sharp[term] >= sharp["E_stop"]:
                tightest[term] = max(tightest[term], record["w2"]["value"] / sharp["total"])
        schedules = {record["case"]["schedule"]["kind"] for record in found.results}
        print(f"{found.headline()}; {len(schedules)} schedules. Of those that hold:")
        print(f"  M0 > α0 {np.mean(separation > 1):.0%}, M0 ≥ 2α0 {np.mean(separation >= 2):.0%},", end=" ")
        print(f"several modes and dimensions {hard:.0%}")
        print("  largest W2/sharp:", *(f"{term} {ratio:.3f}" for term, ratio in tightest.items()))


def coverage(count="20000"):
    """The paired interval, forced on random cases that have an exact route."""
    tally = Counter()
    for table in random_cases(int(count), seed=7):
        means = table["target"]["means"]
        if len(means) == 1 or len(means[0]) == 1:
            exact, paired = wlc.check(table).w2, wlc.check(table, method="paired").w2
            tally.update(
                cases=1, lower_too_high=paired.lower > exact.upper, upper_too_low=paired.upper < exact.lower
            )
    print({name: int(number) for name, number in tally.items()})


def refutation(seeds="10"):
    """Default searches against false bounds, and one by the paired route alone."""
    trials = [(name, ()) for name in FALSE_BOUNDS] + [("no_E1", (ROOT / "strategies/several_modes.py",))]
    for name, recipes in trials:
        bound, shapes, shares = f"{ROOT}/examples/false_bounds.py:{name}", Counter(), []
        for seed in range(1, int(seeds) + 1):
            found = wlc.search(*recipes, seed=seed, bound=bound, cases=200 if recipes else None)
            shares.append(found.counts["violated"] / len(found.results))
            for record in found.counterexamples:
                summary = record["summary"]
                shapes[f"d={summary['dim']} modes={summary['modes']} {record['w2']['method']}"] += 1
        refuted = sum(share > 0 for share in shares)
        print(f"{name}: {refuted} of {seeds} seeds, {min(shares):.1%} to {max(shares):.1%} of cases")
        print(f"  shrunk to {dict(shapes)}", flush=True)


if __name__ == "__main__":
    {"census": census, "coverage": coverage, "refutation": refutation}[sys.argv[1]](*sys.argv[2:])
