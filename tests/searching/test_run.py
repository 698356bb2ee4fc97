import pytest
from common import FALSE_BOUNDS, case_table, results_in, verdicts_by_case
from hypothesis import strategies as st

import wlc_verify as wlc
from wlc_verify import strategies

NO_E1 = f"{FALSE_BOUNDS}:no_E1"
QUICK = strategies.cases(dims=(1, 2), steps=(1, 100))


def test_a_seed_repeats_a_run_for_any_number_of_jobs():
    one, two = (wlc.search(QUICK, cases=80, seed=5, jobs=jobs) for jobs in (1, 2))
    assert len(one.results) == 80
    assert one.results == two.results
    assert one.results != wlc.search(QUICK, cases=80, seed=6, jobs=1).results


def test_merged_shards_are_the_whole_run(tmp_path):
    folders = [tmp_path / str(position) for position in (1, 2, 3, 4)]
    for position, folder in enumerate(folders, 1):
        wlc.search(QUICK, cases=80, seed=5, jobs=1, shard=(position, 4), report=folder)
    merged = wlc.merge(*folders, folders[0], report=tmp_path / "all")
    assert (merged.verdict, merged.seed) == ("holds", 5)
    whole = wlc.search(QUICK, cases=80, seed=5, jobs=1)
    assert verdicts_by_case(results_in(tmp_path / "all")) == verdicts_by_case(whole.to_dict())

    partial = wlc.merge(*folders[:3], report=tmp_path / "partial")
    assert (partial.verdict, partial.notes) == ("error", ["Missing shards: 4/4."])


def test_counterexamples_are_kept_and_replayed_first(tmp_path):
    first = wlc.search(QUICK, cases=80, seed=1, jobs=1, bound=NO_E1, report=tmp_path)
    file = first.counterexamples[0]["case_file"]
    assert len(first.results) == 80  # without the attempts made while shrinking

    second = wlc.search(QUICK, cases=1, seed=2, jobs=1, bound=NO_E1, report=tmp_path)
    assert (second.verdict, second.results[0]["origin"]) == ("violated", file)

    unnamed = wlc.search(QUICK, cases=20, seed=2, jobs=1, report=tmp_path)
    assert unnamed.verdict == "holds"
    assert "never runs code" in unnamed.notes[0]
    assert wlc.check(file, NO_E1).verdict == "violated"


def test_a_search_without_evidence_does_not_hold():
    found = wlc.search(st.just(wlc.load_case(case_table(steps=1))), cases=50, jobs=1)
    assert (found.verdict, len(found.results)) == ("vacuous", 1)


def test_minutes_end_a_run_that_is_complete():
    found = wlc.search(QUICK, minutes=1e-9, jobs=1)
    assert (found.complete, len(found.results)) == (True, 1)


def test_an_exception_in_a_bound_is_an_error_that_shows_its_case():
    found = wlc.search(QUICK, cases=20, jobs=1, bound=lambda case: 1 / 0)
    assert found.verdict == "error"
    assert "ZeroDivisionError" in found.errors[0]
    assert "[sampler]" in found.errors[0]


def test_bad_input_leaves_the_last_report_alone(tmp_path):
    wlc.search(QUICK, cases=10, seed=1, jobs=1, report=tmp_path)
    with pytest.raises(wlc.BadInput, match="returned None"):
        wlc.search(QUICK, jobs=1, bound=lambda case: None, report=tmp_path)
    assert len(results_in(tmp_path)["results"]) == 10


@pytest.mark.parametrize(
    "options",
    [{"cases": 0}, {"cases": 10**9}, {"minutes": 0}, {"jobs": 0}, {"shard": (0, 4)}, {"shard": (5, 4)}],
)
def test_options_past_their_limits(options):
    with pytest.raises(wlc.BadInput, match=f"^{next(iter(options))}: "):
        wlc.search(**options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "holds no results"),
        ('{"format": 2, "kind": "run", "verdict": "holds"}', "upgrade"),
        ('{"format": 1, "kind": "run", "verdict": "holds"}', "field required"),
    ],
)
def test_merging_what_is_no_result(text, message, tmp_path):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(wlc.BadInput, match=message):
        wlc.merge(tmp_path)
