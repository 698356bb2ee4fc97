"""Constants for a target that does not state them all."""

import numpy as np

from wlc_verify.model.curvature import fitting
from wlc_verify.model.curvature.survey import Survey
from wlc_verify.model.targets.family import Regularity

_SAFETY = 1.001  # a search finds a little less than the supremum


@np.errstate(all="ignore")
def estimate_regularity(survey: Survey, stated: dict[str, float]) -> Regularity:
    """Outside the class no constants are true; those of the bulk stand in, for the checks to refute."""
    trend, top = fitting.Trend.of(survey), fitting.greatest_alpha(survey)
    in_class = "diverges" not in (trend.tails, trend.curvature, trend.jump) and top > 0
    pairs = survey.pairs
    if not in_class:
        bulk = (survey.distances() <= survey.radii[1]) & (pairs.r > 1e-3 * survey.terrain.narrow)
        pairs, top = pairs.at(bulk) if bulk.any() else pairs, survey.terrain.wide**-2

    alpha = stated.get("alpha0")
    if alpha is None and "M0" in stated and (most := fitting.allowed_alpha(pairs, stated["M0"]).min()) > 0:
        alpha = fitting.rounded_down(most / _SAFETY)
    alpha = alpha or fitting.rounded_alpha(fitting.cheapest_alpha(pairs, top))
    if in_class:
        fitting.polish(survey, lambda pairs: fitting.needed_M(pairs, alpha))
        pairs = (
            survey.pairs
            if alpha <= top * (1 + 1e-6)
            else survey.pairs.at(survey.distances() <= survey.radii[1])
        )
    M = stated.get("M0", fitting.rounded_up(_SAFETY * fitting.needed_M(pairs, alpha).max()))
    L = stated.get("L0", fitting.rounded_up(_SAFETY * max(pairs.least_slope.max(), alpha)))
    U = fitting.rounded_up(_SAFETY * max((pairs.convexity - pairs.convexity_slack).max(), alpha))
    return Regularity(alpha, M, L, min(U, L))
