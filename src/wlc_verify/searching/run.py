"""`wlc.search`: replay what was saved, hand out the units, and shrink what was violated."""

import itertools
import math
import os
import secrets
import shlex
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from wlc_verify.checks.claims import BoundLike, ClaimedBound, resolve_bound
from wlc_verify.errors import BadInput
from wlc_verify.listeners import announced
from wlc_verify.model.user_code import Allow
from wlc_verify.searching.ledger import Ledger
from wlc_verify.searching.progress import Progress
from wlc_verify.searching.recipes import DEFAULT, Recipe, load_recipe
from wlc_verify.searching.replays import replay, saved_files
from wlc_verify.searching.result import SearchResult
from wlc_verify.searching.units import plan_units
from wlc_verify.searching.workers import available_cores, workers

DEFAULT_CASES = 2_000
MAX_CASES = 100_000  # in one run or shard, whose results are held in memory
MAX_SHARDS = 64  # so that all shards together stay within the false-alarm budget
MAX_JOBS = 256


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. What was finished is in `result`, and in the report."""

    def __init__(self, result: SearchResult) -> None:
        self.result = result


@announced
def search(
    *recipes: Recipe,
    cases: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    bound: BoundLike | None = None,
    report: str | os.PathLike[str] | None = None,
    replays: Iterable[Path] | None = None,
    allow: Allow = (),
    on_progress: Callable[[int], object] = lambda judged: None,
) -> SearchResult:
    """Search the recipes for a counterexample to the bound, and shrink it.

    The search ends after `cases` (2,000 unless `minutes` is given) or `minutes`. `shard=(i, n)` does the
    i-th of n parts. The folder `report` receives the HTML report, results.json and a case file for each
    counterexample. The case files `replays` are judged first: by default, those already in that folder.
    """
    position, shards = shard or (1, 1)
    _require_within_limits(cases, minutes, jobs, position, shards)
    deadline = time.time() + 60 * (minutes or math.inf)
    seed = secrets.randbelow(10**9) if seed is None else seed
    for recipe in recipes:
        load_recipe(recipe)
    options = {
        "cases": cases if cases or minutes else DEFAULT_CASES,
        "minutes": minutes,
        "seed": seed,
        "shard": shard and f"{position}/{shards}",
        "bound": bound and resolve_bound(bound).spec,
    }
    total = cases or (MAX_CASES * shards if minutes else DEFAULT_CASES)
    jobs = jobs or available_cores()
    planned = plan_units(recipes or (DEFAULT,), total, seed, bound if jobs == 1 else _portable(bound))
    units = list(itertools.islice(planned, position - 1, None, shards))

    folder = None if report is None else Path(report)
    replays = (saved_files(folder) if folder else ()) if replays is None else replays
    ledger = Ledger(folder)
    outline = SearchResult(seed, _command(recipes, options), shards=[shard] if shard else [])
    progress = Progress(outline, ledger, on_progress)
    try:
        for file in replays:
            progress.add_replay(replay(file, bound, allow))
        with workers(min(jobs, len(units) or 1)) as run:
            progress.follow(run(progress.search_tasks(units, deadline)))
            progress.follow(run(progress.shrink_tasks()))
    except BaseException as error:
        outline.complete = False
        outline.errors += [] if isinstance(error, KeyboardInterrupt) else [str(error)]
        progress.read_journal()
        found = progress.so_far()
        ledger.close(found if found.results else None, allow)
        raise Interrupted(found) if isinstance(error, KeyboardInterrupt) else error from None
    found = progress.so_far()
    planned_cases = sum(unit.size for unit in units)
    if progress.judged < planned_cases and not (minutes or found.errors):
        found.notes.append(
            f"Fewer than {planned_cases:,} cases were judged: the recipe drew no more distinct ones "
            "to which the bound applies."
        )
    ledger.close(found, allow)
    return found


def _require_within_limits(
    cases: int | None, minutes: float | None, jobs: int | None, position: int, shards: int
) -> None:
    if not 1 <= position <= shards <= MAX_SHARDS:
        raise BadInput(f"shard: {position}/{shards} does not exist; use I/N with 1 ≤ I ≤ N ≤ {MAX_SHARDS}")
    if cases is not None and not 1 <= cases <= MAX_CASES * shards:
        raise BadInput(
            f"cases: {cases:,} is outside the limits; use 1 to {MAX_CASES:,} for each run or shard"
        )
    if minutes is not None and not 0 < minutes < math.inf:
        raise BadInput(f"minutes: {minutes:g} is no length of time; use a positive number")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise BadInput(f"jobs: {jobs} is outside the limits; use 1 to {MAX_JOBS}")


def _portable(bound: BoundLike | None) -> str | ClaimedBound | None:
    """As a SPEC where there is one, since a worker may not be able to import the module by its name."""
    if not callable(bound):
        return bound
    claimed = resolve_bound(bound)
    elsewhere = ":" in claimed.spec and getattr(bound, "__module__", None) != "__main__"
    return claimed.spec if elsewhere else claimed


def _command(recipes: Iterable[Recipe], options: Mapping[str, object]) -> str:
    words = [str(recipe) if isinstance(recipe, str | Path) else "RECIPE" for recipe in recipes]
    words += [
        word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))
    ]
    return shlex.join(["wlc-verify", "run", *words])
