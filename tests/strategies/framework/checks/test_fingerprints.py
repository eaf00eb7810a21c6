"""A user's edit to a strategy changes the hash of its source, and nothing else does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from unolab import Card, Color, Heuristic, Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.source_hash import is_edited, source_hashes

SOURCE = """
import collections, dataclasses, enum, functools, types, typing
import numpy as np
{}
@register
class Mine(Strategy):
    {}
    def score_card(self, view, card):
        return {}
"""
METHOD = "\n    x: int = 0\n    def f(self): return EDIT\nm = M()"
HEIR = """
import functools, pathlib
from unolab.engine.rules import Rules
HERE, RULES = pathlib.Path(__file__).parent, Rules()
LIKED = {word: Card(Color.RED, Rank.TWO) for word in {"a", "b", "c", "d", "e"}}
class Memory:
    size = functools.cached_property(lambda self: 1)
MEMORY = Memory()
@register
class Mine(Heuristic):
    def score_card(self, view, card):
        extra = len(str(HERE) + __file__) + RULES.hand_size + MEMORY.size + Color.RED
        return super().score_card(view, card) + extra * (card in LIKED.values())
"""


def fingerprint(path="mine.py"):
    catalog = Catalog([Path(path)])
    name = catalog.name("mine")
    return source_hashes(catalog.named)[name]


@pytest.mark.parametrize(
    ("module", "member", "score"),
    [
        ("", "", "EDIT"),
        ("W = {'a': [EDIT]}", "", "W['a'][0]"),
        ("", "weight: int = EDIT", "self.weight"),
        ("", "WEIGHT = EDIT", "self.WEIGHT"),
        ("", "def __post_init__(self): object.__setattr__(self, 'w', EDIT)", "self.w"),
        ("", "def helper(self): return EDIT", "getattr(self, 'helper')()"),
        ("", "weight = property(lambda self: EDIT)", "self.weight"),
        ("def f(x=EDIT): return x", "", "f()"),
        ("@functools.cache\ndef f(): return EDIT", "", "f()"),
        ("f = functools.partial(max, EDIT)", "", "f(0)"),
        ("f = np.vectorize(lambda rank: EDIT)", "", "f(card.rank)"),
        ("W = np.array([EDIT])", "", "W[0]"),
        ("import pandas as pd\nW = pd.Series([EDIT]).get", "", "W(0) + pd.Timedelta(0).days"),
        ("Z = EDIT\nclass Model:\n    def predict(self): return Z\nM = Model()", "", "M.predict()"),
        ("", "weight = functools.cached_property(lambda self: EDIT)", "self.weight"),
        ("class M:\n    w = functools.cached_property(lambda self: EDIT)\nm = M()", "", "m.w"),
        (f"@dataclasses.dataclass(slots=True)\nclass M:{METHOD}", "", "m.f()"),
        (f"class M(typing.NamedTuple):{METHOD}", "", "m.f()"),
        (f"class M(dict):{METHOD}", "", "m.f()"),
        ("class M:\n    def __mul__(self, other): return EDIT\nm = M()", "", "m * 1"),
        ("class M(enum.Enum):\n    A = 0\n    def f(self): return EDIT\nm = M.A", "", "m.f()"),
        ("W = collections.defaultdict(lambda: EDIT)", "", "W[card]"),
        ("W = types.SimpleNamespace(f=lambda: EDIT)", "", "W.f()"),
        ("w = EDIT", "", "w + sum(w for w in range(2))"),
        ("a, b = EDIT, 3 - EDIT", "", "a - b"),
        ("w = EDIT", "", "globals()['w']"),
        ("@functools.singledispatch\ndef f(x): return EDIT", "", "f(0)"),
        ("def make(w): return lambda: w\nf = make(EDIT)", "", "f()"),
    ],
)
def test_an_edit_is_noticed(plugin, module, member, score):
    seen = []
    for edit, comment in (("1", ""), ("1", "# a comment\n"), ("2", "")):
        plugin(comment + SOURCE.format(module, member, score).replace("EDIT", edit))
        seen.append(fingerprint())
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize(
    ("module", "score", "counts"),
    [
        ("import helper", "helper.f()", True),
        ("import helper", "getattr(helper, 'f')()", True),
        ("import helper", "helper.other()", False),
    ],
)
def test_an_edit_to_a_helper_counts_if_it_can_be_reached(plugin, module, score, counts):
    seen = []
    for edit in ("1", "22"):
        Path("helper.py").write_text(f"def f(): return {edit}\ndef other(): return 0\n")
        plugin(SOURCE.format(module, "", score))
        seen.append(fingerprint())
    assert is_edited(*seen) == counts


def test_a_release_may_move_and_rewrite_our_code(plugin, monkeypatch):
    plugin(HEIR)
    before = fingerprint()
    for kind in (Card, Color, Heuristic, Strategy):
        monkeypatch.setattr(kind, "__module__", "unolab.strategies.elsewhere")
    monkeypatch.setattr(Heuristic, "score_card", lambda self, view, card: 0)
    monkeypatch.setattr(Strategy, "score_color", lambda self, view, color: 0)
    assert fingerprint() == before


def test_what_a_helper_remembers_is_no_edit(plugin):
    catalog = Catalog([Path(plugin(HEIR))])
    method = catalog[catalog.name("mine")].score_card
    before = source_hashes(catalog.named)
    assert method.__globals__["MEMORY"].size == 1
    assert source_hashes(catalog.named) == before


def test_the_hash_is_the_same_in_another_process_and_folder(plugin):
    script = f"import test_fingerprints as t; print(t.fingerprint({plugin(HEIR, 'far/mine.py')!r}))"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTHONHASHSEED": "1"}
    found = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert found.strip() == fingerprint(plugin(HEIR))


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="each Python has hashes of its own")
def test_released_hashes_stay_as_they_are(plugin):
    """If this must change, raise the number in METHOD, or every stored plug-in looks edited."""
    assert fingerprint(plugin(HEIR)) == "1, Python 3.11:d5ec1c8049ce84f9"
