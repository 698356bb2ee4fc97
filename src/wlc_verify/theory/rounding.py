"""How far floating point can move a sampler's law."""

import numpy as np

from wlc_verify.model.case import Case
from wlc_verify.model.values import EPS, Array
from wlc_verify.theory.regularity import amplification, times, weak_log_concavity

_OPERATIONS = 4  # roundings that one step commits


@np.errstate(all="ignore")
def rounding_error(case: Case, sizes: Array, eps: float = EPS) -> float:
    """In W2, given the sizes ‖Z_0‖ … ‖Z_K‖ of the iterates and the sampler's precision."""
    target, before = case.target, case.grid.levels.at(slice(None, -1))
    constants, (rho, w) = target.constants, case.coefficients
    alpha, M = weak_log_concavity(constants, before)
    Lambda = 1 / (before.scale**2 / constants.U0 + before.noise)
    reach = float(np.linalg.norm(target.own_mean)) + target.spread
    # ρ and w are exponentials, whose relative error grows with their logarithm.
    weight = rho * (1 + np.log(rho) / 4)
    # The last term is the score's own error: it is taken about a rounded mean, with a rounded weight.
    scale_of_step = (weight + 1) * sizes[:-1] + sizes[1:] + rho * Lambda * np.abs(w) * before.scale * reach
    committed = _OPERATIONS * eps * scale_of_step

    def carried(kappa: Array) -> float:
        stretch = np.maximum(np.abs(rho - w * kappa), np.abs(rho - w * Lambda)) + eps * rho
        return float(times(amplification(stretch), committed).sum()) + _OPERATIONS * eps * reach

    # The worst case stretches every point as if it lay between two modes. Only about within·√U0 of the
    # mass is near enough to change modes, and it moves by no more than the diameter.
    within = carried(alpha)
    if constants.M0 == 0:
        return within
    return min(carried(alpha - M), within + target.diameter * float(np.sqrt(within * np.sqrt(constants.U0))))


def expected_rounding(case: Case) -> float:
    """`rounding_error` before any run, for iterates as large as the exact flow's."""
    target, levels = case.target, case.grid.levels
    reach = float(np.linalg.norm(target.own_mean)) + target.spread
    return rounding_error(case, reach * levels.scale + np.sqrt(target.dim * levels.noise))
