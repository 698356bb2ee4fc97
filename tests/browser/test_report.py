import random
import tomllib
from pathlib import Path
from urllib.request import url2pathname

import pytest
import report_records as records
from common import case_table
from playwright.sync_api import expect

import wlc_verify as wlc
from wlc_verify.checks.explain import with_curves
from wlc_verify.report import cases

CASE_PLOTS = {"terms", "trajectory", "output", "convexity", "regime"}


def overflowing():
    table = case_table(means=[[-50], [50]], covariance=1e-12, scheme="euler", T=300.0, steps=100)
    return with_curves(records.run_of([wlc.check(table).to_dict()]))


def mixed():
    return records.run_of(
        [records.one_case(), records.faulty_sampler(), records.plan(), records.assumptions()]
    )


PAGES = {
    "check": (records.one_case, CASE_PLOTS | {"miss"}),
    "passing": (records.passing, CASE_PLOTS),
    "refuted": (records.refuted, CASE_PLOTS),
    "overflowing": (overflowing, {"regime"}),
    "empty": (lambda: records.run_of([], complete=False), set()),
    "sampler": (records.faulty_sampler, {"convergence", "orders", "stepCounts"}),
    "inside": (records.assumptions, {"convexity", "frontier", "trend"}),
    "outside": (lambda: records.assumptions(inside=False), {"convexity", "trend"}),
    "plan": (records.plan, {"price", "shares", "horizon", "tradeoff"}),
    "rates": (records.rates, {"sweep"}),
    "pytest": (mixed, {"terms", "convergence", "price", "frontier"}),
}


