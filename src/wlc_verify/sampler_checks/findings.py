"""What is claimed of a sampler, and what one trial shows."""

from collections.abc import Mapping
from typing import NamedTuple

from wlc_verify.adapters.trial import Run, Trial
from wlc_verify.measure.convergence import Curve
from wlc_verify.results import Verdict


class Claim(NamedTuple):
    order: float | None = None
    scheme: str | None = None


class Finding(NamedTuple):
    """`undecided` means that the trial gave no evidence either way."""

    verdict: Verdict
    message: str
    trial: Trial
    margin: float | None = None
    first_wrong_call: str | None = None
    traceback: str | None = None
    order: float | None = None
    curves: Mapping[str, Curve] | None = None
    later_failures: int = 0  # how many larger step counts fail in the same way

    @property
    def failed(self) -> bool:
        return self.verdict in ("violated", "error")


class Interrupted(Exception):
    """A run that cannot be judged. The finding belongs to `check`, or if None to the check that ran it."""

    def __init__(self, check: str | None, finding: Finding) -> None:
        super().__init__(finding.message)
        self.check, self.finding = check, finding


def compared(trial: Trial, what: str, found: float, allowed: float) -> Finding:
    message = f"{what} {found:.3g}, where at most {allowed:.3g} is expected"
    return Finding("holds" if found <= allowed else "violated", message, trial, allowed - found)


def describe_call(run: Run, index: int) -> str:
    call = run.calls[index]
    return f"call {index + 1} of {len(run.calls)}, at time {call.time:.6g} (σ/a = {call.level.ratio:.4g}),"


def first_stray(run: Run, limit: float) -> str:
    """The first call from which on the model's inputs stay further than `limit` from the exact flow."""
    whole = [(index, call) for index, call in enumerate(run.calls) if call.x.shape == run.start.shape]
    found = f"none: the inputs are within {limit:.3g} of the exact flow to the end, so look at the last step"
    for index, call in reversed(whole):
        if not (drift := run.drift(call.x, call.level)) > limit:
            break
        found = f"{describe_call(run, index)} has an input {drift:.3g} from the exact flow, and none recovers"
    return found
