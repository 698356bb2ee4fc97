import numpy as np
import pytest
from common import case_table
from scipy.stats import gaussian_kde

import wlc_verify as wlc
from wlc_verify.model.case_files import save_case

POINTS = np.random.default_rng(0).normal([3, 70], [1, 12], (30, 2)).round(2)
ROWS = [f"{a},{b}" for a, b in POINTS]
CLEAN = "\n".join(["size,wait", *ROWS]) + "\n"


def data_case(path, **keys):
    return case_table() | {"target": {"kind": "data", "path": str(path), **keys}}


def read(tmp_path, text, **keys):
    (tmp_path / "data.csv").write_text(text, encoding="utf-8", newline="")
    return wlc.load_case(data_case(tmp_path / "data.csv", **keys)).target


SAVED_FORMS = {
    "clean": (CLEAN, None),
    "no header": ("\n".join(ROWS), None),
    "byte-order mark and CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n"), None),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "blank rows": (CLEAN.replace("\n", "\n,\n\n"), "blank"),
    "a title": ("Eruptions, as timed\n\n" + CLEAN, "titles"),
    "a text column": (CLEAN.replace("\n", ",long\n"), "holds text"),
    "an unnamed index": ("\n".join([",size,wait", *(f"{n},{row}" for n, row in enumerate(ROWS))]), "index"),
    "row numbers": ("\n".join(["id,size,wait", *(f"{n},{row}" for n, row in enumerate(ROWS, 1))]), "'id'"),
}


@pytest.mark.parametrize(("text", "noted"), SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_saved_form_gives_the_clean_points_and_notes_what_it_left_out(tmp_path, text, noted):
    target = read(tmp_path, text, bandwidth=1)
    assert np.array_equal(target.points, POINTS)
    assert noted in " ".join(target.notes) if noted else not target.notes


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (CLEAN + "3.1,\n", {}, "line 32: column 'wait' is empty"),
        (CLEAN + "3.1,NA\n", {}, "line 32: column 'wait' has 'NA'"),
        (CLEAN + "Total,2100\n", {}, "line 32 is a summary"),
        (CLEAN + "3,1,70,2\n", {}, "line 32: has 4 cells"),
        ("3,6\n1,8\n2,5\n", {}, "two columns or one number"),
        ("a;b\n1,234;5\n2,345;6\n", {}, "thousands separator"),
        (CLEAN, {"columns": ["wiat"]}, "'wait'"),
        ("a,b\n1.5,2\n2.5,2\n", {}, "one value only"),
        ("1.5 # first run\n0.3\n2.2\n", {}, "line 1"),
        ("", {}, "no numbers"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, text, keys, message):
    with pytest.raises(wlc.BadInput, match=message):
        read(tmp_path, text, **keys)


@pytest.mark.parametrize("columns", [["wait"], [1], "Wait"])
def test_the_default_bandwidth_is_that_of_scipy(tmp_path, columns):
    target, estimate = read(tmp_path, CLEAN, columns=columns), gaussian_kde(POINTS[:, 1])
    x = np.linspace(30, 110, 9)
    slope = (estimate.logpdf(x + 1e-4) - estimate.logpdf(x - 1e-4)) / 2e-4
    assert target.score(x[:, None])[:, 0] == pytest.approx(slope, rel=1e-6)


def test_a_pickle_is_never_opened(tmp_path):
    np.save(tmp_path / "data.npy", np.array([{"a": 1}]), allow_pickle=True)
    with pytest.raises(wlc.BadInput, match="pickles"):
        wlc.load_case(data_case(tmp_path / "data.npy"))


@pytest.mark.parametrize("columns", [[0], [0, 1]])
def test_a_result_has_a_w2_and_replays_without_the_file(tmp_path, columns):
    np.save(tmp_path / "data.npy", POINTS)
    first = wlc.check(data_case(tmp_path / "data.npy", columns=columns)).to_dict()
    (tmp_path / "data.npy").unlink()
    assert first["verdict"] == "vacuous"
    assert 0 < first["w2"]["lower"] <= first["w2"]["upper"] < np.inf
    assert wlc.check(save_case(first["case"], tmp_path)).to_dict()["w2"] == first["w2"]
