import base64
import gzip
import html
import json
import random
import re
import tomllib
from pathlib import Path

import pytest
import report_records as records
from common import case_table, results_in

import wlc_verify as wlc
from wlc_verify.report import cases, page, write_report
from wlc_verify.report.coverage import coverage
from wlc_verify.report.headlines import headline
from wlc_verify.report.page import render_page
from wlc_verify.report.shrinking import removed
from wlc_verify.report.wording import ratio


def text_of(record):
    """What a reader sees without scripts."""
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", render_page(record), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def unpacked(text):
    return gzip.decompress(base64.b64decode(text)).decode()


def details_of(results):
    return [detail for block in cases.Cases(results).details for detail in json.loads(unpacked(block))]


def with_tightness(tightness, verdict="holds"):
    result = records.one_case()
    return result | {"verdict": verdict, "summary": result["summary"] | {"tightness": tightness}}


def test_the_folder_gets_the_record_and_its_page(tmp_path):
    path = write_report(records.one_case(), tmp_path / "new")
    assert results_in(path.parent) == records.one_case()
    assert sorted(file.name for file in path.parent.iterdir()) == ["index.html", "results.json"]


def test_an_interrupted_write_leaves_the_old_files(tmp_path, monkeypatch):
    write_report(records.one_case(), tmp_path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    def write_half(path, text, **options):
        path.write_bytes(text[:100].encode())
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_report(records.run_of([]), tmp_path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_page_that_fails_keeps_the_results_and_no_stale_page(tmp_path, monkeypatch):
    write_report(records.one_case(), tmp_path)
    monkeypatch.setattr(page, "render_page", lambda record: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_report(records.run_of([]), tmp_path)
    assert results_in(tmp_path)["kind"] == "run"
    assert not (tmp_path / "index.html").exists()


def test_a_file_name_that_is_no_unicode_is_written(tmp_path):
    record = records.run_of([records.one_case() | {"origin": "caf\udce9.py"}], notes=["caf\udce9.py"])
    assert "caf\\udce9.py" in write_report(record, tmp_path).read_text(encoding="utf-8")


def test_the_top_needs_no_scripts():
    record = records.passing()
    text = text_of(record)
    assert "holds No counterexample in 80 cases" in text
    assert f"{record['counts']['holds']} holds" in text
    for part in (record["command"], "seed 1", f"numpy {record['versions']['numpy']}"):
        assert part in text
    assert "incomplete" not in text


def test_a_counterexample_needs_no_scripts():
    text = text_of(records.refuted())
    for part in ("break half_of_sharp", "wlc-verify check found.toml", "[sampler]", "What shrinking removed"):
        assert part in text


def test_a_counterexample_needs_only_the_keys_of_a_check():
    found = wlc.check(case_table(), bound=lambda case: 0.0).to_dict()
    text = text_of(records.run_of([found], counterexamples=[found]))
    assert "W2/bound = inf" in text
    assert "shrinking" not in text


def test_an_incomplete_run_says_so_before_its_verdict():
    text = text_of(
        records.run_of([records.one_case()], complete=False, errors=["gw1 crashed"], notes=["no 2/4"])
    )
    assert text.index("This run is incomplete") < text.index("What was tested")
    assert "gw1 crashed" in text
    assert "no 2/4" in text
    assert "No counterexample" not in text


@pytest.mark.parametrize(
    ("results", "words"),
    [
        ([], "Nothing was tested"),
        ([(0.001, "vacuous")], "No case could have refuted the bound"),
        ([(0.01, "holds"), (0.9, "vacuous")], "1 of 2 cases could have refuted the bound. None came close"),
        ([(0.01, "holds")], "a bound 100 times smaller"),
        ([(0.0, "holds")], "None came close"),
        ([(0.6, "holds"), (0.4, "holds")], "In 1 of them a bound of half the size would not hold"),
        ([(0.6, "holds"), (1.0, "undecided")], "Too many cases are undecided"),
    ],
)
def test_the_headline_says_how_much_a_run_means(results, words):
    assert words in " ".join(headline(records.run_of(with_tightness(*result) for result in results)))


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0.999999996, "0.999999996"),
        (1.0004, "1.0004"),
        (1.0, "1"),
        (0.12345, "0.123"),
        (0.0, "0"),
        (None, "inf"),
    ],
)
def test_a_ratio_is_never_rounded_to_one(number, text):
    assert ratio(number) == text


