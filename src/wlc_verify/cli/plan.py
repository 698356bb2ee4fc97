import click

import wlc_verify as wlc
from wlc_verify.cli._job import job
from wlc_verify.cli.check import allow_option
from wlc_verify.results import Result


@job("plan")
@click.argument("case")
@click.option("--eps", type=float, required=True, metavar="E", help="The W2 to guarantee.")
@click.option(
    "--bound", metavar="NAME", help="standard, sharp or factored.  [default: the tightest that applies]"
)
@click.option(
    "--score-share", default=0.1, show_default=True, help="The least share of E that the score error gets."
)
@click.option("--compare", is_flag=True, help="Also plan a schedule of each kind, side by side.")
@allow_option
def command(
    case: str, eps: float, bound: str | None, score_share: float, compare: bool, allow: tuple[str, ...]
) -> Result:
    """Find the fewest steps, with T and the largest score error, that guarantee W2 ≤ E.

    CASE needs only a target. Without a schedule, the cheapest kind is chosen.
    """
    result: Result = wlc.plan(case, eps, bound, score_share=score_share, compare=compare, allow=allow)
    return result
