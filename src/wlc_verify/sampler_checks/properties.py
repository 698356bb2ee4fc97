"""A check as a Hypothesis property: it is tried on corners and on drawn trials, and a failure is shrunk."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import hypothesis
from hypothesis import strategies as st

from wlc_verify.adapters.trial import Trial
from wlc_verify.sampler_checks.findings import Finding
from wlc_verify.searching.walk import SETTINGS

_SHRINK_TRIALS = 20

Judge = Callable[[Trial], Finding]
_Choice = tuple[int, ...]


class Space(NamedTuple):
    """The trials of a check: `build` takes one rung of each ladder, and earlier rungs are simpler."""

    build: Callable[..., Trial]
    ladders: Sequence[Sequence[Any]]
    draws: int
    corners: Sequence[_Choice] = ()  # always tried, so that no seed can miss a region; indices wrap round
    sweep: Iterable[Trial] = ()  # tried first, from the simplest up, and so in no need of shrinking


class _Failure(Exception):
    pass


def search(space: Space, judge: Judge, seed: int) -> list[Finding]:
    """The finding of each trial that was judged. If any failed, the last is the simplest that did."""
    findings: dict[Trial, Finding] = {}
    failures: list[Finding] = []
    shrinks_left = _SHRINK_TRIALS

    def attempt(trial: Trial) -> None:
        nonlocal shrinks_left
        if trial not in findings:
            shrinks_left -= bool(failures)
            if shrinks_left < 0:
                return
            findings[trial] = judge(trial)
        finding = findings[trial]
        # While shrinking, a violation must not turn into a crash, nor a crash into a violation.
        if finding.failed and finding.verdict == (failures or [finding])[0].verdict:
            failures.append(finding)
            raise _Failure

    def attempt_choice(choice: _Choice) -> None:
        attempt(space.build(*(ladder[index] for ladder, index in zip(space.ladders, choice, strict=True))))

    sizes = [len(ladder) for ladder in space.ladders]
    with suppress(_Failure):
        for trial in space.sweep:
            attempt(trial)
        for corner in space.corners:
            corner = tuple(index % size for index, size in zip(corner, sizes, strict=True))
            try:
                attempt_choice(corner)
            except _Failure:
                _descend(corner, attempt_choice)
                raise
        _explore(_choices(sizes), attempt_choice, space.draws + 1, seed)
    return [finding for finding in findings.values() if not finding.failed] + failures[-1:]


def _descend(choice: _Choice, test: Callable[[_Choice], None]) -> None:
    """Lower each rung of a failing corner in turn. Hypothesis shrinks only what it has drawn itself."""
    for position in range(len(choice)):
        for index in range(choice[position]):
            lower = (*choice[:position], index, *choice[position + 1 :])
            try:
                test(lower)
            except _Failure:
                choice = lower
                break


def _choices(sizes: Iterable[int]) -> st.SearchStrategy[_Choice]:
    # Unlike integers(), sampled_from is not swayed by constants in the modules that happen to be imported.
    return st.tuples(*(st.sampled_from(range(size)) for size in sizes))


def _explore(
    choices: st.SearchStrategy[_Choice], test: Callable[[_Choice], None], draws: int, seed: int
) -> None:
    settings = hypothesis.settings(SETTINGS, max_examples=draws)
    hypothesis.seed(seed)(settings(hypothesis.given(choices)(test)))()
