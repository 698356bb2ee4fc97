"""The bench on which a sampler is run. It keeps every run, and knows what kind of sampler it has."""

import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from wlc_verify.adapters.schedulers import Scheduler
from wlc_verify.adapters.trial import Call, Run, Subject, Trial
from wlc_verify.model.values import EPS, Array
from wlc_verify.sampler_checks.findings import Claim, Finding, Interrupted, describe_call
from wlc_verify.sampler_checks.trials import Trials

POINTS = 8
SINGLE = float(np.finfo(np.float32).eps)
_DECLINED = (ValueError, AssertionError, NotImplementedError)
_MOST_JITTER = 4e-3  # a little above that of bfloat16
_MOST_WARM_UP = 5  # a multistep method may decline fewer steps than this


class Cost(NamedTuple):
    """Lines of Python that a run executes: a measure of work that, unlike a clock, repeats."""

    fixed: float
    per_step: float

    def of(self, steps: int) -> float:
        return self.fixed + self.per_step * steps


@cache
def noise(dim: int) -> Array:
    """Quantiles of N(0, 1), paired differently along each axis."""
    nodes = ndtri((np.arange(POINTS) + 0.4) / POINTS)
    return np.stack([np.roll(nodes[:: (-1) ** axis], 3 * axis) for axis in range(dim)], axis=1)


class Bench:
    def __init__(self, subject: Subject, claim: Claim, trials: Trials) -> None:
        self.subject, self.claim, self.trials = subject, claim, trials
        self.scheduler = subject if isinstance(subject, Scheduler) else None
        self.unrounded = self.scheduler.unrounded() if self.scheduler else subject
        self._runs: dict[tuple[Subject, Trial], Run] = {}

    def run(self, trial: Trial, subject: Subject | None = None) -> Run:
        key = subject or self.subject, trial
        if key not in self._runs:
            self._runs[key] = self.run_from(noise(trial.target.dim), trial, subject)
        return self._runs[key]

    def finished(self, trial: Trial) -> Run | None:
        return self._runs.get((self.subject, trial))

    def run_from(self, points: Array, trial: Trial, subject: Subject | None = None) -> Run:
        """A fresh run. Whichever check asks for it, a crash or a malformed output interrupts that check."""
        try:
            run = (subject or self.subject).run(trial, points)
        except (Exception, SystemExit) as error:
            message = f"at {trial.steps} steps the sampler raises {type(error).__name__}: {error}".rstrip(
                ": "
            )
            failure = Finding("error", message, trial, traceback=traceback.format_exc())
            raise Interrupted(None, failure) from error
        output = run.output
        if not isinstance(output, np.ndarray) or output.dtype.kind != "f" or output.shape != points.shape:
            found = f"{output.dtype} of shape {output.shape}" if isinstance(output, np.ndarray) else None
            message = f"the output is {found or type(output).__name__}, not floats of shape {points.shape}"
            raise Interrupted("shape", Finding("violated", message, trial))
        if not np.isfinite(output).all():
            raise Interrupted("finite", _not_finite(run))
        return run

    def draws_noise(self) -> bool:
        """Equal points stay equal under any state or order of calls, and scatter under fresh noise."""
        twins = self.run_from(np.full((POINTS, 1), 0.5), self.trials.plain(12)).output.ravel().astype(float)
        scatter = np.ptp(twins)
        irregular = len(np.unique(twins)) > POINTS / 2 and np.ptp(np.diff(twins)) > scatter / 2
        return bool(irregular and scatter > 1e-5)

    @cached_property
    def fewest_steps(self) -> int:
        """The first count that the sampler does not decline on purpose."""
        for steps in range(1, _MOST_WARM_UP + 1):
            try:
                self.run(self.trials.plain(steps))
            except Interrupted as stop:
                if isinstance(stop.__cause__, _DECLINED):
                    continue
            return steps
        return 1

    @cached_property
    def precision(self) -> float:
        """The epsilon of the coarsest type that holds the output, or the states that the model saw."""
        run = self._probe(12) or self._probe(13)
        seen = [run.output, *(call.x for call in run.calls[-2:])] if run else []
        for kind in (np.float16, np.float32):
            if any(numbers.any() and (numbers.astype(kind) == numbers).all() for numbers in seen):
                return float(np.finfo(kind).eps)
        return EPS

    @cached_property
    def jitter(self) -> float:
        """Noise in the output that its type does not show, as from a model's output in half precision."""
        trial = self.trials.plain(12, to_zero=False)
        with suppress(Interrupted):
            # A Gaussian's flow is affine, and at this spacing a smooth fault is nearly so.
            output = self.run_from(np.linspace(0.3, 0.9, 32)[:, None], trial).output.ravel().astype(float)
            jitter = float(np.median(np.abs(np.diff(output, 3)))) / 3 / trial.target.spread
            return jitter if jitter < _MOST_JITTER else 0.0
        return 0.0

    def rounding(self, steps: int, precision: float | None = None) -> float:
        """What rounding may add to an error. By default, single precision is allowed in any sampler."""
        return max(1e-12, (precision or max(SINGLE, self.precision)) * (12 + steps / 4))

    @cached_property
    def adaptive(self) -> bool:
        """Whether it chooses its own steps, so that its error follows a tolerance and not the grid."""
        if self.scheduler:
            return False
        runs = self._probe(12), self._probe(12, target=1), self._probe(48)
        coarse, other, fine = ({call.time for call in run.calls} if run else set() for run in runs)
        return all(runs) and (coarse != other or (len(coarse) > 2 and len(fine) < 1.5 * len(coarse)))

    @cached_property
    def cost(self) -> Cost:
        return cost_of(lambda steps: self.subject.run(self.trials.plain(steps, to_zero=False), noise(1)))

    def _probe(self, steps: int, target: int = 0) -> Run | None:
        """None if the run fails, which is for a check to report."""
        with suppress(Interrupted):
            return self.run(
                self.trials.plain(steps, to_zero=False)._replace(target=self.trials.targets[target])
            )
        return None


def cost_of(work: Callable[[int], object]) -> Cost:
    def lines(steps: int) -> int:
        count = 0

        def trace(*_: Any) -> Any:
            nonlocal count
            count += 1
            return trace

        sys.settrace(trace)
        with np.errstate(all="ignore"), suppress(Exception, SystemExit):
            work(steps)
        return count

    # In a thread of its own, so that a debugger's or coverage tool's tracing is left alone.
    with ThreadPoolExecutor(1) as thread:
        few, more = thread.submit(lines, 12).result(), thread.submit(lines, 24).result()
    per_step = max((more - few) / 12, 50)
    return Cost(max(few - 12 * per_step, 0), per_step)


def _not_finite(run: Run) -> Finding:
    def wrong(call: Call) -> bool:
        return not (np.isfinite(call.x).all() and np.isfinite(call.time))

    bad = np.count_nonzero(~np.isfinite(run.output))
    message = f"at {run.trial.steps} steps, {bad} of the {run.output.size} outputs are NaN or infinite"
    if repeated := [here for here, there in pairwise(run.grid[:-1]) if here == there]:
        message += f", on a grid that repeats σ/a = {repeated[0].ratio:.4g}"
    index = next((index for index, call in enumerate(run.calls) if wrong(call)), None)
    if index is not None:
        where = f"{describe_call(run, index)} is the first with an input that is not finite"
    else:
        where = f"none: all {len(run.calls)} have finite inputs, so look at the last step"
        message += ", after a last step into σ = 0" if run.grid[-1].sigma == 0 else ""
    return Finding("violated", message, run.trial, first_wrong_call=where)
