"""Plans, judged by `wlc.bound` and `wlc.check` alone."""

import json
import math
import tomllib

import numpy as np
import pytest
from click.testing import CliRunner
from common import ROOT
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.cli import cli
from wlc_verify.model.case_files import case_toml

FAITHFUL = {"kind": "mixture", "weights": [0.361, 0.639], "means": [[-1.2], [0.677]], "covariance": 0.187}
GAUSSIAN = {"kind": "mixture", "means": [[1.0, 0.0]], "covariance": [0.2, 1.5]}
FAR_APART = {"kind": "mixture", "means": [[-50.0], [50.0]], "covariance": 1.0}
AFFORDABLE = 3000


def problem(target=FAITHFUL, **tables):
    return {"target": target, "schedule": {"kind": "ou"}} | tables


def changed(case, **sampler):
    return case | {"sampler": case["sampler"] | sampler}


@settings(max_examples=30)
@given(
    strategies.cases(),
    st.sampled_from([0.9, 0.5, 0.3, 0.1, 0.03, 0.01]),
    st.sampled_from([None, "sharp", "standard"]),
)
def test_a_plan_keeps_its_promise_and_wastes_no_steps(drawn, fraction, bound):
    eps = fraction * drawn.target.spread
    record = wlc.plan(drawn, eps, bound).to_dict()
    case = record["case"]
    assume(case and case["sampler"]["steps"] <= AFFORDABLE)
    result = wlc.check(case)
    assert record["verdict"] == result.verdict == "holds"
    assert 0.999 * eps <= result.bounds[record["bound"]].total <= eps
    assert result.w2.upper <= eps
    if fewer := int(0.9 * case["sampler"]["steps"]):
        assert wlc.bound(changed(case, steps=fewer), record["bound"]).total > eps


@pytest.mark.parametrize(("target", "eps", "bound"), [(FAITHFUL, 0.2, "sharp"), (GAUSSIAN, 0.2, "factored")])
@pytest.mark.parametrize("share", [0.0, 0.4])
def test_no_other_T_needs_clearly_fewer_steps(target, eps, bound, share):
    record = wlc.plan(problem(target), eps, score_share=share).to_dict()
    assert record["bound"] == bound
    assert record["plan"]["shares"]["E2"] >= 0.999 * share
    fewer = math.ceil(0.98 * record["plan"]["steps"]) - 1
    for T in np.linspace(1, 10, 46):
        terms = wlc.bound(changed(record["case"], T=T, steps=fewer), bound)
        assert (1 - share) * eps < terms.E0 + terms.E1


def test_the_measured_count_is_the_first_that_reaches_eps():
    record = wlc.plan(problem(), 0.1).to_dict()
    measured = record["plan"]["measured"]
    w2 = [
        wlc.check(changed(record["case"], steps=steps)).w2.value for steps in range(1, measured["steps"] + 1)
    ]
    assert w2[-1] <= 0.1 < min(w2[:-1])
    assert not measured["estimate"]
    assert record["plan"]["price"] == record["plan"]["steps"] / measured["steps"]


def test_an_extrapolated_measurement_is_labelled_and_near_the_truth():
    record = wlc.plan(problem(GAUSSIAN), 1e-4).to_dict()
    measured = record["plan"]["measured"]
    assert measured["estimate"]
    assert measured["steps"] > measured["curve"]["steps"][-1]
    assert wlc.check(changed(record["case"], steps=measured["steps"])).w2.value == pytest.approx(
        1e-4, rel=0.1
    )
    assert wlc.bound(record["case"], "factored").total == pytest.approx(1e-4, rel=1e-3)


def test_a_count_past_the_limit_is_an_estimate_with_no_case():
    result = wlc.plan(problem(), 0.01, "standard")
    plan = result.to_dict()["plan"]
    assert (result.verdict, result.case, plan["status"]) == ("undecided", None, "estimate")
    assert "an estimate" in result.story()
    # E1 falls as 1/steps once they are fine enough.
    affordable = wlc.bound(problem(sampler={"T": plan["T"], "steps": 50_000}), "standard")
    assert plan["steps"] * plan["terms"]["E1"] == pytest.approx(50_000 * affordable.E1, rel=0.05)


@pytest.mark.parametrize(
    ("case", "eps", "verdict", "words"),
    [
        (problem(sampler={"stop": 0.1}), 0.1, "undecided", "lower sampler.stop"),
        (problem(FAR_APART), 1.0, "vacuous", "exp(1250)"),
        (problem(GAUSSIAN), 1e-20, "undecided", "double precision"),
        (problem(GAUSSIAN | {"means": [[1e6, 0.0]]}), 1e-4, "undecided", "double precision"),
    ],
)
def test_without_a_plan_it_says_why(case, eps, verdict, words):
    result = wlc.plan(case, eps)
    assert (result.verdict, result.case, result.to_dict()["plan"]["status"]) == (verdict, None, "none")
    assert words in result.message
    assert "no plan" in result.story()


def test_where_the_bound_overflows_the_sampler_is_still_measured():
    plan = wlc.plan(problem(FAR_APART), 1.0).to_dict()["plan"]
    assert (
        wlc.check(problem(FAR_APART, sampler={"T": plan["T"], "steps": plan["measured"]["steps"]})).w2.value
        <= 1
    )


