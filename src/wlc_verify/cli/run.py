from pathlib import Path

import click

import wlc_verify as wlc
from wlc_verify.cli._job import bound_option, job
from wlc_verify.results import Result


@job("run", report_default="reports", writes_report=True)
@click.argument("recipes", metavar="[RECIPE]...", nargs=-1)
@click.option("--cases", type=int, default=2000, show_default=True, help="How many distinct cases to judge.")
@click.option("--seed", type=int, help="Repeats a run.  [default: a fresh one]")
@click.option("--jobs", type=int, help="Worker processes.  [default: all cores]")
@bound_option
def command(
    recipes: tuple[str, ...], cases: int, seed: int | None, jobs: int | None, bound: str | None, report: Path
) -> Result:
    """Search for a counterexample to the bound, and shrink it.

    A RECIPE is a Python file that defines the strategy `cases`, or file.py:name.
    """
    from tqdm import tqdm

    with tqdm(total=cases, unit="case", disable=None, leave=False) as bar:
        return wlc.search(
            *recipes, cases=cases, seed=seed, jobs=jobs, bound=bound, report=report, on_progress=bar.update
        )