def test_coverage_counts_by_band_and_names_the_gaps():
    results = [
        with_tightness(0.005),
        with_tightness(0.5),
        with_tightness(0.95),
        with_tightness(0.99, "vacuous"),
    ]
    facets = {facet.key: facet for facet in coverage([*results, with_tightness(2.0, "violated")])}
    ou = facets["schedule"].groups["ou"]
    assert (ou.bands, ou.no_evidence, ou.violated, ou.tightest) == ([1, 0, 0, 1, 1], 1, 1, 0.95)
    assert facets["dimension"].gaps == ["2", "3–8", "9–64", "over 64"]


def test_what_shrinking_removed():
    before = case_table(means=[[0.25] * 30] * 2, error={"kind": "shift", "size": 0.1}, steps=70) | {"seed": 3}
    assert removed(before, case_table(means=[[0.0]], steps=1)) == [
        ("target.means", "2 × 30 numbers", "[[0.0]]"),
        ("sampler.steps", "70", "1"),
        ("score_error", "shift (size = 0.1)", "none"),
    ]


def test_a_case_on_the_page_is_the_case_that_was_judged():
    results = records.passing()["results"]
    rows = json.loads(unpacked(cases.Cases(results).rows))
    assert sorted(row["id"] for row in rows) == list(range(len(results)))
    for row, detail in zip(rows, details_of(results), strict=True):
        assert tomllib.loads(detail["file"]["text"]) == {"format": 1} | results[row["id"]]["case"]


def test_a_cut_case_cannot_pass_for_a_whole_one():
    result = records.one_case()
    target = {"kind": "mixture", "means": [[float(row)] * 10 for row in range(900)], "covariance": 1.0}
    (detail,) = details_of([result | {"case": result["case"] | {"target": target}}])
    assert detail["file"]["cut"]
    with pytest.raises(wlc.BadInput):
        wlc.load_case(tomllib.loads(detail["file"]["text"]))


def test_details_that_do_not_fit_are_dropped_from_the_end(monkeypatch):
    monkeypatch.setattr(cases, "MAX_BYTES", 50_000)
    results = list(records.many(600, random.Random(0)))
    kept = details_of(results)
    assert sum(map(len, cases.Cases(results).details)) <= 50_000
    assert 50 < len(kept) < 600
    assert float(kept[0]["ratio"]) == max(
        float(detail["ratio"]) for detail in kept if detail["verdict"] == "holds"
    )


def test_past_the_limit_of_rows_the_violations_stay_and_all_are_counted(monkeypatch):
    monkeypatch.setattr(cases, "MAX_ROWS", 10)
    results = [*records.many(99, random.Random(0)), with_tightness(1.5, "violated")]
    rows = json.loads(unpacked(cases.Cases(results).rows))
    assert (len(rows), rows[0]["id"]) == (10, 99)
    assert "hold 10 of the 100 cases" in text_of(records.run_of(results))


def test_users_text_never_becomes_markup():
    found = records.refuted()["counterexamples"][0] | dict.fromkeys(
        ("origin", "replay", "case_file"), records.MARKUP
    )
    results = [found, records.faulty_sampler()]
    record = records.run_of(results, counterexamples=[found], errors=[records.MARKUP], notes=[records.MARKUP])
    for shown in (record | {"command": records.MARKUP}, records.faulty_sampler()):
        assert not re.search("<script>window|<img|<b>bold", render_page(shown))
        assert records.MARKUP in text_of(shown)


def test_a_failed_sampler_leads_the_page_of_a_session():
    text = text_of(records.run_of([records.one_case(), records.faulty_sampler()]))
    assert f"violated The sampler {records.MARKUP} fails on" in text.split("What was tested")[0]
    assert text.index("Results of check-sampler") < text.index("W2 against the bound")
