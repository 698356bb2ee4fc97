"""Products: up to three factors that are not Gaussian, and Gaussians along the other axes."""

import random
from functools import cache, partial
from typing import Unpack

import numpy as np
from hypothesis import strategies as st

from wlc_verify.model.targets.family import Family
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.targets.product import MAX_FACTORS, Product
from wlc_verify.strategies._ladders import counts, pick
from wlc_verify.strategies._limits import Limits, TargetOptions
from wlc_verify.strategies._lines import ripple_shapes, unequal_shapes, uniform_shapes
from wlc_verify.strategies._shapes import Shape, required, scaled, tidy

_HALF_GAPS = (1, 1.5, 0.5, 1.2, 0.8, 1.1, 1.4, 0.7, 1.6, 2)
_LAYOUTS = 90
_SEPARATIONS = (1.2, 1.5, 2.2, 0.8, 2.6, 1.3, 3, 1.8, 2.4, 5)  # of the whole product
_NARROWINGS = (1, 1, 0.8, 0.5)
_MAX_ROTATED = 64

_Core = tuple[tuple[Shape[Family], float], ...]  # factors, and their widths over that of the first


def products(**options: Unpack[TargetOptions]) -> st.SearchStrategy[Product]:
    """Products of two or more factors within the ranges of `targets()`, a half of them rotated.

    They shrink to two modes at ±1 along one axis and a standard Gaussian along the other.
    """
    return required(products_within(Limits(**options)), "product", options)


def products_within(limits: Limits) -> st.SearchStrategy[Product] | None:
    @cache
    def of_size(dim: int, rotated: bool) -> st.SearchStrategy[Product] | None:
        return scaled((_shape(core, dim, rotated) for core in _cores() if len(core) <= dim), limits)

    low, high = max(2, limits.dims[0]), min(MAX_FACTORS, limits.dims[1])
    dims = [dim for dim in counts(low, high) if of_size(dim, False) is not None] if low <= high else []

    @st.composite
    def product(draw: st.DrawFn) -> Product:
        dim = pick(draw, dims)
        strategy = of_size(dim, pick(draw, (False, True)) and dim <= _MAX_ROTATED)
        assert strategy is not None
        return draw(strategy)

    return product() if dims else None


def _shape(core: _Core, dim: int, rotated: bool) -> Shape[Product]:
    def build(width: float, offset: float) -> Product:
        # Only the first factor is moved, so that the distance from the origin does not grow with dim.
        factors = [
            shape.build(tidy(width * part), 0 if j else offset) for j, (shape, part) in enumerate(core)
        ]
        factors += [Mixture(means=[[0]], covariance=tidy(width**2))] * (dim - len(core))
        return Product(factors=tuple(factors), rotation=_rotation(dim) if rotated else None)

    return Shape(
        build,
        sum(shape.separation / part**2 for shape, part in core),
        max(shape.stiffness / part**2 for shape, part in core),
        max(shape.modes for shape, _ in core),
    )


@cache
def _cores() -> tuple[_Core, ...]:
    """Layouts of one, then two, then three factors, which share a separation between them."""
    pairs = tuple(Shape.of(partial(_two_modes, half_gap)) for half_gap in _HALF_GAPS)
    families: list[tuple[Shape[Family], ...]] = [pairs, unequal_shapes(), ripple_shapes(), uniform_shapes()]
    cores: list[_Core] = [((pairs[0], 1),)]
    for number in range(1, _LAYOUTS):
        rng, count = random.Random(number), 1 + (number >= _LAYOUTS / 4) + (number >= 3 * _LAYOUTS / 4)
        share = _SEPARATIONS[number % len(_SEPARATIONS)] / count
        core = []
        for j in range(count):
            part = _NARROWINGS[int(rng.random() * len(_NARROWINGS))] if j else 1
            goal, shapes = share * part**2 * (0.8 + 0.4 * rng.random()), families[int(rng.random() * 4)]
            core.append((shapes[int(np.argmin([abs(shape.separation - goal) for shape in shapes]))], part))
        cores.append(tuple(core))
    return tuple(dict.fromkeys(cores))


def _two_modes(half_gap: float, width: float, offset: float) -> Mixture:
    means = [[tidy((offset + side) * width)] for side in (-half_gap, half_gap)]
    return Mixture(means=means, covariance=tidy(width**2))


def _rotation(dim: int) -> list[list[float]]:
    """Turns each axis towards the next, for the first few, by the angle of the 3-4-5 triangle."""
    turn = np.eye(dim)
    for j in range(min(dim - 1, 3)):
        turn[:, j : j + 2] = turn[:, j : j + 2] @ [[0.6, -0.8], [0.8, 0.6]]
    return (turn.round(12) + 0.0).tolist()  # type: ignore[no-any-return]
