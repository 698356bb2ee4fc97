"""What the theory says of the exact flow and of the bound as a whole."""

from dataclasses import replace

import numpy as np
import pytest
from densities import log_density
from every_family import for_every_family
from scipy.integrate import solve_ivp
from scipy.stats import ortho_group, qmc

from wlc_verify.flow.exact import exact_samples
from wlc_verify.model.case_files import load_case
from wlc_verify.theory.bounds import promise


def flow(target, schedule, x, T):
    """The probability flow ODE as the textbooks write it, from T down to 0."""

    def velocity(t, flat):
        score = target.score(flat.reshape(x.shape), schedule.scale(t), schedule.sigma(t))
        return -schedule.f(t) * flat - schedule.g2(t) / 2 * score.ravel()

    solved = solve_ivp(velocity, (T, 0), x.ravel(), method="DOP853", rtol=1e-8, atol=1e-9 * target.spread)
    return solved.y[:, -1].reshape(x.shape)


def bounds(target, schedule, T=None, score_error=0.01):
    """Every built-in bound that applies, by name."""
    sampler = {"T": float(T or schedule.time_at(50 / target.constants.alpha0)), "steps": 30}
    error = {"kind": "shift", "size": score_error}
    case = load_case({"target": target, "schedule": schedule, "sampler": sampler, "score_error": error})
    return promise(case).bounds


def turned(target):
    """The same law, rotated or reflected about the origin."""
    turn = ortho_group.rvs(target.dim, random_state=0) if target.dim > 1 else -np.eye(1)
    match target.kind:
        case "mixture":
            covariance = np.array(target.covariance)
            covariance = covariance if covariance.ndim == 2 else covariance * np.eye(target.dim)
            return replace(target, means=target.means @ turn.T, covariance=turn @ covariance @ turn.T)
        case "product":
            return replace(target, rotation=turn @ (target.rotation or np.eye(target.dim)))
        case "uniform":
            return replace(target, low=-target.high, high=-target.low)
        case "ripple":
            return replace(target, centre=-target.centre)
    return replace(target, means=-np.array(target.means))


@for_every_family(8, dims=(1, 4), separation=(0, 6))
def test_the_exact_flow_carries_p_T_to_p_0(target, schedule):
    """By the change of variables p_0(Φ(x)) |det ∇Φ(x)| = p_T(x), with densities that use no score."""
    T, dim = schedule.time_at(5 * target.variance), target.dim
    scale, sigma = schedule.scale(T), schedule.sigma(T)
    x = scale * target.mean + sigma * np.random.default_rng(0).standard_normal((6, dim))
    offsets = 1e-5 * sigma * np.concatenate([np.zeros((1, dim)), np.eye(dim), -np.eye(dim)])
    ends = flow(target, schedule, (x[:, None] + offsets).reshape(-1, dim), T).reshape(6, -1, dim)
    jacobians = (ends[:, 1 : 1 + dim] - ends[:, 1 + dim :]) / (2e-5 * sigma)
    carried = log_density(target, ends[:, 0]) + np.linalg.slogdet(jacobians)[1]
    assert carried == pytest.approx(log_density(target, x, scale, sigma), abs=1e-4)


@for_every_family(8, dims=(1, 4), separation=(0, 6))
def test_the_continuous_flow_alone_stays_within_E0(target, schedule):
    normal = qmc.MultivariateNormalQMC(np.zeros(target.dim), seed=0).random(128)
    normal -= normal.mean(axis=0)
    # With exact second moments, since a Gaussian far from the origin all but attains E0.
    normal = np.linalg.qr(normal)[0] * np.sqrt(len(normal))
    exact = target.from_own(exact_samples(target, target.to_own(normal.T), 1e-7)[0]).T
    for noise_to_signal in (1, 100):
        T = schedule.time_at(noise_to_signal / target.constants.alpha0)
        gaps = flow(target, schedule, schedule.sigma(T) * normal, T) - exact
        distance = np.linalg.norm(gaps) / np.sqrt(len(normal))
        assert distance <= min(terms.E0 for terms in bounds(target, schedule, T).values())


@for_every_family(12)
def test_the_bound_is_unchanged_by_rotation(target, schedule):
    after = bounds(turned(target), schedule)
    rounding = 1e-7 * target.spread  # N takes the root of a difference that may be all rounding
    for name, terms in bounds(target, schedule).items():
        # Where a Gaussian's variances repeat, its factors are a matter of choice.
        if name != "factored" or target.kind != "mixture":
            assert after[name].to_dict() == pytest.approx(terms.to_dict(), rel=1e-3, abs=rounding)


@for_every_family(8)
def test_the_bound_rises_with_the_score_error(target, schedule):
    by_size = [bounds(target, schedule, score_error=size).values() for size in (0, 0.01, 0.03)]
    for exact, small, large in zip(*by_size, strict=True):
        assert exact.E2 == 0 < small.E2
        assert pytest.approx(3) == large.E2 / small.E2
        assert exact.total < small.total < large.total
