import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wlc_verify.checks.counts import fewest_steps


@given(st.sampled_from([0.3, 1, 2, 5]), st.integers(1, 10**9), st.integers(1, 10**9))
def test_it_finds_the_first_count_of_a_power_law(order, answer, guess):
    def error(steps):
        return math.nan if steps < answer / 50 else steps**-order

    level = answer**-order
    assert fewest_steps(error, level, guess, 10**12) == answer
    assert answer <= fewest_steps(error, level, guess, 10**12, slack=0.01) <= 1.04 * answer


@pytest.mark.parametrize("floor", [1.001, math.inf, math.nan])
def test_it_gives_up_at_the_limit(floor):
    assert fewest_steps(lambda steps: floor + 1 / steps, 1.0, 10, 10**100) is None
