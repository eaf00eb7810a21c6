"""The public interface keeps what was released, and is typed and documented."""

import doctest
import inspect
import json
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest

import unolab
from support.surface import facts, public_names
from unolab.strategies.framework.catalog import registry
from unolab.strategies.framework.catalog.plugins import load_installed

RELEASED = Path(__file__).with_name("released.txt").read_text()
NAMES = dict(public_names())
FUNCTIONS = {path: value for path, value in NAMES.items() if inspect.isfunction(value)}
RESULT_METHODS = {
    method.__qualname__: method
    for kind in NAMES.values()
    if isinstance(kind, type) and issubclass(kind, unolab.Result)
    for name, method in inspect.getmembers(kind, inspect.isfunction)
    if not name.startswith("_")
}


@pytest.mark.parametrize("name", ["environment", "extending", "odds"])
def test_a_public_module_needs_no_import_of_its_own(name, monkeypatch):
    monkeypatch.delitem(vars(unolab), name, raising=False)
    assert getattr(unolab, name).__name__ == f"unolab.{name}"


def test_everything_that_was_released_is_still_there():
    """Where a limit is widened on purpose, change its line in the record."""
    assert not (gone := set(RELEASED.splitlines()) - facts()), "\n".join(sorted(gone))


def test_a_program_for_the_first_release_prints_the_same_numbers(here):
    program = Path(__file__).with_name("released_program.py")
    names = re.findall(r"^unolab\.(?:environment\.|odds\.)?(\w+)\b", RELEASED, re.MULTILINE)
    assert set(names) <= set(re.findall(r"\w+", program.read_text()))
    ran = subprocess.run([sys.executable, program], stdout=subprocess.PIPE, check=True)
    released = program.with_name("released_numbers.json").read_text()
    assert json.loads(ran.stdout) == json.loads(released)


@pytest.mark.parametrize("name", ["Card", "Interval", "Seat", "View"])
def test_a_record_needs_no_more_than_its_released_fields(name):
    fields = re.findall(rf"^unolab\.{name} takes (\w+) in place", RELEASED, re.MULTILINE)
    assert fields and getattr(unolab, name)(**dict.fromkeys(fields, 0)) is not None


def documented(function):
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2].split("\n\n")[0]
    entries = re.findall(r"^(\S[^:\n]*).*\n +\S", section, re.MULTILINE)
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("path", [*FUNCTIONS, "unolab.Heuristic"])
def test_every_argument_is_documented(path):
    assert documented(NAMES[path]) == set(inspect.signature(NAMES[path]).parameters)


@pytest.mark.parametrize("path", RESULT_METHODS)
def test_a_results_method_names_its_arguments(path):
    method = RESULT_METHODS[path]
    for name in list(inspect.signature(method).parameters)[1:]:
        assert f"`{name}`" in (inspect.getdoc(method) or "") or name in documented(method), name


@pytest.mark.parametrize("path", FUNCTIONS)
def test_a_function_says_what_it_returns(path):
    assert typing.get_type_hints(FUNCTIONS[path])["return"] is not typing.Any


@pytest.mark.parametrize("path", FUNCTIONS)
def test_a_function_has_an_example_that_runs(path, here, no_report, request):
    load_installed()
    before = list(registry.ENTRIES)
    request.addfinalizer(lambda: registry.ENTRIES.__setitem__(slice(None), before))
    function = FUNCTIONS[path]
    names = function.__globals__ | {"unolab": unolab, "__name__": "an_example"}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, path, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed
