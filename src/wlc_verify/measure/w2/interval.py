"""What a route reports, and the error rates that Monte Carlo limits are held to."""

import math
from typing import NamedTuple

from wlc_verify.flow.sampling import Run

# A run may raise a false alarm with probability 1e-6. It judges under 1e7 cases, shrinking included, and
# takes under ten looks at each. A level that ignores the run's size lets a replay reach the same verdict.
FALSE_ALARM_RATE = 1e-6 / (1e7 * 10)
# The chance that an upper limit is below the truth.
MISS_RATE = 1e-3


class Interval(NamedTuple):
    value: float
    lower: float
    upper: float
    method: str
    points: int

    @classmethod
    def unknown(cls, method: str, points: int) -> "Interval":
        """For output that is not finite."""
        return cls(math.inf, 0.0, math.inf, method, points)

    def widened(self, error: float) -> "Interval":
        if not error < math.inf:
            return self._replace(lower=0.0, upper=math.inf)
        return self._replace(lower=max(0.0, self.lower - error), upper=self.upper + error)


class Measurement(NamedTuple):
    """An interval that covers all but the sampler's own rounding, and the run that it came from."""

    w2: Interval
    run: Run
    provisional: bool = False  # too coarse to refute on, if a finer one follows
