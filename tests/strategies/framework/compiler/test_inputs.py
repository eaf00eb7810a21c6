"""An unchanged class is not translated again, and a changed one never gets its old code."""

import functools
import sys
from importlib import import_module, invalidate_caches
from unittest.mock import Mock

import pytest

from unolab import Heuristic
from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.compiler import linking
from unolab.strategies.framework.compiler.inputs import key_of
from unolab.strategies.framework.compiler.parameters import layout_of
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
PLAIN = {
    "literal": ("", "", "SIGN"),
    "global": ("S = SIGN", "", "S"),
    "global from a file": (f"S = {READ}", "", "S"),
    "helper": ("def f(): return SIGN", "", "f()"),
    "default": ("def f(s=SIGN): return s", "", "f()"),
    "closure": ("f = (lambda s: lambda: s)(SIGN)", "", "f()"),
    "attribute of a function": ("def f(): pass\nf.s = SIGN", "", "f.s"),
    "helper's constant": ("", "", "helper.S"),
    "helper's function": ("", "", "helper.f()"),
    "nested table": ("T = {Rank.SKIP: [(0, SIGN)]}", "", "T[Rank.SKIP][0][1]"),
    "order of a dict": ("T = dict.fromkeys([SIGN, 0 - SIGN])", "", "tuple(T)[0]"),
    "array": ("T = np.full(15, SIGN)", "", "T[card.rank]"),
    "card": ("C = Card(Color.RED, Rank(1 + SIGN))", "", "(C.rank - 1)"),
    "identity": ("A = [0]\nB = A if SIGN > 0 else [0]", "", "(2 * (A is B) - 1)"),
    "library function": ("f = math.cos if SIGN > 0 else math.sin", "", "(f(0) - 0.5)"),
    "getter": ("f = operator.itemgetter(SIGN)", "", "f((0, 1, -1))"),
    "enum": ("class E(enum.Enum): A = SIGN", "", "E.A.value"),
    "named tuple": ("class N(typing.NamedTuple): s: int = SIGN", "", "N().s"),
    "dataclass": ("@dataclasses.dataclass\nclass D: s: int\nd = D(SIGN)", "", "d.s"),
    "slots": ("class D: __slots__ = 's',\nd = D()\nd.s = SIGN", "", "d.s"),
    "class attribute": ("", "S = SIGN", "self.S"),
    "parameter": ("", "s: str = 'SIGN'", "int(self.s)"),
    "property": ("", "s = property(lambda self: SIGN)", "self.s"),
    "cached property": ("", f"s = functools.cached_property(lambda self: [{READ}])", "self.s[0]"),
    "cached file": (f"@functools.cache\ndef f(): return {READ}", "", "f()"),
    "cached helper": ("@functools.cache\ndef f(n): return n * SIGN", "", "f(1)"),
}
OPAQUE = {
    "environment": ("", "", "int(os.environ['UNOLAB_TEST'])"),
    "file in a property": (f"class D: s = property(lambda d: {READ})\nd = D()", "", "d.s"),
    "module as a value": ("def f(module): return module.S", "", "f(helper)"),
    "cached with a default": (f"@functools.cache\ndef f(n=1): return {READ}", "", "f()"),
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


@pytest.mark.parametrize("name", PLAIN)
def test_the_key_is_the_same_only_for_the_same_class(written, name):
    keys = [key_of(layout_of(written(PLAIN[name], sign))) for sign in (1, -1, 1)]
    assert None not in keys
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize("name", OPAQUE)
def test_what_may_hide_something_has_no_key(written, name):
    assert key_of(layout_of(written(OPAQUE[name], 1))) is None


@pytest.mark.parametrize("name", ["helper's function", "array", "cached file", "environment"])
def test_a_changed_class_plays_as_python_does(written, name):
    found = []
    for sign in (1, -1):
        strategy = written((PLAIN | OPAQUE)[name], sign)
        found.append(play(strategy))
        assert found[-1] == play(strategy, interpret=["it"])
    assert found[0] != found[1]


def test_built_in_strategies_have_keys_that_notice_a_patch(monkeypatch):
    assert all(key_of(layout_of(entry.strategy)) for entry in Catalog().entries if entry.built_in)
    before = key_of(layout_of(Heuristic()))
    monkeypatch.setattr(Heuristic, "score_card", lambda self, view, card: 0)
    assert key_of(layout_of(Heuristic())) != before


def test_an_unchanged_class_is_not_translated_again(written, monkeypatch):
    first = play(written(PLAIN["array"], 1))
    monkeypatch.setattr(linking, "_names", {})  # as in a new process
    monkeypatch.setattr(linking, "_translate", Mock(side_effect=AssertionError))
    assert play(written(PLAIN["array"], 1)) == first


@pytest.mark.parametrize(
    ("strategy", "place", "value"),
    [
        ("heuristic", "unolab.strategies.heuristic.sting", lambda view, card: 0),
        ("bluffer", "unolab.strategies.heuristic.sting", lambda view, card: 0),
        ("learned", "unolab.strategies.learned.features.counting", lambda senses, view: False),
        ("expert", "unolab.strategies.expert.facts.REMEMBERED", 5),
        ("keeper", "unolab.Strategy.BONUS", 5),
    ],
)
def test_a_patch_of_what_a_built_in_reaches_changes_its_key(monkeypatch, strategy, place, value):
    catalog = Catalog()
    layout = layout_of(catalog[catalog.name(strategy)])
    before = key_of(layout)
    monkeypatch.setattr(place, value, raising=False)
    assert before and key_of(layout) != before


def test_an_attribute_of_a_cached_function_is_in_the_key():
    @functools.cache
    def weight(rank):
        return rank

    class Mine(Heuristic):
        def score_card(self, view, card):
            return weight.bonus * card.is_wild

    keys = {key_of(layout_of(Mine())) for weight.bonus in (1, 2)}
    assert len(keys) == 2
