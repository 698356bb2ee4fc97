import numpy as np
import pytest
from common import case_table
from scipy.optimize import brentq
from scipy.stats import norm

import wlc_verify as wlc
from wlc_verify.flow.exact import exact_samples


@pytest.mark.parametrize("tolerance", [1e-3, 1e-5, 1e-8])
@pytest.mark.parametrize(
    ("means", "variance", "weights"),
    [
        ([-0.7, 0.7], 0.5, [0.5, 0.5]),
        ([-1.2, 0.677], 0.187, [0.361, 0.639]),
        ([0, 3, 8], 1.0, [0.9, 0.05, 0.05]),
        ([1e6, 1e6 + 2], 1.0, [0.2, 0.8]),
        ([-5, 5], 0.01, [0.3, 0.7]),
    ],
)
def test_the_flow_is_the_quantile_map_within_its_stated_error(means, variance, weights, tolerance):
    target = wlc.load_case(case_table([[mean] for mean in means], variance, weights)).target
    normal = np.random.default_rng(0).standard_normal(64)

    def quantile(level):
        def excess(x):
            return np.dot(weights, norm.cdf(x, means, np.sqrt(variance))) - level

        return brentq(excess, min(means) - 10, max(means) + 10, xtol=1e-13)

    points, error = exact_samples(target, normal[None], tolerance)
    expected = [quantile(level) for level in norm.cdf(normal)]
    assert (
        np.sqrt(np.mean((points[0] - expected) ** 2)) <= error <= max(tolerance, 1e-6) * 1.001 * target.spread
    )
