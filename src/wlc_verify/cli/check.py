import click

import wlc_verify as wlc
from wlc_verify.cli._job import bound_option, job
from wlc_verify.results import Result

allow_option = click.option(
    "--allow",
    metavar="SPEC",
    multiple=True,
    help="Let the case import this code, which it names itself. Repeat it for each SPEC.",
)


@job("check")
@click.argument("case")
@bound_option
@allow_option
def command(case: str, bound: str | None, allow: tuple[str, ...]) -> Result:
    """Judge one CASE, a TOML or JSON file. A saved counterexample is a case."""
    return wlc.check(case, bound, allow=allow)
