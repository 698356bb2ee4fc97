"""From a survey of a score, and any constants claimed for it, to verdicts on Assumption 1."""

import math
from typing import NamedTuple

import numpy as np

from wlc_verify.checks.verdicts import told_apart
from wlc_verify.model.curvature import fitting
from wlc_verify.model.curvature.fitting import Trend, allowed_alpha, needed_M
from wlc_verify.model.curvature.pairs import Pairs
from wlc_verify.model.curvature.survey import Survey
from wlc_verify.model.targets.tanh_fit import tanh_profile
from wlc_verify.model.values import Array
from wlc_verify.results import Check, Record

CONCAVITY, SMOOTHNESS = "weak_log_concavity", "smoothness"
_RISE, _SLOPE = "⟨s(x) − s(y), x − y⟩/r²", "|s(x) − s(y)|/r"


class Finding(NamedTuple):
    """A check, the constants that it claimed or fitted (NaN where none exists), and why it fails."""

    check: Check
    constants: dict[str, float]
    reasons: tuple[str, ...] = ()


class Flaw(NamedTuple):
    """What puts a score outside the class, whatever the constants."""

    reason: str
    message: str
    pair: Pairs


def judge_smoothness(survey: Survey, trend: Trend, claimed: float | None) -> Finding:
    pairs, flaw = survey.pairs, _curvature_flaw(trend)
    steepest = float(pairs.least_slope.max())
    L0 = claimed or (math.nan if flaw else fitting.rounded_up(max(steepest, 0)))
    broken = _witness(survey, pairs.least_slope - L0, pairs.slope_slack)
    if broken is not None or flaw:
        said = "" if broken is None else f"{_SLOPE} reaches {_apart(float(broken.slope), L0, 'L₀')}"
        return _violation(SMOOTHNESS, {"L0": L0}, said, broken, flaw, L0)
    doubt = _hole(survey)
    if trend.curvature == "unclear":
        doubt = doubt or f"L₀ had not settled at the largest radius searched, {trend.radius[-1]:.3g}"
    if trend.jump == "unclear":
        doubt = doubt or "the steepest feature is too narrow for the score's precision"
    message = f"{_SLOPE} reaches {steepest:.6g} where L₀ = {L0:.6g}"
    return _pass(SMOOTHNESS, {"L0": L0}, message, L0 - steepest, doubt)


def judge_concavity(
    survey: Survey, trend: Trend, alpha0: float | None, M0: float | None, polish: bool = True
) -> Finding:
    """Without `polish` both constants are claimed, and the survey is left as it is."""
    flaw = concavity_flaw(survey, trend)
    alpha, M = math.nan if alpha0 is None else alpha0, math.nan if M0 is None else M0
    if polish and not flaw:
        alpha, M, flaw = _fit(survey, trend, alpha0, M0)
    constants, pairs = {"alpha0": alpha, "M0": M}, survey.pairs
    allowed = tanh_profile(M, pairs.r) / pairs.r - alpha
    room = pairs.most_convexity + allowed
    broken = _witness(survey, -room, pairs.convexity_slack)
    if broken is not None:
        limit = float(tanh_profile(M, broken.r) / broken.r - alpha)
        said = f"{_RISE} reaches {_apart(-float(broken.convexity), limit, 'f_M(r)/r − α₀')}"
        return _violation(CONCAVITY, constants, f"{said}, at r = {broken.r:.4g}", broken, flaw, limit)
    if flaw:
        return _violation(CONCAVITY, constants, "", None, flaw, math.nan)
    doubt, far = _hole(survey), fitting.far_pairs(survey)
    if trend.tails == "unclear" or not alpha > 0:
        doubt = doubt or f"α₀ had not settled at the largest radius searched, {trend.radius[-1]:.3g}"
    if (far.convexity_slack > 0.005 * np.abs(far.convexity)).all():
        doubt = doubt or "rounding hides the curvature of the softest direction"
    at = int(np.argmin(np.nan_to_num(room)))
    message = f"{_RISE} reaches {-pairs.convexity[at]:.6g} where f_M(r)/r − α₀ = {allowed[at]:.6g}"
    return _pass(CONCAVITY, constants, message, float(room.min()), doubt)


def top_alpha(survey: Survey, trend: Trend) -> float:
    """Where the frontier ends. Tails that stiffen for ever allow any α₀, so there it is cut short."""
    alpha = fitting.greatest_alpha(survey)
    return min(alpha, 10 / survey.terrain.narrow**2) if trend.curvature == "diverges" else alpha


def concavity_flaw(survey: Survey, trend: Trend) -> Flaw | None:
    if trend.tails == "diverges":
        fall = _course(trend.radius, trend.outward.convexity)
        message = f"the tails are too heavy for any α₀ > 0: the best α₀ falls towards 0, {fall}"
        return Flaw("heavy_tails", message, trend.outward.at(np.isfinite(trend.outward.convexity)).at(-1))
    pairs, far = survey.pairs, fitting.far_pairs(survey)
    lowest = pairs.at(int(pairs.most_convexity.argmin()))
    if (flaw := _curvature_flaw(trend)) and -lowest.most_convexity > 0.01 * pairs.least_slope.max():
        return Flaw(flaw.reason, "no M₀ is enough, as the score rises without limit on its slope", lowest)
    if survey.extent.is_complete and (far.most_convexity <= 0).all():
        message = f"no α₀ > 0 exists: −log p is not convex even between points {far.r[-1]:.3g} apart"
        return Flaw(flaw.reason if flaw else "never_convex", message, far.at(-1))
    return None


