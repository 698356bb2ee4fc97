"""What the harness needs of a target distribution."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from wlc_verify.model.schedules import Levels
from wlc_verify.model.values import Array

# The score at the k-th of some noise levels. Points are columns, x[d, n], in the target's own axes:
# NumPy is several times faster with the long axis last. It returns a new array.
Scores = Callable[[int, Array], Array]

Label = Literal["proved", "estimated"]
LABELLED = ("alpha0", "M0", "L0", "L1")


class Regularity(NamedTuple):
    """The constants of Assumption 1, and an upper bound U0 ≤ L0 on −∇²log p_0."""

    alpha0: float
    M0: float
    L0: float
    U0: float


class TimeRates(NamedTuple):
    """|∂_t s_t(x)| ≤ A|x| + B, and the same with B_centred for the target moved to mean zero."""

    A: Array
    B: Array
    B_centred: Array


class Family(ABC):
    """A target. Everything but `score` and `mean` is in its own axes, where its algebra is simplest."""

    kind: str
    # One one-dimensional target for each own axis, if the target is given as their product.
    factors: "tuple[Family, ...] | None" = None

    @property
    @abstractmethod
    def own_mean(self) -> Array: ...

    @property
    @abstractmethod
    def variance(self) -> float:
        """The trace of the covariance."""

    @property
    @abstractmethod
    def constants(self) -> Regularity: ...

    @abstractmethod
    def scores(self, scale: Array, noise: Array) -> Scores:
        """The scores of scale[k]·X_0 + √noise[k]·ξ."""

    @abstractmethod
    def time_rates(self, levels: Levels) -> TimeRates: ...

    @abstractmethod
    def tight_lines(self) -> tuple[Array, Array]:
        """Centres [n, d] and unit directions [n, d] about which Assumption 1 has the least room."""

    @property
    def estimated(self) -> frozenset[str]:
        """Those of alpha0, M0, L0 and L1 that come from a numerical search. The others are proved."""
        return frozenset()

    @property
    def labels(self) -> dict[str, Label]:
        return {name: "estimated" if name in self.estimated else "proved" for name in LABELLED}

    def reexamined(self) -> "Family":
        """An equal target whose estimated constants come from a much finer search; itself if it has none.

        A bound that rests on estimates is judged again on this before it is blamed.
        """
        return self

    @property
    def axes(self) -> Array | None:
        """The own axes as the columns of an orthogonal matrix; None where they are the coordinates."""
        return None

    @property
    def modes(self) -> int:
        """The number of components or peaks; for a product, the most along one axis.

        A score costs about dim × modes for each point.
        """
        return 1

    @property
    def diameter(self) -> float:
        """How far a point that ends in the wrong mode can be from the right one."""
        return float(2 * np.sqrt(self.constants.M0) / self.constants.alpha0)

    @property
    def gaussian_variances(self) -> Array | None:
        """The variances along the own axes, if the target is a Gaussian."""
        return None

    def quantiles(self, normal: Array) -> Array | None:
        """In one dimension, the quantiles at the levels Φ(normal), if there is a formula for them."""
        return None

    @property
    def dim(self) -> int:
        return len(self.own_mean)

    @property
    def mean(self) -> Array:
        return self.from_own(self.own_mean)

    @property
    def spread(self) -> float:
        """√(tr Cov): the W2 of a sampler that always returns the mean. A bound above it is vacuous."""
        return float(np.sqrt(self.variance))

    def to_own(self, columns: Array) -> Array:
        return columns if self.axes is None else self.axes.T @ columns

    def from_own(self, columns: Array) -> Array:
        return columns if self.axes is None else self.axes @ columns

    def score(self, x: Array, scale: float = 1.0, sigma: float = 0.0) -> Array:
        """∇log of the density of scale·X_0 + sigma·ξ at the points x[n, d]."""
        at_level = self.scores(np.array([scale], float), np.array([sigma], float) ** 2)
        return self.from_own(at_level(0, self.to_own(np.asarray(x, float).T))).T
