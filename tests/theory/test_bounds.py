import math

import numpy as np
import pytest
from common import SCHEDULES, case_table
from hypothesis import given

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.theory import whole


def test_E0_is_attained_by_a_shifted_gaussian():
    """N(μ, 1) under ou: the sampler is off by a(T) μ, and the bound is a(T) √(μ² + 1)."""
    result = wlc.check(case_table([[100.0]], 1.0, T=6.0, steps=50), "sharp")
    assert pytest.approx(math.exp(-6) * math.hypot(100, 1)) == result.bounds["sharp"].E0
    assert 0.9999 < result.tightness <= 1


def test_E2_is_attained_by_a_shift():
    """N(0, 1) under ou stands still, so each step adds (e^h − 1) 𝓔."""
    result = wlc.check(
        case_table([[0.0]], 1.0, error={"kind": "shift", "size": 0.01}, T=15.0, steps=300), "sharp"
    )
    assert pytest.approx(0.01 * 300 * math.expm1(0.05)) == result.bounds["sharp"].E2
    assert 0.9999 < result.tightness <= 1


@pytest.mark.parametrize("schedule", SCHEDULES, ids=lambda table: table["kind"])
def test_far_modes_overflow_to_infinity(schedule):
    case = case_table([[-100.0], [100.0]], 1.0, schedule=schedule, T=3.0)
    for name in ("standard", "sharp"):
        terms = wlc.bound(case, name)
        assert terms.total == math.inf
        assert terms.E2 == 0
    assert wlc.check(case).verdict == "vacuous"


def test_other_constants_change_the_bound_as_the_formula_says():
    case = case_table()  # α0 = 2, M0 = 1.96
    c = 1 + 2 * math.expm1(8)
    ratio = wlc.bound(case, "sharp").E0 / wlc.bound(case, "sharp", constants={"M0": 0}).E0
    assert ratio == pytest.approx(math.exp(1.96 / 4 * (1 - 1 / c)))


@given(strategies.cases(targets=strategies.mixtures(), steps=(1, 30)))
def test_quadrature_errs_high_and_by_little(case):
    """Against 16 Gauss nodes on panels halved 30 times towards each step's lower end."""
    nodes, weights = np.polynomial.legendre.leggauss(16)
    edges = np.unique(np.concatenate([0.5 ** np.arange(31), np.linspace(0, 1, 33)]))
    places = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
    masses = (np.diff(edges)[:, None] * weights / 2).ravel()

    def brute_force(integrands, times, *_):
        widths = times[:-1] - times[1:]
        t = times[1:, None] + widths[:, None] * places
        rows = integrands(t.ravel(), np.repeat(np.arange(len(widths)), len(places)))
        return rows.reshape(len(rows), *t.shape) @ masses * widths

    adaptive = {name: wlc.bound(case, name).E1 for name in ("standard", "sharp")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(whole, "integrate_steps", brute_force)
        for name, E1 in adaptive.items():
            exact = wlc.bound(case.to_dict() | {"seed": 100}, name).E1
            assert exact * (1 - 2e-5) - 1e-12 <= E1 <= exact * 1.02 + 1e-12
