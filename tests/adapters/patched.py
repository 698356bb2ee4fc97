"""diffusers' schedulers with one fault each mended: the controls which show that a failure is theirs."""

from itertools import pairwise

import diffusers
import numpy as np
import torch


class DDIMOnItsGrid(diffusers.DDIMScheduler):
    """Exactly N trailing timesteps, and each step lands on the next."""

    def set_timesteps(self, num_inference_steps, device=None):
        grid = np.linspace(len(self.betas), 0, num_inference_steps + 1).round().astype(int) - 1
        self.timesteps, self.following = torch.from_numpy(grid[:-1]), dict(pairwise(grid.tolist()))
        self.num_inference_steps = 1

    def step(self, model_output, timestep, sample, **options):
        # Their stride is num_train_timesteps // num_inference_steps.
        self.register_to_config(num_train_timesteps=int(timestep) - self.following[int(timestep)])
        return super().step(model_output, timestep, sample, **options)


class PNDMConvertingFirst(diffusers.PNDMScheduler):
    """v becomes ε at its own timestep, before the multistep sum."""

    def step(self, model_output, timestep, sample, return_dict=True):
        prediction = self.config.prediction_type
        if prediction == "v_prediction":
            signal = self.alphas_cumprod[timestep]
            model_output = signal**0.5 * model_output + (1 - signal) ** 0.5 * sample
            self.register_to_config(prediction_type="epsilon")
        stepped = super().step(model_output, timestep, sample, return_dict)
        self.register_to_config(prediction_type=prediction)
        return stepped


def without_repeats(cls):
    """At 1,000 steps the grid has 1,001 points for 1,000 timesteps. One step fewer has no repeat."""

    class Patched(cls):
        def set_timesteps(self, num_inference_steps, device=None):
            super().set_timesteps(min(num_inference_steps, self.config.num_train_timesteps - 1), device)

    return Patched


class DPMWithWholeSecondDerivative(diffusers.DPMSolverMultistepScheduler):
    """The third-order coefficient belongs to h² x0″, and their D2 is half of that."""

    def multistep_dpm_solver_third_order_update(self, outputs, *, sample, noise=None):
        later, here, before, earliest = (
            -self.sigmas[self.step_index + k].double().log() for k in (1, 0, -1, -2)
        )
        h = later - here
        r0, r1 = (here - before) / h, (before - earliest) / h
        D2 = ((outputs[-1] - outputs[-2]) / r0 - (outputs[-2] - outputs[-3]) / r1) / (r0 + r1)
        scale, _ = self._sigma_to_alpha_sigma_t(self.sigmas[self.step_index + 1])
        theirs = super().multistep_dpm_solver_third_order_update(outputs, sample=sample, noise=noise)
        return theirs - scale * ((torch.expm1(-h) + h) / h**2 - 0.5) * D2


class DEISInDoublePrecision(diffusers.DEISMultistepScheduler):
    def set_timesteps(self, num_inference_steps, device=None):
        super().set_timesteps(num_inference_steps, device)
        self.sigmas = self.sigmas.double()


class DEISWithALastStep(diffusers.DEISMultistepScheduler):
    """Its Karras grid repeats σ_min at the end. Here the grid has one more level, and no repeat."""

    def set_timesteps(self, num_inference_steps, device=None):
        super().set_timesteps(num_inference_steps + 1, device)
        self.sigmas, self.timesteps = self.sigmas[:-1], self.timesteps[:-1]


class EulerTellingItsLevels(diffusers.EulerDiscreteScheduler):
    """With log_linear the sigmas leave the timesteps behind. Here the timesteps follow, one for each step."""

    def set_timesteps(self, num_inference_steps, device=None):
        super().set_timesteps(num_inference_steps, device)
        super().set_timesteps(sigmas=[*self.sigmas[:num_inference_steps].tolist(), 0.0])


class EulerFromTheTop(diffusers.EulerDiscreteScheduler):
    """The leading grid, stretched to start at the last timestep."""

    def set_timesteps(self, num_inference_steps, device=None):
        super().set_timesteps(num_inference_steps, device)
        stretched = self.timesteps * (len(self.betas) - 1) / self.timesteps[0].clamp(min=1)
        super().set_timesteps(timesteps=stretched.tolist())


class DPMWithNTimesteps(diffusers.DPMSolverMultistepScheduler):
    """np.arange with a fractional stride makes one timestep too many at some counts."""

    def set_timesteps(self, num_inference_steps, device=None):
        super().set_timesteps(num_inference_steps, device)
        super().set_timesteps(timesteps=self.timesteps[:num_inference_steps].tolist())


class UniPCWithAFiniteLastStep(diffusers.UniPCMultistepScheduler):
    """bh1 multiplies a zero correction by the last step's infinite width. At first order bh2 is the same."""

    def multistep_uni_p_bh_update(self, model_output, *, sample, order):
        solver_type = self.config.solver_type
        self.register_to_config(solver_type="bh2" if order == 1 else solver_type)
        stepped = super().multistep_uni_p_bh_update(model_output, sample=sample, order=order)
        self.register_to_config(solver_type=solver_type)
        return stepped


def from_the_first_index(cls):
    """Where the first timestep repeats, they start at its second copy and run off the grid's end."""

    class Patched(cls):
        def set_timesteps(self, num_inference_steps, device=None):
            super().set_timesteps(num_inference_steps, device)
            self.set_begin_index(0)

    return Patched
