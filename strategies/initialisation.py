"""E0 dominates: a short horizon, many steps and the exact score."""

from wlc_verify import strategies

cases = strategies.cases(
    initial_error=(0.15, 0.5),
    effort=(13, 50),
    error_impact=(0, 0),
    separation=(0, 2),
    schemes=["exponential", "euler"],
)
