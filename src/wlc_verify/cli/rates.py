import wlc_verify as wlc
from wlc_verify.cli._job import job
from wlc_verify.results import Result


@job("rates")
def command() -> Result:
    """Show the poster's tables of rates beside measured ones. --report adds the plots."""
    result: Result = wlc.rates()
    return result
