import click

import wlc_verify as wlc
from wlc_verify.cli._job import bound_option, job
from wlc_verify.results import Result


@job("check")
@click.argument("case")
@bound_option
def command(case: str, bound: str | None) -> Result:
    """Judge one CASE, a TOML or JSON file. A saved counterexample is a case."""
    return wlc.check(case, bound)
