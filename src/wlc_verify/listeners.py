"""How the pytest plugin hears of the results that users' tests produce."""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from wlc_verify.results import Result

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=Result)

LISTENERS: list[Callable[[Result], None]] = []
_inside_job = ContextVar("inside_job", default=False)


def announced(job: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Tell the listeners of a public job's result, unless it was only a step of another job."""

    @functools.wraps(job)
    def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        outermost, token = not _inside_job.get(), _inside_job.set(True)
        try:
            result = job(*args, **kwargs)
        finally:
            _inside_job.reset(token)
        for listener in LISTENERS if outermost else ():
            listener(result)
        return result

    return run
