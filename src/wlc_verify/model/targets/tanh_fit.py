"""The least M for which the tanh profile f_M allows a given rise of the score."""

import numpy as np

from wlc_verify.model.values import Array


def tanh_profile(M: float, r: Array) -> Array:
    """f_M(r)."""
    return 2 * M**0.5 * np.tanh(M**0.5 * r / 2)  # type: ignore[no-any-return]


def least_M(rise: Array | float, distance: Array | float) -> Array:
    """Solve f_M(distance) = rise > 0, which is z tanh z = rise · distance/4 with z = √M · distance/2."""
    level = np.maximum(rise * distance / 4, 1e-300)
    z = np.sqrt(level) * np.sqrt(np.hypot(1, level))  # right at both extremes, and within 10% between them
    for _ in range(4):
        tanh = np.tanh(z)
        z = z - (z * tanh - level) / (tanh + z * (1 - tanh * tanh))
    return (2 * z / distance) ** 2  # type: ignore[no-any-return]
