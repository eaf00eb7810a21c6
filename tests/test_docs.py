"""Runs the examples of every page, in order, in an empty folder.

A `python` block is run, and so is each `$ unolab` line of a `console` block. A block with a
`title` is saved under that name. Commands in a `slow` block are only parsed.

The lines under a command are its output, and so is a `text` block after a command or a cell. What
is shown must be found in what is printed, however it is wrapped; `...` stands for anything.
"""

import re
import runpy
import shlex
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from support.extras import NO_OPENSPIEL, NO_PETTINGZOO
from unolab.cli.app import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
WITH_REPORTS = ("README.md", "publish-a-result.md")  # drawing is most of a small run's time
FOLDERS = "benchmarks|configs|docs|engine|examples|experiments|strategies|tests|unolab"
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ unolab (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def notebook(monkeypatch, own_registry):
    """A module for a page's Python, whose strategies are forgotten afterwards."""
    module = ModuleType("a_page_of_the_docs")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return vars(module)


def shows(shown, printed):
    parts = [re.escape(" ".join(part.split())) for part in shown.split("...")]
    pattern = rf"(?<!\S){'.*'.join(parts)}(?!\S)"
    return not shown.strip() or re.search(pattern, " ".join(printed.split())) is not None


def test_shown_output_is_compared_word_for_word():
    printed = "Note: hello\nwins  51.26% of\n17 rounds.\n"
    assert shows("wins 51.26% of 17", printed) and shows("Note: ...\n... rounds.", printed)
    for wrong in ("wins 51.27%", "1.26% of", "wins 51.2", "rounds. ... wins", "hello 51.26%"):
        assert not shows(wrong, printed)


@each_page
def test_examples_run(page, cli, here, notebook, capsys, request):
    if NO_OPENSPIEL and page.name == "use-openspiel.md":
        pytest.skip("OpenSpiel needs Python before 3.15")
    if page.name not in WITH_REPORTS:
        request.getfixturevalue("no_report")
    printed = ""
    for number, (language, marks, body) in enumerate(BLOCK.findall(page.read_text())):
        if title := re.search(r'title="(.+?)"', marks):
            (here / title[1]).parent.mkdir(exist_ok=True)
            (here / title[1]).write_text(body)
        elif language == "python":
            if NO_PETTINGZOO and "from unolab.environment import env\n" in body:
                continue
            cell = here / f"cell_{number}.py"
            cell.write_text(body)
            exec(compile(body, str(cell), "exec"), notebook)
            printed = capsys.readouterr().out
        elif language == "text":
            assert shows(body, printed), f"the page shows\n{body}\nbut it prints\n{printed}"
        elif language == "console":
            for line, shown in COMMAND.findall(body.replace("\\\n", "")):
                words = shlex.split(line.partition(" > ")[0], comments=True)
                if "slow" in marks:
                    app.commands[words[0]].make_context("", words[1:])
                else:
                    ran = cli("", *words)
                    assert ran.status == 0, f"unolab {line}\n{ran.out}{ran.err}"
                    printed = ran.err + ran.out
                    assert shows(shown, printed), f"unolab {line}\nprints\n{printed}"


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text())
    for file, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_index_lists_every_page():
    index = ROOT / "docs/index.md"
    listed = re.findall(r"^- \[.+?\]\((\S+\.md)\)", index.read_text(), re.MULTILINE)
    assert sorted((index.parent / link).resolve() for link in ["index.md", *listed]) == PAGES


def test_the_generated_files_are_current():
    for path, text in runpy.run_path(ROOT / "docs/generate.py")["generated"]():
        assert path.read_text("utf-8") == text, f"{path.name} is stale; run: make docs"


@pytest.mark.parametrize("module", ["", ".environment", ".extending", ".odds"])
def test_the_api_reference_has_every_public_name(module):
    pages = "".join(page.read_text() for page in ROOT.glob("docs/reference/api/*.md"))
    entries = re.findall(r"^\.\. (?:auto\w+|py:data|py:module):: (?:unolab\.)?(\w+)", pages, re.M)
    assert not set(import_module(f"unolab{module}").__all__) - set(entries)


@cache
def python_files():
    """The text of each Python file of the project, by its path from the root."""
    files = (file for folder in FOLDERS.split("|") for file in (ROOT / folder).rglob("*.py"))
    return {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in files}


def dead_citations(text, is_about_the_source=False):
    """The paths and the names of tests that a page cites, and that the project does not have.

    A file's name without a folder is checked only on a page about the source. Elsewhere it is
    likely to be a file of the reader's.
    """
    paths = re.findall(rf"(?<![\w/:.-])(?:{FOLDERS})/[\w./-]*", text)
    dead = [path for path in paths if not (ROOT / path.rstrip(".")).exists()]
    keys = (ROOT / "docs/reference/config.schema.json").read_text()  # `test_rounds` is no test
    for file, name in re.findall(r"(?:([\w/]+\.py)::|(?<![\w/]))(test_\w+)\b(?!\.py)", text):
        sources = [python_files().get(file, "")] if file else python_files().values()
        if f'"{name}"' not in keys and not any(f"def {name}(" in each for each in sources):
            dead.append(name)
    for name in re.findall(r"`(\w+\.py)`", text):
        is_ours = is_about_the_source or name.startswith("test_")
        if is_ours and not any(path.endswith(f"/{name}") for path in python_files()):
            dead.append(name)
    return dead


def test_dead_citations_are_found():
    this = "test_dead_citations_are_found"
    alive = f"`tests/test_docs.py::{this}`, `{this}`, `game.py`, `test_rounds` and engine/drivers/."
    assert dead_citations(alive, is_about_the_source=True) == []
    dead = f"`python benchmarks/a.py`, configs/b/ `tests/conftest.py::{this}` `test_c` `test_d.py`"
    assert dead_citations(dead) == ["benchmarks/a.py", "configs/b/", this, "test_c", "test_d.py"]
    assert dead_citations("`mine.py`") == []
    assert dead_citations("`mine.py`", is_about_the_source=True) == ["mine.py"]


@each_page
def test_the_paths_and_tests_that_a_page_cites_exist(page):
    is_about_the_source = page.name in ("architecture.md", "CONTRIBUTING.md")
    assert dead_citations(page.read_text(), is_about_the_source) == []
