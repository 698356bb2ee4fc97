"""Targets, schedules, schemes and cases: frozen values over NumPy."""
