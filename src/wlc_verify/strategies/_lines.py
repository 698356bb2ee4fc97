"""The one-dimensional families. Most shapes have M0/α0 between 1 and 3: not log-concave, yet not vacuous."""

from functools import cache, lru_cache, partial
from typing import Unpack

from hypothesis import strategies as st

from wlc_verify.model.targets.ripple import Ripple
from wlc_verify.model.targets.unequal import UnequalMixture
from wlc_verify.model.targets.uniform import Uniform
from wlc_verify.strategies._limits import Limits, TargetOptions
from wlc_verify.strategies._shapes import Shape, Target, required, scaled, tidy

_HALF_WIDTHS = (1, 1.5, 0.5, 1.2, 1.1, 1.3, 1.4, 1.6, 1.7, 0.8, 1.05, 1.25, 1.45, 1.55, 0.2, 2, 3)

# ε, and the ω that go with it. A negative ε puts a trough at the centre.
_RIPPLES = {
    -1: (1, 0.5, 1.1, 1.2, 1.4, 2),
    1: (1, 0.5, 1.2, 1.4),
    -0.5: (1, 1.5, 1.6, 2, 2.2),
    0.5: (1.5, 2, 4),
    -0.2: (2, 2.5, 3, 3.5),
    0.1: (2, 4, 5),
    -2: (0.5, 0.6, 0.8),
    2: (0.6, 0.8),
    0.02: (8,),
    -4: (0.3, 0.4),
}

# Means, variances and weights.
_Numbers = tuple[float, ...]
_UNEQUAL: tuple[tuple[_Numbers, _Numbers, _Numbers | None], ...] = (
    ((0, 0), (1, 0.5), None),
    ((0, 1), (1, 0.5), None),
    ((-1, 1), (1, 0.5), None),
    ((-1, 1), (1, 0.8), None),
    ((-1, 1), (1, 0.99), None),
    ((0, 0), (1, 0.25), None),
    ((0, 0), (1, 0.2), (1, 2)),
    ((0, 1), (1, 0.25), None),
    ((0, 1), (1, 0.4), (1, 4)),
    ((0, 1.5), (1, 0.5), (2, 1)),
    ((0, 2), (1, 0.5), (9, 1)),
    ((0, 2), (1, 0.7), (1, 3)),
    ((0, 2.5), (1, 0.8), (3, 2)),
    ((0, 3), (1, 0.9), None),
    ((0, 3), (1, 0.8), (19, 1)),
    ((0, 0.5), (1, 0.25), (4, 1)),
    ((-1, 0, 1), (1, 0.5, 1), None),
    ((-1.5, 0, 1.5), (1, 0.7, 1), (1, 2, 1)),
    ((-1, 0, 1), (0.5, 1, 0.5), None),
    ((-1, 0, 1), (0.4, 1, 0.6), (2, 1, 3)),
    ((0, 0, 0), (1, 0.5, 0.2), None),
    ((0, 1, 2), (1, 0.7, 0.5), (3, 2, 1)),
    ((-1.5, -0.5, 0.5, 1.5), (1, 0.6, 0.8, 1), None),
    ((-1, 0, 0.5, 1), (0.6, 1, 0.4, 0.8), (2, 4, 1, 3)),
    ((-2, 2), (1, 0.5), None),
    ((0, 1), (1, 0.1), (2, 1)),
)


def uniforms(**options: Unpack[TargetOptions]) -> st.SearchStrategy[Uniform]:
    """Smoothed uniform laws within the ranges of `targets()`. They shrink to [−1, 1] with bandwidth 1."""
    return required(on_a_line(uniform_shapes(), Limits(**options)), "uniform law", options)


def ripples(**options: Unpack[TargetOptions]) -> st.SearchStrategy[Ripple]:
    """Rippled Gaussians within the ranges of `targets()`. They shrink to α = ω = 1 and ε = −1."""
    return required(on_a_line(ripple_shapes(), Limits(**options)), "ripple", options)


def unequal_mixtures(**options: Unpack[TargetOptions]) -> st.SearchStrategy[UnequalMixture]:
    """Mixtures of unequal variances within the ranges of `targets()`. They shrink to two about one mean."""
    return required(on_a_line(unequal_shapes(), Limits(**options)), "unequal mixture", options)


def on_a_line(shapes: tuple[Shape[Target], ...], limits: Limits) -> st.SearchStrategy[Target] | None:
    return scaled(shapes, limits) if limits.dims[0] == 1 else None


@cache
def uniform_shapes() -> tuple[Shape[Uniform], ...]:
    def build(half: float, width: float, offset: float) -> Uniform:
        return Uniform(low=tidy((offset - half) * width), high=tidy((offset + half) * width), bandwidth=width)

    return tuple(Shape.of(partial(build, half)) for half in _HALF_WIDTHS)


@cache
def ripple_shapes() -> tuple[Shape[Ripple], ...]:
    def build(epsilon: float, omega: float, width: float, offset: float) -> Ripple:
        alpha, centre = tidy(width**-2), tidy(offset * width)
        return Ripple(alpha=alpha, epsilon=epsilon, omega=tidy(omega / width), centre=centre)

    return tuple(Shape.of(partial(build, e, omega)) for e, omegas in _RIPPLES.items() for omega in omegas)


@cache
def unequal_shapes() -> tuple[Shape[UnequalMixture], ...]:
    @lru_cache(maxsize=1024)  # a target keeps its estimate of M0
    def build(number: int, width: float, offset: float) -> UnequalMixture:
        means, variances, weights = _UNEQUAL[number]
        return UnequalMixture(
            weights=weights,
            means=[tidy((mean + offset) * width) for mean in means],
            variances=[tidy(variance * width**2) for variance in variances],
        )

    return tuple(Shape.of(partial(build, number)) for number in range(len(_UNEQUAL)))
