"""Exact optimal transport between two clouds of equal size."""

import numpy as np
from scipy.spatial.distance import cdist

from wlc_verify.model.values import Array

_CERTIFICATE_ROUNDS = 24


def transport_costs(first: Array, second: Array) -> Array:
    """The squared distance that each column of `first` travels under an optimal plan onto `second`."""
    # Moving or scaling a cloud changes no plan's rank. Matching them brings the costs near 1, which POT
    # needs, and removes the shift and the stretch that most of a sampler's error consists of.
    x, y = _standardised(first), _standardised(second)
    cost = cdist(x.T, y.T, "sqeuclidean")
    partners = second if _pairing_is_optimal(cost) else second[:, _solve(cost)]
    return ((first - partners) ** 2).sum(axis=0)  # type: ignore[no-any-return]


def _standardised(cloud: Array) -> Array:
    centred = cloud - cloud.mean(axis=1, keepdims=True)
    return centred / (np.sqrt(np.vdot(centred, centred) / cloud.shape[1]) or 1.0)  # type: ignore[no-any-return]


def _pairing_is_optimal(cost: Array) -> bool:
    """Look for dual prices under which no point prefers another's partner (Bellman–Ford)."""
    regret = cost - cost.diagonal()[:, None]
    prices = regret.min(axis=0)
    changed = np.flatnonzero(prices < 0)
    for _ in range(_CERTIFICATE_ROUNDS):
        if not len(changed):
            return True
        offers = (regret[changed] + prices[changed, None]).min(axis=0)
        changed = np.flatnonzero(offers < prices - 1e-15)
        prices[changed] = offers[changed]
    return False


def _solve(cost: Array) -> np.ndarray:
    import ot  # takes a second or more, and most cases never come here

    ones = np.ones(len(cost))
    plan, log = ot.emd(ones, ones, cost / cost.max(), numItermax=10**7, log=True, center_dual=False)
    if log["result_code"] != 1:
        raise RuntimeError(f"POT found no optimal plan: {log['warning']}")
    return plan.argmax(axis=1)  # type: ignore[no-any-return]
