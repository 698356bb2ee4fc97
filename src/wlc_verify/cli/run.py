import re
from typing import Any

import click

from wlc_verify.cli._job import bound_option, job
from wlc_verify.cli.check import allow_option
from wlc_verify.errors import BadInput
from wlc_verify.results import Result


@job("run", report_default="reports", writes_report=True)
@click.argument("recipes", metavar="[RECIPE]...", nargs=-1)
@click.option("--cases", type=int, metavar="N", help="Cases to judge, in all shards.  [default: 2000]")
@click.option("--minutes", type=float, metavar="M", help="Stop drawing cases after this long.")
@click.option("--seed", type=int, metavar="S", help="Repeats a run.  [default: a fresh one]")
@click.option("--jobs", type=int, metavar="J", help="Worker processes.  [default: all cores]")
@click.option("--shard", metavar="I/N", help="Do the I-th of N parts, counted from 1.")
@bound_option
@allow_option
def command(recipes: tuple[str, ...], shard: str | None, **options: Any) -> Result:
    """Search for a counterexample to the bound, and shrink it.

    A RECIPE is a Python file that defines the strategy `cases`, or file.py:name.
    """
    part = None if shard is None else _parse_shard(shard)

    from tqdm import tqdm

    from wlc_verify.searching.run import DEFAULT_CASES, Interrupted, search

    total = (
        None if options["minutes"] else (options["cases"] or DEFAULT_CASES) // max(part[1] if part else 1, 1)
    )
    with tqdm(total=total, unit="case", disable=None, leave=False) as bar:
        try:
            return search(*recipes, shard=part, on_progress=bar.update, **options)
        except Interrupted as stop:
            return stop.result


def _parse_shard(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)):
        raise BadInput(f"shard: write {text!r} as I/N, such as 1/4")
    return int(match[1]), int(match[2])
