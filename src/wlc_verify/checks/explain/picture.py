"""The sampler's output against the target: densities on a line, or paired points in a plane."""

import numpy as np
from scipy.special import ndtr, ndtri

from wlc_verify.model.targets.family import Family
from wlc_verify.model.values import Array
from wlc_verify.results import Record

_POINTS = 256
_BINS = 120


def picture(target: Family, clouds: Array, affine: bool, seed: int) -> Record:
    """From clouds[sampler or target, d, n] in own axes. If `affine`, they are the images of ξ = ∓1."""
    if not np.abs(clouds).max() < 1e150:
        return {"overflow": True}
    if target.dim == 1:
        lines = _affine_images(clouds, normal_quantiles(_POINTS)) if affine else clouds
        return _on_a_line(np.sort([target.from_own(cloud)[0] for cloud in lines]))
    # The two axes in which the sampler is furthest off; for a plane, the user's own.
    axes = np.sort(np.argsort(-((clouds[0] - clouds[1]) ** 2).mean(axis=1), kind="stable")[:2])
    plane = clouds[:, axes]
    if affine:
        plane = _affine_images(plane, np.random.default_rng(seed).standard_normal((2, _POINTS)))
    rotated = target.axes is not None and target.dim > 2
    sampler, exact = map(target.from_own, plane) if target.dim == 2 else plane
    names = [f"{'principal axis' if rotated else 'coordinate'} {axis + 1}" for axis in axes]
    return {"axes": names, "sampler": sampler, "target": exact}


def normal_quantiles(count: int) -> Array:
    return ndtri((np.arange(count) + 0.5) / count)


def _affine_images(clouds: Array, normal: Array) -> Array:
    minus, plus = clouds[..., :1], clouds[..., 1:]
    return (plus + minus) / 2 + (plus - minus) / 2 * normal


def _on_a_line(quantiles: Array) -> Record:
    """Densities from evenly spaced quantiles. The probit is interpolated, which is exact for a Gaussian."""
    edges = np.linspace(quantiles.min(), quantiles.max(), _BINS + 1)
    levels = normal_quantiles(quantiles.shape[1])
    sampler, target = (np.diff(ndtr(np.interp(edges, row, levels))) / np.diff(edges) for row in quantiles)
    return {
        "x": (edges[1:] + edges[:-1]) / 2,
        "sampler": sampler,
        "target": target,
        "quantile": quantiles[1, 1::3],
        "miss": (quantiles[0] - quantiles[1])[1::3],
    }
