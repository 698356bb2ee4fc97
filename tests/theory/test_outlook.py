"""The short cuts for many steps, against the bound computed in full."""

from dataclasses import replace

import pytest
from hypothesis import given

from wlc_verify import strategies
from wlc_verify.theory import whole
from wlc_verify.theory.bounds import promise
from wlc_verify.theory.outlook import Outlook


def with_steps(case, steps):
    return replace(case, sampler=replace(case.sampler, steps=steps))


@given(strategies.cases())
def test_an_outlook_has_the_terms_of_the_bound(case):
    for name, terms in promise(case).bounds.items():
        outlook = Outlook(case, name)
        E1, gain = outlook.exact(case.sampler.T, case.sampler.steps)
        assert (outlook.E0(case.sampler.T), outlook.E_stop) == (terms.E0, terms.E_stop)
        assert pytest.approx(terms.E1, abs=1e-4 * case.target.spread) == E1
        assert gain * promise(case).constants.score_error == pytest.approx(terms.E2)


@given(strategies.cases(separation=(0, 10)))
def test_a_forecast_is_near_the_bound(case):
    for name in promise(case).bounds:
        outlook = Outlook(case, name)
        exact = outlook.exact(case.sampler.T, 6000)
        assert list(outlook.forecast(case.sampler.T, 6000)) == pytest.approx(list(exact), rel=0.08, abs=1e-9)


@given(strategies.cases())
def test_narrow_steps_err_high_and_by_little(case):
    quick = promise(with_steps(case, 3000))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(whole, "_MANY_STEPS", 10**9)
        patch.setattr(whole, "_E1_TOLERANCE", 1e-8)
        patch.setattr(whole, "_L1_TOLERANCE", 1e-8)
        full = promise(with_steps(case, 3000))
    pairs = [(quick.bounds[name].E1, full.bounds[name].E1) for name in full.bounds]
    for found, truth in [*pairs, (quick.constants.L1, full.constants.L1)]:
        assert truth * (1 - 1e-6) - 1e-12 <= found <= truth * (1 + 1e-3) + 1e-12
