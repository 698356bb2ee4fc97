"""Worker processes, each with one BLAS thread."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import loky
from threadpoolctl import threadpool_limits

from wlc_verify.process import LEAN_ENVIRONMENT

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def available_cores() -> int:
    return int(loky.cpu_count())


@contextmanager
def workers(jobs: int) -> Iterator[Map]:
    """An ordered `map`. loky sends lambdas and strategies too, and needs no `__main__` guard."""
    if jobs == 1:
        with threadpool_limits(1):
            yield map
        return
    pool = loky.ProcessPoolExecutor(jobs, env=LEAN_ENVIRONMENT)
    try:
        yield pool.map
    finally:
        pool.shutdown(kill_workers=True)
