import math

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import wlc_verify as wlc
from wlc_verify import strategies
from wlc_verify.model.case_files import save_case


@pytest.mark.parametrize(
    "options",
    [
        {"dims": (0, 3)},
        {"dims": (3, 2)},
        {"dims": 3},
        {"modes": (1.5, 2)},
        {"alpha0": (math.nan, 1)},
        {"alpha0": (5, 6), "L0": (1, 2)},
        {"modes": (1, 1), "M0": (1, 2), "families": ["mixture"]},
        {"steps": (0, 5)},
        {"schemes": "euler"},
        {"schemes": ["heun"]},
        {"dim": (1, 2)},
        {"targets": "mixture"},
        {"targets": strategies.mixtures(), "dims": (1, 2)},
    ],
    ids=str,
)
def test_bad_arguments(options):
    with pytest.raises(InvalidArgument):
        strategies.cases(**options).validate()


@pytest.mark.parametrize(
    "ranges",
    [
        {"alpha0": (3, 4)},
        {"M0": (10, 11)},
        {"M0": (0, 0)},
        {"L0": (50, 60)},
        {"alpha0": (0.5, 1), "M0": (2, 3), "L0": (1, 4)},
        {"alpha0": (1e-6, 2e-6)},
    ],
    ids=str,
)
@given(data=st.data())
def test_constants_stay_in_their_ranges(ranges, data):
    target = data.draw(strategies.cases(dims=(2, 5), **ranges)).target
    assert 2 <= target.dim <= 5
    for name, (low, high) in ranges.items():
        assert low * (1 - 1e-9) <= getattr(target.constants, name) <= high * (1 + 1e-9)


def test_the_simplest_case_is_one_step_on_a_standard_gaussian():
    case = find(strategies.cases(), lambda case: True).to_dict()
    assert case["target"] == {"kind": "mixture", "means": [[0.0]], "covariance": 1.0}
    assert (case["schedule"], case["sampler"]["steps"]) == ({"kind": "ou"}, 1)
    assert "score_error" not in case


@settings(max_examples=100)
@given(case=strategies.cases())
def test_a_saved_case_loads_as_it_was(case, tmp_path_factory):
    assert wlc.load_case(save_case(case.to_dict(), tmp_path_factory.getbasetemp())) == case
