"""`kind = "data"`: a data set smoothed by a Gaussian kernel."""

from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from wlc_verify.errors import BadInput
from wlc_verify.model.targets.mixture import MAX_COORDINATE, VARIANCE_RANGE
from wlc_verify.model.targets.shared_covariance import Components, SharedCovariance
from wlc_verify.model.validation import UNSAVED
from wlc_verify.model.values import Array, frozen, numbers, value


def _points(raw: object) -> Any:
    if raw is None:
        return None
    points = numbers(raw)
    if points.ndim not in (1, 2):
        raise ValueError("write one row a point")
    return frozen(points.reshape(len(points), -1))


def _bandwidth(raw: object) -> Any:
    if raw is None:
        return None
    widths = numbers(raw)
    if widths.ndim > 1 or widths.min() <= 0:
        raise ValueError("write the kernel's standard deviation: a positive number, or one for each column")
    return frozen(widths)


@value
class Data(SharedCovariance):
    """Once built it holds its points and its bandwidth, and saves those, so it replays without the file."""

    kind: Literal["data"] = "data"
    path: str | Path | None = field(default=None, compare=False, metadata=UNSAVED)
    columns: Any = field(default=None, compare=False, metadata=UNSAVED)
    decimal: Literal[".", ","] | None = field(default=None, compare=False, metadata=UNSAVED)
    bandwidth: Annotated[Any, AfterValidator(_bandwidth)] = None
    points: Annotated[Any, AfterValidator(_points)] = field(default=None, repr=False)

    def __post_init__(self) -> None:
        from wlc_verify.model.tables import read_points, require_size  # only a data target needs a reader

        if (self.path is None) == (self.points is None):
            raise BadInput("target.path: give either the path of a CSV or .npy file, or points, and not both")
        if self.path is None and (self.columns is not None or self.decimal):
            raise BadInput("target.columns: columns and decimal apply to a file; with points, leave them out")
        points, notes = (
            (np.array(self.points), [])
            if self.path is None
            else read_points(Path(self.path), self.columns, self.decimal)
        )
        require_size(*points.shape)
        if np.abs(points).max() > MAX_COORDINATE:
            raise ValueError(f"a value is past the limit of {MAX_COORDINATE:g}; rescale the data")
        if self.bandwidth is None:
            widths = scott_bandwidth(points)
            object.__setattr__(self, "bandwidth", frozen(widths if len(widths) > 1 else widths[0]))
            shown = ", ".join(f"{width:.4g}" for width in widths[:8]) + "…" * (len(widths) > 8)
            notes.append(f"The bandwidth is {shown}, by Scott's rule.")
        if np.shape(self.bandwidth) not in ((), points.shape[1:]):
            raise BadInput(
                f"target.bandwidth: give one number, or one for each of the {points.shape[1]} columns"
            )
        if (
            not VARIANCE_RANGE[0] ** 0.5
            <= np.min(self.bandwidth)
            <= np.max(self.bandwidth)
            <= VARIANCE_RANGE[1] ** 0.5
        ):
            raise BadInput("target.bandwidth: is outside the limits 1e-15 to 1e15; rescale the data")
        object.__setattr__(self, "points", self.points or frozen(points))
        vars(self)["notes"] = tuple(notes)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the file, and what was chosen for the user."""
        return vars(self)["notes"]  # type: ignore[no-any-return]

    @cached_property
    def components(self) -> Components:
        points, counts = np.unique(np.array(self.points), axis=0, return_counts=True)
        return Components(counts / counts.sum(), points, np.square(self.bandwidth) * np.ones(points.shape[1]))


def scott_bandwidth(points: Array) -> Array:
    """Each column's standard deviation times n^(−1/(d + 4))."""
    count, dim = points.shape
    if len(constant := np.flatnonzero(points.min(axis=0) == points.max(axis=0))):
        raise BadInput(
            f"target.bandwidth: column {constant[0] + 1} of those read has one value only, so no rule gives "
            "its bandwidth; set bandwidth, or leave the column out with columns"
        )
    return points.std(axis=0, ddof=1) * count ** (-1 / (dim + 4))  # type: ignore[no-any-return]
