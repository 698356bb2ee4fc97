"""Against figures from a separate implementation of docs/bound.md."""

import json
from pathlib import Path

import pytest

import wlc_verify as wlc

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.mark.parametrize("entry", REFERENCE, ids=lambda entry: entry["name"])
def test_constants_bounds_and_w2_match(entry):
    record = wlc.check(entry["case"]).to_dict()
    assert record["verdict"] in ("holds", "vacuous")
    for name, expected in entry["constants"].items():
        assert record["constants"][name] == pytest.approx(expected, rel=1e-3, abs=1e-12)
    for name in ("standard", "sharp"):
        for term, expected in entry["bounds"][name].items():
            assert record["bounds"][name][term] == pytest.approx(expected, rel=1e-3, abs=1e-12)
    if entry.get("exact_w2") is not None:
        w2 = record["w2"]
        if w2["method"] == "paired":
            assert w2["lower"] <= entry["exact_w2"] <= w2["upper"]
        else:
            assert w2["value"] == pytest.approx(entry["exact_w2"], rel=1e-3)
