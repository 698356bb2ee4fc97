"""What all commands share: --json, --report and the exit status."""

import functools
import json
import os
import shlex
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from wlc_verify.errors import BadInput
from wlc_verify.results import EXIT_STATUS, FORMAT, Result, versions

BAD_INPUT = 2

bound_option = click.option(
    "--bound", metavar="SPEC", help="The bound that decides: a built-in name, or file.py:name of a function."
)


def job(
    name: str, *, report_default: str | None = None, writes_report: bool = False
) -> Callable[[Callable[..., Result]], click.Command]:
    """Make a command of a function that returns a Result. One that `writes_report` is passed `report`."""

    def decorate(function: Callable[..., Result]) -> click.Command:
        @functools.wraps(function)
        def run(as_json: bool, report: Path | None, **arguments: Any) -> None:
            try:
                with _stdout_to_stderr():
                    _require_writable(report)
                    result = function(**arguments, **({"report": report} if writes_report else {}))
                    if report and not writes_report:
                        _write_report(result, report, arguments.get("allow", ()))
                status = EXIT_STATUS[result.verdict]
                where = f"\n\nReport: {report / 'index.html'}" if report else ""
                _show(json.dumps(result.to_dict(), allow_nan=False) if as_json else result.story() + where)
            except BadInput as error:
                status = _fail(name, as_json, f"Error: {error}", BAD_INPUT)
            except KeyboardInterrupt:
                status = _fail(name, as_json, "Interrupted.", EXIT_STATUS["error"])
            except BaseException:  # even a user's sys.exit(1) must not pass for a violation
                status = _fail(name, as_json, traceback.format_exc(), EXIT_STATUS["error"])
            sys.exit(status)

        command = click.command(name)(run)
        command.params += [
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object and nothing else."),
            click.Option(
                ["--report"],
                type=click.Path(file_okay=False, path_type=Path),
                default=report_default,
                show_default=True,
                metavar="DIR",
                help="Write DIR/index.html and DIR/results.json.",
            ),
        ]
        return command

    return decorate


def _show(text: str) -> None:
    try:
        click.echo(text)
    except BrokenPipeError:  # `| head` has seen enough; the exit status stays the verdict's
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _write_report(result: Result, folder: Path, allow: tuple[str, ...]) -> None:
    from wlc_verify.checks.explain import with_curves
    from wlc_verify.report import write_report

    command = shlex.join(["wlc-verify", *sys.argv[1:]])
    write_report(with_curves({"command": command} | result.to_dict(), allow), folder)


def _fail(kind: str, as_json: bool, message: str, status: int) -> int:
    click.echo(message, err=True)
    if as_json:
        record = {
            "format": FORMAT,
            "kind": kind,
            "verdict": "error",
            "versions": versions(),
            "message": message,
        }
        click.echo(json.dumps(record))
    return status


def _require_writable(folder: Path | None) -> None:
    """Before the work, so that none is lost."""
    if folder is None:
        return
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BadInput(f"--report: {nearest} is not a folder that can be written; choose another")


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep what users' code prints, here or in a worker, out of the result."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
