"""E2 dominates: a long horizon, many steps and a large score error."""

from wlc_verify import strategies

cases = strategies.cases(
    initial_error=(0.005, 0.03), effort=(13, 50), error_impact=(0.3, 0.6), separation=(0, 2)
)
