"""The one error that is the caller's to mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """Input that cannot be judged. The message names the field and the mend; commands exit with 2."""


def suggestion(typed: object, choices: Iterable[str]) -> str:
    """The mend for an unknown name: its nearest neighbour, or else the whole list."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(str(typed).lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[close[0]]!r}?"
    return f"use one of {', '.join(by_lower_case.values())}"
