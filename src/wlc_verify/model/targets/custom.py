"""`kind = "custom"`: a user's own distribution, with estimates for the constants that it does not state."""

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from wlc_verify.errors import BadInput, suggestion
from wlc_verify.model.curvature.terrain import MAX_DIM
from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import LABELLED, Family, Regularity, Scores, TimeRates
from wlc_verify.model.user_code import called
from wlc_verify.model.validation import UNSAVED
from wlc_verify.model.values import Array, numbers, value

if TYPE_CHECKING:  # the estimators load on first use, so that a built-in target does without them
    from wlc_verify.model.curvature.survey import Survey
    from wlc_verify.model.targets.custom_rates import RateTable

_STATABLE = ("alpha0", "M0", "L0")
_FIRST_EFFORT, _SECOND_EFFORT = 0.5, 4.0
_LINES = 6


class Target(Protocol):
    """A distribution of your own. Any object with these members will do.

    It may also have `constants`, a dict with any of alpha0, M0 and L0. They are tested; the rest are
    estimated.
    """

    dim: int
    mean: ArrayLike  # E X_0: one number for each coordinate, or one for all
    variance: ArrayLike  # the trace of the covariance, or its diagonal, or the whole matrix

    def score(self, x: Array, scale: float, sigma: float) -> ArrayLike:
        """∇log of the density of scale·X_0 + sigma·ξ at the points x[n, d], for scale > 0 and sigma ≥ 0."""


@value
class Custom(Family):
    kind: Literal["custom"] = "custom"
    spec: str
    parameters: dict[str, Any] | None = field(default=None, hash=False)  # for a SPEC that names a class
    fingerprint: str | None = None  # tells apart targets that no SPEC reaches
    source: Any = field(hash=False, compare=False, repr=False, metadata=UNSAVED)
    effort: float = field(default=_FIRST_EFFORT, compare=False, repr=False, metadata=UNSAVED)

    def __post_init__(self) -> None:
        for member in ("dim", "mean", "variance", "score"):
            if not hasattr(self.user, member):
                raise BadInput(
                    f"target: {self.spec} has no {member!r}; a Target has dim, mean, variance and score"
                )
        _ = self.own_mean, self.variance, self.stated

    @cached_property
    def user(self) -> Any:
        if not callable(self.source) or (hasattr(self.source, "score") and not isinstance(self.source, type)):
            return self.source
        try:
            return self.source(**self.parameters or {})
        except Exception as error:
            raise BadInput(
                f"target.parameters: calling {self.spec} with {self.parameters or {}} failed with "
                f"{type(error).__name__}: {error}; give its arguments here, or name a Target"
            ) from error

    @cached_property
    def own_mean(self) -> Array:
        dim, mean = self.user.dim, self._member("mean")
        if not isinstance(dim, int | np.integer) or not 1 <= dim <= MAX_DIM:
            raise BadInput(f"target.dim: must be a whole number from 1 to {MAX_DIM:,}, not {dim!r}")
        if mean.shape not in ((), (dim,)):
            raise BadInput(f"target.mean: has shape {mean.shape}; give {dim} numbers, or one for all")
        return mean * np.ones(dim)

    @cached_property
    def variance(self) -> float:
        given = self._member("variance")
        if given.shape not in ((), (self.dim,), (self.dim, self.dim)):
            raise BadInput(f"target.variance: has shape {given.shape}; give the trace of the covariance")
        trace = float(given.trace() if given.ndim == 2 else given.sum())
        if not 1e-30 <= trace <= 1e30:
            raise BadInput(f"target.variance: is {trace:g}; it must lie between 1e-30 and 1e30")
        return trace

    @cached_property
    def stated(self) -> dict[str, float]:
        """The constants that the user gives."""
        given = getattr(self.user, "constants", None) or {}
        if not isinstance(given, Mapping):
            raise BadInput(f"target.constants: must be a dict with any of {', '.join(_STATABLE)}")
        for name, number in given.items():
            if name not in _STATABLE:
                mend = (
                    "L1 depends on the grid, so claim it in the case"
                    if name == "L1"
                    else suggestion(name, _STATABLE)
                )
                raise BadInput(f"target.constants.{name}: unknown key; {mend}")
            if (
                not isinstance(number, int | float | np.number)
                or not 0 <= number < np.inf
                or (number == 0 and name != "M0")
            ):
                raise BadInput(f"target.constants.{name}: must be a positive number, not {number!r}")
        return {name: float(number) for name, number in given.items()}

    @cached_property
    def survey(self) -> "Survey":
        from wlc_verify.model.curvature.survey import Survey

        if not np.isfinite(self.score(self.own_mean + self.spread * np.array([[-0.3], [0.1], [0.7]]))).any():
            raise BadInput(
                "target.score: is NaN or infinite at scale = 1 and sigma = 0; it must be finite there too"
            )
        return Survey(self.score, self.dim, effort=self.effort, start=self.own_mean)

    @cached_property
    def constants(self) -> Regularity:
        from wlc_verify.model.curvature.estimates import estimate_regularity
        from wlc_verify.model.targets.custom_consistency import require_consistent

        constants = estimate_regularity(self.survey, self.stated)
        require_consistent(self, self.survey)
        return constants

    @property
    def estimated(self) -> frozenset[str]:
        return frozenset(LABELLED) - set(self.stated)

    @property
    def labels(self) -> dict[str, Any]:
        return super().labels | dict.fromkeys(self.stated, "claimed")

    def reexamined(self) -> Family:
        return self if self.effort == _SECOND_EFFORT else self._finer

    def score(self, x: Array, scale: float = 1.0, sigma: float = 0.0) -> Array:
        return called(self.user.score, "target.score", np.asarray(x, float), scale=scale, sigma=sigma)

    def scores(self, scale: Array, noise: Array) -> Scores:
        scales, sigmas = scale.tolist(), np.sqrt(noise).tolist()
        return lambda k, x: np.ascontiguousarray(self.score(x.T, scales[k], sigmas[k]).T)

    def time_rates(self, levels: Levels) -> TimeRates:
        return self._rates.at(levels)

    def tight_lines(self) -> tuple[Array, Array]:
        """Through the least and the most convex of the short pairs in the bulk."""
        pairs, terrain = self.survey.local, self.survey.terrain
        pairs = pairs.at(pairs.distance(terrain.centre) <= 1e3 * terrain.wide)
        order = np.argsort(pairs.convexity)
        pairs = pairs.at(np.concatenate([order[:_LINES], order[-2:]]))
        return pairs.middle, pairs.direction

    @cached_property
    def _rates(self) -> "RateTable":
        from wlc_verify.model.targets.custom_rates import RateTable

        return RateTable(self, self.survey, self.effort / _FIRST_EFFORT)

    @cached_property
    def _finer(self) -> "Custom":
        return replace(self, effort=_SECOND_EFFORT)

    def _member(self, name: str) -> Array:
        member = getattr(self.user, name)
        try:
            return numbers(member() if callable(member) else member)
        except ValueError as error:
            raise BadInput(f"target.{name}: {error}") from None
