"""Scores, moments, quantiles and constants of the families, against their definitions."""

import numpy as np
import pytest
from densities import log_density
from scipy.integrate import simpson
from scipy.optimize import brentq
from scipy.special import ndtr

import wlc_verify as wlc
from wlc_verify.errors import BadInput
from wlc_verify.model.case import as_target
from wlc_verify.model.case_files import load_case, save_case
from wlc_verify.model.schedules import OU
from wlc_verify.model.targets.tanh_fit import least_M

UNIFORM = {"kind": "uniform", "low": -0.5, "high": 2, "bandwidth": 0.7}
RIPPLE = {"kind": "ripple", "alpha": 0.8, "epsilon": -0.6, "omega": 1.7, "centre": 0.4}
UNEQUAL = {"kind": "unequal-mixture", "weights": [1, 2, 1], "means": [-1, 0.5, 2], "variances": [1, 0.3, 0.6]}
TWO_MODES = {"kind": "mixture", "means": [[-1], [1]], "covariance": 0.5}
PRODUCT = {"kind": "product", "factors": [UNIFORM, UNEQUAL], "rotation": [[0.6, -0.8], [0.8, 0.6]]}
LINES = [
    UNIFORM,
    UNIFORM | {"high": -0.45},
    UNIFORM | {"high": -0.4999999},
    UNIFORM | {"high": 20},
    RIPPLE,
    RIPPLE | {"epsilon": 5},
    RIPPLE | {"epsilon": 0.1, "omega": 12},
    RIPPLE | {"epsilon": 0},
    UNEQUAL,
]


def case_of(target, T=6.0, steps=60):
    return {"target": target, "schedule": {"kind": "ou"}, "sampler": {"T": T, "steps": steps}}


@pytest.mark.parametrize(
    "table", [*LINES, PRODUCT, {"kind": "product", "factors": [RIPPLE, UNIFORM, RIPPLE]}]
)
@pytest.mark.parametrize(("scale", "sigma"), [(1, 0), (1, 0.01), (0.7, 0.5), (1, 30), (1e-9, 1)])
def test_the_score_is_the_gradient_of_the_log_density(table, scale, sigma):
    target = as_target(table)
    width = np.hypot(scale * target.spread, sigma)
    x = np.random.default_rng(0).standard_normal((12, target.dim)) * np.geomspace(0.3, 30, 12)[:, None]
    x, h = scale * target.mean + width * x, 1e-5 * np.hypot(scale, sigma)
    slopes = [
        (log_density(target, x + step, scale, sigma) - log_density(target, x - step, scale, sigma)) / (2 * h)
        for step in h * np.eye(target.dim)
    ]
    assert target.score(x, scale, sigma) == pytest.approx(np.transpose(slopes), rel=1e-7, abs=1e-6 / width)


@pytest.mark.parametrize("table", LINES)
def test_far_out_the_score_is_that_of_the_widest_gaussian(table):
    target, x = as_target(table), np.array([[-1e100], [-1e12], [1e12], [1e100]])
    for scale, sigma in ((1, 0), (0.5, 0.3), (1e-150, 1)):
        variance = scale**2 / target.constants.alpha0 + sigma**2
        assert target.score(x, scale, sigma) == pytest.approx(-x / variance, rel=1e-9)


@pytest.mark.parametrize("table", LINES)
def test_moments_and_quantiles_match_the_density(table):
    target = as_target(table)
    x = np.linspace(-14, 14 + table.get("high", 0), 1501)
    density = np.exp(log_density(target, x[:, None]))
    assert simpson(x * density, x=x) == pytest.approx(target.mean[0], abs=1e-7)
    assert simpson((x - target.mean) ** 2 * density, x=x) == pytest.approx(target.variance, rel=1e-7)

    normal = np.array([-9, -4, -1, -0.01, 0, 0.3, 2, 9])
    for level, quantile in zip(normal, target.quantiles(normal), strict=True):
        tail = quantile + (1 if level > 0 else -1) * (6 + 3 * target.spread) * np.linspace(0, 1, 601) ** 2
        mass = simpson(np.exp(log_density(target, tail[:, None])), x=tail)
        assert abs(mass) == pytest.approx(ndtr(-abs(level)), rel=1e-4, abs=0)


@pytest.mark.parametrize("epsilon", [-2, -0.3, 0.3, 2])
@pytest.mark.parametrize("omega", [0.6, 1.9, 3.3, 7.1])
def test_a_ripple_counts_its_peaks(epsilon, omega):
    target = as_target(RIPPLE | {"epsilon": epsilon, "omega": omega})
    rising = target.score(np.linspace(-20, 20, 20_000)[:, None])[:, 0] > 0
    assert target.modes == np.count_nonzero(rising[:-1] & ~rising[1:])


@pytest.mark.parametrize("rise", [1e-12, 1e-3, 0.5, 2, 7, 1e9])
def test_least_M_inverts_the_tanh_profile(rise):
    root = np.sqrt(least_M(rise, 1.7))
    assert 2 * root * np.tanh(root * 1.7 / 2) == pytest.approx(rise, rel=1e-13, abs=0)


def M0_by_brute_force(target):
    x = np.sinh(np.linspace(-4.5, 4.5, 700))
    excess = target.score(x[:, None])[:, 0] + target.constants.alpha0 * x
    i, j = np.triu_indices(len(x), 1)
    rise, r = excess[j] - excess[i], x[j] - x[i]
    return brentq(lambda root: (rise - 2 * root * np.tanh(root * r / 2)).max(), 0, 100, xtol=1e-4) ** 2


