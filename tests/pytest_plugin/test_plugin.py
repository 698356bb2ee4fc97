"""The plugin, in projects of their own."""

import shlex
import socket
import subprocess
import sys

import pytest
from common import case_table, results_in, verdicts_by_case, wlc_verify

PASSING = f"""
import wlc_verify as wlc
from hypothesis import given, settings
from wlc_verify import strategies

QUICK = strategies.cases(dims=(1, 2), steps=(1, 200), effort=(4, 8), separation=(0, 2))
test_recipe = wlc.recipe_test(QUICK)

@settings(max_examples=7, deadline=None)
@given(QUICK)
def test_given(case):
    wlc.check(case).assert_ok()

def test_one_case():
    wlc.check({case_table()}).assert_ok()
"""

FALSE_BOUND = """
import wlc_verify as wlc
from hypothesis import given, settings
from wlc_verify import strategies

def too_good(case):
    return wlc.bound(case, "sharp").total / 4 if case.target.modes > 1 else float("inf")

def attempt(case):
    result = wlc.check(case, too_good)
    with open("verdicts.txt", "a") as log:
        print(result.verdict, file=log)
    result.assert_ok()

def as_property(test):
    cases = strategies.cases(targets=strategies.mixtures(dims=(1, 2)), steps=(1, 50))
    return settings(deadline=None, derandomize=True)(given(cases)(test))
"""

OPTIONS = ["--wlc-report=out", "--wlc-cases=30", "--wlc-seed=3"]


@pytest.fixture
def remote_worker(pytester):
    """execnet's own socket server, on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=pytester.path) as server:
        next(line for line in server.stdout if "Accept loop" in line)
        yield ["--dist=load", f"--tx=socket={address}//chdir={pytester.path}"]
        server.kill()


def test_every_way_of_spreading_the_tests_gathers_the_same_results(pytester, remote_worker):
    pytester.makepyfile(test_user=PASSING)
    gathered = []
    for spreading in (["-n0"], ["-n2"], remote_worker):
        run = pytester.runpytest_subprocess(*spreading, *OPTIONS)
        run.assert_outcomes(passed=5)
        run.stdout.fnmatch_lines(["HOLDS  38 cases*"])
        gathered.append(verdicts_by_case(results_in(pytester.path / "out")))
    assert gathered[0] == gathered[1] == gathered[2]


@pytest.mark.parametrize(
    "test",
    ["test_bound = as_property(attempt)", "def test_bound(): as_property(attempt)()"],
    ids=["top", "nested"],
)
def test_a_false_bound_gives_one_shrunk_counterexample(pytester, test):
    pytester.makepyfile(test_user=FALSE_BOUND + test)
    pytester.runpytest_subprocess("-n1", "--wlc-report=out").assert_outcomes(failed=1)
    record, verdicts = results_in(pytester.path / "out"), (pytester.path / "verdicts.txt").read_text().split()
    assert len(record["results"]) == verdicts.index("violated") + 1 < len(verdicts)
    (counterexample,) = record["counterexamples"]
    assert (counterexample["summary"]["dim"], counterexample["summary"]["modes"]) == (1, 2)
    assert wlc_verify(*shlex.split(counterexample["replay"])[1:], cwd=pytester.path).returncode == 1


def test_a_crashed_worker_is_an_error_beside_the_other_results(pytester):
    pytester.makepyfile(test_user=PASSING + "\ndef test_crash():\n    import os; os._exit(9)")
    assert pytester.runpytest_subprocess("-n1", *OPTIONS).ret != 0
    record = results_in(pytester.path / "out")
    assert (record["verdict"], len(record["results"])) == ("error", 38)
    assert "test_crash" in record["errors"][0]


def test_a_recipe_test_without_evidence_fails(pytester):
    pytester.makepyfile(
        "import wlc_verify as wlc\n"
        "test_far = wlc.recipe_test(wlc.strategies.cases(separation=(50, 99), steps=(1, 5)), cases=5)"
    )
    run = pytester.runpytest_subprocess()
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*no evidence*"])


def test_a_samplers_failure_gets_a_replay_line_and_a_recipe_test_may_be_a_method(pytester):
    pytester.makepyfile(
        test_user="""
        import wlc_verify as wlc

        def idle(score, x, schedule, times):
            return x

        class TestAll:
            test_recipe = wlc.recipe_test(wlc.strategies.cases(effort=(4, 8), separation=(0, 1)), cases=5)

            def test_sampler(self):
                wlc.check_sampler(idle, max_steps=50).assert_ok()
        """
    )
    run = pytester.runpytest_subprocess("--wlc-report=out")
    run.assert_outcomes(passed=1, failed=1)
    replay = next(line for line in reversed(run.outlines) if line.startswith("Replay: wlc-verify"))
    assert wlc_verify(*shlex.split(replay)[2:], cwd=pytester.path).returncode == 1