@pytest.mark.parametrize("eps", [1.01, 3, 1e30])
def test_an_eps_that_a_constant_sampler_meets_is_vacuous(eps):
    result = wlc.plan(problem(), eps)
    assert result.verdict == "vacuous"
    assert wlc.bound(result.case).total <= eps


@pytest.mark.parametrize("eps", [0.3, 0.001])  # checked in full, and on its premises alone
def test_a_plan_on_a_false_claim_is_violated(eps):
    result = wlc.plan(problem(claim={"M0": 0.0}), eps)
    assert result.verdict == "violated"
    assert "weak_log_concavity" in result.message


def test_a_false_L1_is_tested_on_the_planned_grid():
    result = wlc.plan(problem(GAUSSIAN | {"covariance": 0.01}, claim={"L1": 1500.0}), 3.0, "standard")
    assert result.verdict == "violated"
    assert "time_lipschitz" in result.message


def test_the_rest_of_the_input_is_kept():
    sampler = {"scheme": "ddim", "stop": 1e-5, "grid_power": 3.0}
    error = {"kind": "oscillation", "frequency": 2.0}
    claim = {"bound": "mine.py:bound", "score_error": 9.0}
    case = wlc.plan(problem(seed=4, sampler=sampler, score_error=error, claim=claim), 0.3).to_dict()["case"]
    assert case["sampler"].items() > sampler.items()
    assert case["score_error"].items() > error.items()
    assert (case["seed"], case["target"]) == (4, FAITHFUL)
    assert wlc.check(case).verdict == "holds"


def test_schedules_are_compared_at_one_level_of_noise():
    record = wlc.plan(problem(GAUSSIAN, sampler={"stop": 1e-5}), 0.1, compare=True).to_dict()
    plans = {plan["schedule"]["kind"]: plan for plan in record["schedules"]}
    assert len(plans) == 7
    assert plans["ou"]["steps"] == record["plan"]["steps"]
    assert plans["vp-constant"]["T"] == pytest.approx(
        2 * plans["ou"]["T"], rel=0.01
    )  # the same, half as fast
    assert [plan["terms"]["E_stop"] for plan in plans.values()] == pytest.approx(
        [math.sqrt(4e-5)] * 7, rel=1e-3
    )


def test_without_a_schedule_the_cheapest_is_chosen():
    record = wlc.plan({"target": GAUSSIAN}, 0.05).to_dict()
    assert record["case"]["sampler"]["steps"] == min(plan["steps"] for plan in record["schedules"])


@pytest.mark.parametrize(
    ("case", "options", "words"),
    [
        *((problem(), {"eps": eps}, "eps: ") for eps in (0, -1, math.nan, math.inf, "0.1", True)),
        *((problem(), {"score_share": share}, "score_share: ") for share in (1, -0.1, math.nan)),
        (problem(), {"bound": "shrap"}, "did you mean 'sharp'"),
        (problem(), {"bound": "factored"}, "factored"),
        (problem(), {"bound": "mine.py:bound"}, "built-in"),
        (problem(sampler={"sheme": "euler"}), {}, "sampler.sheme"),
        (problem(sampler=3), {}, "sampler: must be a table"),
        (problem(sampler={"stop": 400}), {}, "sampler.stop"),
        (problem(score_error=0.1), {}, "score_error: must be a table"),
        ({"schedule": {"kind": "ou"}}, {}, "target: missing"),
        ([], {}, "must be a table"),
    ],
)
def test_bad_input_is_named(case, options, words):
    with pytest.raises(wlc.BadInput, match=words):
        wlc.plan(case, **({"eps": 0.1} | options))


@pytest.mark.parametrize(("eps", "status"), [("0.2", 0), ("1e-6", 3), ("5", 3), ("0", 2), ("nan", 2)])
def test_the_command_exits_with_the_verdict(tmp_path, eps, status):
    (path := tmp_path / "case.toml").write_text(case_toml(problem()))
    run = CliRunner().invoke(cli, ["plan", str(path), "--eps", eps, "--json"])
    assert run.exit_code == status
    assert json.loads(run.stdout)["kind"] == "plan"


def test_the_printed_tables_complete_the_case():
    result = wlc.plan(problem(), 0.3, compare=True)
    tables = tomllib.loads(result.story().partition("For the case file:")[2])
    assert wlc.load_case({"target": FAITHFUL, **tables}) == result.case


def test_files_and_code_are_found_beside_the_case_and_code_needs_leave(tmp_path, monkeypatch):
    (folder := tmp_path / "cases").mkdir()
    monkeypatch.chdir(tmp_path)
    (folder / "points.csv").write_text("x\n-1\n0.2\n1\n")
    data = {"kind": "data", "path": "points.csv", "bandwidth": 0.8}
    model = {"kind": "model", "spec": "never_imported.py:score"}
    (folder / "data.toml").write_text(case_toml(problem(data, score_error=model)))
    case = wlc.plan("cases/data.toml", 0.2).to_dict()["case"]
    assert (case["score_error"]["kind"], wlc.check(case).verdict) == ("shift", "holds")

    spec = f"{ROOT / 'examples' / 'own_target.py'}:target"
    (folder / "own.toml").write_text(case_toml(problem({"kind": "custom", "spec": spec})))
    with pytest.raises(wlc.BadInput, match="--allow"):
        wlc.plan("cases/own.toml", 0.3)
    result = wlc.plan("cases/own.toml", 0.3, allow=[spec])
    assert result.verdict == "holds"
    assert "estimated, not proved" in result.message
    assert wlc.check(result.case).w2.upper <= 0.3
