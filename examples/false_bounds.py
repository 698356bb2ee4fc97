"""Bounds that are too good to be true. Try `wlc-verify run --bound examples/false_bounds.py:half_E1`."""

import wlc_verify as wlc


def nine_tenths(case):
    return 0.9 * wlc.bound(case, "sharp").total


def half_E0(case):
    terms = wlc.bound(case, "sharp")
    return terms.E0 / 2 + terms.E1 + terms.E2 + terms.E_stop


def half_E1(case):
    terms = wlc.bound(case, "sharp")
    return terms.E0 + terms.E1 / 2 + terms.E2 + terms.E_stop


def half_E2(case):
    terms = wlc.bound(case, "sharp")
    return terms.E0 + terms.E1 + terms.E2 / 2 + terms.E_stop


def no_E1(case):
    terms = wlc.bound(case, "sharp")
    return terms.E0 + terms.E2 + terms.E_stop


def as_if_log_concave(case):
    return wlc.bound(case, "sharp", constants={"M0": 0}).total
