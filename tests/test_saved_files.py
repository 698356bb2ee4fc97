"""Files that a released version saved still open, and mean the same."""

import json

import pytest
from common import ROOT, results_in, wlc_verify

import wlc_verify as wlc

SAVED = ROOT / "tests" / "saved"


@pytest.mark.parametrize("file", sorted(SAVED.glob("*/*.json")), ids=lambda file: file.name)
def test_results_open_whole(file, tmp_path):
    saved = json.loads(file.read_text())
    wlc.merge(file, report=tmp_path)
    for before, after in zip(saved.get("results", [saved]), results_in(tmp_path)["results"], strict=True):
        for found in (*before.get("counterexamples", ()), *after.get("counterexamples", ())):
            del found["replay"]  # it names the new folder
        assert before == {key: after[key] for key in before}


def test_the_cases_of_a_run_keep_their_verdicts(monkeypatch):
    monkeypatch.chdir(ROOT)
    for saved in json.loads((SAVED / "format-1" / "run.json").read_text())["results"]:
        assert wlc.check(saved["case"], saved["case"]["claim"]["bound"]).verdict == saved["verdict"]


@pytest.mark.parametrize(
    ("name", "option", "spec"),
    [
        ("bound.toml", "--bound", "examples/false_bounds.py:no_E1"),
        ("sampler.toml", "--allow", "examples/my_samplers.py:adams_bashforth"),
    ],
)
def test_a_counterexample_replays(name, option, spec):
    assert wlc_verify("check", SAVED / "format-1" / name, option, spec, cwd=ROOT).returncode == 1
