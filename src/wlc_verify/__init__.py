"""Property-based verification of diffusion samplers and their Wasserstein-2 error bounds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wlc_verify import adapters as adapters
    from wlc_verify import solvers as solvers
    from wlc_verify import strategies as strategies
    from wlc_verify.checks.assumptions import assumptions as assumptions
    from wlc_verify.checks.case import bound as bound
    from wlc_verify.checks.case import check as check
    from wlc_verify.checks.plan import plan as plan
    from wlc_verify.checks.rates import rates as rates
    from wlc_verify.errors import BadInput as BadInput
    from wlc_verify.model.case import Case as Case
    from wlc_verify.model.case_files import load_case as load_case
    from wlc_verify.model.targets.custom import Target as Target
    from wlc_verify.pytest_plugin.recipe_tests import recipe_test as recipe_test
    from wlc_verify.sampler_checks.run import check_sampler as check_sampler
    from wlc_verify.searching.merge import merge as merge
    from wlc_verify.searching.run import search as search

# Names load on first use, so that `--help` and an idle pytest plugin never import NumPy.
_HOMES = {
    "BadInput": "errors",
    "Case": "model.case",
    "Target": "model.targets.custom",
    "assumptions": "checks.assumptions",
    "bound": "checks.case",
    "check": "checks.case",
    "check_sampler": "sampler_checks.run",
    "load_case": "model.case_files",
    "merge": "searching.merge",
    "plan": "checks.plan",
    "rates": "checks.rates",
    "recipe_test": "pytest_plugin.recipe_tests",
    "search": "searching.run",
}
_SUBPACKAGES = ("adapters", "solvers", "strategies")
__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
