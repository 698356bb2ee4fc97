"""The product route, against the Bures formula and against the whole sampler run on a grid."""

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import qmc

from wlc_verify.errors import BadInput
from wlc_verify.flow.exact import exact_samples
from wlc_verify.flow.sampling import run_sampler
from wlc_verify.measure.w2 import measurements
from wlc_verify.model.case_files import load_case

TWO_MODES = {"kind": "mixture", "means": [[-1], [1.4]], "weights": [1, 2], "covariance": 0.8}
RIPPLE = {"kind": "ripple", "alpha": 1, "epsilon": -0.5, "omega": 1.6, "centre": 1}
PRODUCT = {"kind": "product", "factors": [RIPPLE, TWO_MODES, RIPPLE]}
ROTATED = PRODUCT | {"rotation": [[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, -1]]}
GAUSSIAN = {"kind": "mixture", "means": [[1, 0, -1]], "covariance": [1, 0.5, 2]}
SHIFT, OSCILLATION = {"kind": "shift", "size": 0.1}, {"kind": "oscillation", "size": 0.1}


def case_of(target, error):
    sampler = {"T": 3, "steps": 15}
    return load_case({"target": target, "schedule": {"kind": "ou"}, "sampler": sampler, "score_error": error})


@pytest.mark.parametrize(
    ("target", "error"),
    [(PRODUCT, None), (PRODUCT, OSCILLATION), (ROTATED, SHIFT), (GAUSSIAN, OSCILLATION)],
)
def test_it_agrees_with_a_run_of_the_whole_target(target, error):
    """Increasing coordinatewise maps make the pairing an optimal plan."""
    case = case_of(target, error)
    normal = ndtri(qmc.Sobol(3, seed=0).random(8192)).T
    whole = run_sampler(case, normal)
    gaps = whole.output - exact_samples(case.target, normal, 1e-6)[0]
    *coarser, (w2, run, _) = measurements(case, "product")
    assert w2.value == pytest.approx(np.linalg.norm(gaps) / np.sqrt(8192), rel=2e-3)
    assert all(earlier.w2.lower <= w2.value <= earlier.w2.upper for earlier in coarser)
    assert w2.upper - w2.lower < 1e-6 * w2.value
    assert run.sizes == pytest.approx(whole.sizes, rel=2e-3)
    assert run.error_squares == pytest.approx(whole.error_squares, rel=5e-3)
    assert run.error_fourths == pytest.approx(whole.error_fourths, rel=2e-2)


def test_it_agrees_with_bures_on_a_rotated_gaussian():
    case = case_of(GAUSSIAN | {"covariance": [[1, 0.3, 0], [0.3, 0.5, -0.2], [0, -0.2, 2]]}, SHIFT)
    by_axis, bures = (next(measurements(case, method)).w2 for method in ("product", "bures"))
    assert by_axis.value == pytest.approx(bures.value, rel=1e-12)


@pytest.mark.parametrize(
    ("target", "error"), [(ROTATED, OSCILLATION), (PRODUCT, SHIFT | {"kind": "adversary"})]
)
def test_it_is_not_used_where_the_error_mixes_the_axes(target, error):
    case = case_of(target, error)
    assert next(measurements(case)).w2.method == "paired"
    with pytest.raises(BadInput, match="does not apply"):
        measurements(case, "product")


def test_a_gaussian_goes_axis_by_axis_at_once_only_if_few_axes_differ():
    round_one = case_of({"kind": "mixture", "means": [[0] * 3072], "covariance": 1}, OSCILLATION)
    assert next(measurements(round_one)).w2.method == "product"
    looks = measurements(case_of(GAUSSIAN, OSCILLATION))
    assert [next(looks).w2.method for _ in range(2)] == ["paired", "product"]
