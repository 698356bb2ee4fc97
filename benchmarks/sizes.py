"""Time and memory of `check` at the usual sizes and ten times each, and of refusals. Linux only."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CAPS = {resource.RLIMIT_AS: 4 * 10**9, resource.RLIMIT_CPU: 300}
rng = np.random.default_rng(0)


def mixture(dim=64, modes=8):
    means = (rng.normal(0, 0.5, (modes, dim)) / np.sqrt(dim)).round(5)
    return {"kind": "mixture", "means": means.tolist(), "covariance": rng.uniform(0.5, 1, dim).tolist()}


def data(rows, dim=2):
    np.savetxt(f"{rows}.csv", rng.normal(size=(rows, dim)), "%.4f", ",")
    return {"kind": "data", "path": f"{rows}.csv"}


def check(label, target, steps=2000):
    case = {"target": target, "schedule": {"kind": "ou"}, "sampler": {"T": 5.0, "steps": steps}}
    Path("case.json").write_text(json.dumps(case))
    command(label, "check", "case.json")


def command(label, *arguments):
    def cap():
        for name, limit in CAPS.items():
            resource.setrlimit(name, (limit, limit))

    start, words = time.perf_counter(), [sys.executable, "-m", "wlc_verify", *arguments]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=cap)
    _, status, usage = os.wait4(child.pid, 0)
    seconds, exit_status = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    print(f"| {label} | {exit_status} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


def main():
    print("| input | exit status | seconds | MB |\n|---|---|---|---|")
    check("64 dimensions, 8 modes, 2,000 steps", mixture())
    check("the same with 640 dimensions", mixture(dim=640))
    check("the same with 80 modes", mixture(modes=80))
    check("the same with 20,000 steps", mixture(), 20_000)
    check("640 dimensions, 80 modes, 19,000 steps", mixture(640, 80), 19_000)
    for dim in (3_072, 30_720):
        check(f"a diagonal Gaussian in {dim:,} dimensions", mixture(dim, 1))
    for rows in (2_000, 20_000):
        check(f"{rows:,} data rows in 2 dimensions", data(rows))
    check("past the limit: 10⁹ steps", mixture(), 10**9)
    check("past the limit: 200,000 dimensions", mixture(200_000, 1))
    check("past the limit: 5,000 modes", mixture(modes=5_000))
    check("past the limit: 1,000,000 data rows", data(1_000_000))
    command("past the limit: 10⁹ cases", "run", "--cases", str(10**9))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