@pytest.mark.parametrize("seed", range(12))
def test_the_estimate_of_M0_is_just_above_brute_force(seed):
    rng = np.random.default_rng(seed)
    weights, means, variances = rng.uniform([0.05, -2, 0.2], [1, 2, 1], (2 + seed % 5, 3)).T
    target = as_target(UNEQUAL | {"weights": weights, "means": means, "variances": variances})
    least = M0_by_brute_force(target)
    assert least <= target.constants.M0 <= 1.03 * least
    assert pytest.approx(target.constants.M0, rel=2e-3) == target.reexamined().constants.M0


def test_equal_variances_give_the_proved_constants_of_a_mixture():
    target = as_target({"kind": "unequal-mixture", "means": [-1, 1], "variances": [0.5, 0.5]})
    mixture, levels = as_target(TWO_MODES), OU().levels(np.array([0.0, 0.3, 2.0]))
    assert not target.estimated
    assert target.constants == pytest.approx(mixture.constants)
    assert np.array(target.time_rates(levels)[0]) == pytest.approx(mixture.time_rates(levels)[0])


def test_only_the_M0_of_unequal_variances_is_estimated():
    for table in (TWO_MODES, UNIFORM, RIPPLE):
        assert set(as_target(table).labels.values()) == {"proved"}
    for table in (UNEQUAL, PRODUCT):
        assert as_target(table).labels == {
            "alpha0": "proved",
            "M0": "estimated",
            "L0": "proved",
            "L1": "proved",
        }


def test_a_second_look_mends_a_poor_estimate():
    target = as_target(PRODUCT)
    right = as_target(PRODUCT).constants.M0
    vars(target.factors[1])["_steepest"] = target.factors[1]._steepest._replace(M=0.0)
    assert 0.9 * right > target.constants.M0
    assert target.reexamined() == target
    assert pytest.approx(right, rel=1e-3) == target.reexamined().constants.M0


def test_a_rounded_rotation_means_the_nearest_true_one():
    target = as_target(PRODUCT | {"rotation": [[0.707, -0.707], [0.707, 0.707]]})
    assert target.axes == pytest.approx(np.array([[1, -1], [1, 1]]) / np.sqrt(2), abs=1e-15)


@pytest.mark.parametrize("table", [UNIFORM, RIPPLE, UNEQUAL, PRODUCT])
def test_a_saved_case_reopens_equal(table, tmp_path):
    case = load_case(case_of(table))
    assert load_case(save_case(case.to_dict(), tmp_path)) == case


@pytest.mark.parametrize(
    "table",
    [
        UNIFORM | {"low": -1e-6, "high": 1e-6, "bandwidth": 1e-6},
        UNIFORM | {"low": -1e6, "high": 1e6, "bandwidth": 1e-6},
        UNIFORM | {"low": 1e6, "high": 1e6 + 1},
        RIPPLE | {"alpha": 1e12, "omega": 1e6},
        RIPPLE | {"alpha": 1e-12, "omega": 1e-6, "centre": 1e6},
        RIPPLE | {"epsilon": 1e-12, "omega": 1e6},
        RIPPLE | {"epsilon": -5, "omega": 20},
        UNEQUAL | {"variances": [1e-12, 1, 1e12]},
        UNEQUAL | {"variances": [1, 1 + 1e-15, 1 - 1e-9]},
        UNEQUAL | {"weights": [1e-12, 1, 0]},
        UNEQUAL | {"means": [1e6 - 100, 1e6, 1e6 + 100]},
        {"kind": "product", "factors": [TWO_MODES | {"covariance": 1e-12}, UNIFORM | {"bandwidth": 1e6}]},
    ],
)
def test_extreme_targets_raise_no_false_alarm(table):
    result = wlc.check(case_of(table, T=20.0))
    assert result.verdict != "violated"
    assert [check.verdict for check in result.checks[:3]] == ["holds"] * 3
    assert np.isfinite([*result.constants, result.w2.value]).all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (UNIFORM | {"low": 2}, "target: low = 2 is not below high"),
        (UNIFORM | {"bandwidth": 0}, r"target.bandwidth: .* give a positive number"),
        (RIPPLE | {"alpha": -1}, r"target.alpha: .* give a positive number"),
        (RIPPLE | {"epsilon": 6}, r"target.epsilon: 6 is outside the limits -5 to 5"),
        (RIPPLE | {"omega": 1000}, "lower omega or epsilon"),
        (UNEQUAL | {"means": [[0, 0], [0, 0], [1, 1]]}, r"target.means: .* outside the class"),
        (UNEQUAL | {"variances": [1, 2]}, "variances has 2 entries for 3 means"),
        (UNEQUAL | {"variances": [1, 0, 2]}, "target.variances: a variance is not positive"),
        (UNEQUAL | {"means": [0] * 101}, "use at most 100"),
        ({"kind": "product"}, "target.factors: missing"),
        (PRODUCT | {"factors": []}, "target.factors: write a list"),
        (PRODUCT | {"factors": [UNIFORM, RIPPLE | {"omgea": 1}]}, "target.factors.1.omgea: unknown key"),
        (PRODUCT | {"factors": [UNIFORM, TWO_MODES | {"means": [[0, 0]]}]}, "factors.1: has 2 dimensions"),
        (PRODUCT | {"factors": [UNIFORM, PRODUCT]}, "a product cannot be a factor"),
        (PRODUCT | {"rotation": [[1, 1], [-1, 1]]}, "rotation is not orthogonal"),
        (PRODUCT | {"rotation": [[1]]}, "rotation has 1 rows for 2 factors"),
    ],
)
def test_bad_tables_name_the_field(table, message):
    with pytest.raises(BadInput, match=message):
        load_case(case_of(table))
