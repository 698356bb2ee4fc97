"""`kind = "product"`: independent one-dimensional factors, along the coordinates or along rotated axes."""

import math
from collections import defaultdict
from dataclasses import field, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, PlainValidator

from wlc_verify.errors import BadInput
from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family, Regularity, Scores, TimeRates
from wlc_verify.model.validation import build_kind
from wlc_verify.model.values import Array, frozen, numbers, value

MAX_FACTORS = 2_000
_ROUNDED_ROTATION = 2e-3  # how far from 1 the singular values of a rotation typed to three digits may be
_FACTORS_PROBED = 4


def _factors(raw: object) -> tuple[Family, ...]:
    from wlc_verify.model.targets import FAMILIES  # which lists this class

    if not isinstance(raw, list | tuple) or not raw:
        raise ValueError("write a list of one-dimensional targets, in TOML one [[target.factors]] for each")
    if len(raw) > MAX_FACTORS:
        raise ValueError(f"{len(raw):,} factors are past the limit; use at most {MAX_FACTORS:,}")
    factors = []
    for index, table in enumerate(raw):
        where = f"target.factors.{index}"
        factor = build_kind(Family, FAMILIES, table, where)  # type: ignore[type-abstract]
        if factor.factors is not None:
            raise BadInput(f"{where}: a product cannot be a factor; list its factors in its place")
        if factor.dim != 1:
            raise BadInput(f"{where}: has {factor.dim} dimensions; give each factor one")
        factors.append(factor)
    return tuple(factors)


def _rotation(raw: object) -> Any:
    if raw is None:
        return None
    matrix = numbers(raw)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or len(matrix) > MAX_FACTORS:
        raise ValueError("write a square matrix, whose column j is the direction of factor j")
    return frozen(matrix)


@value
class Product(Family):
    kind: Literal["product"] = "product"
    factors: Annotated[tuple[Family, ...], PlainValidator(_factors)] = field()  # not the inherited None
    rotation: Annotated[Any, AfterValidator(_rotation)] = None

    def __post_init__(self) -> None:
        if self.rotation is not None and len(self.rotation) != len(self.factors):
            raise ValueError(
                f"rotation has {len(self.rotation)} rows for {len(self.factors)} factors; give one a factor"
            )
        _ = self.axes

    @cached_property
    def axes(self) -> Array | None:
        """The orthogonal matrix nearest to `rotation`, whose entries people round."""
        if self.rotation is None:
            return None
        left, stretches, right = np.linalg.svd(np.array(self.rotation))
        if np.abs(stretches - 1).max() > _ROUNDED_ROTATION * math.sqrt(len(stretches)):
            raise ValueError(
                "rotation is not orthogonal; give unit columns at right angles, to three digits or more"
            )
        return left @ right  # type: ignore[no-any-return]

    @cached_property
    def _rows(self) -> dict[Family, list[int]]:
        """The axes of each distinct factor, so that equal ones are worked out once."""
        rows = defaultdict(list)
        for row, factor in enumerate(self.factors):
            rows[factor].append(row)
        return dict(rows)

    @cached_property
    def own_mean(self) -> Array:
        return np.concatenate([factor.own_mean for factor in self.factors])

    @cached_property
    def variance(self) -> float:
        return sum(len(rows) * factor.variance for factor, rows in self._rows.items())

    @cached_property
    def constants(self) -> Regularity:
        alpha0, _, L0, U0 = zip(*(factor.constants for factor in self._rows), strict=True)
        M0 = sum(len(rows) * factor.constants.M0 for factor, rows in self._rows.items())
        return Regularity(min(alpha0), M0, max(L0), max(U0))

    @property
    def estimated(self) -> frozenset[str]:
        return frozenset().union(*(factor.estimated for factor in self._rows))

    def reexamined(self) -> Family:
        if not self.estimated:
            return self
        finer = {factor: factor.reexamined() for factor in self._rows}
        return replace(self, factors=tuple(finer[factor] for factor in self.factors))

    @cached_property
    def modes(self) -> int:
        return max(factor.modes for factor in self._rows)

    @cached_property
    def diameter(self) -> float:
        return math.sqrt(sum(len(rows) * factor.diameter**2 for factor, rows in self._rows.items()))

    @cached_property
    def gaussian_variances(self) -> Array | None:
        variances = [v for factor in self.factors if (v := factor.gaussian_variances) is not None]
        return np.concatenate(variances) if len(variances) == self.dim else None

    def quantiles(self, normal: Array) -> Array | None:
        return self.factors[0].quantiles(normal)

    def scores(self, scale: Array, noise: Array) -> Scores:
        parts = [
            (slice(rows[0], rows[0] + 1) if len(rows) == 1 else np.array(rows), factor.scores(scale, noise))
            for factor, rows in self._rows.items()
        ]

        def score(k: int, x: Array) -> Array:
            whole = np.empty(x.shape)
            for rows, part in parts:
                own = x[rows]
                whole[rows] = part(k, own.reshape(1, -1)).reshape(own.shape)
            return whole

        return score

    def time_rates(self, levels: Levels) -> TimeRates:
        A, B, B_centred = np.zeros((3, len(levels.G)))
        for factor, rows in self._rows.items():
            rates, copies = factor.time_rates(levels), math.sqrt(len(rows))
            A = np.maximum(A, rates.A)
            B, B_centred = np.hypot(B, copies * rates.B), np.hypot(B_centred, copies * rates.B_centred)
        return TimeRates(A, B, B_centred)

    def tight_lines(self) -> tuple[Array, Array]:
        """Those of the extreme factors, and the diagonal along which the factors' M0 add up."""
        distinct, lines = list(self._rows), {factor: factor.tight_lines()[0] for factor in self._rows}
        probed = sorted(distinct, key=lambda factor: -factor.constants.M0)[:_FACTORS_PROBED]
        probed += [min(distinct, key=lambda factor: factor.constants.alpha0)]
        probed += [max(distinct, key=lambda factor: factor.constants.L0)]
        base, diagonal = np.empty((2, self.dim))
        for factor, rows in self._rows.items():
            base[rows], diagonal[rows] = lines[factor][-1], math.sqrt(factor.constants.M0)
        centres, directions = [], []
        for factor in dict.fromkeys(probed):
            along = np.arange(self.dim) == self._rows[factor][0]
            centres += [np.where(along, centre, base) for centre in lines[factor]]
            directions += [1.0 * along] * len(lines[factor])
        if diagonal.any():
            centres.append(base)
            directions.append(diagonal / np.linalg.norm(diagonal))
        return np.array(centres), np.array(directions)
