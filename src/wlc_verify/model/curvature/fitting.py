"""The constants that a survey's pairs allow, and the flaws that no constants can mend."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Literal, NamedTuple

import numpy as np

from wlc_verify.model.curvature.pairs import Pairs
from wlc_verify.model.curvature.survey import Survey
from wlc_verify.model.targets.tanh_fit import least_M, tanh_profile
from wlc_verify.model.values import Array

Course = Literal["settles", "diverges", "unclear"]

_DIGITS = 5
_MAX_SHAKES = 20
_FRONTIER = np.unique(np.concatenate([np.geomspace(1e-4, 0.04, 12), np.linspace(0.05, 1, 39)]))


def rounded_up(number: float) -> float:
    return float(Context(_DIGITS, ROUND_CEILING).create_decimal(number))


def rounded_down(number: float) -> float:
    return float(Context(_DIGITS, ROUND_FLOOR).create_decimal(number))


def rounded_alpha(alpha: float) -> float:
    """Down, except from a hair below a round number, since the longest pairs fall that far short of α."""
    return rounded_down(alpha * (1 + 1e-7))


def needed_M(pairs: Pairs, alpha: float) -> Array:
    """The least M with which each pair meets the tanh inequality."""
    rise = (alpha - pairs.most_convexity) * pairs.r
    return np.where(rise > 0, least_M(np.maximum(rise, 0), pairs.r), 0)


def allowed_alpha(pairs: Pairs, M: float) -> Array:
    """The greatest α with which each pair meets the tanh inequality."""
    return pairs.most_convexity + tanh_profile(M, pairs.r) / pairs.r


def polish(survey: Survey, strain: Callable[[Pairs], Array]) -> None:
    """Search about the pairs under the greatest `strain`: at nearby distances, and from random kicks."""

    def refine(ratio: float, count: int) -> None:
        ranked = survey.pairs.r[np.argsort(-strain(survey.pairs))]
        _, first = np.unique(np.round(np.log(ranked) * 2), return_index=True)
        survey.refine(ranked[np.sort(first)[:count]], ratio)

    refine(1.5, 3)
    failures = 0 if 1 < survey.terrain.field.dim <= 256 else 2
    for _ in range(_MAX_SHAKES):
        if failures >= 2:
            break
        strains = strain(survey.pairs)
        survey.shake(survey.pairs.at(int(strains.argmax())))
        failures = (
            0 if strain(survey.pairs).max() - strains.max() > 1e-3 * abs(strains.max()) else failures + 1
        )
    refine(1.06, 1)


def far_pairs(survey: Survey) -> Pairs:
    """The longest, whose convexity is nearly the greatest α₀."""
    pairs = survey.by_distance
    return pairs.at(pairs.r >= pairs.r.max() / (101 if survey.extent.is_complete else 3))


def greatest_alpha(survey: Survey) -> float:
    """The corner of the frontier: past it, M₀ grows with the radius searched."""
    far = far_pairs(survey)
    least = float(far.most_convexity.min())
    if least <= 0 or len(far.r) < 2:
        return least
    # A long pair falls short of α by a constant over r, which two of them eliminate.
    ends = far.at([far.r.argmin(), far.r.argmax()])
    secant = float(np.diff(ends.most_convexity * ends.r)[0] / np.diff(ends.r)[0])
    return max(least, min(secant, least + shortfall(survey, least) * 2 / ends.r[0]))


def shortfall(survey: Survey, alpha: float) -> float:
    """2√M, the most by which r × convexity falls short of α r."""
    return 2 * math.sqrt(needed_M(survey.pairs, alpha).max())


def frontier(pairs: Pairs, top: float) -> tuple[Array, Array]:
    """Values of α₀ up to `top`, and the least M₀ for each."""
    top = rounded_alpha(top)
    convex = float(pairs.most_convexity.min())  # up to here M₀ is 0
    alphas = np.unique(np.append(top * _FRONTIER, [convex] if 0 < convex < top else []))
    return alphas, np.array([needed_M(pairs, alpha).max() for alpha in alphas])


def cheapest_alpha(pairs: Pairs, top: float) -> float:
    """The point of the frontier that makes exp(M₀/2α₀)/√α₀ least, and with it the bound."""
    alphas, Ms = frontier(pairs, top)
    return float(alphas[np.argmin(Ms / alphas - np.log(alphas))])


class Trend(NamedTuple):
    """The best constants within balls of growing radius, and the pairs that set them."""

    radius: Array
    outward: Pairs  # its convexity is the α₀ of the tails
    steepest: Pairs
    tails: Course
    curvature: Course
    jump: Course  # of the slope, as the steepest pair shrinks

    @classmethod
    def of(cls, survey: Survey) -> "Trend":
        terrain, complete = survey.terrain, survey.extent.is_complete
        outward, distances = survey.outward(), survey.distances()
        slopes = np.where(distances <= 1.001 * survey.radii[:, None], survey.pairs.least_slope, -np.inf)
        steepest = survey.pairs.at(slopes.argmax(axis=1))
        step = survey.radii[1] / survey.radii[0]
        growth = 1.05 if complete else min(step, 10) ** 0.4
        floor = 1e-3 / terrain.wide**2  # a slope that is nothing beside the bulk's
        curvature = _course(np.maximum(slopes.max(axis=1), floor), growth, min(1e10, 1e-3 / terrain.eps))
        with np.errstate(divide="ignore"):
            tails = _course(1 / np.maximum(outward.convexity, 0), growth, 1e6)

        top = steepest.at(-1)
        widening = survey.widening(top)
        jump: Course = "settles"
        if widening[0] > 1.25 * widening[1] and top.r < 1e3 * terrain.resolution(top.x):
            is_sharp = (widening[:-1] > 1.25 * widening[1:]).all() and top.r < 1e-3 * terrain.narrow
            jump = "diverges" if is_sharp else "unclear"
        return cls(survey.radii, outward, steepest, tails, curvature, jump)


def _course(values: Array, growth: float, ceiling: float) -> Course:
    """Whether values still grow at the last radius, or at the one where they outgrow floating point."""
    values = values[~np.isnan(values)]
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios = values[1:] / values[:-1]
    if len(values) < 2 or values[-1] == np.inf:
        return "unclear" if len(values) < 2 else "diverges"
    run = 3 if len(ratios) > 3 and ceiling > 1e5 else 2
    for end in range(run, len(ratios) + 1):
        is_last = end == len(ratios) or values[end] > ceiling * values[: end + 1].min()
        if is_last and (ratios[end - run : end] > growth).all():
            return "diverges"
    return "settles" if ratios[-1] < 1.01 else "unclear"