def _fit(
    survey: Survey, trend: Trend, alpha: float | None, M: float | None
) -> tuple[float, float, Flaw | None]:
    """The claimed constants, with the best value for each that is missing."""
    if alpha is None and M is not None:
        fitting.polish(survey, lambda pairs: -allowed_alpha(pairs, M))
        alphas = allowed_alpha(survey.pairs, M)
        if alphas.min() > 0:
            return fitting.rounded_down(alphas.min() * (1 - 1e-15)), M, None
        message = f"no α₀ > 0 goes with M₀ = {M:.6g}: the most that the score allows is {alphas.min():.6g}"
        return math.nan, M, Flaw("false_claim", message, survey.pairs.at(int(alphas.argmin())))
    top = top_alpha(survey, trend)
    if alpha is None and not top > 0:
        return math.nan, math.nan, None
    best = fitting.cheapest_alpha(survey.pairs, top) if trend.curvature == "diverges" and top > 0 else top
    chosen = alpha or fitting.rounded_alpha(best)
    fitting.polish(survey, lambda pairs: needed_M(pairs, chosen))
    far = fitting.far_pairs(survey)
    surely_above = top * (1 + 1e-7) + fitting.shortfall(survey, top) / far.r.max()
    if alpha and trend.curvature != "diverges" and alpha > surely_above:
        message = f"no M₀ goes with α₀ = {alpha:.9g}: the tails allow α₀ = {top:.9g} at most"
        flaw = Flaw("false_claim", message, far.at(int(far.most_convexity.argmin())))
        return chosen, math.nan if M is None else M, flaw
    if M is not None:
        return chosen, M, None
    least = float(needed_M(survey.pairs, chosen).max())
    return chosen, fitting.rounded_up(least * (1 + 1e-12)), None


def _curvature_flaw(trend: Trend) -> Flaw | None:
    steepest = trend.steepest.at(-1)
    if trend.curvature == "diverges":
        rise = _course(trend.radius, trend.steepest.slope)
        message = f"the log-Hessian is unbounded, so no L₀ exists: the least L₀ grows, {rise}"
        return Flaw("unbounded_curvature", message, steepest)
    if trend.jump == "diverges":
        message = (
            f"the score jumps or has a cusp, so no L₀ exists: its slope grows as two points close in, "
            f"to {steepest.slope:.3g} at r = {steepest.r:.3g}"
        )
        return Flaw("jump", message, steepest)
    return None


def _witness(survey: Survey, excess: Array, slack: Array) -> Pairs | None:
    """Of the pairs that clearly break a claim, the worst of those nearest the bulk."""
    breaking = excess > 0
    if not breaking.any():
        return None
    clear = excess > 10 * slack
    breaking = clear if clear.any() else breaking
    distances = survey.distances()
    near = distances <= 30 * max(distances[breaking].min(), survey.terrain.wide)
    return survey.pairs.at(int(np.where(breaking & near, excess, 0).argmax()))


def _violation(
    name: str, constants: dict[str, float], said: str, broken: Pairs | None, flaw: Flaw | None, allowed: float
) -> Finding:
    pair = flaw.pair if broken is None and flaw else broken
    assert pair is not None
    found = float(pair.slope if name == SMOOTHNESS else -pair.convexity)
    witness: Record = {"check": name, "x": pair.x, "y": pair.y, "r": float(pair.r), "found": found}
    witness |= {"allowed": allowed, "convexity": float(pair.convexity)}
    message = "; ".join(filter(None, [flaw and flaw.message, said]))
    margin = None if broken is None else allowed - found
    return Finding(
        Check(name, "violated", message, margin, witness),
        constants,
        (flaw.reason if flaw else "false_claim",),
    )


def _pass(name: str, constants: dict[str, float], message: str, margin: float, doubt: str | None) -> Finding:
    if doubt:
        return Finding(Check(name, "undecided", doubt, margin), constants, ("not_finite",) * ("NaN" in doubt))
    return Finding(Check(name, "holds", message, margin), constants)


def _hole(survey: Survey) -> str | None:
    if survey.extent.hole is None:
        return None
    place = np.array2string(survey.extent.hole, precision=4, threshold=8, separator=", ")
    return f"the score is NaN or infinite at {place}, and cannot be judged there; use log-densities"


def _course(radius: Array, values: Array) -> str:
    shown = slice(1, 4)
    figures, radii = (", ".join(f"{number:.3g}" for number in row[shown]) for row in (values, radius))
    return f"through {figures} at radii {radii}"


def _apart(found: float, allowed: float, name: str) -> str:
    return f" where {name} = ".join(told_apart(found, allowed))
