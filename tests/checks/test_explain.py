import copy
import json
import math

import numpy as np
import pytest
from common import case_table
from hypothesis import given
from scipy.stats import norm

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.checks import explain as module
from wlc_verify.checks.explain import explain, with_curves


def curves_of(**options):
    return explain(wlc.load_case(case_table(**options)))


def final_errors(curves):
    return {term: errors[-1] for term, errors in curves["trajectory"]["measured"].items()}


def test_each_error_of_a_stationary_gaussian_is_its_closed_form():
    # N(0, 1) stands still under OU, so only the start's variance and the shift, 𝓔·w a step, are wrong.
    T, steps, size = 2.0, 50, 0.01
    errors = final_errors(
        curves_of(means=[[0]], covariance=1, T=T, steps=steps, error={"kind": "shift", "size": size})
    )
    assert errors["E0"] == pytest.approx(1 - math.sqrt(-math.expm1(-2 * T)))
    assert errors["E1"] < 1e-13
    assert errors["E2"] == pytest.approx(size * steps * math.expm1(T / steps))
    assert errors["total"] == pytest.approx(math.hypot(errors["E0"], errors["E2"]))


def test_the_solver_agrees_with_the_closed_form():
    options = {"covariance": 0.3, "T": 1.5, "steps": 40}
    closed, solved = (final_errors(curves_of(means=means, **options)) for means in ([[2]], [[2], [2]]))
    assert solved == pytest.approx(closed, rel=1e-4)


def test_the_total_error_and_the_miss_are_w2_on_a_line():
    table = case_table(steps=30, error={"kind": "oscillation", "size": 0.05})
    curves, w2 = explain(wlc.load_case(table)), wlc.check(table).w2.value
    assert final_errors(curves)["total"] == pytest.approx(w2, rel=0.02)
    assert np.sqrt(np.mean(np.square(curves["output"]["miss"]))) == pytest.approx(w2, rel=0.05)


@given(strategies.cases())
def test_every_case_has_curves_that_its_bound_covers(case):
    curves, terms = explain(case), wlc.bound(case, "sharp")
    json.dumps(curves, allow_nan=False)
    assert curves["missing"] == {}
    errors, resolution = final_errors(curves), curves["trajectory"]["resolution"]
    for term in ("E0", "E1", "E2"):
        assert errors[term] <= 1.05 * getattr(terms, term) + resolution  # an estimate from few particles
    profile = curves["convexity"]
    room = np.subtract(profile["convexity"], profile["allowed"])
    assert room.min() >= -1e-5 * np.abs(profile["allowed"]).max()


def test_the_target_is_drawn_as_its_density():
    output = curves_of(means=[[-1], [2]], weights=[1, 3], covariance=0.25)["output"]
    density = (norm.pdf(output["x"], -1, 0.5) + 3 * norm.pdf(output["x"], 2, 0.5)) / 4
    assert output["target"] == pytest.approx(density, abs=0.015)


def test_the_picture_shows_the_axes_where_the_sampler_is_wrong():
    output = curves_of(means=[[0, 0, 5, 0, -3]], covariance=1, T=1.0)["output"]
    assert output["axes"] == ["coordinate 3", "coordinate 5"]
    assert np.mean(output["target"], axis=1) == pytest.approx([5, -3], abs=0.2)


def test_two_equal_modes_attain_the_tanh_curve():
    profile = curves_of(means=[[-1], [1]], covariance=0.5)["convexity"]
    r = np.array(profile["r"])
    assert profile["convexity"] == pytest.approx(2 - 4 * np.tanh(r) / r, abs=1e-8)
    assert profile["allowed"] == pytest.approx(profile["convexity"], abs=1e-8)


def test_a_false_constant_shows_as_a_profile_below_the_curve():
    record = with_curves(wlc.check(case_table() | {"claim": {"M0": 0.5}}).to_dict())
    profile = record["curves"]["convexity"]
    assert record["verdict"] == "violated"
    assert min(np.subtract(profile["convexity"], profile["allowed"])) < -1


def test_the_regime_shifts_when_the_modes_merge():
    # Under OU the modes ±a have variance 1 − a²/2, and the mixture is log-concave once a² is below that.
    regime = curves_of(means=[[-1], [1]], covariance=0.5)["regime"]
    assert regime["shift"] == pytest.approx(math.log(1.5) / 2)
    assert ((np.array(regime["kappa"]) > 0) == (np.array(regime["t"]) > regime["shift"])).all()


def test_curves_stay_small_in_many_dimensions():
    curves = curves_of(means=[[0.1] * 3072], covariance=np.geomspace(1e-6, 10, 3072).tolist(), steps=200)
    assert curves["missing"] == {}
    assert len(json.dumps(curves)) < 50_000


def test_a_million_steps_are_not_run_again():
    curves = curves_of(steps=1_000_000)
    assert "too large" in curves["missing"]["particles"]
    assert {"convexity", "regime"} <= curves.keys()


def test_a_failed_curve_costs_nothing_else(monkeypatch):
    monkeypatch.setattr(module, "regime", lambda case: 1 / 0)
    record = wlc.check(case_table()).to_dict()
    drawn = with_curves(record)
    assert drawn["curves"]["missing"] == {"regime": "division by zero"}
    assert "trajectory" in drawn.pop("curves")
    assert drawn == record


def test_a_run_gets_curves_for_its_counterexamples_and_tightest_cases():
    record = wlc.search(cases=40, seed=1, jobs=1).to_dict()
    first, second = record["results"][:2]
    record["counterexamples"] = [first | {"worst": second}]
    before = copy.deepcopy(record)
    drawn = with_curves(record)
    assert record == before
    held = [result for result in drawn["results"] if result["verdict"] == "holds"]
    held.sort(key=lambda result: -result["summary"]["tightness"])
    assert ["curves" in result for result in held] == [True] * 20 + [False] * (len(held) - 20)
    assert "trajectory" in drawn["counterexamples"][0]["curves"]
    assert "trajectory" in drawn["counterexamples"][0]["worst"]["curves"]


def test_code_that_a_record_names_is_not_run(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ntarget = None")
    record = wlc.check(case_table()).to_dict()
    record["case"]["target"] = {"kind": "custom", "spec": f"{tmp_path / 'mine.py'}:target"}
    assert "curves" not in with_curves(record)
    assert not (tmp_path / "ran").exists()
