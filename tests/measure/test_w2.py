import numpy as np
import ot
import pytest
import scipy.stats
from common import case_table
from hypothesis import given, settings
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import norm

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.flow.sampling import run_sampler
from wlc_verify.measure.w2.lower_limit import lower_limit
from wlc_verify.measure.w2.paired import paired_intervals
from wlc_verify.measure.w2.transport import transport_costs


@settings(max_examples=150)
@given(
    strategies.cases(
        targets=strategies.mixtures(dims=(1, 1)) | strategies.mixtures(modes=(1, 1)), error_kinds=["shift"]
    )
)
def test_the_paired_interval_brackets_the_exact_value(case):
    exact, paired = wlc.check(case).w2, wlc.check(case, method="paired").w2
    assert exact.method in ("bures", "quantile")
    assert paired.lower <= exact.upper
    assert exact.lower <= paired.upper


@given(strategies.cases(targets=strategies.mixtures(dims=(1, 1), modes=(1, 1)), error_kinds=["shift"]))
def test_the_two_exact_routes_agree(case):
    bures, quantile = wlc.check(case).w2, wlc.check(case, method="quantile").w2
    assert quantile.value == pytest.approx(bures.value, rel=1e-6, abs=1e-10)


@pytest.mark.parametrize(
    "case",
    [
        case_table(steps=1),
        case_table([[-2], [2]], 0.3, T=2.0, steps=2),
        case_table([[-3], [0], [3]], 0.1, [1, 2, 3], steps=20),
        case_table(error={"kind": "oscillation", "size": 1.0, "frequency": 9.0}, steps=10),
    ],
    ids=["decreasing", "folded", "gaps", "oscillating"],
)
def test_the_quantile_route_agrees_with_pot_on_a_fine_grid(case):
    case, levels = wlc.load_case(case), (np.arange(200_000) + 0.5) / 200_000
    output = run_sampler(case, norm.ppf(levels)[None]).output[0]
    weights, means, variances, _ = case.target.components
    x = np.linspace(-9, 9, 200_000)
    density = weights @ norm.pdf(x, means, np.sqrt(variances))
    expected = np.sqrt(ot.wasserstein_1d(output, x, None, density / density.sum(), p=2))
    w2 = wlc.check(case).w2
    assert w2.lower * (1 - 2e-3) <= expected <= w2.upper * (1 + 2e-3)  # the grid's own error
    assert case.score_error or w2.upper < 1.001 * w2.lower


@pytest.mark.parametrize("noise", [1e-9, 0.05, 0.5, 5])
def test_transport_is_optimal_whether_or_not_the_pairing_is(noise):
    first, shake = np.random.default_rng(0).standard_normal((2, 3, 100))
    second = first + noise * shake
    cost = cdist(first.T, second.T, "sqeuclidean")
    assert transport_costs(first, second).sum() == pytest.approx(
        cost[linear_sum_assignment(cost)].sum(), rel=1e-7, abs=0
    )


def test_a_sampler_that_is_right_in_law_alone_is_never_refuted():
    """A rotation of N(0, I) moves every point, and leaves W2 at 0."""
    for seed in range(200):
        exact = np.random.default_rng(seed).standard_normal((2, 256))
        assert lower_limit(exact[::-1] * [[1], [-1]], exact) == 0


def test_the_lower_limit_sees_a_wrong_shape_with_the_right_mean_and_spread():
    target = wlc.load_case(case_table([[0, 0]], 1.0)).target
    *_, w2 = paired_intervals(target, np.sign, 1, seed=0)
    truth = np.sqrt(2 * (2 - 2 * np.sqrt(2 / np.pi)))
    assert truth / 2 < w2.lower <= truth <= w2.upper


def test_rounding_alone_is_no_violation():
    """The bound is 1e-16 and rounding makes W2 about 35."""
    assert wlc.check(case_table([[0.0]], 1.0, T=40.0, steps=1)).verdict == "undecided"


def test_the_quantile_interval_covers_w2_where_the_quantile_function_jumps():
    """Integrated over x in place of ξ, one step's squared gap is smooth."""
    rng, checked = np.random.default_rng(5), 0
    for _ in range(150):
        means, variance = (1.5 * rng.normal(size=(3, 1))).round(1), rng.choice([0.1, 0.05, 0.02])
        case = wlc.load_case(case_table(means.tolist(), float(variance), T=1.0, steps=1))
        x = np.linspace(means.min() - 6.5 * variance**0.5, means.max() + 6.5 * variance**0.5, 4001)
        law = scipy.stats.norm(means, variance**0.5)
        sigma = (1 - np.exp(-2)) ** 0.5
        start = sigma * scipy.stats.norm.ppf(law.cdf(x).mean(axis=0))[:, None]
        output = (np.e * start + np.expm1(1) * case.target.score(start, np.exp(-1), sigma))[:, 0]
        if (np.diff(output) > -1e-9).all():
            truth = np.average((output - x) ** 2, weights=law.pdf(x).mean(axis=0)) ** 0.5
            w2, checked = wlc.check(case).w2, checked + 1
            assert w2.lower - 1e-8 <= truth <= w2.upper + 1e-8
    assert checked > 100
