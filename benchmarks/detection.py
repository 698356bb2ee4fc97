"""Which faults `check_sampler` catches, and which correct samplers it passes: docs/samplers.md's tables.

python benchmarks/detection.py [SEEDS]
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import wlc_verify as wlc
from wlc_verify.specs import load_module

zoo = load_module(str(Path(__file__).parents[1] / "tests" / "sampler_zoo.py"))


def main(seeds: int) -> None:
    print("| fault | claim | expected check | caught by it | also fails |\n|---|---|---|---|---|")
    for name, (make, claim, expected) in zoo.FAULTS.items():
        results = [wlc.check_sampler(make(), seed=seed, **claim) for seed in range(seeds)]
        failed = Counter(found["check"] for result in results for found in result.counterexamples)
        claimed = ", ".join(f"{key} {entry}" for key, entry in claim.items())
        others = ", ".join(f"`{check}`" for check in failed if check != expected)
        print(f"| {name} | {claimed} | `{expected}` | {failed[expected]} of {seeds} | {others} |", flush=True)

    print("\n| control | order claimed | observed | holds | CPU s |\n|---|---|---|---|---|")
    for name, (sampler, claim) in zoo.CONTROLS.items():
        started = time.process_time()
        results = [wlc.check_sampler(sampler, seed=seed, **claim) for seed in range(seeds)]
        seconds = (time.process_time() - started) / seeds
        order = statistics.median(result.observed_order or 0 for result in results)
        held = sum(result.verdict == "holds" for result in results)
        print(f"| {name} | {claim['order']} | {order:.2f} | {held} of {seeds} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
