"""Variances that differ by a factor of 50 or more, which puts a boundary layer at t = 0."""

from wlc_verify import strategies

cases = strategies.cases(dims=(2, 6), alpha0=(0.5, 2), L0=(100, 1000), separation=(0, 2), effort=(2, 10))