def draw_everything(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for canvas in page.locator(".plot").all():
        canvas.scroll_into_view_if_needed()
        expect(canvas.locator(".cartesianlayer")).to_have_count(1)


def column(page, title):
    titles = page.locator("#table th").all_text_contents()
    return page.locator(f"#table td:nth-child({titles.index(title) + 1})").all_text_contents()


def scatter_points(page):
    """The case and the place on the screen of each point."""
    page.locator("#scatter").scroll_into_view_if_needed()
    expect(page.locator("#scatter .point").first).to_be_attached()
    return page.evaluate(
        """() => [...document.querySelectorAll("#scatter .point")].filter(point => "data" in point.__data__)
        .map(point => [point.__data__.data, point.getBoundingClientRect()])
        .map(([id, box]) => [id, box.x + box.width / 2, box.y + box.height / 2])"""
    )


@pytest.mark.parametrize("kind", PAGES)
def test_every_page_draws_offline_and_fits_a_phone(open_report, kind):
    record, plots = PAGES[kind]
    page = open_report(record(), width=360, color_scheme="dark")
    draw_everything(page)
    assert plots <= set(page.locator("figure").evaluate_all("all => all.map(figure => figure.dataset.plot)"))
    assert record()["verdict"] in page.locator("h1").text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not {"undefined", "NaN", "None"} & set(page.locator("body").inner_text().split())


def test_the_table_filters(open_report):
    results = records.refuted()["results"]
    page = open_report(records.refuted())
    page.select_option("[name=verdict]", "violated")
    violated = [result for result in results if result["verdict"] == "violated"]
    expect(page.locator("#shown")).to_contain_text(f"of {len(violated)}")
    assert set(column(page, "Verdict")) == {"✕ violated"}
    assert len(scatter_points(page)) == len(violated)

    scheme = violated[0]["case"]["sampler"]["scheme"]
    page.fill("[name=text]", scheme.upper())
    assert {results[int(case)]["case"]["sampler"]["scheme"] for case in column(page, "Case")} <= {scheme}
    page.fill("[name=text]", "nothing like this")
    expect(page.locator("#shown")).to_have_text("No case passes these filters.")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#shown")).to_contain_text(f"of {len(results)}")


def test_a_group_of_the_coverage_filters_the_table(open_report):
    page = open_report(records.passing())
    page.click("[data-facet=dimension][data-group='1']")
    count = sum(result["summary"]["dim"] == 1 for result in records.passing()["results"])
    expect(page.locator("#shown")).to_contain_text(f"of {count}")
    assert set(column(page, "Dim")) == {"1"}


def test_the_table_sorts_and_turns_pages(open_report):
    steps = sorted(result["case"]["sampler"]["steps"] for result in records.passing()["results"])
    page = open_report(records.passing())
    page.get_by_role("button", name="Steps").click()
    assert column(page, "Steps") == [f"{count:,}" for count in steps[::-1][:25]]
    page.get_by_role("button", name="Steps").click()
    page.click("#next")
    assert column(page, "Steps") == [f"{count:,}" for count in steps[25:50]]


@pytest.mark.parametrize("touch", [False, True])
def test_picking_a_point_opens_its_case(open_report, touch):
    page = open_report(records.passing(), width=390 if touch else 1200, has_touch=touch, is_mobile=touch)
    points = scatter_points(page)
    case, x, y = max(points, key=lambda a: min(abs(a[1] - b[1]) + abs(a[2] - b[2]) for b in points if b != a))
    if touch:
        page.touchscreen.tap(x, y)
    else:
        page.mouse.move(x, y)
        expect(page.locator("#scatter .hovertext")).to_contain_text(f"Case {case}")
        page.mouse.click(x, y)
    expect(page.locator("#case-title")).to_contain_text(f"Case {case} ")
    expect(page.locator("#case-title")).to_be_in_viewport()
    shown = tomllib.loads(page.locator("#case pre").text_content())
    assert shown == {"format": 1} | records.passing()["results"][case]["case"]


def test_zooming_the_scatter_and_going_back(open_report):
    page = open_report(records.passing())
    count = len(scatter_points(page))
    box = page.locator("#scatter .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + box["height"] - 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
    expect(page.locator("#scatter .point")).not_to_have_count(count + 1)
    page.mouse.dblclick(box["x"] + 5, box["y"] + 5, delay=30)
    expect(page.locator("#scatter .point")).to_have_count(count + 1)  # with the open case's ring


def test_a_link_opens_a_case_that_can_be_saved_and_judged_again(open_report):
    page = open_report(records.passing(), fragment="#case-33")
    with page.expect_download() as saved:
        page.locator("#case").get_by_role("button", name="Save").click()
    assert saved.value.suggested_filename == "case-33.toml"
    assert wlc.check(saved.value.path()).to_dict()["w2"] == records.passing()["results"][33]["w2"]


def test_a_sampler_named_with_a_script_shows_as_text(open_report):
    page = open_report(records.faulty_sampler())
    draw_everything(page)
    assert records.MARKUP in page.locator("h1").inner_text()
    assert page.evaluate("window.hacked") is None
    assert page.locator("img").count() == 0


def test_names_stay_text_in_the_table_the_case_and_the_plots(open_report):
    case = records.one_case()
    named = case | {"origin": records.MARKUP, "bounds": case["bounds"] | {records.MARKUP: {"total": 1.0}}}
    sampler = records.faulty_sampler()
    sampler = sampler | {"curves": [curve | {"part": records.MARKUP} for curve in sampler["curves"]]}
    page = open_report(records.run_of([named, case, sampler]))
    draw_everything(page)
    assert records.MARKUP in column(page, "From")
    assert records.MARKUP in page.locator("#case thead").text_content()
    assert f"observed, {records.MARKUP}" in page.locator(".legendtext").all_text_contents()
    assert page.evaluate("window.hacked") is None
    assert page.locator("img").count() == 0


def test_plots_follow_the_colour_scheme(open_report):
    page = open_report(records.one_case())
    label = page.locator(".xtitle").first
    expect(label).to_have_css("fill", "rgb(26, 31, 40)")
    page.emulate_media(color_scheme="dark")
    expect(label).to_have_css("fill", "rgb(230, 234, 240)")


def test_twenty_thousand_cases_fit_in_ten_megabytes(open_report):
    page = open_report(records.run_of(records.many(20_000, random.Random(0))))
    assert Path(url2pathname(page.url.removeprefix("file://"))).stat().st_size < 10_000_000
    expect(page.locator("#shown")).to_have_text("1–25 of 20,000")
    assert 1_000 < len(scatter_points(page)) <= 2_500
    page.get_by_role("button", name="W2/bound").click()
    page.get_by_role("button", name="W2/bound").click()
    page.locator("#table tbody tr").first.click()  # the loosest case, which would be dropped first
    expect(page.locator("#case pre")).to_contain_text("[target]")


def test_a_case_that_found_no_room_points_to_the_results(open_report, monkeypatch):
    monkeypatch.setattr(cases, "MAX_BYTES", 0)
    page = open_report(records.passing(), fragment="#case-5")
    expect(page.locator("#case-view")).to_contain_text("results[5] in results.json")
