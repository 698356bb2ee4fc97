"""The HTML page: templates for what must be read without scripts, and packed data for the rest."""

import shlex
from functools import cache
from importlib.resources import files

import jinja2

from wlc_verify.checks.story import case_story, figure
from wlc_verify.checks.tables import schedule_name
from wlc_verify.report import wording
from wlc_verify.report.cases import Cases, case_text
from wlc_verify.report.coverage import BANDS, coverage
from wlc_verify.report.headlines import headline
from wlc_verify.report.packing import packed
from wlc_verify.report.shrinking import removed
from wlc_verify.results import Record

_WORST_FIRST = ("violated", "error", "undecided", "vacuous", "holds")
# Joined in this order into one script.
_SCRIPTS = (
    "dom",
    "plots",
    "case_plots",
    "sampler_plots",
    "job_plots",
    "case_view",
    "scatter",
    "table",
    "main",
)


def render_page(record: Record) -> str:
    results = record["results"] if record["kind"] == "run" else []
    cases = Cases(results)
    template = _environment().get_template("index.html")
    return template.render(
        record=record,
        cases=cases,
        coverage=coverage(cases.all),
        jobs=sorted(
            (result for result in results if result["kind"] != "check"),
            key=lambda result: _WORST_FIRST.index(result["verdict"]),
        ),
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wlc_verify.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "case_text": case_text,
        "counted": wording.counted,
        "described": wording.described,
        "exponent": wording.exponent,
        "figure": figure,
        "listed": wording.listed,
        "quoted": shlex.quote,
        "headline": headline,
        "ratio": wording.ratio,
        "removed": removed,
        "schedule_name": schedule_name,
        "sentence": wording.sentence,
        "steps": wording.steps,
        "story": case_story,
    }
    environment.globals |= {
        "BANDS": BANDS,
        "VERDICTS": wording.VERDICTS,
        "WORDS": {"verdicts": wording.VERDICTS, "names": wording.NAMES, "symbols": wording.SYMBOLS},
        "SYMBOLS": wording.SYMBOLS,
        "NAMES": wording.NAMES,
        "plotly": _plotly,
        "script": "\n".join(_static(f"{name}.js") for name in _SCRIPTS),
        "style": _static("page.css"),
    }
    return environment


def _static(name: str) -> str:
    return files("wlc_verify.report").joinpath("static", name).read_text(encoding="utf-8")


@cache
def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return packed(get_plotlyjs(), level=2)
