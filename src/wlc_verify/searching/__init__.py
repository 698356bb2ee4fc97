"""Runs the check under Hypothesis, on all cores. The command line and the tests both use it."""
