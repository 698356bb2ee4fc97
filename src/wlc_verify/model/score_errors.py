"""Score errors: synthetic ones of known size 𝓔, and a user's model. `flow.score_errors` applies them."""

import math
from dataclasses import field
from typing import Annotated, Any, Literal

from pydantic import Field

from wlc_verify.model.validation import UNSAVED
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


@value
class Model(ScoreError):
    """A user's s_θ(x[n, d], t) in place of the exact score. Its size is unbounded until it is measured."""

    kind: Literal["model"] = "model"
    spec: str
    source: Any = field(hash=False, repr=False, metadata=UNSAVED)
    size: Annotated[float, Field(allow_inf_nan=True)] = field(
        default=math.inf, compare=False, metadata=UNSAVED
    )

    def __post_init__(self) -> None:
        if not callable(self.source):
            raise ValueError(f"{self.spec} is not a function; name one that takes x[n, d] and t")


SCORE_ERRORS: dict[str, type[ScoreError]] = {
    error.kind: error for error in (Shift, Oscillation, Adversary, Model)
}
