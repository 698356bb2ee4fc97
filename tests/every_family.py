"""Runs a property on targets of each built-in family."""

import pytest
from hypothesis import HealthCheck, given, seed, settings

from wlc_verify import strategies

KINDS = ("mixture", "uniform", "ripple", "unequal-mixture", "product")


def for_every_family(examples, **ranges):
    """Turns `check(target, schedule)` into one seeded test for each family."""

    def decorate(check):
        @pytest.mark.parametrize("kind", KINDS)
        def test(kind):
            @seed(0)
            @settings(
                max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
            )
            @given(strategies.targets(families=[kind], **ranges), strategies.schedules())
            def run(target, schedule):
                check(target, schedule)

            run()

        return test

    return decorate
