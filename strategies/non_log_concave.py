"""Modes so far apart that M0 is at least twice α0."""

from wlc_verify import strategies

cases = strategies.cases(modes=(2, 4), separation=(2, 5), effort=(2, 10))
