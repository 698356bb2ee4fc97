import click

import wlc_verify as wlc
from wlc_verify.cli._job import job
from wlc_verify.cli.check import allow_option
from wlc_verify.results import Result


@job("assumptions")
@click.argument("spec", metavar="SPEC|CASE")
@click.option("--dim", type=int, metavar="D", help="The dimension of a score function.")
@click.option("--alpha", type=float, metavar="A", help="Test this α₀.  [default: fit it]")
@click.option("--M", "M", type=float, metavar="M", help="Test this M₀.  [default: fit it]")
@click.option("--L", "L", type=float, metavar="L", help="Test this L₀.  [default: fit it]")
@click.option("--seed", type=int, default=0, show_default=True, help="Of the search's random lines.")
@allow_option
def command(
    spec: str,
    dim: int | None,
    alpha: float | None,
    M: float | None,
    L: float | None,
    seed: int,
    allow: tuple[str, ...],
) -> Result:
    """Test or fit the constants of weak log-concavity and smoothness.

    SPEC is file.py:name of a score function x[n, d] → [n, d], or of a Target. For a CASE, the constants
    of its target are tested unless others are given.
    """
    result: Result = wlc.assumptions(spec, dim, alpha=alpha, M=M, L=L, seed=seed, allow=allow)
    return result
