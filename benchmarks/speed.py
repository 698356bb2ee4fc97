"""`make bench`: speed as ratios measured in one run. Run it on an idle machine."""

import os

from wlc_verify.process import LEAN_ENVIRONMENT

os.environ.update(LEAN_ENVIRONMENT)  # one BLAS thread for both sides

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from textbook import random_cases, textbook_w2

import wlc_verify as wlc

EXAMPLES = Path(__file__).parents[1] / "examples"


def cpu_seconds(function, *arguments):
    start = time.process_time()
    value = function(*arguments)
    return time.process_time() - start, value


def against_the_textbook(count=400, seed=2027):
    for table in random_cases(20, seed + 1):  # so that neither side pays for imports
        wlc.check(table)
    textbook_w2(table)
    times, verdicts = defaultdict(list), Counter()
    for table in random_cases(count, seed):
        ours, result = cpu_seconds(wlc.check, table)
        theirs, _ = cpu_seconds(textbook_w2, table)
        verdicts[result.verdict] += 1
        for group in ("paired" if result.w2.method == "paired" else "exact", "all"):
            times[group].append((ours, theirs))
    print(f"wlc.check against the textbook check: {dict(verdicts)}")
    for group in ("exact", "paired", "all"):
        ours, theirs = (1e3 * statistics.mean(side) for side in zip(*times[group], strict=True))
        print(
            f"  {group:<7}{len(times[group]):4} cases {ours:6.2f} ms {theirs:6.1f} ms {theirs / ours:5.1f}×"
        )


def command(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "wlc_verify", *map(str, arguments)], capture_output=True)
    assert done.returncode in (0, 3), done.stderr.decode()
    return time.perf_counter() - start, done.stdout


def two_cores_against_one(folder):
    judged = []
    for jobs in (1, 2):
        _, output = command("run", "--minutes=1", "--seed=1", f"--jobs={jobs}", "--json", "--report", folder)
        judged.append(len(json.loads(output)["results"]))
    print(f"Cases in a minute: {judged[0]:,} on one core, {judged[1]:,} on two, {judged[1] / judged[0]:.2f}×")


def commands(folder):
    case = EXAMPLES / "old_faithful.toml"
    print("Commands, median wall time of three:")
    for arguments in (
        ["--help"],
        ["check", case],
        ["check", case, "--report", folder],
        ["assumptions", case],
        ["plan", case, "--eps=0.1"],
        ["check-sampler", "wlc_verify.solvers:heun", "--order=2"],
        ["rates"],
        ["run", "--seed=1", "--report", folder],
        ["report", folder, "--report", Path(folder, "merged")],
    ):
        seconds = statistics.median(command(*arguments)[0] for _ in range(3))
        words = (word for word in arguments if isinstance(word, str) and word != folder)
        print(f"  {seconds:6.2f} s  {' '.join(words)}")


if __name__ == "__main__":
    against_the_textbook()
    with tempfile.TemporaryDirectory() as scratch:
        commands(scratch)
        two_cores_against_one(scratch)
