import numpy as np
import pytest
from common import SCHEDULES, case_table
from scipy.integrate import quad

import wlc_verify as wlc

each_schedule = pytest.mark.parametrize("table", SCHEDULES, ids=lambda table: table["kind"])

G_SQUARED = {
    "ou": lambda t: 2,
    "vp-constant": lambda t: 0.7,
    "vp-linear": lambda t: 0.1 + 3 * t,
    "vp-polynomial": lambda t: (0.5 + 2 * t) ** 1.5,
    "ve-exponential": lambda t: 0.25 * np.exp(2.4 * t),
    "ve-polynomial": lambda t: (0.3 + 2 * t) ** 3,
    "edm": lambda t: 2 * t,
}


@each_schedule
@pytest.mark.parametrize("t", [1e-9, 0.3, 2.0])
def test_scale_and_sigma_solve_the_forward_process(table, t):
    schedule, g2 = wlc.load_case(case_table(schedule=table)).schedule, G_SQUARED[table["kind"]]

    def f(u):
        return 0 if table["kind"].startswith(("ve", "edm")) else g2(u) / 2

    def scale(u):
        return np.exp(-quad(f, 0, u)[0])

    noise_to_signal = quad(lambda u: g2(u) / scale(u) ** 2, 0, t, epsabs=0)[0]
    assert (schedule.f(t), schedule.g(t) ** 2) == pytest.approx((f(t), g2(t)))
    assert schedule.scale(t) == pytest.approx(scale(t))
    assert schedule.sigma(t) == pytest.approx(scale(t) * np.sqrt(noise_to_signal), rel=1e-7, abs=0)
    assert schedule.time_at(noise_to_signal) == pytest.approx(t, rel=1e-7, abs=0)


@each_schedule
def test_exponential_weights_are_the_integrals_of_the_frozen_score(table):
    case = wlc.load_case(case_table(schedule=table, T=1.5, steps=3, stop=0.1, grid_power=2))
    schedule, times = case.schedule, case.grid.times
    assert np.sqrt(times) == pytest.approx(np.linspace(np.sqrt(1.5), np.sqrt(0.1), 4))
    for start, end, rho, w in zip(times[:-1], times[1:], *case.coefficients, strict=True):
        integral = quad(lambda t: schedule.g(t) ** 2 / 2 / schedule.scale(t), end, start)[0]
        assert w == pytest.approx(schedule.scale(end) * integral)
        assert rho == pytest.approx(np.exp(quad(schedule.f, end, start)[0]))


@each_schedule
def test_ddim_is_exact_for_a_point_mass(table):
    case = case_table([[0.0]], 1e-20, schedule=table, T=1.0, steps=2, stop=0.25, scheme="ddim")
    result = wlc.check(case)
    assert result.w2.value == pytest.approx(result.case.schedule.sigma(0.25))
