"""Numbers of a target's table, within the limits that keep its constants finite."""

from typing import Annotated

from pydantic import AfterValidator

from wlc_verify.model.targets.mixture import MAX_COORDINATE, VARIANCE_RANGE
from wlc_verify.model.values import Number


def within(low: float, high: float, mend: str = "rescale the target") -> AfterValidator:
    def checked(number: float) -> float:
        if not low <= number <= high:
            mended = "give a positive number" if number <= 0 < low else mend
            raise ValueError(f"{number:g} is outside the limits {low:g} to {high:g}; {mended}")
        return number

    return AfterValidator(checked)


Coordinate = Annotated[Number, within(-MAX_COORDINATE, MAX_COORDINATE)]
Length = Annotated[Number, within(1 / MAX_COORDINATE, MAX_COORDINATE)]  # or the reciprocal of one
Variance = Annotated[Number, within(*VARIANCE_RANGE)]  # or the reciprocal of one
