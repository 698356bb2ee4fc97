import copy
import json
import shlex
from pathlib import Path

import diffusers
import pytest
import torch
from adapters import patched
from click.testing import CliRunner
from common import ROOT, python_of

import wlc_verify as wlc
from wlc_verify.cli import cli

SD = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
FLOW = {"use_flow_sigmas": True, "prediction_type": "flow_prediction", "flow_shift": 3.0}
TRAILING = {"timestep_spacing": "trailing", "clip_sample": False}


def failures(scheduler, **claim):
    result = wlc.check_sampler(wlc.adapters.diffusers(scheduler), **claim)
    assert result.verdict in ("holds", "violated"), result.story()
    return {found["check"]: found for found in result.counterexamples}


def bare_loop(scheduler, count):
    scheduler.set_timesteps(count)
    x = torch.ones(1, 1)
    for timestep in scheduler.timesteps:
        x = scheduler.step(x / 2, timestep, x).prev_sample
    return x


def steps(found):
    return found["case"]["sampler"]["steps"]


@pytest.mark.parametrize(
    ("name", "options", "order"),
    [
        ("EulerDiscrete", {}, 1),
        ("HeunDiscrete", {}, 2),
        ("KDPM2Discrete", {}, 2),
        ("LMSDiscrete", {}, 4),
        ("DPMSolverMultistep", {"solver_order": 1}, 1),
        ("DPMSolverSinglestep", {}, 2),
        ("EDMEuler", {}, 1),
        ("FlowMatchEulerDiscrete", {}, 1),
        ("FlowMatchHeunDiscrete", {}, 2),
    ],
)
def test_a_default_configuration_holds_at_its_order(name, options, order):
    result = wlc.check_sampler(getattr(diffusers, f"{name}Scheduler")(**options), order=order)
    assert result.verdict == "holds", result.story()
    assert result.observed_order == pytest.approx(order, abs=0.3)


@pytest.mark.parametrize(("name", "order"), [("DEIS", 2), ("DPMSolver", 2), ("UniPC", 3)])
def test_a_multistep_default_fails_only_where_its_grid_repeats_a_timestep(name, order):
    cls = getattr(diffusers, f"{name}MultistepScheduler")
    assert {check: steps(found) for check, found in failures(cls(), order=order).items()} == {"finite": 1000}
    assert not failures(patched.without_repeats(cls)(), order=order)
    assert bare_loop(cls(), 1000).isnan().all()


def test_ddim_makes_62_timesteps_of_61():
    assert steps(failures(diffusers.DDIMScheduler(**TRAILING, **SD))["step_counts"]) == 61


def test_ddim_strides_past_its_grid():
    found = failures(diffusers.DDIMScheduler(**TRAILING))
    assert "convergence" in found
    assert "501" in found["step_counts"]["message"]
    assert not failures(patched.DDIMOnItsGrid(**TRAILING), order=1, scheme="ddim")


def test_pndm_converts_v_too_late():
    claim, v = {"order": 2, "max_steps": 200}, {"prediction_type": "v_prediction"}
    assert {"order", "predictions"} <= failures(diffusers.PNDMScheduler(**v), **claim).keys()
    assert not failures(patched.PNDMConvertingFirst(**v), **claim)


@pytest.mark.parametrize(
    ("control", "options", "claim", "check"),
    [
        (patched.DPMWithWholeSecondDerivative, {"solver_order": 3}, {"order": 3, "max_steps": 200}, "order"),
        (patched.DPMWithNTimesteps, {"timestep_spacing": "trailing"}, {"max_steps": 70}, "step_counts"),
        (patched.DEISInDoublePrecision, {"solver_order": 3}, {"order": 3, "max_steps": 400}, "convergence"),
        (patched.DEISWithALastStep, {"use_karras_sigmas": True}, {"max_steps": 50}, "last_step"),
        (
            patched.EulerTellingItsLevels,
            {"interpolation_type": "log_linear"},
            {"max_steps": 50},
            "convergence",
        ),
        (patched.UniPCWithAFiniteLastStep, {"solver_type": "bh1"}, {"max_steps": 50}, "finite"),
        (patched.EulerFromTheTop, {"timestep_spacing": "leading"}, {"max_steps": 50}, "start"),
    ],
)
def test_a_failure_goes_when_its_cause_is_patched(control, options, claim, check):
    assert check in failures(control.__base__(**options), **claim)
    assert not failures(control(**options), **claim)


