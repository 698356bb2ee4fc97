import math

import pytest
from common import case_table

import wlc_verify as wlc


def changed(table, **entries):
    case = case_table()
    return case | {table: case.get(table, {}) | entries}


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (changed("sampler", stpes=3), r"sampler\.stpes.*did you mean 'steps'"),
        (changed("shedule", kind="ou"), r"shedule.*did you mean 'schedule'"),
        (changed("schedule", kind="vp_linear"), r"schedule\.kind.*did you mean 'vp-linear'"),
        (changed("schedule", kind="vp-linear", a=1), r"schedule\.b: missing"),
        (changed("target", weights=[1, -1]), r"target\.weights.*negative"),
        (changed("target", weights=[1, 1, 1]), r"weights has 3 entries for 2"),
        (changed("target", means=[[0], [1, 2]]), r"target\.means.*differ in length"),
        (changed("target", means=[0, 1]), r"target\.means.*one row a component"),
        (changed("target", means=[[math.nan]]), r"target\.means.*NaN"),
        (
            changed("target", means=[[0, 0]], covariance=[[1, 2], [2, 1]]),
            r"covariance.*not positive definite",
        ),
        (changed("target", covariance=0), r"covariance.*not positive definite"),
        (changed("target", covariance=[1, 1]), r"covariance has size 2"),
        (changed("sampler", steps=0), r"sampler\.steps.*greater than or equal to 1"),
        (changed("sampler", steps=2.5), r"sampler\.steps"),
        (changed("sampler", steps=True), r"sampler\.steps"),
        (changed("sampler", steps=10**9), r"steps.*limit"),
        (changed("sampler", T=math.nan), r"sampler\.T.*finite"),
        (changed("sampler", T=1000), r"sampler\.T.*lower T"),
        (changed("sampler", stop=9), r"stop = 9 is not below T"),
        (changed("sampler", scheme="Euler"), r"sampler\.scheme.*did you mean 'euler'"),
        (changed("score_error", kind="shift", size=-1), r"score_error\.size"),
        (case_table() | {"format": 2}, r"format.*upgrade"),
        ("no-such-case.toml", r"no-such-case\.toml.*check the path"),
    ],
)
def test_the_message_names_the_field_and_the_mend(case, message):
    with pytest.raises(wlc.BadInput, match=message):
        wlc.check(case)


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("shrap", "did you mean 'sharp'"),
        ("absent.py:bound", "no file absent.py"),
        ("no_such_package.module:bound", "ModuleNotFoundError"),
        ("math:tau", "not a function"),
        (lambda case: math.nan, "returned nan"),
        (lambda case: wlc.bound(case), "return one number"),
    ],
)
def test_a_bad_bound_is_refused(bound, message):
    with pytest.raises(wlc.BadInput, match=message):
        wlc.check(case_table(), bound)
