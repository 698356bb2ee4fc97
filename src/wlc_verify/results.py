"""What every job's result has in common: a verdict, a JSON record and a story."""

import math
import platform
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal

FORMAT = 1

Verdict = Literal["holds", "violated", "vacuous", "undecided", "error"]
Record = dict[str, Any]

EXIT_STATUS: dict[Verdict, int] = {"holds": 0, "violated": 1, "vacuous": 3, "undecided": 3, "error": 4}


@dataclass(frozen=True)
class Check:
    """One claim, judged. `margin` is the room left: negative where the claim is broken."""

    name: str
    verdict: Verdict
    message: str
    margin: float | None = None
    witness: Record | None = None

    def to_dict(self) -> Record:
        return dict(vars(self))


class Result(ABC):
    kind: ClassVar[str]

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @abstractmethod
    def details(self) -> Record:
        """The keys that this kind adds to the common ones."""

    @abstractmethod
    def story(self) -> str:
        """The result in plain text, for a terminal or a failed assertion."""

    def to_dict(self) -> Record:
        common = {"format": FORMAT, "kind": self.kind, "verdict": self.verdict, "versions": dict(versions())}
        return common | self.details()

    def assert_ok(self) -> None:
        __tracebackhide__ = True
        if self.verdict in ("violated", "error"):
            raise AssertionError(self.story())


def strict_json(value: Any) -> Any:
    """`value` in JSON's own types, with null for a number that is not finite."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict_json(item) for item in value]
    return strict_json(value.tolist()) if hasattr(value, "tolist") else value


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import version

    packages = ("wlc-verify", "numpy", "scipy", "POT", "hypothesis")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}
