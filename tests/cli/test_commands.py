import json
import shlex
import subprocess
import sys

import pytest
from common import FALSE_BOUNDS, ROOT, case_table, results_in, wlc_verify

BOUNDS = """
import sys
print("imported")
def zero(case): return 0
def crash(case): raise KeyError("oops")
def leave(case): sys.exit(1)
"""


@pytest.mark.parametrize(
    ("case", "options", "status", "verdict"),
    [
        (case_table(), [], 0, "holds"),
        (case_table(), ["--bound=bounds.py:zero"], 1, "violated"),
        (case_table(steps=0), [], 2, "error"),
        (case_table([[-100], [100]]), [], 3, "vacuous"),
        (case_table(), ["--bound=bounds.py:crash"], 4, "error"),
        (case_table(), ["--bound=bounds.py:leave"], 4, "error"),
    ],
)
def test_exit_status_and_strict_json(case, options, status, verdict, tmp_path):
    (tmp_path / "bounds.py").write_text(BOUNDS)
    (tmp_path / "case.json").write_text(json.dumps(case))
    done = wlc_verify("check", "case.json", "--json", *options, cwd=tmp_path)
    record = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (done.returncode, record["verdict"], record["format"]) == (status, verdict, 1)


def test_old_faithful_holds_and_is_reported(tmp_path):
    done = wlc_verify("check", ROOT / "examples/old_faithful.toml", "--report", tmp_path)
    assert (done.returncode, done.stdout.split()[0]) == (0, "HOLDS")
    assert results_in(tmp_path)["w2"]["value"] == pytest.approx(0.00989036, rel=1e-3)
    assert (tmp_path / "index.html").exists()


def test_the_printed_replay_line_repeats_the_violation(tmp_path):
    options = ["--cases=30", "--seed=1", "--jobs=1", "--report", "it's here"]
    done = wlc_verify("run", *options, f"--bound={FALSE_BOUNDS}:no_E1", cwd=tmp_path)
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("Replay: "))
    replay = shlex.split(line)[2:]
    assert (done.returncode, wlc_verify(*replay, cwd=tmp_path).returncode) == (1, 1)

    unnamed = wlc_verify(*replay[:2], cwd=tmp_path)
    assert unnamed.returncode == 2
    assert "never runs code" in unnamed.stderr


def test_help_and_the_idle_plugin_import_nothing_heavy():
    code = "import sys, wlc_verify.cli, wlc_verify.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pydantic", "hypothesis", "scipy"} & set(loaded)
