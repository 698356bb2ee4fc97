"""One dimension, without sampling: W2² = E (S(ξ) − Q(rank of S(ξ)))², by adaptive quadrature over ξ."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from wlc_verify.flow.exact import exact_samples
from wlc_verify.flow.sampling import Run, run_sampler
from wlc_verify.flow.score_errors import is_affine
from wlc_verify.measure.w2.interval import Interval, Measurement
from wlc_verify.model.case import Case
from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import Array

_TOLERANCES = (4e-4, 1e-6, 1e-10)  # relative, of W2²
# A score error can make the map rougher than any grid, so then each look is also capped in points.
_ROUGH_POINTS = (1_000, 8_000, 40_000)
_EDGES = np.concatenate([[-9, -7.5, -6, -5, -4, -3.25], np.linspace(-2.5, 2.5, 15), [3.25, 4, 5, 6, 7.5, 9]])
_SPLIT = 8
_MAX_SPLITS = 48  # panels split in one round
_MAX_ROUNDS = 12
_SMOOTH_MISFIT = 1e-3  # of a panel's integrand; below this the two rules' difference can be trusted
_MISFIT_SAFETY = 3
_MAX_WORK = 1e9  # points × steps × modes

# Each panel has nine Clenshaw–Curtis nodes; every other one makes the coarse rule that checks them.
_NODES = (1 - np.cos(np.pi * np.arange(9) / 8)) / 2
_FINE, _COARSE = (
    np.linalg.solve(np.vander(nodes, increasing=True).T, 1 / np.arange(1, len(nodes) + 1))
    for nodes in (_NODES, _NODES[::2])
)
_INTERPOLATE = (np.vander(_NODES[1::2], 5) @ np.linalg.inv(np.vander(_NODES[::2]))).T


def quantile_route(case: Case) -> Iterator[Measurement]:
    runs: list[Run] = []

    def sampler(normal: Array, weights: Array) -> Array:
        runs.append(run_sampler(case, normal[None], weights))
        return runs[-1].output.ravel()

    rough = not is_affine(case)
    for look, w2 in enumerate(quantile_intervals(case.target, sampler, case.sampler.steps, rough)):
        # Only the first run spans the whole line, so only its norms are the law's.
        yield Measurement(w2, runs[0], provisional=look == 0 and (rough or len(runs) == 1))


def quantile_intervals(
    target: Family, sampler: Callable[[Array, Array], Array], steps: int, rough: bool = False
) -> Iterator[Interval]:
    """Ever finer intervals for W2 between the target and the law of `sampler(ξ, quadrature weights)`."""
    low, width = _EDGES[:-1], np.diff(_EDGES)
    normal, density = _nodes(low, width)
    output = sampler(normal.ravel(), (density * _FINE).ravel()).reshape(normal.shape)
    # ξ and −ξ have one law, so a decreasing map is read as an increasing one.
    sign = -1.0 if (density * _FINE * normal * output).sum() < 0 else 1.0
    output = output if sign > 0 else output[::-1, ::-1]
    exact, solver_error = _quantiles(target, normal)

    rounds = look = 0
    while True:
        squares = _squared_gaps(target, normal, density, output, exact, _FINE)
        coarse = _squared_gaps(
            target, normal[:, ::2], density[:, ::2], output[:, ::2], exact[:, ::2], _COARSE
        )
        errors = np.abs(squares - coarse) + _hidden_jumps(density @ _FINE, output, exact)
        errors += _unresolved(density * (output - exact) ** 2)
        total, error = float(squares.sum()), float(errors.sum())
        if not np.isfinite(total + error):
            yield Interval.unknown("quantile", normal.size)
            return
        spent = rounds >= _MAX_ROUNDS or normal.size * steps * target.modes > _MAX_WORK
        if spent or error <= _TOLERANCES[look] * total or (rough and normal.size > _ROUGH_POINTS[look]):
            # Beyond the last panels lies 2e-19 of the mass.
            error += 1e-18 * (target.diameter + float(np.abs(output - exact).max())) ** 2 * (target.modes > 1)
            limits = np.sqrt([total, max(0.0, total - error), total + error]).tolist()
            yield Interval(limits[0], limits[1], limits[2], "quantile", normal.size).widened(solver_error)
            look += 1
            if spent or look == len(_TOLERANCES):
                return
        worst = np.argsort(-errors)[:_MAX_SPLITS]
        worst = worst[errors[worst] >= min(errors[worst[0]], _TOLERANCES[look] * total / (2 * len(errors)))]
        new_low = (low[worst, None] + width[worst, None] * np.arange(_SPLIT) / _SPLIT).ravel()
        new_width = np.repeat(width[worst] / _SPLIT, _SPLIT)
        new_normal, new_density = _nodes(new_low, new_width)
        new_output = sampler(sign * new_normal.ravel(), (new_density * _FINE).ravel()).reshape(
            new_normal.shape
        )
        new = new_low, new_width, new_normal, new_density, new_output, _quantiles(target, new_normal)[0]
        old = (np.delete(part, worst, axis=0) for part in (low, width, normal, density, output, exact))
        merged = [np.concatenate(pair) for pair in zip(old, new, strict=True)]
        order = np.argsort(merged[0])
        low, width, normal, density, output, exact = (part[order] for part in merged)
        rounds += 1


def _nodes(low: Array, width: Array) -> tuple[Array, Array]:
    """ξ[panel, node], and the normal density there times the panel's width."""
    normal = low[:, None] + width[:, None] * _NODES
    return normal, width[:, None] * np.exp(-normal * normal / 2) / np.sqrt(2 * np.pi)


