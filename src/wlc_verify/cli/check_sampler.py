import os
from pathlib import Path

import click

from wlc_verify.cli._job import job
from wlc_verify.results import Result

_SAVED = Path("reports", "counterexamples")


@job("check-sampler", writes_report=True)
@click.argument("spec")
@click.option("--order", type=float, help="The order of convergence that is claimed.")
@click.option("--scheme", metavar="NAME", help="The scheme that it claims to be: exponential, euler or ddim.")
@click.option(
    "--style", type=click.Choice(["native", "k-diffusion"]), help="Its signature.  [default: native]"
)
@click.option("--seed", type=int, default=0, show_default=True, help="Draws other trials.")
@click.option(
    "--known-failure",
    "known_failures",
    metavar="MARK",
    multiple=True,
    help="Accept the failure with this mark, and fail when it changes. Repeatable.",
)
@click.option(
    "--schedule", "schedules", metavar="KIND", multiple=True, help="Try only this kind. Repeatable."
)
@click.option("--not-to-zero", is_flag=True, help="Never end a grid at t = 0.")
@click.option(
    "--max-steps", type=int, help="Where the scan of step counts ends.  [default: the schedule's length]"
)
@click.option("--case", metavar="FILE", help="Replay one saved counterexample.")
def command(
    spec: str,
    order: float | None,
    scheme: str | None,
    style: str | None,
    seed: int,
    known_failures: tuple[str, ...],
    schedules: tuple[str, ...],
    not_to_zero: bool,
    max_steps: int | None,
    case: str | None,
    report: Path | None,
) -> Result:
    """Verify someone's sampler.

    SPEC is file.py:name, package.module:name or a diffusers scheduler_config.json. Counterexamples are saved
    in DIR/counterexamples, or without --report in reports/counterexamples.
    """
    from wlc_verify.sampler_checks.run import check_sampler

    return check_sampler(
        spec,
        order=order,
        scheme=scheme,
        style=style,
        seed=seed,
        known_failures=known_failures,
        schedules=schedules or None,
        to_zero=not not_to_zero,
        max_steps=max_steps,
        case=case,
        report=report,
        save=None if report or case or not os.access(".", os.W_OK) else _SAVED,
    )
