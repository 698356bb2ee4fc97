"""A distribution of your own: three Gaussians of unequal widths, in a row in the plane.

Run it with `python examples/own_target.py`.
"""

import numpy as np
from scipy.special import softmax

import wlc_verify as wlc


class Beads:
    dim = 2
    centres, widths = np.array([[-0.5, 0.0], [0.0, 0.0], [0.5, 0.0]]), np.array([0.7, 0.6, 0.7])
    mean = centres.mean(axis=0)
    variance = dim * (widths**2).mean() + centres.var(axis=0).sum()  # the trace of the covariance

    def score(self, x, scale, sigma):
        """∇log of the density of scale·X_0 + sigma·ξ at the points x[n, 2]."""
        variances = (scale * self.widths) ** 2 + sigma**2
        pulls = scale * self.centres - x[:, None]
        logits = -(pulls**2).sum(axis=2) / (2 * variances) - np.log(variances)
        return np.einsum("nm,nmd->nd", softmax(logits, axis=1) / variances, pulls)


target = Beads()

if __name__ == "__main__":
    result = wlc.check({"target": target, "schedule": {"kind": "ou"}, "sampler": {"T": 5.0, "steps": 500}})
    print(result.story())
    result.assert_ok()
