"""Score errors of known size 𝓔. `flow.score_errors` applies them."""

from typing import Literal

from wlc_verify.model.values import NonNegative, Positive, value


class ScoreError:
    kind: str
    size: float


@value
class Shift(ScoreError):
    """Adds size/√d to every coordinate of the score."""

    kind: Literal["shift"] = "shift"
    size: NonNegative


@value
class Oscillation(ScoreError):
    """Adds size/√d · cos(frequency · x_j) to coordinate j of the score."""

    kind: Literal["oscillation"] = "oscillation"
    size: NonNegative
    frequency: Positive = 1.0


@value
class Adversary(ScoreError):
    """Adds a vector of length `size` that points away from where the exact flow has the same particle."""

    kind: Literal["adversary"] = "adversary"
    size: NonNegative


SCORE_ERRORS: dict[str, type[ScoreError]] = {error.kind: error for error in (Shift, Oscillation, Adversary)}
