import json

import numpy as np
import pytest
from common import case_table, wlc_verify
from scipy.special import softmax
from scipy.stats import ortho_group

import wlc_verify as wlc

MU, S = 1.3, 0.4  # two equal modes at ±μ with variance s: α₀ = 1/s and M₀ = μ²/s², exactly


def two_modes(dim, rotated):
    mode = MU * (ortho_group.rvs(dim, random_state=1)[0] if rotated else np.eye(dim)[0])
    return lambda x: (np.tanh(x @ mode / S)[:, None] * mode - x) / S


def breaks_the_tanh_inequality(score, witness, alpha, M):
    x, y = np.array([witness["x"]]), np.array([witness["y"]])
    r = np.linalg.norm(x - y)
    return np.vdot(score(x) - score(y), x - y) > -alpha * r**2 + r * 2 * M**0.5 * np.tanh(M**0.5 * r / 2)


@pytest.mark.parametrize(("dim", "rotated"), [(1, False), (2, False), (2, True), (16, False), (16, True)])
def test_M0_is_fitted_and_a_low_claim_is_refuted(dim, rotated):
    score, M = two_modes(dim, rotated), MU**2 / S**2
    fitted = wlc.assumptions(score, dim, alpha=1 / S)
    assert fitted.verdict == "holds"
    assert fitted.constants["M0"] == pytest.approx(M, rel=0.01)
    assert fitted.constants["L0"] == pytest.approx(M - 1 / S, rel=0.01)

    refuted = wlc.assumptions(score, dim, alpha=1 / S, M=0.95 * M).to_dict()
    assert refuted["verdict"] == "violated"
    assert breaks_the_tanh_inequality(score, refuted["witness"], 1 / S, 0.95 * M)


def test_exact_constants_are_accepted_and_a_low_L0_is_not():
    score, M = two_modes(2, True), MU**2 / S**2
    assert wlc.assumptions(score, 2, alpha=1 / S, M=M, L=M - 1 / S).verdict == "holds"
    witness = wlc.assumptions(score, 2, L=0.97 * (M - 1 / S)).witness
    x, y = np.array([witness["x"]]), np.array([witness["y"]])
    assert np.linalg.norm(score(x) - score(y)) > 0.97 * (M - 1 / S) * np.linalg.norm(x - y)


def test_the_frontier_rises_to_the_tails_own_alpha():
    record = wlc.assumptions(two_modes(1, False), 1).to_dict()
    assert record["frontier"]["alpha0"][-1] == pytest.approx(1 / S, rel=1e-3)
    assert (np.diff(record["frontier"]["M0"]) > 0).all()
    assert "evidence and not proof" in record["note"]


def crossed_gaussians(x):
    precisions = np.array([[1.0, 4.0], [4.0, 1.0]])
    return -x * (softmax(-(x**2) @ precisions / 2, axis=1) @ precisions)


@pytest.mark.parametrize(
    ("score", "dim", "reason"),
    [
        (lambda x: -6 * x / (5 + x**2), 1, "heavy_tails"),
        (lambda x: -np.tanh(x / 2), 1, "heavy_tails"),
        (lambda x: -4 * x**3, 1, "unbounded_curvature"),
        (crossed_gaussians, 2, "unbounded_curvature"),
        (lambda x: -x - np.sign(x), 1, "jump"),
    ],
    ids=["student", "logistic", "quartic", "crossed", "cusp"],
)
def test_a_law_outside_the_class_is_rejected_for_its_reason(score, dim, reason):
    record = wlc.assumptions(score, dim).to_dict()
    assert (record["verdict"], record["reasons"]) == ("violated", [reason])


def test_no_M0_makes_up_for_an_alpha_above_that_of_the_tails():
    assert wlc.assumptions(lambda x: -x, 1, alpha=2, M=1e20).verdict == "violated"


def test_a_cases_own_constants_are_tested():
    case = case_table(means=[[-MU], [MU]], covariance=S)
    assert wlc.assumptions(case).verdict == "holds"
    assert wlc.assumptions(case | {"claim": {"M0": 0.9 * MU**2 / S**2}}).verdict == "violated"


@pytest.mark.parametrize(
    ("score", "options", "message"),
    [
        (lambda x: -x, {}, "dim: missing"),
        (lambda x: -x, {"dim": 5000}, "dim: must be"),
        (lambda x: -x, {"dim": 1, "alpha": -1}, "alpha:"),
        (lambda x: -x.sum(axis=1), {"dim": 2}, "returned shape"),
        (lambda x: x.mean() - x, {"dim": 2}, "two answers"),
        (lambda x: x * np.nan, {"dim": 2}, "NaN"),
    ],
)
def test_bad_input_names_its_cause(score, options, message):
    with pytest.raises(wlc.BadInput, match=message):
        wlc.assumptions(score, **options)


def test_the_command_prints_a_witness(tmp_path):
    (tmp_path / "law.py").write_text("def score(x):\n    return -2 * x\n")
    done = wlc_verify("assumptions", "law.py:score", "--dim", 3, "--L", 1.9, "--json", cwd=tmp_path)
    record = json.loads(done.stdout)
    assert (done.returncode, len(record["witness"]["x"])) == (1, 3)
    assert record["constants"] == pytest.approx({"alpha0": 2, "M0": 0, "L0": 1.9}, abs=1e-3)
