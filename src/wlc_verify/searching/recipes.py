"""A recipe is a strategy of cases: given as an object, a SPEC, or a file that defines `cases`."""

from pathlib import Path

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from wlc_verify import strategies
from wlc_verify.errors import BadInput
from wlc_verify.model.case import Case
from wlc_verify.specs import load_spec

Recipe = str | Path | SearchStrategy[Case]

DEFAULT = "default"


def load_recipe(recipe: Recipe) -> SearchStrategy[Case]:
    if recipe == DEFAULT:
        return strategies.cases()
    strategy = recipe if isinstance(recipe, SearchStrategy) else load_spec(_spec(str(recipe)), "recipe")
    if not isinstance(strategy, SearchStrategy):
        raise BadInput(f"recipe: {recipe} is not a Hypothesis strategy; define it with strategies.cases(...)")
    try:
        strategy.validate()
    except InvalidArgument as error:
        raise BadInput(f"recipe: {error}") from error
    return strategy


def recipe_name(recipe: Recipe, position: int) -> str:
    """What seeds a recipe's units: the same wherever its file lies."""
    if isinstance(recipe, SearchStrategy):
        return f"strategy-{position + 1}"
    source, _, name = _spec(str(recipe)).rpartition(":")
    stem = Path(source).name.removesuffix(".py")
    return stem if name == "cases" else f"{stem}:{name}"


def _spec(recipe: str) -> str:
    if recipe.endswith(".py"):
        return f"{recipe}:cases"
    return recipe if ":" in recipe else f"{Path('strategies', recipe.replace('-', '_'))}.py:cases"
