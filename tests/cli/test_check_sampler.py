import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import wlc_verify as wlc
from wlc_verify import solvers
from wlc_verify.cli import cli

SOURCE = """
from pathlib import Path
from wlc_verify.solvers import euler

Path("imported").touch()

def late(score, x, schedule, times):
    return euler(score, x, schedule, times[:-1])

def crash(score, x, schedule, times):
    return {}["no such key"]
"""
CASE = {
    "target": {"kind": "mixture", "means": [[0.7]], "covariance": 0.25},
    "schedule": {"kind": "ou"},
    "sampler": {"T": 0.112, "stop": 0.102, "steps": 2},
    "claim": {"sampler": "mine.py:late", "check": "last_step"},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my samplers.py").write_text(SOURCE)


def run(*words):
    outcome = CliRunner().invoke(cli, [*words, "--json"])
    return outcome.exit_code, json.loads(outcome.stdout)


def test_a_counterexample_is_saved_with_its_claim_and_replays():
    status, record = run("check-sampler", "my samplers.py:late", "--order", "1", "--report", "out")
    (found,) = record["counterexamples"]
    (saved,) = Path("out/counterexamples").iterdir()
    assert (status, record["kind"], found["check"]) == (1, "check-sampler", "last_step")
    assert found["case"]["claim"]["order"] == 1
    assert json.loads(Path("out/results.json").read_text()) == record
    for words in (shlex.split(found["replay"])[1:], ["check", str(saved), "--allow", "my samplers.py:late"]):
        status, replayed = run(*words)
        assert (status, replayed["checks"][0]["message"]) == (1, found["message"])
    assert run("check-sampler", "wlc_verify.solvers:euler", "--case", str(saved))[0] == 0


def test_opening_a_counterexample_runs_no_code():
    Path("mine.py").write_text(SOURCE)
    Path("case.json").write_text(json.dumps(CASE))
    status, record = run("check", "case.json")
    assert status == 2
    assert "--allow mine.py:late" in record["message"]
    assert not Path("imported").exists()


def test_a_crash_is_an_error_with_its_traceback_and_case():
    status, record = run("check-sampler", "my samplers.py:crash")
    (found,) = record["counterexamples"]
    assert (status, record["verdict"]) == (4, "error")
    assert '{}["no such key"]' in found["traceback"]
    assert run(*shlex.split(found["replay"])[1:])[0] == 4


@pytest.mark.parametrize(
    ("sampler", "options", "message"),
    [
        (solvers.euler, {"order": 0}, "order: must be a positive"),
        (solvers.euler, {"order": float("nan")}, "order: must be a positive"),
        (solvers.euler, {"scheme": "eular"}, "did you mean 'euler'"),
        (solvers.euler, {"style": "k_diffusion"}, "did you mean 'k-diffusion'"),
        (solvers.euler, {"style": "k-diffusion"}, "use the style native"),
        (solvers.euler, {"seed": -1}, "seed"),
        (solvers.euler, {"max_steps": 3}, "max_steps"),
        (solvers.euler, {"schedules": ["cosine"]}, "schedules: there is no kind"),
        (solvers.euler, {"known_failures": ["stepcounts"]}, "did you mean 'step_counts'"),
        (solvers.euler, {"case": CASE | {"claim": {"sampler": "a", "check": "b"}}}, "claim.check"),
        (solvers.euler, {"case": CASE | {"sampler": {"T": 1, "steps": 10**6}}}, "sampler.steps"),
        (solvers.euler, {"case": {key: CASE[key] for key in ("target", "claim")}}, "sampler.steps: missing"),
        (lambda model, x, levels: x, {}, "use the style k-diffusion"),
        (3, {}, "is no function"),
        ("missing.json", {}, "cannot be read"),
    ],
)
def test_bad_input_names_the_field_and_the_mend(sampler, options, message):
    with pytest.raises(wlc.BadInput, match=message):
        wlc.check_sampler(sampler, **options)


def test_the_adapters_import_no_torch():
    script = "import sys, wlc_verify as w; w.adapters, w.check_sampler; assert 'torch' not in sys.modules"
    Path("torch.py").touch()
    subprocess.run([sys.executable, "-c", script], check=True)
