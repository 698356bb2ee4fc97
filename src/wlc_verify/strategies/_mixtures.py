"""Gaussian mixtures with a shared covariance, built to have the constants that were drawn."""

import math
import random
from functools import cache
from typing import Any, Unpack

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.values import Array
from wlc_verify.strategies._ladders import Range, confined, counts, decimals, pick, rounded
from wlc_verify.strategies._limits import Limits, TargetOptions

_VARIANCES = decimals(0.05, 5)
_CONDITIONS = (1, 1, 1, 1, 1.25, 1.25, 2, 2, 2.5, 4, 10)
# M0/α0, rising. The bound is vacuous at the top, but that is where a wrong one is easiest to refute.
SEPARATIONS = (0.1, 0.5, 1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.85, 2.1, 2.2, 2.3, 2.5, 2.7, 3, 4, 6, 16)
OFFSETS = (0, 0, 0, 1, 1, -1, 2, -2, 3, 5, 10)  # in standard deviations
_WEIGHTS = (1, 1, 2, 2, 3, 4, 5, 9, 19)


def mixtures(**options: Unpack[TargetOptions]) -> st.SearchStrategy[Mixture]:
    """Mixtures within the inclusive ranges `dims`, `modes`, `alpha0`, `M0`, `L0` and `separation` = M0/α0.

    They shrink to the fewest dimensions and modes, unit variance and equal weights.
    """
    limits = Limits(**options)

    @cache
    def spectra(flat: bool, single: bool) -> dict[float, tuple[float, ...]]:
        return _spectra(limits, flat, single)

    fewest, most = limits.modes
    mode_counts = (fewest, fewest, *counts(min(fewest + 1, most), most, rungs=8))
    shapes = {
        dim: tuple(modes for modes in mode_counts if spectra(dim == 1, modes == 1))
        for dim in counts(*limits.dims)
    }
    dims = [dim for dim in counts(*limits.dims) if shapes[dim]]
    if not dims:
        raise InvalidArgument(
            f"no mixture meets {options}; widen a range "
            "(α0 ≤ L0 and M0 ≤ L0 + α0 always, and one mode has M0 = 0)"
        )

    @st.composite
    def mixture(draw: st.DrawFn) -> Mixture:
        dim = pick(draw, dims)
        modes = pick(draw, shapes[dim])
        spectrum = spectra(dim == 1, modes == 1)
        widest = pick(draw, spectrum)
        narrowest = pick(draw, spectrum[widest])
        rotated = pick(draw, (False, False, True))
        layout = pick(draw, range(100))
        allowed = limits.M0_range(1 / widest, 1 / narrowest)
        separations = confined(SEPARATIONS, allowed[0] * widest, allowed[1] * widest) if modes > 1 else (0.0,)
        M0, offset = pick(draw, separations) / widest, pick(draw, OFFSETS) * math.sqrt(widest)
        covariance = _covariance(dim, widest, narrowest, rotated)
        pattern, weights = _layout(layout, modes, dim)
        unit = _unit(pattern, covariance, M0, allowed) if modes > 1 else rounded(math.sqrt(widest), 1)
        pattern[:, 0] += round(offset / unit)
        return Mixture(weights=weights, means=_tidy(pattern * unit), covariance=covariance)

    return mixture()


def _spectra(limits: Limits, flat: bool, single: bool) -> dict[float, tuple[float, ...]]:
    """For each largest variance that the limits allow, the smallest ones that may go with it."""

    def narrowest_for(widest: float) -> tuple[float, ...]:
        usual = [widest if c == 1 else rounded(widest / c) for c in _CONDITIONS]
        forced = [s for s in _reciprocals(limits.L0) if s < widest]
        return tuple(s for s in ([widest] if flat else usual + forced) if feasible(widest, s))

    def feasible(widest: float, narrowest: float) -> bool:
        low, high = limits.M0_range(1 / widest, 1 / narrowest)
        return low <= high and (low == 0 if single else high > 0)

    # The α0 that meet all limits form an interval, whose ends are among these.
    M0, L0, ratio = limits.M0, limits.L0, limits.separation
    ends = [*limits.alpha0, *L0, M0[0] - L0[1], M0[1] - L0[0]]
    ends += [m / r for m in M0 for r in ratio if r] + [L / (r - 1) for L in L0 for r in ratio if r > 1]
    ends = sorted(end for end in ends if 0 < end < math.inf)
    between = [s for span in zip([0, *ends], [*ends, math.inf], strict=True) for s in _reciprocals(span)]
    usual = _reciprocals(limits.alpha0) or _VARIANCES
    for candidates in (usual, between, [1 / end for end in ends]):
        if found := {widest: narrow for widest in candidates if (narrow := narrowest_for(widest))}:
            return found
    return {}


def _reciprocals(limits: Range) -> tuple[float, ...]:
    """Round variances whose reciprocals lie in `limits`, going two decades in from a lone end."""
    low, high = limits
    if high == 0 or (low == 0 and high == math.inf):
        return ()
    return decimals(1 / (high if high < math.inf else 100 * low), 1 / (low or high / 100))


def _covariance(dim: int, widest: float, narrowest: float, rotated: bool) -> Any:
    if widest == narrowest:
        return widest
    inner = (rounded(widest * (narrowest / widest) ** (j / (dim - 1))) for j in range(1, dim - 1))
    diagonal = [widest, *(min(max(variance, narrowest), widest) for variance in inner), narrowest]
    # Turning a badly conditioned matrix would lose its small eigenvalues to rounding.
    if not rotated or dim > 64 or widest > 1e4 * narrowest:
        return diagonal
    turn = np.eye(dim)
    for j in range(dim // 2):  # by the angle of the 3-4-5 triangle, which keeps the entries short
        turn[np.ix_([j, -1 - j], [j, -1 - j])] = [[0.6, -0.8], [0.8, 0.6]]
    return _tidy(turn * diagonal @ turn.T)


def _layout(number: int, modes: int, dim: int) -> tuple[Array, list[int] | None]:
    """Whole-number means and weights. Layout 0 is equal modes in a row."""
    pattern = np.zeros((modes, dim))
    pattern[:, 0] = np.arange(1 - modes, modes, 2) / (1 + modes % 2)
    if number == 0 or modes == 1:
        return pattern, None
    rng = random.Random(number)
    weights = [_WEIGHTS[int(rng.random() * len(_WEIGHTS))] for _ in range(modes)]
    pattern[:, 1:] = np.reshape([int(rng.random() * 5) - 2 for _ in range(modes * (dim - 1))], (modes, -1))
    pattern[2:, 0] = [int(rng.random() * 9) - 4 for _ in range(modes - 2)]
    return pattern, None if number % 4 == 1 else weights


def _unit(pattern: Array, covariance: Any, M0: float, allowed: Range) -> float:
    """The roundest multiple of the pattern that has about this M0, and one within the allowed range."""
    per_unit = Mixture(means=pattern, covariance=covariance).constants.M0
    exact = math.sqrt(M0 / per_unit)
    for digits in range(1, 6):
        step = 10.0 ** (math.floor(math.log10(exact)) + 1 - digits)
        for unit in (
            rounded(exact, digits),
            rounded(exact + step / 2, digits),
            rounded(exact - step / 2, digits),
        ):
            if abs(unit / exact - 1) < 0.05 and allowed[0] < per_unit * unit**2 < allowed[1]:
                return unit
    return exact


def _tidy(table: Array) -> list[list[float]]:
    return [[rounded(entry, 14) + 0.0 for entry in row] for row in table.tolist()]
