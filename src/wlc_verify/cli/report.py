from pathlib import Path

import click

import wlc_verify as wlc
from wlc_verify.cli._job import job
from wlc_verify.cli.check import allow_option
from wlc_verify.results import Result


@job("report", writes_report=True)
@click.argument("results", nargs=-1, required=True)
@allow_option
def command(results: tuple[str, ...], allow: tuple[str, ...], report: Path | None) -> Result:
    """Merge saved results.json files, or the folders that hold them, into one report."""
    return wlc.merge(*results, report=report, allow=allow)
