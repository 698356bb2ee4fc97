"""Records of every kind, for the report's tests."""

import copy
import itertools
from functools import cache

import numpy as np
from common import case_table

import wlc_verify as wlc
from wlc_verify.checks.explain import with_curves
from wlc_verify.searching.result import SearchResult

MARKUP = "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'><b>bold</b> %{x} &amp;"


def half_of_sharp(case):
    return wlc.bound(case, "sharp").total / 2


def late_score(score, x, schedule, times):
    for t, s in itertools.pairwise(times):
        x = x + (t - s) * (schedule.f(t) * x + schedule.g(t) ** 2 / 2 * score(x, s))
    return x


def run_of(results, **options):
    return SearchResult(7, "wlc-verify run --seed 7", results=list(results), **options).to_dict()


@cache
def one_case():
    return with_curves(wlc.check(case_table(steps=400, error={"kind": "shift", "size": 0.001})).to_dict())


@cache
def passing():
    return with_curves(wlc.search(cases=80, seed=1, jobs=1).to_dict())


@cache
def refuted():
    found = wlc.search(wlc.strategies.cases(steps=(1, 30)), cases=60, seed=1, jobs=1, bound=half_of_sharp)
    record = with_curves(found.to_dict())
    record["counterexamples"][0] |= {"replay": "wlc-verify check found.toml", "case_file": "found.toml"}
    return record


@cache
def faulty_sampler():
    def sampler(score, x, schedule, times):
        return late_score(score, x, schedule, times)

    sampler.__name__ = MARKUP
    return wlc.check_sampler(sampler, order=2, seed=1).to_dict()


@cache
def plan(eps=0.1):
    return wlc.plan(case_table(), eps=eps).to_dict()


@cache
def rates():
    return wlc.rates().to_dict()


@cache
def assumptions(inside=True):
    score = (lambda x: 2 * np.tanh(2 * x) - 2 * x) if inside else (lambda x: -4 * x / (3 + x * x))
    return wlc.assumptions(score, dim=1).to_dict()


def many(count, rng):
    """Distinct cases with fresh digits in every number, which compress no better than real ones."""

    def jittered(part):
        if isinstance(part, dict):
            return {key: jittered(entry) for key, entry in part.items()}
        return part * (1 - 0.3 * rng.random()) if isinstance(part, float) else part

    models = [
        {key: part for key, part in result.items() if key != "curves"} for result in passing()["results"]
    ]
    for index in range(count):
        result = copy.copy(models[index % len(models)])
        result |= {key: jittered(result[key]) for key in ("bounds", "constants", "w2", "summary")}
        result["case"] = result["case"] | {"seed": index}
        result["checks"] = [
            check | {"message": f"{check['name']} reaches {rng.random():.6g} where {rng.random():.6g} may"}
            for check in result["checks"]
        ]
        yield result
