"""Nothing found is lost."""

import os
import signal
import subprocess
import time

import pytest
from common import COMMAND, FALSE_BOUNDS, results_in, wlc_verify

import wlc_verify as wlc

DYING_BOUND = """
import os, pathlib, signal
import wlc_verify as wlc
calls = []

def bound(case):
    calls.append(case)
    if len(calls) == 5:
        try:
            pathlib.Path("died").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    return wlc.bound(case, "sharp").total
"""


def test_a_killed_worker_is_an_error_and_costs_only_the_rest_of_its_unit(tmp_path):
    (tmp_path / "dying.py").write_text(DYING_BOUND)
    done = wlc_verify("run", "--cases=80", "--jobs=2", "--bound=dying.py:bound", cwd=tmp_path)
    record = results_in(tmp_path / "reports")
    assert (done.returncode, record["verdict"], len(record["results"])) == (4, "error", 74)
    assert "A worker died" in record["errors"][0]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_an_ended_run_keeps_its_results_and_counterexamples(ending, tmp_path):
    spec = f"{FALSE_BOUNDS}:no_E1"
    arguments = ["run", "--minutes=5", "--seed=1", "--jobs=2", "--bound", spec, "--report", tmp_path]
    with subprocess.Popen([*COMMAND, *arguments], start_new_session=True, stdout=subprocess.DEVNULL) as run:
        while not ((tmp_path / "index.html").exists() and results_in(tmp_path)["counterexamples"]):
            assert run.poll() is None
            time.sleep(0.1)
        finished = sum(file.read_bytes().count(b"\n") for file in tmp_path.glob("journal-*/*.jsonl"))
        os.killpg(run.pid, ending)
    assert run.returncode == (-ending if ending == signal.SIGKILL else 4)
    record = results_in(tmp_path)
    assert (record["complete"], record["verdict"]) == (False, "error")
    assert wlc.check(record["counterexamples"][0]["case_file"], spec).verdict == "violated"
    assert len(wlc.merge(tmp_path).results) >= finished > 0
