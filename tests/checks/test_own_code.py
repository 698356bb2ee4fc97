"""Users' targets and score models, against the built-in case that is the same in closed form."""

import dataclasses

import numpy as np
import pytest
from common import ROOT, case_table
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm

import wlc_verify as wlc
from wlc_verify.flow import sampling
from wlc_verify.model.case_files import save_case
from wlc_verify.specs import load_module

MU, S = 0.7, 0.5
BUILT_IN = case_table(means=[[-MU], [MU]], covariance=S, steps=400)


@dataclasses.dataclass
class TwoModes:
    dim: int = 1
    mean: float = 0.0
    variance: float = S + MU**2
    constants: dict | None = None

    def score(self, x, scale, sigma):
        width = scale**2 * S + sigma**2
        return (scale * MU * np.tanh(scale * MU * x / width) - x) / width


class Unscaled(TwoModes):
    def score(self, x, scale, sigma):
        return super().score(x, 1.0, sigma)


class SigmaAsVariance(TwoModes):
    def score(self, x, scale, sigma):
        return super().score(x / scale, 1.0, (sigma / scale) ** 0.5) / scale


def test_missing_constants_are_estimated_and_labelled():
    own = wlc.check(BUILT_IN | {"target": TwoModes(constants={"alpha0": 1 / S})})
    proved = wlc.check(BUILT_IN)
    assert own.verdict == proved.verdict == "holds"
    assert own.w2.value == pytest.approx(proved.w2.value, rel=1e-3)
    assert own.constants[:3] == pytest.approx(proved.constants[:3], rel=0.01)
    assert [own.labels[name] for name in ("alpha0", "M0", "L1")] == ["claimed", "estimated", "estimated"]


def test_a_stated_constant_is_tested():
    result = wlc.check(BUILT_IN | {"target": TwoModes(constants={"alpha0": 1 / S, "M0": 1.0})})
    assert "weak_log_concavity" in [check.name for check in result.checks if check.verdict == "violated"]


def test_estimates_are_looked_at_again_before_a_bound_is_blamed():
    record = wlc.check(BUILT_IN | {"target": TwoModes()}, bound=lambda case: 1e-6).to_dict()
    assert record["verdict"] == "violated"
    assert "still violated" in record["reexamined"]["message"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (TwoModes(mean=0.3), "target.mean"),
        (TwoModes(variance=S), "target.variance"),
        (TwoModes(constants={"alpha": 1}), "alpha0"),
        (Unscaled(), "differs from"),
        (SigmaAsVariance(), "heat equation"),
    ],
)
def test_a_target_that_contradicts_itself_is_bad_input(target, message):
    with pytest.raises(wlc.BadInput, match=message):
        wlc.check(BUILT_IN | {"target": target})


@settings(max_examples=10)
@given(wlc.strategies.cases(targets=st.just(TwoModes())))
def test_a_users_target_goes_through_the_strategies(case):
    assert wlc.check(case).verdict in ("holds", "vacuous")


def test_a_saved_case_runs_its_code_only_when_allowed(tmp_path):
    spec = f"{ROOT / 'examples' / 'own_target.py'}:target"
    first = wlc.check(case_table(steps=500) | {"target": {"kind": "custom", "spec": spec}}, allow=spec)
    path = save_case(first.to_dict()["case"], tmp_path)
    with pytest.raises(wlc.BadInput, match="--allow"):
        wlc.check(path)
    again = wlc.check(path, allow=spec)
    assert (again.verdict, again.w2) == ("holds", first.w2)


def exact_score(x, t):
    return TwoModes().score(x, np.exp(-t), np.sqrt(-np.expm1(-2 * t)))


