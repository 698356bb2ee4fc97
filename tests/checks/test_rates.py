"""The measured rates, against the poster's tables as typed here."""

import copy
import json
import math

import pytest

import wlc_verify as wlc
from wlc_verify.checks.rates import RatesResult
from wlc_verify.checks.rates.findings import comparison
from wlc_verify.checks.rates.poster import cells
from wlc_verify.checks.rates.sources import source

# Exponents in ε and d, without the logarithms. ve-polynomial has c = 2.
VP = {"T": (0, 0), "h": (1, -0.5), "score_error": (1, 0)}
VE = {"T": (0, 0), "h": (3, -1.5), "score_error": (2, -0.5)}
POSTER = dict.fromkeys(["ou", "vp-constant", "vp-linear", "vp-polynomial"], VP) | {
    "ve-exponential": VE,
    "ve-polynomial": VE | {"T": (-2 / 5, 1 / 5)},
}


@pytest.fixture(scope="module")
def record():
    return json.loads(json.dumps(wlc.rates().to_dict(), allow_nan=False))


def series_of(record, kind, quantity, variable, name):
    cell = next(
        each for each in record["cells"] if (each["schedule"]["kind"], each["quantity"]) == (kind, quantity)
    )
    sweep = next(each for each in cell["sweeps"] if each["variable"] == variable)
    return [series for series in sweep["series"] if series["source"] == name]


def exponents(*where):
    return [series["exponent"] for series in series_of(*where)]


# Few tests use the record, because each worker of pytest-xdist measures it anew.
def test_the_tables_are_the_posters(record):
    assert (record["verdict"], len(record["cells"])) == ("holds", 21)
    for kind, row in POSTER.items():
        for quantity, pair in row.items():
            for variable, expected in zip(("eps", "d"), pair, strict=True):
                found = exponents(record, kind, quantity, variable, "standard")
                assert found == pytest.approx([expected] * 2, abs=0.15), (kind, quantity, variable)
    terms = [
        ("E0", "exp(-T)", 1),
        ("E0", "d", 0.5),
        ("E1", "h", 1),
        ("E1", "d", 0.5),
        ("E2", "score_error", 1),
        ("E2", "T", 1),
    ]
    for quantity, variable, expected in terms:
        assert exponents(record, "ou", quantity, variable, "standard") == pytest.approx(
            [expected] * 2, abs=0.15
        )
    for kind, power in (("ou", 1), ("ve-exponential", 1), ("vp-linear", 1 / 2), ("vp-polynomial", 1 / 3)):
        assert exponents(record, kind, "T", "log(√d/ε)", "standard") == pytest.approx([power] * 2, rel=0.2)
    assert record["finding"]["holds"]


def test_the_truth_is_within_the_bounds_and_gains_are_named(record):
    for cell in record["cells"][:3]:
        for sweep in cell["sweeps"]:
            for standard, sharp, true in (sweep["series"][:3], sweep["series"][3:]):
                for values in zip(true["values"], sharp["values"], standard["values"], strict=True):
                    assert values[0] <= values[1] * (1 + 1e-6) <= values[2] * (1 + 2e-6)
    for name in ("sharp", "w2"):
        assert exponents(record, "ve-polynomial", "h", "eps", name) == pytest.approx([1, 1], abs=0.1)
    story = RatesResult(record["cells"]).story()
    assert "sharp, ve-polynomial: h ∝ ε^1.0" in story
    assert "sharp, vp-linear: h ∝ ε^1.00 with no logarithm" in story

    worse = copy.deepcopy(record)
    series_of(worse, "ou", "h", "eps", "standard")[1].update(exponent=2.0, comparison="worse")
    told = RatesResult(worse["cells"]).to_dict()
    assert (told["verdict"], told["finding"]["holds"]) == ("undecided", False)
    assert "ou, two-modes: h ∝ ε^2.00 against ε^1" in told["message"]


@pytest.mark.parametrize(
    ("quantity", "variable", "exponent", "expected"),
    [
        ("h", "eps", 2, "worse"),
        ("h", "d", -1, "worse"),
        ("score_error", "eps", 0.5, "better"),
        ("T", "eps", -1, "worse"),
        ("T", "d", 0.1, "same"),
        ("E1", "h", 2, "better"),
        ("E1", "d", 1, "worse"),
    ],
)
def test_which_way_is_better(quantity, variable, exponent, expected):
    cell = next(cell for cell in cells() if cell.quantity == quantity)
    assert (
        comparison(cell, next(each for each in cell.sweeps if each.variable == variable), exponent)
        == expected
    )


def test_the_true_errors_match_closed_forms_and_the_check():
    truth, a = source("w2", "gaussian", {"kind": "ou"}, 9), math.exp(-1)
    contraction = math.sqrt(0.5 / (0.5 * a * a + 1 - a * a))
    spread = contraction * math.sqrt(1 - a * a) - math.sqrt(0.5)
    assert truth.E0(1.0) == pytest.approx(math.hypot(a * contraction, 3 * spread))

    target = {"kind": "product", "factors": [{"kind": "mixture", "means": [[0], [2]], "covariance": 0.5}]}
    target["factors"] += [{"kind": "mixture", "means": [[0]], "covariance": 0.5}] * 3
    truth = source("w2", "two-modes", {"kind": "ou"}, 4)
    advice = truth.advice(1e-3)
    sampler = {"T": 16.0, "steps": round(16 / advice["h"])}
    measured = wlc.check({"target": target, "schedule": {"kind": "ou"}, "sampler": sampler}).w2.value
    assert measured == pytest.approx(1e-3, rel=0.05)
