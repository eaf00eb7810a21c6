"""Cached machine code is never served to a class that has changed, on the disk or at run time."""

import sys
from importlib import import_module, invalidate_caches
from unittest.mock import Mock

import pytest

from unolab import Heuristic, Learned, Rules
from unolab.engine.drivers.single import play_tables
from unolab.strategies import heuristic
from unolab.strategies.framework.compiler import decider
from unolab.strategies.framework.lineup import Lineup

HEADER = """
import collections, dataclasses, enum, functools, math, operator, os, pathlib, typing
import numpy as np
import helper_of_inputs as helper
from unolab import Card, Color, Rank, Strategy
"""
CLASS = """
class It(Strategy):
    {members}
    def score_card(self, view, card):
        return card.points * {sign}
"""
READ = "int(pathlib.Path('sign.txt').read_text())"

# What stands above the class, its members, and how it comes by a sign. That is 1 or -1 in each
# place of SIGN, in the helper module, in a file, and in the environment.
CASES = {
    "helper's function": ("", "", "helper.f()"),
    "array": ("T = np.full(15, SIGN)", "", "T[card.rank]"),
    "cached file": (f"@functools.cache\ndef f(): return {READ}", "", "f()"),
    "environment": ("", "", "int(os.environ['UNOLAB_TEST'])"),
}


@pytest.fixture
def written(here, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(case, sign):
        above, members, expression = case
        source = HEADER + above + CLASS.format(members=members, sign=expression)
        (here / "plug_of_inputs.py").write_text(source.replace("SIGN", str(sign)))
        (here / "helper_of_inputs.py").write_text(f"S = {sign}\ndef f(): return S")
        (here / "sign.txt").write_text(str(sign))
        monkeypatch.setenv("UNOLAB_TEST", str(sign))
        for module in ("plug_of_inputs", "helper_of_inputs"):
            sys.modules.pop(module, None)
        invalidate_caches()
        return import_module("plug_of_inputs").It()

    return write


def play(strategy, interpret=()):
    lineup = Lineup({"it": strategy}, interpret)
    assert list(lineup.interpreted) == list(interpret)
    return play_tables(Rules(), 0, range(3), lineup.deciders, [[0, 0]]).tolist()


@pytest.mark.parametrize("name", CASES)
def test_a_changed_class_plays_as_python_does(written, name):
    found = []
    for sign in (1, -1):
        strategy = written(CASES[name], sign)
        found.append(play(strategy))
        assert found[-1] == play(strategy, interpret=["it"])
    assert found[0] != found[1]


def test_a_global_that_is_set_at_run_time_plays(written, monkeypatch):
    strategy = written(CASES["helper's function"], 1)
    before = play(strategy)
    monkeypatch.setattr("helper_of_inputs.S", -1)
    assert before != play(strategy) == play(strategy, interpret=["it"])


@pytest.mark.parametrize(
    ("holder", "name", "value"),
    [
        (heuristic, "sting", lambda view, card: -500 * card.is_action),
        (Heuristic, "score_card", lambda self, view, card: -card.points),
        (Heuristic, "score_color", Heuristic.__base__.score_color),
    ],
)
def test_a_patched_built_in_plays_as_python_does(monkeypatch, holder, name, value):
    strategy = Heuristic(attack_at=9)
    before = play(strategy)
    monkeypatch.setattr(holder, name, value)
    assert before != play(strategy) == play(strategy, interpret=["it"])


def test_a_constant_of_a_built_in_is_in_its_key(monkeypatch):
    keys = set()
    for value in (1, 2, (1, 2), [1]):
        monkeypatch.setattr(heuristic, "sting", value)
        keys.add(decider.built_in_key(Heuristic, []))
    assert len(keys - {None}) == 4


def test_a_built_in_is_not_translated_again(monkeypatch):
    first = play(Learned())
    monkeypatch.setattr(decider, "_compiled", {})  # as in a new process
    monkeypatch.setattr(decider, "_translate", Mock(side_effect=AssertionError))
    assert play(Learned()) == first
