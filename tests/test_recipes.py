"""Every recipe in strategies/ holds, and reaches the region that it is named for."""

import pytest
from common import ROOT

import wlc_verify as wlc


def separation(record):
    return record["constants"]["M0"] / record["constants"]["alpha0"]


def dominated_by(term):
    return lambda record: record["bounds"]["sharp"][term] > record["bounds"]["sharp"]["total"] / 2


REGIONS = {
    "initialisation": dominated_by("E0"),
    "discretisation": dominated_by("E1"),
    "score_error": dominated_by("E2"),
    "non_log_concave": lambda record: separation(record) >= 2,
    "regime_shift": lambda record: 0.8 <= separation(record) <= 1.3,
    "stiff": lambda record: record["constants"]["L0"] >= 50 * record["constants"]["alpha0"],
    "high_dimensional": lambda record: record["summary"]["dim"] >= 16,
    "several_modes": lambda record: min(record["summary"]["dim"], record["summary"]["modes"]) >= 2,
}


@pytest.mark.parametrize("recipe", sorted((ROOT / "strategies").glob("*.py")), ids=lambda path: path.stem)
def test_recipe(recipe):
    found = wlc.search(recipe, cases=60, seed=0, jobs=1)
    assert found.verdict == "holds", found.story()
    held = [record for record in found.results if record["verdict"] == "holds"]
    assert sum(map(REGIONS[recipe.stem], held)) >= 30


test_default_recipe = wlc.recipe_test()
