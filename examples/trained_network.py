"""Train a small network by denoising score matching, and check the bound on the sampler that uses it.

Run it with `python examples/trained_network.py`.
"""

from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri
from scipy.stats import qmc

import wlc_verify as wlc

MODE, VARIANCE = 0.7, 0.35  # two modes at ±0.7: M0/α0 = 1.4, so the target is not log-concave
T, HIDDEN, DATA = 8.0, 8, 2**16


def network(weights, x, scale):
    """One hidden layer. Under the `ou` schedule the score tends to −x as the signal's scale tends to 0."""
    inner, outer = weights[:-HIDDEN].reshape(3, HIDDEN), weights[-HIDDEN:]
    inputs = np.column_stack(np.broadcast_arrays(scale * x, scale**2, 1.0))
    hidden = np.tanh(inputs @ inner)
    return -x + scale * (hidden @ outer), inputs, hidden


@cache
def trained():
    """The weights that minimise E|s(x_t, t) + ξ/σ|². Training sees the samples and never the true score."""
    # Quasi-random draws, and each noise with its negative, make a small training set go a long way.
    side, spread, time, noise = np.tile(qmc.Sobol(4, seed=0).random(DATA).T, 2)
    data = np.where(side < 0.5, -MODE, MODE) + np.sqrt(VARIANCE) * ndtri(spread)
    t, noise = 0.01 - 0.5 * np.log(time), ndtri(noise) * np.repeat([1, -1], DATA)
    scale, sigma = np.exp(-t), np.sqrt(-np.expm1(-2 * t))
    x = scale * data + sigma * noise

    def loss(weights):
        score, inputs, hidden = network(weights, x, scale)
        miss = score + noise / sigma
        back = 2 * miss * scale / len(x)
        inner = inputs.T @ (back[:, None] * weights[-HIDDEN:] * (1 - hidden**2))
        return np.mean(miss**2 - (noise / sigma) ** 2), np.concatenate([inner.ravel(), back @ hidden])

    start = 0.5 * np.random.default_rng(0).standard_normal(4 * HIDDEN)
    return minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxcor": 40, "maxiter": 400, "ftol": 0}
    ).x


def model(x, t):
    """s_θ(x, t) at the points x[n, 1]."""
    return network(trained(), x[:, 0], np.exp(-t))[0][:, None]


def case(steps, **claim):
    return {
        "target": {"kind": "mixture", "means": [[-MODE], [MODE]], "covariance": VARIANCE},
        "schedule": {"kind": "ou"},
        "sampler": {"T": T, "steps": steps},
        "score_error": model,
        "claim": claim,
    }


if __name__ == "__main__":
    print("With 𝓔 measured along the sampler's iterates:\n")
    measured = wlc.check(case(steps=1000))
    print(measured.story())
    print("\nWith the network claimed to be exact, and so many steps that its error is all that is left:\n")
    print(wlc.check(case(steps=20_000, score_error=0)).story())
    measured.assert_ok()
