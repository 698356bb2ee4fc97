import numpy as np
import pytest

from wlc_verify import solvers
from wlc_verify.model.schedules import VPLinear


@pytest.mark.parametrize(
    ("name", "order"), [("euler", 1), ("ddim", 1), ("heun", 2), ("dpm_solver_2m", 2), ("rk4", 4)]
)
def test_order_against_the_closed_form_for_a_gaussian(name, order):
    schedule, x = VPLinear(a=2, b=1), np.array([[-1.0], [0.5]])

    def variance(t):
        return 0.25 * schedule.scale(t) ** 2 + schedule.sigma(t) ** 2

    def error(steps):
        solver = getattr(solvers, name)
        output = solver(lambda x, t: -x / variance(t), x, schedule, np.linspace(1, 0.1, steps + 1))
        return np.abs(output - x * np.sqrt(variance(0.1) / variance(1))).max()

    assert np.log2(error(200) / error(400)) == pytest.approx(order, abs=0.1)
