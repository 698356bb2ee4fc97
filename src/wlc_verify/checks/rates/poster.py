"""The cells of the poster's two tables, and the settings at which each is measured."""

import math
from collections.abc import Callable
from typing import NamedTuple

from wlc_verify.checks.plan.problem import USUAL_SCHEDULES
from wlc_verify.results import Record

Setting = dict[str, float]  # eps and d for a heuristic; T, h, score_error and d for a term


class Sweep(NamedTuple):
    variable: str
    x: tuple[float, ...]
    settings: tuple[Setting, ...]
    poster_exponent: float


class Cell(NamedTuple):
    table: str
    schedule: Record
    quantity: str
    poster: str
    formula: Callable[[Setting], float]  # the poster's, with a constant of 1
    sweeps: tuple[Sweep, ...]
    logarithm: Callable[[Setting], float] = lambda at: 1.0  # the formula's, divided out before a fit


_DIMENSIONS = (16, 64, 256, 1024)
_ACCURACIES = (1e-2, 1e-3, 1e-4, 1e-5)
_FINE_ACCURACIES = (1e-6, 1e-8, 1e-10, 1e-12)
_FEW_DIMENSIONS = 4  # in which the axis with two modes is not drowned by the others
LOG = "log(√d/ε)"


def cells() -> list[Cell]:
    on_poster = [schedule for schedule in USUAL_SCHEDULES if schedule["kind"] != "edm"]
    return _terms(on_poster[0]) + [cell for schedule in on_poster for cell in _heuristics(schedule)]


def _sweep(variable: str, x: tuple[float, ...], fixed: Setting, exponent: float) -> Sweep:
    return Sweep(variable, x, tuple(fixed | {variable: each} for each in x), exponent)


def _log(at: Setting) -> float:
    return math.log(math.sqrt(at["d"]) / at["eps"])


def _terms(ou: Record) -> list[Cell]:
    # The rates are those of the limit Th → 0, in which e^(Th) is 1.
    usual = {"T": 8.0, "h": 0.005, "score_error": 0.001, "d": 64}

    def growth(at: Setting) -> float:
        return math.exp(at["T"] * at["h"])

    def in_d(exponent: float) -> Sweep:
        return _sweep("d", _DIMENSIONS, usual, exponent)

    def in_T(exponent: float) -> Sweep:
        return _sweep("T", (8.0, 12.0, 16.0, 24.0), usual, exponent)

    in_decay = in_T(1)._replace(variable="exp(-T)", x=tuple(math.exp(-T) for T in in_T(1).x))
    in_h = _sweep("h", (0.02, 0.01, 0.005, 0.0025), usual, 1)
    in_error = _sweep("score_error", _ACCURACIES, usual, 1)

    def E0(at: Setting) -> float:
        return math.exp(-at["T"]) * math.sqrt(at["d"])

    def E1(at: Setting) -> float:
        return growth(at) * at["T"] * at["h"] * (math.sqrt(at["d"]) + at["T"])

    def E2(at: Setting) -> float:
        return growth(at) * at["T"] * at["score_error"]

    return [
        Cell("terms", ou, "E0", "e^(−T)·√d", E0, (in_decay, in_d(0.5))),
        Cell("terms", ou, "E1", "e^(Th)·T·h·(√d + T)", E1, (in_h, in_d(0.5), in_T(2))),
        Cell("terms", ou, "E2", "e^(Th)·T·𝓔", E2, (in_error, in_d(0), in_T(1))),
    ]


def _heuristics(schedule: Record) -> list[Cell]:
    def cell(quantity: str, text: str, of_eps: float, of_d: float, of_log: float) -> Cell:
        def logarithm(at: Setting) -> float:
            return math.pow(_log(at), of_log)

        def formula(at: Setting) -> float:
            return math.pow(at["eps"], of_eps) * math.pow(at["d"], of_d) * logarithm(at)

        in_eps = _sweep("eps", _ACCURACIES, {"d": _FEW_DIMENSIONS}, of_eps)
        in_d = _sweep("d", _DIMENSIONS, {"eps": _ACCURACIES[1]}, of_d)
        sweeps = [in_eps, in_d]
        if quantity == "T" and of_log:  # powers of ε cannot tell a logarithm from its root
            fine = _sweep("eps", _FINE_ACCURACIES, {"d": _FEW_DIMENSIONS}, of_log)
            sweeps.append(fine._replace(variable=LOG, x=tuple(map(_log, fine.settings))))
        return Cell("heuristics", schedule, quantity, text, formula, tuple(sweeps), logarithm)

    match schedule:
        case {"kind": "ve-polynomial", "c": c}:
            T = cell("T", "(d/ε²)^(1/(2c+1))", -2 / (2 * c + 1), 1 / (2 * c + 1), 0)
        case {"kind": "vp-linear"}:
            T = cell("T", f"{LOG}^(1/2)", 0, 0, 1 / 2)
        case {"kind": "vp-polynomial", "rho": rho}:
            T = cell("T", f"{LOG}^(1/(ρ+1))", 0, 0, 1 / (rho + 1))
        case _:
            T = cell("T", LOG, 0, 0, 1)
    if schedule["kind"].startswith("ve-"):
        return [T, cell("h", "ε³/d^(3/2)", 3, -1.5, 0), cell("score_error", "ε²/√d", 2, -0.5, 0)]
    return [T, cell("h", f"ε/(√d·{LOG})", 1, -0.5, -1), cell("score_error", f"ε/{LOG}", 1, 0, -1)]