@pytest.mark.parametrize(
    ("name", "options", "count", "mend"),
    [
        ("DPMSolverMultistep", FLOW, 555, patched.from_the_first_index),
        ("UniPCMultistep", FLOW, 334, patched.from_the_first_index),
        ("DDIM", {"steps_offset": 1}, 1000, patched.without_repeats),
        ("FlowMatchEulerDiscrete", {"shift_terminal": 0.1}, 1, None),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_crash_needs_none_of_our_code(name, options, count, mend):
    cls = getattr(diffusers, f"{name}Scheduler")
    with pytest.raises((IndexError, AssertionError)):
        bare_loop(cls(**options), count)
    assert mend is None or bare_loop(mend(cls)(**options), count).isfinite().all()


class Unscaled(diffusers.EulerDiscreteScheduler):
    init_noise_sigma = 1.0


class Idle(diffusers.HeunDiscreteScheduler):
    def set_timesteps(self, *arguments):
        super().set_timesteps(*arguments)
        self.sigmas[-1] = self.sigmas[-2]


class Remembering(diffusers.PNDMScheduler):
    def set_timesteps(self, num_inference_steps):
        history = self.ets, self.counter
        super().set_timesteps(num_inference_steps)
        self.ets, self.counter = history


class Eager(diffusers.FlowMatchEulerDiscreteScheduler):
    def step(self, model_output, timestep, sample):
        return super().step(1.01 * model_output, timestep, sample)


@pytest.mark.parametrize(
    ("mutant", "check"),
    [(Unscaled, "start"), (Idle, "last_step"), (Remembering, "repeatable"), (Eager, "convergence")],
)
def test_a_mutant_is_caught(mutant, check):
    assert check in failures(mutant())


def test_the_users_scheduler_and_random_state_are_left_alone():
    scheduler = diffusers.DPMSolverSinglestepScheduler()  # its set_timesteps rewrites its configuration
    config, timesteps, state = (
        copy.deepcopy(scheduler.config),
        scheduler.timesteps.clone(),
        torch.get_rng_state(),
    )
    wlc.check_sampler(scheduler, max_steps=50).assert_ok()
    with pytest.raises(wlc.BadInput, match="stochastic"):
        wlc.check_sampler(diffusers.EulerAncestralDiscreteScheduler())
    assert scheduler.config == config
    assert torch.equal(scheduler.timesteps, timesteps)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("name", ["DDPM", "LCM", "SASolver", "DDIMInverse", "IPNDM", "RePaint"])
def test_a_stochastic_or_unsupported_scheduler_is_refused(name):
    with pytest.raises(wlc.BadInput, match=r"stochastic|not supported"):
        wlc.check_sampler(getattr(diffusers, f"{name}Scheduler")())


def run(*words):
    outcome = CliRunner().invoke(cli, [*words, "--json"])
    return outcome.exit_code, json.loads(outcome.stdout)


def test_a_published_file_may_hold_old_keys_and_those_of_other_classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stray = {"clip_sample": True, "skip_prk_steps": True, "set_alpha_to_one": False, "predict_epsilon": True}
    config = {"_class_name": "EulerDiscreteScheduler", "_diffusers_version": "0.8.0", "trained_betas": None}
    Path("scheduler_config.json").write_text(json.dumps(config | SD | stray), encoding="utf-8-sig")
    status, record = run("check-sampler", "scheduler_config.json", "--order", "1", "--scheme", "ddim")
    assert (status, record["sampler"]["notes"]) == (0, [])
    assert record["versions"]["diffusers"] == diffusers.__version__


@pytest.mark.parametrize("name", ["UNet2DModel", "EulerScheduler", None])
def test_a_file_of_no_scheduler_is_bad_input(name, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"_class_name": name}))
    with pytest.raises(wlc.BadInput, match="_class_name"):
        wlc.check_sampler(tmp_path / "config.json")


def test_an_objects_counterexample_replays_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = failures(diffusers.DDIMScheduler(**TRAILING, **SD), max_steps=70, save="saved")["step_counts"]
    words = shlex.split(found["replay"])[1:]
    for replay in (words, ["check", words[-1]]):
        status, record = run(*replay)
        assert status == 1
        assert found["message"].startswith(record["checks"][0]["message"])


def test_the_docs_example_runs():
    names = {}
    exec(python_of(ROOT / "docs" / "diffusers.md"), names)  # its own lines assert the verdicts
    assert "scheduler" in names
