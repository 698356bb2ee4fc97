"""The HTML page."""

from collections import Counter

import jinja2
import plotly.graph_objects as go

from wlc_verify.checks.story import case_story
from wlc_verify.results import Record

_MARKERS = {"holds": "circle", "violated": "x", "vacuous": "circle-open", "undecided": "diamond"}


def render_page(record: Record) -> str:
    results = record.get("results", [record] if record["kind"] == "check" else [])
    environment = jinja2.Environment(loader=jinja2.PackageLoader("wlc_verify.report"), autoescape=True)
    return environment.get_template("index.html").render(
        record=record,
        counts=Counter(result["verdict"] for result in results),
        plot=_scatter(results),
        stories=map(case_story, record.get("counterexamples", results)),
    )


def _scatter(results: list[Record]) -> str:
    figure = go.Figure(
        layout={"xaxis": {"type": "log", "title": "bound"}, "yaxis": {"type": "log", "title": "W2"}}
    )
    for verdict, marker in _MARKERS.items():
        chosen = [result for result in results if result["verdict"] == verdict]
        bounds = [result["bounds"][result["summary"]["bound"]]["total"] for result in chosen]
        w2 = [result["w2"]["value"] for result in chosen]
        figure.add_scatter(x=bounds, y=w2, mode="markers", name=verdict, marker_symbol=marker)
    figure.add_scatter(x=[1e-4, 10], y=[1e-4, 10], mode="lines", name="W2 = bound")
    return str(figure.to_html(full_html=False))
