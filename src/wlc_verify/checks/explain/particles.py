"""A few particles, followed by the sampler and by the exact flow from the same noise."""

from dataclasses import replace

import numpy as np

from wlc_verify.checks.explain.picture import normal_quantiles, picture
from wlc_verify.checks.score_size import with_score_size
from wlc_verify.flow.exact import exact_path
from wlc_verify.flow.sampling import run_sampler
from wlc_verify.flow.score_errors import is_affine
from wlc_verify.model.case import Case
from wlc_verify.model.schedules import Levels
from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import EPS, Array
from wlc_verify.results import Record
from wlc_verify.theory.bounds import promise
from wlc_verify.theory.quadrature import Steps

MAX_STEPS = 50_000
_FEWEST, _ENOUGH, _MOST = 16, 96, 256  # particles
_WORK = 1e7  # particles × steps × (dimension + modes), that the number of particles aims for
_MAX_WORK = 5e8
_MAX_NUMBERS = 2**13  # particles × dimension, that it aims for
_SOLVER_STEPS = 300  # what following the exact flow costs, in steps of the sampler
_MOMENTS = 48
_BOUND_MOMENTS = 6
_BOUND_WORK = 2e6  # steps × dimension × modes, past which the bound is given at the end only
_TOLERANCE = 1e-6
_ROUNDINGS = 2_000  # the solver does no better than this many, far from the origin


def particle_curves(case: Case) -> Record:
    """`trajectory`, each term's own error step by step, and `output`, where the particles end."""
    target, steps = case.target, case.sampler.steps
    # The images of ξ = ±1 fix a map that is affine in each coordinate, and have its second moments.
    exact = target.gaussian_variances is not None and is_affine(case)
    cost = (steps + _SOLVER_STEPS) * (target.dim + target.modes)
    wanted = min(max(_ENOUGH, _WORK / cost), _MOST, _MAX_NUMBERS / target.dim, _MAX_WORK / cost)
    count = 2 if exact else max(_FEWEST, int(wanted))
    if steps > MAX_STEPS or count * cost > _MAX_WORK:
        raise ValueError("the case is too large to run again for a picture")
    normal = _noise(target.dim, count, case.seed)

    kept = _moments(steps)
    levels = case.grid.levels.at(kept)
    sampled = _iterates(case, normal, kept)
    perturbed = case.score_error is not None
    unperturbed = _iterates(replace(case, score_error=None), normal, kept) if perturbed else sampled
    from_start, rightful, final = _exact_flows(target, normal, levels)
    reach = float(np.linalg.norm(target.own_mean)) + target.spread
    solver_error = 0.0 if target.gaussian_variances is not None else _TOLERANCE * target.spread
    trajectory = {
        "step": kept,
        "t": case.grid.times[kept],
        "measured": {
            "E0": _distance(from_start, rightful),
            "E1": _distance(unperturbed, from_start),
            "E2": _distance(sampled, unperturbed),
            "total": _distance(sampled, rightful),
        },
        "E_stop": _distance(rightful[-1], final) if case.sampler.stop else 0.0,
        "bound": _running_bound(with_score_size(case)),
        "particles": None if exact else normal.shape[1],
        "resolution": solver_error + _ROUNDINGS * EPS * reach,
    }
    clouds = np.array([sampled[-1], final])
    return {"trajectory": trajectory, "output": picture(target, clouds, exact, case.seed)}


def _noise(dim: int, count: int, seed: int) -> Array:
    """ξ[d, n] with exactly the mean and variance of N(0, 1) in each row, and stratified."""
    quantiles = normal_quantiles(count)
    rows = np.tile(quantiles / quantiles.std(), (dim, 1))
    return rows if dim == 1 or count == 2 else np.random.default_rng(seed).permuted(rows, axis=1)


def _moments(steps: int) -> Steps:
    """Even steps, and more towards the end, where the error changes fastest."""
    even = np.linspace(0, steps, _MOMENTS * 2 // 3)
    late = steps - np.geomspace(1, max(1, steps / 8), _MOMENTS // 3)
    return np.unique(np.concatenate([even, late]).round().astype(np.intp))


def _iterates(case: Case, normal: Array, kept: Steps) -> Array:
    iterates = np.empty((len(kept), *normal.shape))
    iterates[0] = np.sqrt(case.grid.levels.noise[0]) * normal

    def keep(first: int, block: Array) -> None:
        inside = slice(*np.searchsorted(kept, [first, first + len(block)]))
        iterates[inside] = block[kept[inside] - first]

    run_sampler(case, normal, watch=keep)
    return iterates


def _exact_flows(target: Family, normal: Array, levels: Levels) -> tuple[Array, Array, Array]:
    """At `levels`, the flow from σ(T)ξ and the flow from p_T; and where the latter is at time 0."""
    scale, noise = np.append(levels.scale, 1.0), np.append(levels.noise, 0.0)
    from_start = exact_path(target, normal, _TOLERANCE, start=(scale[0], noise[0]))(scale, noise)
    rightful = exact_path(target, normal, _TOLERANCE)(scale, noise)
    return from_start[:-1], rightful[:-1], rightful[-1]


def _distance(first: Array, second: Array) -> Array:
    return np.sqrt(((first - second) ** 2).sum(axis=-2).mean(axis=-1))  # type: ignore[no-any-return]


def _running_bound(case: Case) -> Record:
    """E0 + E1 + E2 after some of the steps, by the least built-in bound of the sampler that stops there."""
    steps = case.sampler.steps
    affordable = steps * case.target.dim * case.target.modes <= _BOUND_WORK
    shares = 1 - np.linspace(0.97, 0, _BOUND_MOMENTS) ** 2 if affordable else np.ones(1)
    ends = np.unique(np.ceil(shares * steps).astype(np.intp))
    totals = []
    for end in ends.tolist():
        sampler = replace(case.sampler, steps=end, stop=float(case.grid.times[end]))
        bounds = promise(replace(case, sampler=sampler)).bounds.values()
        totals.append(min(terms.E0 + terms.E1 + terms.E2 for terms in bounds))
    return {"step": ends, "t": case.grid.times[ends], "total": totals}
