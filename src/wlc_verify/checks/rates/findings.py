"""What the measured exponents say."""

from collections import defaultdict
from collections.abc import Iterator

from wlc_verify.checks.rates.poster import LOG, Cell, Sweep
from wlc_verify.checks.rates.story import SYMBOLS, exponent_text
from wlc_verify.results import Record

TOLERANCE = 0.15


def comparison(cell: Cell, sweep: Sweep, exponent: float) -> str:
    """In the limit, smaller errors and a smaller T are better, and so are a larger h and 𝓔."""
    gap = exponent - sweep.poster_exponent
    if abs(gap) <= TOLERANCE:
        return "same"
    larger = (gap > 0) == (
        sweep.variable in ("d", "T", LOG)
    )  # these grow in the limit, and the others vanish
    return "better" if larger == (cell.quantity in ("h", "score_error")) else "worse"


def shortfalls(cells: list[Record]) -> list[str]:
    """Where a rate is worse than the poster's, or `standard` does not reproduce it in ε or d."""
    return [
        f"{cell['schedule']['kind']}, {series['target']}: {_contrast(cell, sweep, series)}"
        for cell, sweep, series in _all_series(cells)
        if series["comparison"] == "worse"
        or (
            series["comparison"] != "same"
            and series["source"] == "standard"
            and sweep["variable"] in ("eps", "d")
        )
    ]


def improvements(cells: list[Record]) -> list[str]:
    """A sentence for each schedule and source that beats the poster's rates on both targets."""
    gains: dict[tuple[str, str], list[str]] = defaultdict(list)
    for cell, sweep, series in _all_series(cells):
        if series["target"] == "gaussian":
            continue
        both, found = (series, _twin(sweep, series)), gains[series["source"], cell["schedule"]["kind"]]
        if all(each["comparison"] == "better" for each in both):
            found.append(_contrast(cell, sweep, series))
        elif (cell["quantity"], sweep["variable"]) == ("h", "eps") and all(
            _lacks_logarithm(sweep, each) for each in both
        ):
            found.append(f"h ∝ ε^{exponent_text(series['undivided_exponent'])} with no logarithm")
    return [
        f"{SYMBOLS[source]}, {kind}: {'; '.join(contrasts)}"
        for source in ("standard", "sharp", "w2")
        for (name, kind), contrasts in gains.items()
        if name == source and contrasts
    ]


def main_finding(cells: list[Record]) -> Record:
    """The poster's: weak log-concavity costs constants, but leaves the rates as they are."""
    gaps: dict[str, float] = defaultdict(float)
    for _, sweep, series in _all_series(cells):
        gaps[series["source"]] = max(
            gaps[series["source"]], abs(series["exponent"] - _twin(sweep, series)["exponent"])
        )
    holds = max(gaps.values()) <= TOLERANCE
    sizes = ", ".join(f"{gap:.2f} ({SYMBOLS[source]})" for source, gap in gaps.items())
    message = (
        f"The target that is not log-concave has {'the same' if holds else 'other'} rates "
        f"{'as' if holds else 'than'} the Gaussian: their exponents differ by at most {sizes}."
    )
    return {"holds": holds, "largest_gap": dict(gaps), "message": message}


def _all_series(cells: list[Record]) -> Iterator[tuple[Record, Record, Record]]:
    return ((cell, sweep, series) for cell in cells for sweep in cell["sweeps"] for series in sweep["series"])


def _twin(sweep: Record, series: Record) -> Record:
    """The same source's series on the Gaussian."""
    by_name: dict[tuple[str, str], Record] = {
        (each["target"], each["source"]): each for each in sweep["series"]
    }
    return by_name["gaussian", series["source"]]


def _lacks_logarithm(sweep: Record, series: Record) -> bool:
    """Whether the poster's power fits far better without its logarithm."""
    power = sweep["poster_exponent"]
    return bool(3 * abs(series["undivided_exponent"] - power) < abs(series["exponent"] - power))


def _contrast(cell: Record, sweep: Record, series: Record) -> str:
    variable = SYMBOLS[sweep["variable"]]
    return (
        f"{SYMBOLS[cell['quantity']]} ∝ {variable}^{exponent_text(series['exponent'])} "
        f"against {variable}^{sweep['poster_exponent']:g}"
    )
