"""The pytest plugin. Until one of its options or `recipe_test` is used, it imports nothing more."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wlc-verify")
    group.addoption("--wlc-report", metavar="DIR", type=Path, help="gather the tests' results in one report")
    group.addoption("--wlc-cases", metavar="N", type=int, help="cases for each recipe test")
    group.addoption("--wlc-seed", metavar="S", type=int, help="seed of recipe tests, and of Hypothesis")


@pytest.hookimpl(tryfirst=True)  # before Hypothesis reads its seed
def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    if option.wlc_cases is not None and option.wlc_cases < 1:
        raise pytest.UsageError(f"--wlc-cases: {option.wlc_cases} is too few; use at least 1")
    if option.wlc_seed is not None and getattr(option, "hypothesis_seed", "") is None:
        option.hypothesis_seed = str(option.wlc_seed)
    if option.wlc_report is None or option.help or option.collectonly:
        return

    from wlc_verify.pytest_plugin.listening import Listener

    config.pluginmanager.register(Listener(), "wlc-listener")
    if not hasattr(config, "workerinput"):
        from wlc_verify.pytest_plugin.gathering import Gatherer

        config.pluginmanager.register(Gatherer(config), "wlc-gatherer")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if shards_for := getattr(metafunc.function, "wlc_shards", None):
        shards = shards_for(metafunc.config)
        metafunc.parametrize("shard", shards, ids=[f"shard-{i}-of-{count}" for i, count in shards])
