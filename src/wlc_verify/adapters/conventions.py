"""What a diffusers scheduler expects of its network: the meaning of a timestep, and of the output.

A network sees the input after `scale_model_input`. There the schedulers that hold the variance-preserving
state and those that hold x/a look alike, so one convention serves both.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from wlc_verify.adapters.trial import Level
from wlc_verify.model.values import Array

PREDICTIONS = ("epsilon", "v_prediction", "sample")


class Convention(ABC):
    @abstractmethod
    def level(self, timestep: float) -> Level: ...

    @abstractmethod
    def timestep(self, sigma: float) -> float:
        """The timestep, not rounded, of an entry of `scheduler.sigmas`."""

    @property
    @abstractmethod
    def top(self) -> Level: ...

    def output(self, prediction: str, x0: Array, noise: Array, level: Level) -> Array:
        if prediction == "v_prediction":
            return level.scale * noise - level.sigma * x0
        return {"epsilon": noise, "flow_prediction": noise - x0}.get(prediction, x0)

    def end(self, sigma: float) -> Level:
        """The level of the output, when the scheduler stops at this entry of its sigmas."""
        return self.level(self.timestep(sigma)) if sigma else Level(1.0, 0.0)


class Table(Convention):
    """Timesteps index `alphas_cumprod`, and log σ is interpolated between them."""

    def __init__(self, alphas_cumprod: Array) -> None:
        squares = np.clip(alphas_cumprod, 1e-300, 1 - 1e-16)
        self._log_ratios = np.log((1 - squares) / squares) / 2
        self._timesteps = np.arange(len(squares), dtype=float)

    def level(self, timestep: float) -> Level:
        ratio = math.exp(np.interp(timestep, self._timesteps, self._log_ratios))
        scale = 1 / math.hypot(1, ratio)
        return Level(scale if scale > 1e-100 else 0.0, ratio * scale)

    def timestep(self, sigma: float) -> float:
        return float(np.interp(np.log(sigma), self._log_ratios, self._timesteps))

    @property
    def top(self) -> Level:
        return self.level(self._timesteps[-1])


@dataclass
class Preconditioned(Convention):
    """EDM: the timestep is ¼ ln σ, and "epsilon" is the output before preconditioning."""

    sigma_data: float
    sigma_max: float

    def level(self, timestep: float) -> Level:
        ratio = math.exp(4 * timestep)
        scale = 1 / math.hypot(self.sigma_data, ratio)
        return Level(scale, ratio * scale)

    def timestep(self, sigma: float) -> float:
        return float(np.log(sigma)) / 4

    @property
    def top(self) -> Level:
        return self.level(self.timestep(self.sigma_max))

    def output(self, prediction: str, x0: Array, noise: Array, level: Level) -> Array:
        raw = level.sigma / self.sigma_data * x0 - level.scale * self.sigma_data * noise
        return {"epsilon": raw, "v_prediction": -raw}.get(prediction, x0)

    def end(self, sigma: float) -> Level:
        return Level(1.0, sigma)  # the output is not scaled


@dataclass
class Flow(Convention):
    """Flow matching: σ = t/length, a = 1 − σ, and the output is ε − x0. Inverted, time and output flip."""

    length: int
    inverted: bool

    def level(self, timestep: float) -> Level:
        sigma = 1 - timestep / self.length if self.inverted else timestep / self.length
        return Level(1 - sigma, sigma)

    def timestep(self, sigma: float) -> float:
        return sigma * self.length

    @property
    def top(self) -> Level:
        return Level(0.0, 1.0)

    def output(self, prediction: str, x0: Array, noise: Array, level: Level) -> Array:
        return x0 - noise if self.inverted else super().output(prediction, x0, noise, level)


def convention_of(
    scheduler: Any, config: dict[str, Any], timesteps: Array, sigmas: Array
) -> Convention | None:
    """From the scheduler's own attributes and one of its grids, so that a subclass is recognised too."""
    continuous = config.get("timestep_type") == "continuous" and config["prediction_type"] == "v_prediction"
    if hasattr(scheduler, "precondition_outputs") or continuous:
        return Preconditioned(config.get("sigma_data", 1.0), config.get("sigma_max") or sigmas[0])
    if hasattr(scheduler, "alphas_cumprod") and not config.get("use_flow_sigmas"):
        return Table(np.asarray(scheduler.alphas_cumprod.tolist()))
    if config.get("use_flow_sigmas") or (len(sigmas) and sigmas.max() <= 1 < timesteps.max()):
        return Flow(config.get("num_train_timesteps", 1000), bool(config.get("invert_sigmas")))
    return None
