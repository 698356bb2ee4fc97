"""`wlc.recipe_test`: a recipe as sharded tests."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest

from wlc_verify.checks.claims import BoundLike, resolve_bound
from wlc_verify.searching.recipes import DEFAULT, Recipe
from wlc_verify.searching.run import MAX_SHARDS, search
from wlc_verify.searching.units import unit_sizes


def recipe_test(
    recipe: Recipe = DEFAULT, *, bound: BoundLike | None = None, cases: int = 200, seed: int = 0
) -> Callable[..., None]:
    """A test function: write `test_stiff = wlc.recipe_test("strategies/stiff.py")`.

    Each shard fails on a violation, and also when it gathered no evidence. --wlc-cases and --wlc-seed
    replace `cases` and `seed`.
    """

    def total(config: pytest.Config) -> int:
        return int(config.option.wlc_cases or cases)

    def shards(config: pytest.Config) -> list[tuple[int, int]]:
        count = min(len(unit_sizes(max(total(config), 1))), MAX_SHARDS)
        return [(position + 1, count) for position in range(count)]

    def test(self: object = None, /, *, pytestconfig: pytest.Config, shard: tuple[int, int]) -> None:
        __tracebackhide__ = True
        chosen_seed = pytestconfig.option.wlc_seed
        found = search(
            _located(recipe, pytestconfig.rootpath),
            cases=total(pytestconfig),
            seed=seed if chosen_seed is None else chosen_seed,
            jobs=1,
            shard=shard,
            bound=bound,
            replays=_saved_files(pytestconfig, bound) if shard[0] == 1 else (),
        )
        if found.verdict != "holds":
            pytest.fail(found.story(), pytrace=False)

    test.wlc_shards = shards  # type: ignore[attr-defined]
    return test


def _located(recipe: Recipe, root: Path) -> Recipe:
    """A relative path starts at pytest's root, wherever pytest was started."""
    if isinstance(recipe, str | Path) and root != Path.cwd() and (root / str(recipe).split(":")[0]).is_file():
        return str(root / recipe)
    return recipe


def _saved_files(config: pytest.Config, bound: BoundLike | None) -> list[Path]:
    """The report folder's counterexamples to this bound. Other tests' claims must not fail this one."""
    gatherer = config.pluginmanager.get_plugin("wlc-gatherer")
    claims = (
        gatherer.saved_claims if gatherer else getattr(config, "workerinput", {}).get("wlc_saved_claims", {})
    )
    own = {"bound": resolve_bound(bound).spec} if bound else {}
    return [Path(file) for file, claim in claims.items() if json.loads(claim) == own]
