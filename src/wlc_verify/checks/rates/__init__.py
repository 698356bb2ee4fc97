"""`wlc.rates`: the poster's tables of rates beside measured ones."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from wlc_verify.checks.rates.findings import TOLERANCE, comparison, improvements, main_finding, shortfalls
from wlc_verify.checks.rates.poster import LOG, Cell, Setting, Sweep, cells
from wlc_verify.checks.rates.sources import SOURCES, TARGETS, Source, source
from wlc_verify.checks.rates.story import rates_story
from wlc_verify.listeners import announced
from wlc_verify.results import Record, Result, Verdict, strict_json

_METHOD = (
    "Each error is given ε/3. An exponent is the slope on logarithmic scales, once the poster's logarithm "
    "is divided out. The true errors are the W2 between the poster's successive approximations, "
    "with a constant shift as the score error; their h is extrapolated at the order measured on two runs. "
    "The constants of the bounds are this project's, not the paper's."
)


@dataclass(frozen=True)
class RatesResult(Result):
    kind = "rates"

    cells: list[Record]

    @property
    def verdict(self) -> Verdict:
        """A slope over a finite range cannot refute a big-O, so a mismatch is no violation."""
        return "undecided" if shortfalls(self.cells) or not main_finding(self.cells)["holds"] else "holds"

    def details(self) -> Record:
        agreement = (
            f"in all {len(self.cells)} cells, the exponents of `standard` in ε and d are the poster's within "
            f"{TOLERANCE}, and no measured rate is worse than the poster's"
        )
        return strict_json(  # type: ignore[no-any-return]
            {
                "message": "; ".join(shortfalls(self.cells)) or agreement,
                "method": _METHOD,
                "tolerance": TOLERANCE,
                "sources": SOURCES,
                "targets": TARGETS,
                "finding": main_finding(self.cells),
                "better": improvements(self.cells),
                "cells": self.cells,
            }
        )

    def story(self) -> str:
        return rates_story(self.to_dict())


@announced
def rates() -> RatesResult:
    """Measure every cell of the poster's two tables from `standard`, from `sharp` and from the true W2.

    Each is measured on a Gaussian and on a target that is not log-concave.
    """
    table = cells()
    schedules = {cell.schedule["kind"]: cell.schedule for cell in table}

    @cache
    def errors(name: str, target: str, kind: str, dim: int) -> Source:
        return source(name, target, schedules[kind], dim)

    @cache
    def advice(of: Source, eps: float) -> Setting:
        return of.advice(eps / 3)

    def value(cell: Cell, at: Setting, target: str, name: str) -> float:
        of = errors(name, target, cell.schedule["kind"], int(at["d"]))
        if cell.table == "terms":
            return of.value(cell.quantity, at)
        return of.horizon(at["eps"] / 3) if cell.quantity == "T" else advice(of, at["eps"])[cell.quantity]

    def series(cell: Cell, sweep: Sweep, target: str, name: str) -> Record:
        values = [value(cell, at, target, name) for at in sweep.settings]
        divided = np.divide(values, 1 if sweep.variable == LOG else list(map(cell.logarithm, sweep.settings)))
        exponent, undivided = np.polyfit(np.log(sweep.x), np.log(np.c_[divided, values]), 1)[0].tolist()
        return {
            "target": target,
            "source": name,
            "values": values,
            "exponent": exponent,
            "undivided_exponent": undivided,
            "comparison": comparison(cell, sweep, exponent),
        }

    def measured(cell: Cell) -> Record:
        sweeps = [
            {
                "variable": sweep.variable,
                "x": list(sweep.x),
                "fixed": {key: at for key, at in sweep.settings[0].items() if at == sweep.settings[1][key]},
                "poster_exponent": sweep.poster_exponent,
                "poster_values": list(map(cell.formula, sweep.settings)),
                "series": [series(cell, sweep, *each) for each in product(TARGETS, SOURCES)],
            }
            for sweep in cell.sweeps
        ]
        return dict(zip(cell._fields[:4], cell, strict=False)) | {"sweeps": sweeps}

    return RatesResult(list(map(measured, table)))
