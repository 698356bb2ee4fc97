"""Extreme scales give a right verdict or an honest lack of one."""

import json
import math

import pytest
from common import SCHEDULES, case_table
from hypothesis import given, settings
from hypothesis import strategies as st

import wlc_verify as wlc


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize("means", [[[0.5]], [[-0.7], [0.7]], [[-0.7, 0], [0.7, 0.2]]], ids=str)
def test_a_change_of_units_changes_no_ratio(means, unit):
    """Under edm, time is a length, so scaling the target and T scales W2 and `sharp`."""

    def judged(unit):
        scaled = [[unit * x for x in row] for row in means]
        return wlc.check(
            case_table(scaled, unit**2, schedule={"kind": "edm"}, T=30 * unit, grid_power=3), "sharp"
        )

    plain, scaled = judged(1), judged(unit)
    assert scaled.verdict == plain.verdict == "holds"
    assert scaled.w2.value == pytest.approx(unit * plain.w2.value, rel=1e-6, abs=0)
    assert scaled.tightness == pytest.approx(plain.tightness, rel=5e-3)


@pytest.mark.parametrize("dim", [1, 2])
def test_a_light_far_mode_that_the_sampler_misses_is_inside_the_interval(dim):
    """At T = 0.001 the sampler leaves all its mass at the heavy mode, so W2² ≥ weight × distance²."""
    means = [[0.0] * dim, [1e6] + [0.0] * (dim - 1)]
    result = wlc.check(case_table(means, 1e-6, [1, 1e-12], {"kind": "edm"}, T=0.001), lambda case: 0.5)
    assert result.w2.upper >= 0.999
    assert result.verdict != "holds"


@settings(max_examples=150)
@given(
    variance=st.sampled_from([1e-12, 1.0, 1e12]),
    offset=st.sampled_from([0, 1e6]),
    gap=st.sampled_from([0, 1, 100]),
    weight=st.sampled_from([1, 1e-12]),
    other_variances=st.sampled_from([[], [1e-12], [1e12]]),
    schedule=st.sampled_from(SCHEDULES),
    scheme=st.sampled_from(["exponential", "euler", "ddim"]),
    steps=st.sampled_from([1, 10, 100]),
    drowning=st.sampled_from([1e2, 1e16]),
)
def test_no_false_alarm_and_no_nan(
    variance, offset, gap, weight, other_variances, schedule, scheme, steps, drowning
):
    rest = [0] * len(other_variances)
    means = [[offset, *rest], [offset + gap * math.sqrt(variance), *rest]]
    T = wlc.load_case(case_table(schedule=schedule)).schedule.time_at(drowning * variance)
    case = case_table(
        means, [variance, *other_variances], [1, weight], schedule, T=T, steps=steps, scheme=scheme
    )
    result = wlc.check(case)
    assert result.verdict != "violated", result.story()
    assert result.w2.lower <= result.w2.value <= result.w2.upper
    assert "nan" not in json.dumps(result.to_dict(), allow_nan=False).replace("dominant", "")


def test_rounding_at_a_far_border_between_modes_does_not_break_L1():
    """The last step is 4e-17 long, and the two components cross again at x = 80."""
    case = case_table(schedule={"kind": "vp-linear", "a": 2.0, "b": 0.4}, T=1.7, steps=480, grid_power=7.0)
    case |= {"target": {"kind": "unequal-mixture", "means": [0.0, 0.4], "variances": [0.04, 0.0396]}}
    assert wlc.check(case).verdict == "holds"
    # In 60-digit arithmetic the quotient there is 6.1.
    assert wlc.check(case | {"claim": {"L1": 6}}).verdict == "violated"
