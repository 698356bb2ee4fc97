"""The `wlc-verify` command. Each module here defines one `command`, and imports NumPy only when it runs."""

import os
import pkgutil
import signal
from importlib import import_module

import click

from wlc_verify.process import LEAN_ENVIRONMENT


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wlc-verify")
def cli() -> None:
    """Verify diffusion samplers and bounds on their Wasserstein-2 error.

    Exit status: 0 holds, 1 violated, 2 bad input, 3 no evidence, 4 an error or an incomplete run.
    """


for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        cli.add_command(import_module(f"{__name__}.{_module.name}").command)


def main() -> None:
    os.environ.update(LEAN_ENVIRONMENT | dict(os.environ))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job ends like Ctrl-C
    cli(prog_name="wlc-verify")
