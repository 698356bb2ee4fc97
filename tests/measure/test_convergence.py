import numpy as np
import pytest
from scipy.integrate import solve_ivp

from wlc_verify.measure.convergence import Curve, flow_labels, is_product
from wlc_verify.model.schedules import OU
from wlc_verify.sampler_checks.trials import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_the_exact_flow_keeps_the_labels(target):
    schedule, x = OU(), np.random.default_rng(0).standard_normal((5, target.dim))

    def slope(t, flat):
        points = flat.reshape(x.shape)
        return -(points + target.score(points, schedule.scale(t), schedule.sigma(t))).ravel()

    end = solve_ivp(slope, (2, 0), x.ravel(), method="DOP853", rtol=1e-11, atol=1e-11).y[:, -1]
    before = flow_labels(target, x, schedule.scale(2), schedule.sigma(2))
    assert is_product(target)
    assert flow_labels(target, end.reshape(x.shape), 1, 0) == pytest.approx(before, abs=1e-8)


@pytest.mark.parametrize("floor", [0, 1e-7, 1e-6])
def test_an_order_is_not_fitted_through_an_unknown_floor(floor):
    steps = [6 * 2**k for k in range(10)]
    curve = Curve(steps, [n**-3 + floor for n in steps], [1e-12] * 10)
    assert curve.with_plateau().above_floors().order == pytest.approx(3, abs=0.2)


def test_errors_at_the_floor_have_no_order():
    assert Curve([6, 12, 24, 48], [1e-3, 1e-5, 1e-7, 1e-7], [1e-6] * 4).above_floors().order is None
