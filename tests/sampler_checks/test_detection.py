"""Each fault against the one check that must catch it. benchmarks/detection.py runs all, in ten seeds."""

from functools import partial

import numpy as np
import pytest
import sampler_zoo as zoo

import wlc_verify as wlc
from wlc_verify import solvers
from wlc_verify.sampler_checks import verdicts
from wlc_verify.sampler_checks.catalogue import catalogue


@pytest.fixture
def only(monkeypatch):
    def keep(*names):
        monkeypatch.setattr(
            verdicts, "catalogue", lambda bench: {name: catalogue(bench)[name] for name in names}
        )

    return keep


def verdict_of(name, sampler, **claim):
    return next(check.verdict for check in wlc.check_sampler(sampler, **claim).checks if check.name == name)


@pytest.mark.parametrize("name", zoo.FAULTS)
def test_a_fault_is_caught_by_its_check_and_its_case_replays(name, only):
    make, claim, expected = zoo.FAULTS[name]
    only(expected, "last_step" if name.startswith("from 15") else expected)  # whose trials find a lost step
    (found,) = wlc.check_sampler(make(), **claim).counterexamples
    assert found["check"] == expected
    assert wlc.check_sampler(make(), case=found["case"]).verdict == "violated"


@pytest.mark.parametrize(
    "name", ["DDIM, float32", "midpoint, in place", "Runge–Kutta 4, float32", "linear multistep 4, float32"]
)
def test_a_control_holds_at_its_order(name):
    sampler, claim = zoo.CONTROLS[name]
    result = wlc.check_sampler(sampler, **claim)
    assert result.verdict == "holds"
    assert result.observed_order == pytest.approx(claim["order"], abs=0.3)


@pytest.mark.parametrize("check", ["start", "timing", "last_step"])
def test_an_implicit_method_is_not_taken_for_one_that_is_a_step_off(check, only):
    only(check)
    assert verdict_of(check, zoo.implicit_euler) == "holds"


def test_dividing_by_zero_on_the_way_to_a_right_answer_is_no_fault(only):
    only("last_step")
    assert verdict_of("last_step", wlc.adapters.k_diffusion(zoo.dpm_2m)) == "holds"


@pytest.mark.parametrize("adapt", [wlc.adapters.native, wlc.adapters.k_diffusion])
def test_a_first_run_that_differs_from_all_later_ones_is_seen(adapt, only):
    factors = iter([1.1])
    only("repeatable")
    assert verdict_of("repeatable", adapt(lambda model, x, *_: x * next(factors, 1.0))) == "violated"


def test_with_no_claim_the_order_is_reported(only):
    only("order")
    assert wlc.check_sampler(solvers.dpm_solver_2m).observed_order == pytest.approx(2, abs=0.05)


def test_single_precision_does_not_hide_a_missing_order(only):
    only("order")
    assert verdict_of("order", zoo.single(zoo.kutta3), order=4) == "violated"


def test_an_adaptive_solver_holds_but_gives_no_evidence_of_an_order():
    result = wlc.check_sampler(zoo.adaptive, order=5)
    assert [check.name for check in result.checks if check.verdict != "holds"] == ["order"]
    assert result.verdict == "undecided"
    with pytest.warns(UserWarning, match="no evidence"):
        result.assert_ok()


def test_a_tolerance_does_not_hide_a_lost_factor(only):
    only("convergence")
    biased = zoo.with_score(lambda score, *_: 1.01 * score, zoo.adaptive)
    assert verdict_of("convergence", biased) == "violated"


def test_the_bound_is_judged_on_the_samplers_own_output(only):
    only("bound")
    assert verdict_of("bound", zoo.exponential, scheme="exponential") == "holds"
    assert verdict_of("bound", zoo.scaled(2), scheme="euler") == "violated"


@pytest.mark.parametrize("output", [lambda x: None, lambda x: x.squeeze(), lambda x: x.T, lambda x: (x,)])
def test_a_wrong_shape_stops_the_run(output):
    result = wlc.check_sampler(lambda *arguments: output(solvers.euler(*arguments)))
    assert [found["check"] for found in result.counterexamples] == ["shape"]
    assert "convergence" in result.skipped


def test_a_sampler_that_is_never_finite_passes_nothing():
    result = wlc.check_sampler(lambda score, x, schedule, times: x * np.nan, order=1)
    assert result.verdict == "violated"
    assert not [check.name for check in result.checks if check.verdict == "holds"]


@pytest.mark.parametrize("generator", [np.random.default_rng, partial(np.random.default_rng, 0)])
def test_a_stochastic_sampler_is_refused_even_with_a_fixed_seed(generator):
    def noisy(score, x, schedule, times):
        return solvers.euler(score, x, schedule, times) + 0.01 * generator().standard_normal(x.shape)

    with pytest.raises(wlc.BadInput, match="stochastic"):
        wlc.check_sampler(noisy)


def test_a_method_may_decline_too_few_steps(only):
    def needs_three(score, x, schedule, times):
        if len(times) < 4:
            raise ValueError("at least three steps")
        return solvers.euler(score, x, schedule, times)

    only("shape", "start", "last_step")
    assert wlc.check_sampler(needs_three).verdict == "holds"


def test_the_trials_can_be_confined(only):
    def exploding_and_never_to_zero(score, x, schedule, times):
        assert schedule.f(times[0]) == 0
        assert times[-1] > 0
        assert len(times) != 70
        return solvers.euler(score, x, schedule, times)

    only("finite", "last_step", "step_counts")
    limits = {"schedules": ["edm", "ve-exponential"], "to_zero": False, "max_steps": 60}
    assert wlc.check_sampler(exploding_and_never_to_zero, **limits).verdict == "holds"


@pytest.mark.parametrize(
    ("sampler", "mark", "verdict"),
    [
        (zoo.off_by_one, "timing", "holds"),
        (zoo.off_by_one, "timing:4", "holds"),
        (zoo.off_by_one, "timing:5", "violated"),
        (solvers.euler, "timing", "violated"),
    ],
)
def test_a_known_failure_is_green_until_it_changes(sampler, mark, verdict, only):
    only("timing")
    assert wlc.check_sampler(sampler, known_failures=[mark]).verdict == verdict


def test_a_failure_shrinks_and_names_the_first_wrong_call(only):
    only("scheme")
    result = wlc.check_sampler(zoo.off_by_one, scheme="euler")
    (found,) = result.counterexamples
    assert (found["case"]["sampler"]["steps"], found["case"]["target"]["means"]) == (1, [[0.7]])
    with pytest.raises(AssertionError, match="First wrong model call: call 1 of 1"):
        result.assert_ok()


@pytest.mark.parametrize(("factor", "verdict"), [(1, "holds"), (1.02, "violated")])
def test_a_model_output_in_half_precision_is_no_fault_and_hides_no_large_one(factor, verdict, only):
    only("convergence")
    sampler = zoo.with_score(lambda s, *_: (factor * s).astype(np.float16).astype(float), solvers.heun)
    result = wlc.check_sampler(sampler)
    assert result.verdict == verdict
    assert "half precision" in result.story()


def test_a_mark_does_not_cover_a_failure_at_further_counts(only):
    only("finite")

    def nan_at(*counts):
        return lambda score, x, schedule, times: x * (np.nan if len(times) - 1 in counts else 1)

    assert wlc.check_sampler(nan_at(3, 9), known_failures=["finite:3+1"], max_steps=50).verdict == "holds"
    assert wlc.check_sampler(nan_at(3, 9, 20), known_failures=["finite:3+1"], max_steps=50).verdict != "holds"
