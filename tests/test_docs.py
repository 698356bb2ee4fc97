"""The docs' examples run, and their links lead somewhere."""

import re
import shutil
import subprocess
import sys

import pytest
from common import ROOT, python_of

PAGES = [ROOT / "README.md", ROOT / "reports/README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_TORCH = "diffusers.md"  # tests/adapters runs it


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if python_of(page) and page.name != NEEDS_TORCH],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    for folder in ("examples", "strategies"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "page.py").write_text(python_of(page))
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]
