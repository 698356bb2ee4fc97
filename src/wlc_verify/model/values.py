"""How the parts of a case are declared: frozen dataclasses that validate their fields."""

import sys
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, dataclass_transform

import numpy as np
import pydantic
from numpy.typing import NDArray
from pydantic import BeforeValidator, ConfigDict, Field

Array = NDArray[np.float64]
EPS = sys.float_info.epsilon

_Class = TypeVar("_Class")
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True, defer_build=True)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def value(cls: type[_Class]) -> type[_Class]:
    declare: Callable[..., Any] = pydantic.dataclasses.dataclass
    return cast(type[_Class], declare(cls, frozen=True, kw_only=True, config=_CONFIG))


def _no_booleans(number: object) -> object:
    if isinstance(number, bool):
        raise ValueError("write a number, not true or false")
    return number


Number = Annotated[float, BeforeValidator(_no_booleans)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_no_booleans)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_no_booleans)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_no_booleans)]
Index = Annotated[int, Field(ge=0), BeforeValidator(_no_booleans)]


def numbers(raw: object) -> Array:
    """A number, a list or a table of finite numbers as an array, or an error that says what is wrong."""
    try:
        array = np.asarray(raw)
    except ValueError:
        raise ValueError("the rows differ in length; give every row the same number of entries") from None
    if array.dtype.kind not in "iuf":
        raise ValueError("every entry must be a number, written without quotes")
    if array.size == 0:
        raise ValueError("it is empty; give at least one number")
    if not np.isfinite(array).all():
        raise ValueError("it holds NaN or infinity; give finite numbers")
    return array.astype(float)


def frozen(array: Array) -> Any:
    """An array of up to two axes as nested tuples, which compare and hash by value."""
    items = array.tolist()
    return items if array.ndim == 0 else tuple(items) if array.ndim == 1 else tuple(map(tuple, items))
