"""Assumption 1 for a black-box score: the pairs that strain it, and the constants they allow."""