def _quantiles(target: Family, normal: Array) -> tuple[Array, float]:
    if (values := target.quantiles(normal.ravel())) is not None:
        return values.reshape(normal.shape), 0.0
    values, error = exact_samples(target, normal.reshape(1, -1), 1e-8)
    return values.reshape(normal.shape), error


def _squared_gaps(
    target: Family, normal: Array, density: Array, output: Array, exact: Array, rule: Array
) -> Array:
    """Each panel's share of W2². Where the sampler is not increasing, points take the rank of their value."""
    weights, values = (density * rule).ravel(), output.ravel()
    # Neighbouring panels share an end, whose two copies may differ by rounding.
    if (output[:, 1:] < output[:, :-1]).any():
        order = np.argsort(values, kind="stable")
        mass_below = np.empty_like(weights)
        mass_below[order] = np.cumsum(weights[order])
        displaced = mass_below - np.cumsum(weights)
        moved = np.abs(displaced) > 1e-14
        if moved.any():
            rank = ndtri(np.clip(ndtr(normal.ravel()[moved]) + displaced[moved], 1e-15, 1 - 1e-15))
            exact = exact.flatten()
            exact[moved] = _quantiles(target, rank)[0]
    squares: Array = (weights * (values - exact.ravel()) ** 2).reshape(normal.shape).sum(axis=1)
    return squares


def _misfits(values: Array) -> Array:
    """How far every other node of a panel is from the polynomial through the rest."""
    relative = values - values[..., :1]
    return np.abs(relative[..., ::2] @ _INTERPOLATE - relative[..., 1::2])  # type: ignore[no-any-return]


def _unresolved(integrand: Array) -> Array:
    """The two rules may agree by chance on a rough panel, so there the misfits are added without signs."""
    misfit = _misfits(integrand) @ _FINE[1::2]
    return misfit * np.minimum(_MISFIT_SAFETY, misfit / (_SMOOTH_MISFIT * integrand.max(axis=1) + 1e-300))  # type: ignore[no-any-return]


def _hidden_jumps(mass: Array, output: Array, exact: Array) -> Array:
    """What a panel may hide when both maps jump between the same two nodes, as they do between modes."""
    both = np.array([output, exact])
    span = both.max(axis=2) - both.min(axis=2)
    jumps = _misfits(both).max(axis=2) > 0.02 * span
    return mass * (span * jumps).min(axis=0) ** 2 / 5  # type: ignore[no-any-return]
