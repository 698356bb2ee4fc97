"""What the theory says of p_t along the forward process, held against the families' exact scores."""

import numpy as np
import pytest
from every_family import for_every_family

from wlc_verify.model.schedules import OU
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.theory.regularity import Envelope, regime_shift, weak_log_concavity

NOISE_TO_SIGNAL = np.array([0, 0.003, 0.03, 0.2, 0.6, 2, 10, 300])  # in units of 1/α0
ALONG = np.sinh(np.linspace(-4, 4, 81)) / 2


def levels_of(target, schedule):
    return schedule.levels(schedule.time_at(NOISE_TO_SIGNAL / target.constants.alpha0))


def lines(target, level):
    """Points [line, place, d] along the tight lines and two random ones, carried to a noise level."""
    centres, directions = target.tight_lines()
    places, turns = np.random.default_rng(0).standard_normal((2, 2, target.dim))
    centres = np.concatenate([centres, target.own_mean + places * target.spread])
    directions = np.concatenate([directions, turns / np.linalg.norm(turns, axis=1, keepdims=True)])
    centres, directions = target.from_own(centres.T).T, target.from_own(directions.T).T
    width = np.sqrt(level.scale**2 / target.constants.alpha0 + level.noise)
    return level.scale * centres[:, None] + width * ALONG[:, None] * directions[:, None], directions, width


def score(target, level, x):
    return target.score(x.reshape(-1, target.dim), level.scale, np.sqrt(level.noise)).reshape(x.shape)


def share_of_tanh_bound(target, level):
    """The most that ⟨s(x) − s(y), e⟩ + α(t) r reaches of f_M(t)(r), over pairs along lines."""
    x, directions, width = lines(target, level)
    alpha, M = weak_log_concavity(target.constants, level)
    excess = np.einsum("lpd,ld->lp", score(target, level, x), directions) + alpha * width * ALONG
    first, second = np.triu_indices(len(ALONG), 1)
    r = width * (ALONG[second] - ALONG[first])
    allowed = 2 * np.sqrt(M) * np.tanh(np.sqrt(M) * r / 2)
    return ((excess[:, second] - excess[:, first]) / (allowed + 1e-9 / width)).max()


def curvatures(target, level):
    """The eigenvalues of −∇²log p_t by central differences, and the error to expect of them."""
    x, _, width = lines(target, level)
    step = 1e-5 * width * np.eye(target.dim)
    x = x[:, ::2].reshape(-1, 1, target.dim)
    hessians = (score(target, level, x - step) - score(target, level, x + step)) / (2e-5 * width)
    return np.linalg.eigvalsh(hessians), 1e-6 / width**2


@for_every_family(20)
def test_the_tanh_inequality_holds_at_every_time(target, schedule):
    levels = levels_of(target, schedule)
    for k in range(len(NOISE_TO_SIGNAL)):
        assert share_of_tanh_bound(target, levels.at(k)) <= 1


@for_every_family(15)
def test_the_hessian_stays_in_its_range(target, schedule):
    levels, constants = levels_of(target, schedule), target.constants
    for k in range(len(NOISE_TO_SIGNAL)):
        level = levels.at(k)
        alpha, M = weak_log_concavity(constants, level)
        envelope = Envelope.of(target.dim, alpha - M, constants.U0, target.variance, level, 0.0)
        found, error = curvatures(target, level)
        assert envelope.kappa - error <= found.min()
        assert found.max() <= envelope.Lambda + error
        assert k > 0 or np.abs(found).max() <= constants.L0 + error


@for_every_family(15, separation=(1.05, 20))
def test_p_t_is_log_concave_after_the_regime_shift(target, schedule):
    for later in (1.001, 1.5, 10):
        level = schedule.levels(schedule.time_at(later * regime_shift(target.constants)))
        assert curvatures(target, level)[0].min() > 0


def test_two_equal_modes_attain_the_profile_and_the_regime_shift():
    target, schedule = Mixture(means=[[-1.5], [1.5]], covariance=0.8), OU()
    levels = levels_of(target, schedule)
    for k in range(len(NOISE_TO_SIGNAL)):
        assert share_of_tanh_bound(target, levels.at(k)) == pytest.approx(1, abs=1e-5)
    just_before = schedule.levels(schedule.time_at(0.999 * regime_shift(target.constants)))
    assert curvatures(target, just_before)[0].min() < 0


@for_every_family(20)
def test_A_and_B_dominate_finite_differences(target, schedule):
    for t in schedule.time_at(np.maximum(NOISE_TO_SIGNAL, 1e-4) / target.constants.alpha0):
        h = 1e-4 * min(t, 1 / schedule.g2(t) if schedule.preserves_variance else t)
        levels = schedule.levels(np.array([t - h, t, t + h]))
        A, B, B_centred = (rate[1] for rate in target.time_rates(levels))
        x, _, width = lines(target, levels.at(1))
        x = np.concatenate([x, x - levels.scale[1] * target.mean, 30 * x])
        size = np.linalg.norm(x, axis=2)
        rounding = 1e-13 * target.constants.L0 / target.constants.alpha0 * (size / width + 20) / width / h
        for origin, offset_rate in ((0 * target.mean, B), (target.mean, B_centred)):
            before, after = (score(target, levels.at(k), x + levels.scale[k] * origin) for k in (0, 2))
            found = np.linalg.norm(after - before, axis=2) / (2 * h)
            assert (found <= (A * size + offset_rate) * (1 + 1e-6) + rounding).all()
