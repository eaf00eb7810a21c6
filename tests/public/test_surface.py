"""The public interface keeps what was released, and is typed and documented."""

import doctest
import inspect
import json
import pkgutil
import re
import subprocess
import sys
import typing
from collections import defaultdict
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import unolab
from support.extras import NO_PETTINGZOO, needs_pettingzoo
from unolab import environment, odds
from unolab.cli.app import app

RELEASED = defaultdict(set)
for line in Path(__file__).with_name("released.txt").read_text().splitlines():
    if line and not line.startswith("#"):
        owner, _, names = line.partition(":")
        RELEASED[owner].update(names.split())
NAMES = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (unolab, environment, odds)
    for name in module.__all__
}
FUNCTIONS = {path: value for path, value in NAMES.items() if inspect.isfunction(value)}
ANY_RESULT = {"unolab.load", "unolab.report", "unolab.run"}
WITH_EXAMPLES = [*FUNCTIONS, "unolab.environment.gym_env", "unolab.environment.vector_env"]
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


@cache
def tournament(**keys):
    return unolab.run({"strategies": ["random", "gaur-2p"], "rounds": 600} | keys, jobs=1)


OBJECTS = {
    "advice": lambda: unolab.advise("r1 r7", top="r5", advisor="gaur-2p", rounds=10),
    "all tables": lambda: tournament(players=3, tables="all"),
    "blind draws": lambda: odds.ticket_to_ride(3),
    "certificate": lambda: tournament().certificate,
    "checkup": lambda: unolab.check("random", settings={"rounds": 100}, jobs=1)[0],
    "draw law": lambda: odds.draws(top="red 1"),
    "game": lambda: unolab.Game(),
    "interval": lambda: tournament().win_rate_vs_baseline,
    "many players": lambda: tournament(players=3),
    "match": lambda: tournament(experiment="match"),
    "option": lambda: unolab.Game().options[0],
    "records": lambda: unolab.record("random", "random", rounds=2, jobs=1),
    "replay": lambda: unolab.replay("random", "random"),
    "reproduction": lambda: unolab.reproduce("ticket-to-ride", jobs=1),
    "settled": lambda: tournament(until_settled=True),
    "settled fields": lambda: tournament(until_settled=True, players=3),
    "solution": lambda: unolab.solve(pd.DataFrame([COUNTS])),
    "sweep": lambda: unolab.run("quick", rounds=2, strategies=["random"], settings=SWEEP, jobs=1),
    "two players": tournament,
    "view": lambda: unolab.Game().view(),
}
SWEEP = {"sweep": {"seed": [1, 2]}}
COUNTS = {"player": "a", "opponent": "b", "wins": 6, "losses": 4}


def keys_of(schema, definitions):
    """Return the schemas of a mapping's keys, looking through references, unions and lists."""
    if "$ref" in schema:
        return keys_of(definitions[schema["$ref"].split("/")[-1]], definitions)
    keys = dict(schema.get("properties", {}))
    for inner in [*schema.get("anyOf", []), schema.get("items")]:
        if inner:
            keys |= keys_of(inner, definitions)
    return keys


def offered_by(owner, cli):
    """Return the names that an owner in `released.txt` has today."""
    if owner in OBJECTS:
        return dir(OBJECTS[owner]())
    if owner.startswith("config "):
        definitions = cli("schema").json["$defs"]
        keys = definitions
        for key in owner.split()[1:]:
            keys = keys_of(keys[key], definitions)
        return keys
    if owner.startswith("$ unolab"):
        command = app
        for word in owner.split()[2:]:
            command = command.commands[word]
        return [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
    value = pkgutil.resolve_name(owner.removesuffix("()"))
    if owner.endswith("()"):
        return inspect.signature(value).parameters
    return value.__all__ if inspect.ismodule(value) else dir(value)


@pytest.mark.parametrize("owner", RELEASED)
def test_everything_that_the_manual_has_shown_is_still_there(owner, cli):
    assert not RELEASED[owner] - set(offered_by(owner, cli))


@needs_pettingzoo
@pytest.mark.slow
def test_a_program_for_the_last_release_prints_the_same_numbers(here):
    program = Path(__file__).with_name("released_program.py")
    ran = subprocess.run([sys.executable, program], stdout=subprocess.PIPE, check=True)
    released = program.with_name("released_numbers.json").read_text()
    assert json.loads(ran.stdout) == json.loads(released)


def documented(function):
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2].split("\n\n")[0]
    entries = re.findall(r"^(\S[^:\n]*).*\n +\S", section, re.MULTILINE)
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("path", [*WITH_EXAMPLES, "unolab.Heuristic"])
def test_every_argument_is_documented(path):
    assert documented(NAMES[path]) == set(inspect.signature(NAMES[path]).parameters)


@pytest.mark.parametrize("path", RESULT_METHODS)
def test_a_results_method_names_its_arguments(path):
    method = RESULT_METHODS[path]
    for name in list(inspect.signature(method).parameters)[1:]:
        assert f"`{name}`" in (inspect.getdoc(method) or "") or name in documented(method), name


@pytest.mark.parametrize("path", sorted(FUNCTIONS.keys() - ANY_RESULT))
def test_a_function_says_what_it_returns(path):
    assert inspect.signature(FUNCTIONS[path]).return_annotation not in (
        typing.Any,
        inspect.Signature.empty,
    )


@pytest.mark.parametrize("path", WITH_EXAMPLES)
def test_a_function_has_an_example_that_runs(path, here, no_report, own_registry):
    if path == "unolab.environment.env" and NO_PETTINGZOO:
        pytest.skip("PettingZoo cannot be installed")
    function = NAMES[path]
    names = vars(inspect.getmodule(function)) | {"unolab": unolab, "__name__": "an_example"}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, path, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_record_takes_the_arguments_of_match():
    match, record = (inspect.signature(each).parameters for each in (unolab.match, unolab.record))
    assert list(record.values()) == list(match.values())


@pytest.mark.parametrize(
    ("function", "first", "keyword"),
    [
        (unolab.run, "quick", "round"),
        (unolab.run, "quick", "rules"),
        (unolab.match, "random", "round"),
        (unolab.match, "random", "strategies"),
        (unolab.compete, "entries", "scheduler"),
        (unolab.review, "random", "events"),
        (unolab.replay, "random", "out"),
    ],
)
@pytest.mark.parametrize("value", ["5", None])
def test_an_unknown_keyword_is_refused_by_name(function, first, keyword, value):
    with pytest.raises(TypeError, match=f"unknown keyword '{keyword}'"):
        function(first, **{keyword: value})
