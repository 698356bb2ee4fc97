"""How close the cases came to the bound in each part of the space, the untested parts included."""

from bisect import bisect_right
from dataclasses import dataclass, field

from wlc_verify.model.schedules import SCHEDULES
from wlc_verify.model.schemes import SCHEMES
from wlc_verify.model.score_errors import SCORE_ERRORS
from wlc_verify.model.targets import FAMILIES
from wlc_verify.report.wording import family
from wlc_verify.results import Record

BANDS = (0.0, 0.01, 0.1, 0.5, 0.9)  # of W2/bound, by their lower ends
_DIMENSIONS = {1: "1", 2: "2", 3: "3–8", 9: "9–64", 65: "over 64"}  # likewise
_USERS_OWN = ("data", "custom", "model")  # no search draws these, so their absence is no gap


@dataclass
class Group:
    name: str
    bands: list[int] = field(default_factory=lambda: [0] * len(BANDS))  # the cases that hold
    violated: int = 0
    no_evidence: int = 0
    tightest: float = 0.0  # of those that hold

    @property
    def cases(self) -> int:
        return sum(self.bands) + self.violated + self.no_evidence


@dataclass
class Facet:
    key: str
    title: str
    groups: dict[str, Group]

    @property
    def gaps(self) -> list[str]:
        """The groups in which no case is evidence."""
        return [name for name, group in self.groups.items() if group.cases == group.no_evidence]


def groups(result: Record) -> dict[str, str]:
    """The group that a `check` record falls in, for each facet's key."""
    case, summary = result["case"], result["summary"]
    return {
        "term": summary["dominant"],
        "family": family(result),
        "schedule": case["schedule"]["kind"],
        "dimension": _DIMENSIONS[max(low for low in _DIMENSIONS if low <= summary["dim"])],
        "scheme": case["sampler"]["scheme"],
        "error": case.get("score_error", {}).get("kind", "none"),
    }


def coverage(results: list[Record]) -> list[Facet]:
    known = {
        "term": ("Dominant term", ("E0", "E1", "E2", "E_stop")),
        "family": ("Family", ("gaussian", *FAMILIES)),
        "schedule": ("Schedule", SCHEDULES),
        "dimension": ("Dimension", _DIMENSIONS.values()),
        "scheme": ("Scheme", SCHEMES),
        "error": ("Score error", ("none", *SCORE_ERRORS)),
    }
    facets = {
        key: Facet(key, title, {name: Group(name) for name in names if name not in _USERS_OWN})
        for key, (title, names) in known.items()
    }
    for result in results:
        for key, name in groups(result).items():
            by_name = facets[key].groups
            _count(by_name.get(name) or by_name.setdefault(name, Group(name)), result)
    return list(facets.values())


def _count(group: Group, result: Record) -> None:
    if result["verdict"] == "violated":
        group.violated += 1
    elif result["verdict"] == "holds":
        tightness = result["summary"]["tightness"] or 0.0
        group.bands[bisect_right(BANDS, tightness) - 1] += 1
        group.tightest = max(group.tightest, tightness)
    else:
        group.no_evidence += 1
