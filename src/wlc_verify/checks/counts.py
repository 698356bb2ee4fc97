"""The least number of steps at which an error that falls roughly as a power reaches a level."""

import math
from collections.abc import Callable


def fewest_steps(
    error: Callable[[int], float],
    level: float,
    guess: float,
    limit: int,
    *,
    slack: float = 0.0,
    leap: float = 1e6,
) -> int | None:
    """A count up to `limit` whose error is within `level`, while that of one fewer is not; or None.

    It may be too large by the fraction `slack`. Until the answer is bracketed, each count tried is
    within a factor `leap` of the last, for errors that are dear or do not fall at first.
    """
    failing, passing, excess = 0, 0, {}
    steps = min(max(1, round(guess)), limit)
    while True:
        ratio = error(steps) / level
        excess[steps] = math.log(min(max(ratio, 1e-300), 1e300)) if ratio == ratio else math.inf
        failing, passing = (failing, steps) if ratio <= 1 else (steps, passing)
        if passing and (passing - failing <= max(1, slack * passing) or 1 - slack < ratio <= 1):
            return passing
        if failing == limit:
            return None
        if failing and passing:
            # A chord on logarithmic scales, kept off the ends so that the bracket keeps shrinking.
            fraction = excess[failing] / (excess[failing] - excess[passing])
            aim = failing * (passing / failing) ** (min(max(fraction, 0.05), 0.95) if fraction > 0 else 0.5)
        else:
            # Each miss on the same side leaps further, in case the error falls slower than 1/steps.
            reach = excess[steps] * 1.5 ** (len(excess) - 1)
            aim = steps * math.exp(min(max(reach, -math.log(leap)), math.log(leap)))
        steps = min(max(math.ceil(aim * (1 + slack / 3)), failing + 1), passing - 1 if passing else limit)
