"""diffusers schedulers, run as a pipeline runs them. Only copies of the user's object are touched."""

import copy
import inspect
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wlc_verify.adapters.conventions import (
    PREDICTIONS,
    Convention,
    Flow,
    Preconditioned,
    Table,
    convention_of,
)
from wlc_verify.adapters.scheduler_files import load_scheduler
from wlc_verify.adapters.trial import Level, Model, Run, Subject, Trial
from wlc_verify.errors import BadInput
from wlc_verify.model.values import Array
from wlc_verify.specs import spec_of

_DEFAULT_MU = 1.15  # diffusers' default max_shift
_LEAST_LENGTH = 100
_STEP_ARGUMENTS = ("model_output", "timestep", "sample")


class Announced(NamedTuple):
    """What `set_timesteps` promises, before any step is taken."""

    timesteps: Array
    sigmas: Array  # empty where the scheduler has none


class Scheduler(Subject):
    style = "diffusers"

    def __init__(self, scheduler: Any, name: str, mu: float | None, options: dict[str, Any]) -> None:
        self.name, self.options, self.mu = name, options, mu
        self.original = copy.deepcopy(scheduler)
        # A configuration keeps the keys of other classes too, and those mean nothing here.
        lineage: Any = type(scheduler).__mro__
        taken = {key for cls in lineage for key in inspect.signature(cls.__init__).parameters}
        self.config = {key: entry for key, entry in scheduler.config.items() if key in taken}
        self.length = int(self.config.get("num_train_timesteps", 1000))
        self.rounds = True  # whether the model takes its level from the timestep alone, as a network must
        self._kept: Any = None
        self._timestep_options: dict[str, float] = {}
        if self.config.get("use_dynamic_shifting"):
            self._timestep_options["mu"] = _DEFAULT_MU if mu is None else mu
            self.notes += (f"The shift is dynamic, and was taken at mu = {self._timestep_options['mu']:g}.",)
        if self.clip:
            self.notes += (f"The scheduler clips to ±{self.clip:g}, so the targets were scaled to fit.",)
        self.convention = self._find_convention()
        if self.length < _LEAST_LENGTH and isinstance(self.convention, Table):
            raise self.refusal(f"with under {_LEAST_LENGTH} timesteps its convergence cannot be judged")

    @property
    def clip(self) -> float | None:
        if self.config.get("thresholding"):
            return 1.0
        return float(self.config.get("clip_sample_range", 1.0)) if self.config.get("clip_sample") else None

    @property
    def is_stock(self) -> bool:
        return type(self.original).__module__.startswith("diffusers.")

    @property
    def prediction(self) -> str:
        return str(self.config.get("prediction_type", "flow_prediction" if self._flows else "epsilon"))

    def other_predictions(self) -> dict[str, "Scheduler"]:
        """The same scheduler for each other prediction type that could apply to it."""
        if (
            "prediction_type" not in self.config
            or self._flows
            or self.config.get("timestep_type") == "continuous"
        ):
            return {}
        # At zero signal ε says nothing of x0.
        possible = PREDICTIONS[self.convention.top.scale < 1e-3 :]
        return {name: self._predicting(name) for name in possible if name != self.prediction}

    def unrounded(self) -> "Scheduler":
        """With a model that is told the scheduler's own σ, where that is within one timestep of its own."""
        twin = copy.copy(self)
        twin.rounds = False
        return twin

    def session(self) -> "Scheduler":
        twin = copy.copy(self)
        twin._kept = copy.deepcopy(self.original)
        return twin

    def announce(self, steps: int) -> Announced:
        scheduler = self._kept or copy.deepcopy(self.original)
        with _quiet():
            scheduler.set_timesteps(steps, **self._timestep_options)
        return _announced(scheduler)

    def run(self, trial: Trial, noise: Array) -> Run:
        import torch

        scheduler, model = self._kept or copy.deepcopy(self.original), Model(trial)
        scaled = getattr(scheduler, "scale_model_input", lambda sample, timestep: sample)
        with _quiet(), torch.no_grad(), torch.random.fork_rng(devices=[]):
            scheduler.set_timesteps(trial.steps, **self._timestep_options)
            announced = _announced(scheduler)
            levels = self._levels(announced)
            x = torch.tensor(noise[..., None, None], dtype=torch.float32)
            x = x * getattr(scheduler, "init_noise_sigma", 1.0)
            for timestep, level in zip(scheduler.timesteps, levels, strict=True):
                seen = scaled(x, timestep).numpy().astype(float).reshape(noise.shape)
                x0, epsilon = model.predict(seen, float(timestep), level)
                answer = self.convention.output(self.prediction, x0, epsilon, level)
                tensor = torch.from_numpy(answer.astype(np.float32).reshape(x.shape))
                stepped = scheduler.step(tensor, timestep, x, **self.options)
                x = stepped.prev_sample if hasattr(stepped, "prev_sample") else stepped[0]
        # Extra calls come first, so the steps are counted back from the last.
        starts = levels[:: -self._calls_a_step][: trial.steps - 1][::-1]
        grid = [levels[0], *starts, self._end(announced, levels[-1])]
        output = x.numpy().reshape(noise.shape) if x.shape == (*noise.shape, 1, 1) else x.numpy()
        return Run(trial, grid, model.calls[0].x, model.calls, output)

    @property
    def _flows(self) -> bool:
        return isinstance(self.convention, Flow)

    @cached_property
    def _calls_a_step(self) -> int:
        return max(1, round((len(self.announce(16).timesteps) - len(self.announce(8).timesteps)) / 8))

    def _predicting(self, prediction: str) -> "Scheduler":
        scheduler = copy.deepcopy(self.original)
        scheduler.register_to_config(prediction_type=prediction)
        return Scheduler(scheduler, self.name, self.mu, self.options)

    def _levels(self, announced: Announced) -> list[Level]:
        timesteps = announced.timesteps.tolist()
        if not self.rounds and not isinstance(self.convention, Preconditioned):
            for index, sigma in enumerate(announced.sigmas[: len(timesteps)].tolist()):
                if abs((own := self.convention.timestep(sigma)) - timesteps[index]) < 0.999:
                    timesteps[index] = own
        return [self.convention.level(timestep) for timestep in timesteps]

    def _end(self, announced: Announced, last_call: Level) -> Level:
        """No noise, unless the configuration or a last step of its own stops at the schedule's least."""
        final, lowest = self.config.get("final_sigmas_type"), self.convention.level(0)
        if self.config.get("set_alpha_to_one") is False:
            return lowest
        if final == "zero" or not len(announced.sigmas):
            return Level(1.0, 0.0)
        end = self.convention.end(float(announced.sigmas[-1]))
        if final == "sigma_min":
            return end
        moves = end.ratio < 0.999 * last_call.ratio
        return min(end, lowest, key=lambda level: level.ratio) if moves else Level(1.0, 0.0)

    def _find_convention(self) -> Convention:
        scheduler = self.original
        if not hasattr(scheduler, "step"):
            raise self.refusal("it has no step()")
        if "Inverse" in type(scheduler).__name__:
            raise self.refusal("it runs from data to noise")
        if "r_timestep" in inspect.signature(scheduler.step).parameters:
            raise self.refusal("its network takes two times")
        try:
            inspect.signature(scheduler.step).bind(*_STEP_ARGUMENTS, **self.options)
        except TypeError as error:
            raise self.refusal(f"it cannot be run as step({', '.join(_STEP_ARGUMENTS)}): {error}") from None
        try:
            announced = self.announce(8)
        except Exception as error:
            raise self.refusal(f"set_timesteps(8) raises {type(error).__name__}: {error}") from None
        if convention := convention_of(scheduler, self.config, *announced):
            return convention
        raise self.refusal("its timesteps are not those of an alphas_cumprod table, EDM or flow matching")

    def refusal(self, reason: str) -> BadInput:
        return BadInput(
            f"sampler: {type(self.original).__name__} is not supported, because {reason}; if it solves the "
            "probability flow ODE, wrap it in a function of (score, x, schedule, times)"
        )


def diffusers(scheduler: Any, *, mu: float | None = None, **options: Any) -> Scheduler:
    """A diffusers scheduler, or the path of its `scheduler_config.json`.

    `mu` goes to `set_timesteps` where the shift is dynamic, and `options` go to `step`.
    """
    if isinstance(scheduler, str | os.PathLike):
        return Scheduler(load_scheduler(Path(scheduler)), os.fspath(scheduler), mu, options)
    if not is_scheduler(scheduler):
        raise BadInput(
            f"sampler: {scheduler!r:.80} is no diffusers scheduler; give one, such as pipe.scheduler"
        )
    built = scheduler() if inspect.isclass(scheduler) else scheduler
    return Scheduler(built, spec_of(scheduler), mu, options)


def is_scheduler(thing: object) -> bool:
    return hasattr(thing, "set_timesteps") and hasattr(thing, "from_config")


def _announced(scheduler: Any) -> Announced:
    parts = scheduler.timesteps, getattr(scheduler, "sigmas", ())
    return Announced(*(np.array(part.numpy() if hasattr(part, "numpy") else part, float) for part in parts))


@contextmanager
def _quiet() -> Iterator[None]:
    """Schedulers log the same advice on every run."""
    from diffusers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(verbosity)
