"""The baseline: the check that one would write first, and random cases to time it on."""

import numpy as np
import ot

import wlc_verify as wlc

POINTS = 1000
SCHEDULES = [
    {"kind": "ou"},
    {"kind": "vp-constant", "b": 1.0},
    {"kind": "vp-linear", "a": 19.9, "b": 0.1},
    {"kind": "vp-polynomial", "a": 2.0, "b": 0.5, "rho": 2.0},
    {"kind": "ve-exponential", "a": 1.0, "b": 1.0},
    {"kind": "ve-polynomial", "a": 1.0, "b": 1.0, "c": 1.0},
    {"kind": "edm"},
]


def random_cases(count, seed):
    """Mixtures of 1 to 8 dimensions, 1 to 4 modes and 1 to 600 steps (log-uniform), not the search's own."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        dim, modes = rng.integers(1, 9), rng.integers(1, 5)
        variances = rng.uniform(0.3, 1.5, dim)
        table = {
            "seed": number,
            "target": {
                "kind": "mixture",
                "weights": rng.uniform(0.2, 1, modes).tolist(),
                "means": (rng.normal(0, 0.8, (modes, dim)) / np.sqrt(dim)).tolist(),
                "covariance": variances.tolist(),
            },
            "schedule": SCHEDULES[rng.integers(len(SCHEDULES))],
            "sampler": {"T": 1.0, "steps": int(601 ** rng.random())},
        }
        table["sampler"]["T"] = float(wlc.load_case(table).schedule.time_at(10 ** rng.uniform(1, 4)))
        table["sampler"]["scheme"] = str(rng.choice(["exponential", "euler", "ddim"]))
        if rng.random() < 0.5:
            table["score_error"] = {"kind": "shift", "size": 10 ** rng.uniform(-4, -1)}
        yield table


def textbook_w2(table):
    """The sampler in plain NumPy on 1,000 points, against 1,000 independent target points."""
    case, rng = wlc.load_case(table), np.random.default_rng(table["seed"])
    means, variances = np.array(table["target"]["means"]), np.array(table["target"]["covariance"])
    weights = np.array(table["target"]["weights"]) / sum(table["target"]["weights"])
    dim, levels = means.shape[1], case.grid.levels
    shift = table.get("score_error", {"size": 0})["size"] / np.sqrt(dim)

    x = np.sqrt(levels.noise[0]) * rng.standard_normal((POINTS, dim))
    for a, noise, rho, w in zip(levels.scale, levels.noise, *case.coefficients, strict=False):
        v = a * a * variances + noise
        gaps = x[:, None, :] - a * means
        logits = np.log(weights) - 0.5 * (gaps**2 / v).sum(axis=2)
        posterior = np.exp(logits - logits.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
        x = rho * x + w * (shift - (posterior[:, :, None] * gaps).sum(axis=1) / v)

    exact = means[rng.choice(len(weights), POINTS, p=weights)] + np.sqrt(variances) * rng.standard_normal(
        x.shape
    )
    uniform = np.full(POINTS, 1 / POINTS)
    return np.sqrt(ot.emd2(uniform, uniform, ot.dist(x, exact), numItermax=10**7))
