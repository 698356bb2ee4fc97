"""E1 dominates: a long horizon, few steps and the exact score."""

from wlc_verify import strategies

cases = strategies.cases(initial_error=(1e-4, 0.005), effort=(1.3, 4), error_impact=(0, 0), separation=(0, 3))
