"""The factored bound, against hand-written recursions and the exact W2."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.theory.bounds import promise

TWO_MODES = {"kind": "mixture", "means": [[-1.0], [1.2]], "covariance": 0.7}
RIPPLE = {"kind": "ripple", "alpha": 1.0, "epsilon": 0.2, "omega": 2.0}


def gaussian(means, variances):
    return {"kind": "mixture", "means": [list(means)], "covariance": list(variances)}


def case_of(target, schedule=None, **sampler):
    return {
        "target": target,
        "schedule": schedule or {"kind": "ou"},
        "sampler": {"T": 4.0, "steps": 30} | sampler,
    }


def by_hand(mean, variance, T, steps):
    """E0 and E1 of one coordinate under Euler's method and `ou`, from the exact path of two points."""
    h = T / steps
    a = np.exp(-np.linspace(T, 0, steps + 1))
    v = a * a * variance + 1 - a * a
    z = (math.sqrt(1 - a[0] ** 2) * np.array([-1, 1]) - a[0] * mean) / math.sqrt(v[0])
    error = 0.0
    for k in range(steps):
        y, next_y = (a[j] * mean + math.sqrt(v[j]) * z for j in (k, k + 1))
        defect = y + h * (y - (y - a[k] * mean) / v[k]) - next_y
        error = abs(1 + h - h / v[k]) * error + math.sqrt((defect**2).mean())
    return a[0] * math.sqrt((mean**2 + variance) * variance / v[0]), error


@pytest.mark.parametrize(("dim", "steps"), [(3, 7), (1200, 40)])  # one block of steps, and several
def test_a_gaussian_matches_the_recursion_written_out(dim, steps):
    rng = np.random.default_rng(0)
    means, variances = rng.integers(-3, 4, dim) * 0.5, rng.integers(1, 400, dim) / 100  # some are equal
    terms = wlc.bound(case_of(gaussian(means, variances), scheme="euler", steps=steps), "factored")
    expected = np.linalg.norm(
        [by_hand(*each, 4.0, steps) for each in zip(means, variances, strict=True)], axis=0
    )
    assert pytest.approx(expected, rel=1e-9) == [terms.E0, terms.E1]


def test_a_product_combines_its_factors_and_takes_the_rest_from_the_whole():
    factors = [TWO_MODES, RIPPLE, gaussian([2.0], [0.1]), TWO_MODES]
    case = case_of({"kind": "product", "factors": factors}, stop=0.01) | {
        "score_error": {"kind": "shift", "size": 0.01}
    }
    own = [
        wlc.bound(case | {"target": each}, "sharp" if each in (TWO_MODES, RIPPLE) else "factored")
        for each in factors
    ]
    terms, whole = wlc.bound(case, "factored"), wlc.bound(case, "sharp")
    assert pytest.approx(math.hypot(*(each.E0 for each in own))) == terms.E0
    assert pytest.approx(math.hypot(*(each.E1 for each in own)), rel=1e-4) == terms.E1
    assert (terms.E2, terms.E_stop) == (whole.E2, whole.E_stop)
    assert terms.total < whole.total / 2
    assert wlc.check(case).verdict == "holds"


def test_a_wide_spectrum_is_vacuous_without_it():
    spectrum = 200 / np.arange(1, 3073) ** 2.0
    schedule = {"kind": "vp-linear", "a": 19.9, "b": 0.1}
    result = wlc.check(case_of(gaussian([0.0] * 3072, spectrum), schedule, scheme="euler", T=1.0, steps=249))
    assert (result.verdict, result.deciding) == ("holds", "factored")
    assert result.bounds["sharp"].total > result.case.target.spread
    assert result.deciding_total < 6 * result.w2.value


@pytest.mark.parametrize("mean", [0.0, 1e6])
@pytest.mark.parametrize("scheme", ["exponential", "ddim"])
def test_where_it_is_attained_the_case_still_holds(scheme, mean):
    result = wlc.check(case_of(gaussian([mean], [0.3]), scheme=scheme, T=60.0, steps=900), "factored")
    assert result.verdict == "holds"
    assert result.tightness > (0.999 if mean else 1 - 1e-8)


@settings(max_examples=150)
@given(
    strategies.schedules(),
    st.sampled_from(["exponential", "euler", "ddim"]),
    st.lists(st.integers(-12, 12), min_size=1, max_size=3),
    st.sampled_from([0.0, 1.0, 1e6]),
    st.integers(0, 40),
    st.sampled_from([1, 2, 5, 40, 300]),
)
def test_rounding_never_refutes_it_nor_leaves_it_undecided(schedule, scheme, powers, mean, noise, steps):
    target = gaussian([mean] * len(powers), [10.0**power for power in powers])
    T = float(schedule.time_at(10.0**noise))
    result = wlc.check(case_of(target, schedule, scheme=scheme, T=T, steps=steps, grid_power=5.0), "factored")
    assert result.verdict in ("holds", "vacuous") or math.isinf(result.w2.value)


def test_the_rounding_of_one_huge_step_refutes_no_bound():
    schedule = {"kind": "vp-linear", "a": 19.9, "b": 0.1}
    target = gaussian([1.1830957912092854e-06], [1.617069139628603e-08])
    assert (
        wlc.check(case_of(target, schedule, T=2.8472598817035983, steps=2, grid_power=7.0)).verdict
        != "violated"
    )


@pytest.mark.parametrize("kind", ["adversary", "oscillation"])
def test_a_score_error_that_couples_the_coordinates_is_covered(kind):
    target = {"kind": "mixture", "means": [[1.0, 0.0]], "covariance": [[1.0, 0.6], [0.6, 0.5]]}
    result = wlc.check(case_of(target, T=6.0, steps=200) | {"score_error": {"kind": kind, "size": 0.03}})
    assert (result.verdict, result.deciding, result.dominant) == ("holds", "factored", "E2")


def test_it_is_absent_where_its_constants_are_not_the_cases():
    case = wlc.load_case(case_of(gaussian([0.0, 1.0], [0.5, 2.0])))
    assert "factored" not in promise(wlc.load_case(case_of(TWO_MODES))).bounds
    for claim in ({"alpha0": 0.4}, {"M0": 1.0}, {"L0": 1.0}):
        assert "factored" not in promise(case.claiming(**claim)).bounds
    assert (
        promise(case.claiming(M0=0, alpha0=0.5, L1=9)).bounds["factored"] == promise(case).bounds["factored"]
    )
    assert promise(case.claiming(score_error=0.1)).bounds["factored"].E2 > 0


def test_a_case_keeps_its_promise_and_a_changed_case_does_not():
    case = wlc.load_case(case_of(TWO_MODES))
    assert wlc.bound(case) is wlc.bound(case)
    assert wlc.bound(case, constants={"M0": 0}).total < wlc.bound(case).total
