"""Cases and commands that many tests share."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FALSE_BOUNDS = ROOT / "examples" / "false_bounds.py"
COMMAND = [sys.executable, "-m", "wlc_verify"]

SCHEDULES = [
    {"kind": "ou"},
    {"kind": "vp-constant", "b": 0.7},
    {"kind": "vp-linear", "a": 3.0, "b": 0.1},
    {"kind": "vp-polynomial", "a": 2.0, "b": 0.5, "rho": 1.5},
    {"kind": "ve-exponential", "a": 0.5, "b": 1.2},
    {"kind": "ve-polynomial", "a": 2.0, "b": 0.3, "c": 1.5},
    {"kind": "edm"},
]


def case_table(means=((-0.7,), (0.7,)), covariance=0.5, weights=None, schedule=None, error=None, **sampler):
    table = {
        "target": {"kind": "mixture", "means": [list(row) for row in means], "covariance": covariance},
        "schedule": schedule or {"kind": "ou"},
        "sampler": {"T": 4.0, "steps": 100} | sampler,
    }
    if weights:
        table["target"]["weights"] = weights
    return table | ({"score_error": error} if error else {})


def wlc_verify(*arguments, cwd=None):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, cwd=cwd)


def results_in(folder):
    return json.loads(Path(folder, "results.json").read_text())


def verdicts_by_case(record):
    return sorted((json.dumps(result["case"]), result["verdict"]) for result in record["results"])


def python_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