def test_a_models_error_is_measured():
    modelled = wlc.check(BUILT_IN | {"score_error": lambda x, t: exact_score(x, t) + 0.01})
    shifted = wlc.check(BUILT_IN | {"score_error": {"kind": "shift", "size": 0.01}})
    assert modelled.constants.score_error == pytest.approx(0.01, rel=1e-3)
    assert modelled.w2.value == pytest.approx(shifted.w2.value, rel=0.01)
    assert (modelled.verdict, modelled.labels["score_error"]) == ("holds", "measured")


@pytest.mark.parametrize("seed", range(3))
def test_the_upper_limit_covers_an_error_that_grows_in_the_tails(seed):
    # For N(0, 1) under `ou` the iterates stay close to N(0, 1), so ‖0.001 x³‖ is 0.001 √15.
    case = case_table(means=[[0]], covariance=1, T=2, steps=500) | {"seed": seed}
    size = wlc.check(case | {"score_error": lambda x, t: 0.001 * x**3 - x}).constants.score_error
    assert 1 <= size / (0.001 * 15**0.5) < 1.25


def test_a_model_that_returns_nan_breaks_the_third_assumption():
    result = wlc.check(BUILT_IN | {"score_error": lambda x, t: exact_score(x, t) * (1 if t > 1 else np.nan)})
    assert [check.name for check in result.checks if check.verdict == "violated"] == ["score_error"]


def test_a_synthetic_error_is_measured_and_not_taken_on_trust(monkeypatch):
    honest, case = sampling.perturbations, BUILT_IN | {"score_error": {"kind": "oscillation", "size": 0.01}}
    doubled = wlc.load_case(BUILT_IN | {"score_error": {"kind": "oscillation", "size": 0.02}})
    monkeypatch.setattr(sampling, "perturbations", lambda _, normal: honest(doubled, normal))
    assert [check.name for check in wlc.check(case).checks if check.verdict == "violated"] == ["score_error"]


def test_the_trained_network_holds_and_is_not_exact():
    example = load_module(str(ROOT / "examples" / "trained_network.py"))
    assert wlc.check(example.case(steps=1000)).verdict == "holds"
    claimed_exact = wlc.check(example.case(steps=20_000, score_error=0))
    assert {"score_error", "sharp"} <= {c.name for c in claimed_exact.checks if c.verdict == "violated"}


def test_an_exact_model_may_be_claimed_exact():
    result = wlc.check(BUILT_IN | {"score_error": exact_score, "claim": {"score_error": 0}})
    assert {check.verdict for check in result.checks} <= {"holds", "vacuous"}


def test_a_claim_between_the_limits_gets_a_finer_look():
    # The oscillation's norm is 0.01/√2 = 0.00707.
    error = {"kind": "oscillation", "size": 0.01, "frequency": 5}
    assert (
        wlc.check(BUILT_IN | {"score_error": error, "claim": {"score_error": 0.0067}}).verdict == "violated"
    )


class SkewNormal:
    """Far out, its score is the exponential of a difference of large numbers, and so is noisy."""

    dim, mean, variance = 1, 0.8 * np.sqrt(2 / np.pi), 1 - 1.28 / np.pi

    def score(self, x, scale, sigma):
        width = np.hypot(scale, sigma)
        shape, z = 0.8 * scale / np.hypot(0.6 * scale, sigma), x / width
        return (shape * np.exp(norm.logpdf(shape * z) - norm.logcdf(shape * z)) - z) / width


def test_noise_in_the_tails_does_not_inflate_an_estimate():
    assert wlc.check(BUILT_IN | {"target": SkewNormal()}).verdict == "holds"


class Crossed:
    dim, mean, variance = 2, 0.0, 1.25

    def score(self, x, scale, sigma):
        variances = scale**2 * np.array([[1, 0.25], [0.25, 1]]) + sigma**2
        return -x * (softmax(-(x**2) @ (1 / variances) / 2, axis=1) @ (1 / variances))


def test_a_consistent_target_outside_the_class_is_violated_and_no_bad_input():
    assert "unbounded" in wlc.check(BUILT_IN | {"target": Crossed()}).story()
