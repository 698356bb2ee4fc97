"""The tables of rates in plain text."""

import textwrap
from itertools import groupby

from wlc_verify.checks.rates.poster import LOG
from wlc_verify.checks.tables import LINE_WIDTH, aligned, schedule_name
from wlc_verify.results import Record

SYMBOLS = {name: name for name in ("standard", "sharp", "E0", "E1", "E2", "T", "h", "d", LOG)} | {
    "w2": "true W2",
    "eps": "ε",
    "score_error": "𝓔",
    "exp(-T)": "e^(−T)",
}
_MARKS = {"same": " ", "better": "+", "worse": "!"}


def exponent_text(exponent: float) -> str:
    return f"{round(exponent, 2) + 0.0:.2f}"  # adding zero drops the sign of −0.0


def rates_story(record: Record) -> str:
    gaussian, two_modes = record["targets"].values()
    rows = [
        ["", "the poster's rate", "in", "poster", *(f"{SYMBOLS[source]} " for source in record["sources"])]
    ]
    titles = {}
    for name, cells in groupby(record["cells"], lambda cell: schedule_name(cell["schedule"])):
        titles[len(rows)] = name
        rows += [_row(cell, sweep, record["sources"]) for cell in cells for sweep in cell["sweeps"]]
    lines = aligned(rows, left=3).splitlines()
    key = (
        f"Each pair of exponents is for {gaussian}, and then for {two_modes}. "
        f"+ marks a rate better than the poster's, and ! a worse one. {record['method']}"
    )
    return "\n\n".join(
        [
            textwrap.fill(f"{record['verdict'].upper()}  {record['message']}", LINE_WIDTH),
            "\n".join(f"\n{titles[at]}\n{line}" if at in titles else line for at, line in enumerate(lines)),
            textwrap.fill(key, LINE_WIDTH),
            textwrap.fill(record["finding"]["message"], LINE_WIDTH),
            "The poster's rates are upper bounds. These are better:\n"
            + "\n".join(
                textwrap.fill(line, LINE_WIDTH, initial_indent="  ", subsequent_indent="      ")
                for line in record["better"]
            ),
        ]
    )


def _row(cell: Record, sweep: Record, sources: list[str]) -> list[str]:
    def pair(source: str) -> str:
        chosen = (series for series in sweep["series"] if series["source"] == source)
        return "  " + "".join(
            f"{exponent_text(each['exponent']):>6}{_MARKS[each['comparison']]}" for each in chosen
        )

    heading = [f"  {SYMBOLS[cell['quantity']]}", cell["poster"]] if sweep is cell["sweeps"][0] else ["", ""]
    return [
        *heading,
        SYMBOLS[sweep["variable"]],
        exponent_text(sweep["poster_exponent"]),
        *map(pair, sources),
    ]
