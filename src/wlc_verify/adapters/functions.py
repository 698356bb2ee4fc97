"""Samplers that are functions of a grid: the native signature, and k-diffusion's."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from wlc_verify.adapters.trial import Model, Run, Span, Subject, Trial
from wlc_verify.errors import BadInput
from wlc_verify.model.schedules import EDM
from wlc_verify.model.targets.mixture import Mixture
from wlc_verify.model.values import Array
from wlc_verify.specs import spec_of

_Answer = Callable[[Array, float], Array]


class Function(Subject):
    arguments: tuple[str, ...]

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        if not callable(function) or inspect.isclass(function):
            raise BadInput(
                f"sampler: {function!r:.80} is no function and no diffusers scheduler; give a function of "
                f"({', '.join(self.arguments)})"
            )
        self.function, self.name = partial(function, **options), spec_of(function)
        self.options = options
        try:
            inspect.signature(self.function).bind(*self.arguments)
        except (TypeError, ValueError) as error:
            other = "k-diffusion" if self.style == "native" else "native"
            raise BadInput(
                f"sampler: {self.name} cannot be called with ({', '.join(self.arguments)}): {error}; "
                f"bind other arguments with functools.partial, or use the style {other} if it has that one"
            ) from None

    def run(self, trial: Trial, noise: Array) -> Run:
        assert trial.span is not None
        model, times = Model(trial), trial.span.times(trial.steps)
        grid = [trial.span.level(t) for t in times.tolist()]
        start = grid[0].sigma * noise
        output = self._call(model, start.copy(), trial.span, times)
        # The sampler may hand out a buffer that it writes again.
        run = Run(
            trial, grid, start, model.calls, output.copy() if isinstance(output, np.ndarray) else output
        )
        if self.first_run is None and getattr(output, "shape", None) == noise.shape:
            self.first_run = noise, run
        return run

    @abstractmethod
    def _call(self, model: Model, x: Array, span: Span, times: Array) -> Any: ...


class Native(Function):
    style = "native"
    arguments = ("score", "x", "schedule", "times")

    def _call(self, model: Model, x: Array, span: Span, times: Array) -> Any:
        def answer(points: Array, t: float) -> Array:
            return model.score(points, t, span.level(max(t, 0.0)))

        def score(x: Any, t: Any, *_: Any, **__: Any) -> Any:
            return _by_time(answer, x, t, model.trial.target.dim)

        return _as_numpy(self.function(score, x, span.schedule, times))


class _Arrays(NamedTuple):
    """What a k-diffusion sampler is handed: tensors or NumPy arrays, of rows or of one-pixel images."""

    tensors: bool
    pixels: tuple[int, ...] = ()

    def wrap(self, array: Any) -> Any:
        if not self.tensors:
            return array
        import torch

        return torch.from_numpy(array)


class KDiffusion(Function):
    style = "k-diffusion"
    arguments = ("model", "x", "sigmas")

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, options)
        if "disable" in inspect.signature(self.function).parameters:  # its progress bar
            self.function = partial(self.function, disable=True)
        self._settle_arrays(function)

    def _settle_arrays(self, function: Callable[..., Any]) -> None:
        """Take the first kind of array that the function works on. If none does, the checks show why."""
        names = getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})
        uses_torch = any(getattr(thing, "__name__", "") == "torch" for thing in names.values())
        libraries = (uses_torch, not uses_torch) if uses_torch or find_spec("torch") else (False,)
        choices = [_Arrays(tensors, pixels) for tensors in libraries for pixels in ((), (1, 1))]
        trial = Trial(Mixture(means=[[0.7]], covariance=0.25), 12, Span(EDM(), 2.0, 0.0))
        for self._arrays in choices:
            try:
                with np.errstate(all="ignore"):
                    if np.shape(self.run(trial, np.ones((8, 1))).output) == (8, 1):
                        return
            except Exception:
                continue
        self._arrays = choices[0]

    def _call(self, model: Model, x: Array, span: Span, times: Array) -> Any:
        wrap, shape = self._arrays.wrap, x.shape + self._arrays.pixels

        def answer(points: Array, sigma: float) -> Array:
            return model.predict(points, sigma, span.level(sigma))[0]

        def denoiser(x: Any, sigma: Any, *_: Any, **__: Any) -> Any:
            return wrap(_by_time(answer, x, sigma, model.trial.target.dim))

        output = _as_numpy(self.function(denoiser, wrap(x.reshape(shape)), wrap(times)))
        return output.reshape(x.shape) if getattr(output, "shape", None) == shape else output


def native(function: Callable[..., Any], **options: Any) -> Subject:
    """A `function(score, x, schedule, times, **options)` that carries x[n, d] along the falling times."""
    return Native(function, options)


def k_diffusion(function: Callable[..., Any], **options: Any) -> Subject:
    """A `function(model, x, sigmas, **options)` with `model(x, σ) → x0`, written for torch or for NumPy."""
    return KDiffusion(function, options)


def _by_time(answer: _Answer, points: Any, time: Any, dim: int) -> Any:
    """The model at one time or at one time a row, in the shape and precision of the points."""
    given, times = np.asarray(_as_numpy(points)), np.asarray(_as_numpy(time), float).ravel()
    rows = given.astype(float).reshape(-1, dim)
    if len(times) == 1 or not (times != times[0]).any() or np.isnan(times).all():
        result = answer(rows, float(times[0]))
    else:
        result, times = np.full_like(rows, np.nan), times.repeat(len(rows) // len(times))
        for t in np.unique(times).tolist():
            result[times == t] = answer(rows[times == t], t)
    return result.reshape(given.shape).astype(given.dtype, order="C", copy=False)


def _as_numpy(thing: Any) -> Any:
    thing = thing.detach().cpu() if hasattr(thing, "detach") else thing
    return np.asarray(thing) if hasattr(thing, "__array__") else thing
