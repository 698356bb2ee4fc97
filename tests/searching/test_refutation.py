"""The check can fail: each false bound is refuted, and shrunk to a case that a person can read."""

import pytest
from common import FALSE_BOUNDS, ROOT

import wlc_verify as wlc


@pytest.mark.parametrize("name", ["nine_tenths", "half_E0", "half_E1", "half_E2", "as_if_log_concave"])
def test_the_default_search_refutes(name, tmp_path):
    spec = f"{FALSE_BOUNDS}:{name}"
    for shard in range(1, 6):  # a fifth at a time, to stop early
        found = wlc.search(seed=1, jobs=1, shard=(shard, 5), bound=spec, report=tmp_path)
        if found.counterexamples:
            break
    assert found.verdict == "violated"
    (simplest,) = found.counterexamples
    assert simplest["summary"]["dim"] == 1
    assert simplest["summary"]["modes"] <= 2
    assert wlc.check(simplest["case_file"], spec).verdict == "violated"
    assert wlc.check(simplest["case_file"], "sharp").verdict != "violated"


def test_the_paired_route_refutes_a_bound_without_E1():
    found = wlc.search(
        ROOT / "strategies/several_modes.py", cases=100, seed=1, jobs=1, bound=f"{FALSE_BOUNDS}:no_E1"
    )
    (simplest,) = found.counterexamples
    assert simplest["w2"]["method"] == "paired"
    assert (simplest["summary"]["dim"], simplest["summary"]["modes"]) == (2, 2)
