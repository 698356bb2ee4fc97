import click

import wlc_verify as wlc
from wlc_verify.cli._job import bound_option, job
from wlc_verify.errors import BadInput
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
    from wlc_verify.model.case_files import SamplerCase

    try:
        return wlc.check(case, bound, allow=allow)
    except SamplerCase:
        if bound:
            raise BadInput(
                "--bound: a sampler's counterexample is judged by no bound; leave it out"
            ) from None
    from wlc_verify.sampler_checks.run import replay

    return replay(case, allow=allow)
