"""A search is cut into fixed units. Jobs and shards only hand them out, so a seed repeats a run."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wlc_verify.checks.claims import BoundLike, ClaimedBound
from wlc_verify.searching.recipes import Recipe, recipe_name

_SIZES = (10, 100)  # cases in a unit: enough to climb on, few enough to spread evenly
_FEWEST_UNITS = 8


class Unit(NamedTuple):
    recipe: Recipe
    name: str
    number: int
    size: int
    seed: int  # of the run
    bound: BoundLike | ClaimedBound | None


def unit_sizes(cases: int) -> list[int]:
    size = min(max(math.ceil(cases / _FEWEST_UNITS), _SIZES[0]), _SIZES[1])
    count = math.ceil(cases / size)
    return [len(range(number, cases, count)) for number in range(count)]


def plan_units(
    recipes: Sequence[Recipe], cases: int, seed: int, bound: BoundLike | ClaimedBound | None
) -> Iterator[Unit]:
    """The recipes share the cases equally and take turns, so that a run cut short has seen them all."""
    by_recipe = [
        [
            Unit(recipe, recipe_name(recipe, position), number, size, seed, bound)
            for number, size in enumerate(unit_sizes(len(range(position, cases, len(recipes)))))
        ]
        for position, recipe in enumerate(recipes)
    ]
    return (unit for turn in itertools.zip_longest(*by_recipe) for unit in turn if unit)
