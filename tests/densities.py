"""Densities of the built-in targets, from their definitions and by plain quadrature."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(400)


def log_density(target, x, scale=1.0, sigma=0.0):
    """Of scale·X_0 + sigma·ξ at the points x[n, d]."""
    if target.kind == "product":
        own = x if target.rotation is None else x @ np.array(target.rotation)
        return sum(log_density(f, own[:, [j]], scale, sigma) for j, f in enumerate(target.factors))
    if target.kind == "ripple":
        return _ripple(target, x, scale, sigma)
    if target.kind == "uniform":
        means = (target.low + target.high + (target.high - target.low) * _NODES) / 2
        deviation = np.hypot(scale * target.bandwidth, sigma)
        return logsumexp(norm.logpdf(x, scale * means, deviation), b=_WEIGHTS / 2, axis=1)
    weights = np.array(target.weights or [1] * len(target.means))
    if target.kind == "unequal-mixture":
        deviations = np.sqrt(scale**2 * np.array(target.variances) + sigma**2)
        parts = norm.logpdf(x, scale * np.array(target.means), deviations).T
    else:
        covariance, eye = np.array(target.covariance), np.eye(x.shape[1])
        covariance = scale**2 * (covariance if covariance.ndim == 2 else covariance * eye) + sigma**2 * eye
        parts = [multivariate_normal(scale * np.array(m), covariance).logpdf(x) for m in target.means]
    return logsumexp(np.reshape(parts, (len(weights), -1)).T, b=weights / weights.sum(), axis=1)


def _ripple(target, x, scale, sigma):
    normal = np.linspace(-12, 12, 2401)

    def log_mean_ripple(centre, deviation):
        ripple = target.epsilon * np.cos(target.omega * (centre + deviation * normal))
        return logsumexp(ripple + norm.logpdf(normal), b=normal[1] - normal[0], axis=-1)

    # Bayes' rule: the Gaussian part's marginal, times the ripple's mean under its posterior.
    prior, y = 1 / target.alpha, x - scale * target.centre
    marginal = scale**2 * prior + sigma**2
    posterior = log_mean_ripple(scale * prior * y / marginal, sigma * np.sqrt(prior / marginal))
    return norm.logpdf(y[:, 0], 0, np.sqrt(marginal)) + posterior - log_mean_ripple(0, np.sqrt(prior))
