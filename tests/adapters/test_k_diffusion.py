"""Samplers written for torch, in k-diffusion's calling convention."""

import pytest
import torch

import wlc_verify as wlc


@torch.no_grad()
def sample_heun(model, x, sigmas, extra_args=None, callback=None, disable=None, churn=0.0, weight=0.5):
    ones = x.new_ones([x.shape[0]])
    for i in range(len(sigmas) - 1):
        x = x + churn * torch.randn_like(x)
        slope = (x - model(x, sigmas[i] * ones, **(extra_args or {}))) / sigmas[i]
        width = sigmas[i + 1] - sigmas[i]
        if sigmas[i + 1] > 0:
            guess = x + width * slope
            slope = slope.lerp((guess - model(guess, sigmas[i + 1] * ones)) / sigmas[i + 1], weight)
        x = x + width * slope
    return x


def sample_images(model, x, sigmas):
    x, sigmas = x.float(), sigmas.float()
    for i in range(len(sigmas) - 1):
        sigma = sigmas[i].expand(len(x))
        x += (sigmas[i + 1] - sigmas[i]) * (x - model(x, sigma)) / sigma[:, None, None, None]
    return x


def test_heun_holds_at_order_2():
    result = wlc.check_sampler(wlc.adapters.k_diffusion(sample_heun, extra_args={"cond": 1}), order=2)
    assert result.verdict == "holds"


def test_a_wrong_weight_costs_an_order():
    result = wlc.check_sampler(wlc.adapters.k_diffusion(sample_heun, weight=0.45), order=2, max_steps=50)
    assert [found["check"] for found in result.counterexamples] == ["order"]


def test_a_sampler_of_images_in_single_precision_matches_its_scheme():
    assert wlc.check_sampler(sample_images, style="k-diffusion", order=1, scheme="euler").verdict == "holds"


def test_churn_is_refused():
    with pytest.raises(wlc.BadInput, match="stochastic"):
        wlc.check_sampler(wlc.adapters.k_diffusion(sample_heun, churn=0.01))
