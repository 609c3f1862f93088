"""The examples in the manual and in the docstrings run."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

import pybootnet as pb

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
SOURCES = sorted((ROOT / "pybootnet").rglob("*.py"))
WITH_EXAMPLES = [".".join(p.relative_to(ROOT).with_suffix("").parts) for p in SOURCES if ">>>" in p.read_text("utf-8")]


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)])
def test_page_runs(page):
    namespace = {}
    exec(compile(code_of(page), page, "exec"), namespace)
    assert len(namespace) > 1


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_reference_lists_every_public_name():
    reference = PAGES["api.md"].read_text("utf-8")
    assert [name for name in pb.__all__ if not re.search(rf"`{name}\b", reference)] == []
