"""`wlc.search`: hand out the units, gather the results, and shrink what was violated."""

import os
import secrets
import shlex
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from wlc_verify.checks.claims import BoundLike, resolve_bound
from wlc_verify.checks.story import replay_line
from wlc_verify.errors import BadInput
from wlc_verify.model.case_files import save_case
from wlc_verify.report import write_report
from wlc_verify.results import Record
from wlc_verify.searching.recipes import DEFAULT, Recipe, load_recipe, recipe_name
from wlc_verify.searching.result import SearchResult, broken_checks, complexity
from wlc_verify.searching.units import UNIT_SIZE, Unit, case_key, search_unit, shrink
from wlc_verify.searching.workers import available_cores, workers

DEFAULT_CASES = 2_000
MAX_CASES = 1_000_000  # the false-alarm budget is shared among at most this many
_SHRINK_STARTS = 4  # the shrinker can stop at a local minimum


def search(
    *recipes: Recipe,
    cases: int = DEFAULT_CASES,
    seed: int | None = None,
    jobs: int | None = None,
    bound: BoundLike | None = None,
    report: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> SearchResult:
    """Search the recipes for a counterexample to the bound, and shrink it.

    With `report`, the folder receives the HTML report, results.json and a case file for each counterexample.
    """
    if not 1 <= cases <= MAX_CASES:
        raise BadInput(f"cases: {cases:,} is outside the limits; use 1 to {MAX_CASES:,}")
    if jobs is not None and jobs < 1:
        raise BadInput(f"jobs: {jobs} is too few; use at least 1")
    seed = secrets.randbelow(10**9) if seed is None else seed
    for recipe in recipes:
        load_recipe(recipe)
    spec = None if bound is None else resolve_bound(bound).spec
    words = [str(recipe) for recipe in recipes if isinstance(recipe, str | Path)]
    words += ["--cases", str(cases), "--seed", str(seed), *(["--bound", spec] if spec else [])]
    found = SearchResult(seed, shlex.join(["wlc-verify", "run", *words]))

    units = list(_units(recipes or (DEFAULT,), cases, seed, bound))
    distinct: dict[str, tuple[Unit, Record]] = {}
    with workers(min(jobs or available_cores(), len(units))) as parallel_map:
        for unit, (records, error) in zip(units, parallel_map(_gather, units), strict=True):
            for record in records:
                distinct.setdefault(case_key(record["case"]), (unit, record))
            found.errors += [error] if error else []
            if on_progress:
                on_progress(unit.size)
        found.results = [record for _, record in distinct.values()]
        starts = list(_shrink_starts(list(distinct.values())))
        shrunk = list(parallel_map(_shrink, starts))
    for name in dict.fromkeys(name for _, _, name in starts):
        simplest = min((record for record in shrunk if name in broken_checks(record)), key=complexity)
        found.counterexamples += [] if simplest in found.counterexamples else [simplest]

    if report is not None:
        for record in found.counterexamples:
            path = save_case(record["case"], Path(report, "counterexamples"))
            record["replay"] = replay_line(str(path), record["case"])
        write_report(found.to_dict(), report)
    return found


def _units(recipes: Sequence[Recipe], cases: int, seed: int, bound: BoundLike | None) -> Iterator[Unit]:
    for position, recipe in enumerate(recipes):
        share = len(range(position, cases, len(recipes)))
        for number, start in enumerate(range(0, share, UNIT_SIZE)):
            yield Unit(
                recipe, recipe_name(recipe, position), number, min(UNIT_SIZE, share - start), seed, bound
            )


def _gather(unit: Unit) -> tuple[list[Record], str | None]:
    records: list[Record] = []
    try:
        search_unit(unit, lambda result: records.append(result.to_dict()))
    except BadInput:
        raise
    except Exception:
        return records, traceback.format_exc()
    return records, None


def _shrink_starts(found: list[tuple[Unit, Record]]) -> Iterator[tuple[Unit, Record, str]]:
    """For each broken check, its simplest violations."""
    violations = sorted(
        (pair for pair in found if broken_checks(pair[1])), key=lambda pair: complexity(pair[1])
    )
    for name in dict.fromkeys(name for _, record in violations for name in broken_checks(record)):
        breaking = [(unit, record, name) for unit, record in violations if name in broken_checks(record)]
        yield from breaking[:_SHRINK_STARTS]


def _shrink(start: tuple[Unit, Record, str]) -> dict[str, Any]:
    return shrink(*start).to_dict()
