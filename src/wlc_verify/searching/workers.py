"""Worker processes, each with one BLAS thread. One that dies takes only its own task with it."""

import functools
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple

import loky
from threadpoolctl import threadpool_limits

from wlc_verify.process import LEAN_ENVIRONMENT

Task = Callable[[], Any]

_POLL_SECONDS = 0.25
_IDLE_SECONDS = 10  # after which a worker ends, so that a killed run leaves none behind


class Outcome(NamedTuple):
    task: Task
    value: Any = None
    error: BaseException | None = None


# Runs tasks and yields each outcome, and None now and then while it waits.
Runner = Callable[[Iterable[Task]], Iterator[Outcome | None]]


def available_cores() -> int:
    return int(loky.cpu_count())


@contextmanager
def workers(jobs: int) -> Iterator[Runner]:
    if jobs == 1:
        with threadpool_limits(1):
            yield _run_here
        return
    pools = _Pools(jobs)
    try:
        yield pools.run
    finally:
        for pool in pools.pools:
            pool.shutdown(kill_workers=True)


def _run_here(tasks: Iterable[Task]) -> Iterator[Outcome]:
    for task in tasks:
        try:
            outcome = Outcome(task, task())
        except (Exception, SystemExit) as error:
            outcome = Outcome(task, error=error)
        yield outcome


class _Pools:
    """A pool for each worker, because a death breaks a whole pool. loky can send closures too."""

    def __init__(self, jobs: int) -> None:
        self.pools = [self._new_pool() for _ in range(jobs)]

    @staticmethod
    def _new_pool() -> Any:
        return loky.ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            job_reducers={type(functools.cache(len)): _reduce_cached},
            env=LEAN_ENVIRONMENT,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is the parent's to handle
        )

    def run(self, tasks: Iterable[Task]) -> Iterator[Outcome | None]:
        waiting, idle = iter(tasks), list(range(len(self.pools)))
        running: dict[Future[Any], tuple[int, Task]] = {}
        outcomes: list[Outcome | None] = []
        while True:
            # Workers are fed before the caller is, so that they never wait for it.
            while idle and (task := next(waiting, None)):
                slot = idle.pop()
                running[self._submit(slot, task)] = slot, task
            yield from outcomes or [None]
            if not running:
                return
            outcomes = []
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                slot, task = running.pop(future)
                idle.append(slot)
                error = future.exception()
                outcomes.append(Outcome(task, None if error else future.result(), error))

    def _submit(self, slot: int, task: Task) -> "Future[Any]":
        try:
            future: Future[Any] = self.pools[slot].submit(task)
        except loky.BrokenProcessPool:
            self.pools[slot] = self._new_pool()
            future = self.pools[slot].submit(task)
        return future


def _reduce_cached(function: Any) -> Any:
    """Strategies close over cached local functions, which pickle would look up by name."""
    is_local = "<locals>" in function.__qualname__
    return (functools.cache, (function.__wrapped__,)) if is_local else function.__qualname__
