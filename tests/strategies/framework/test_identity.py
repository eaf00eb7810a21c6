"""A user's edit to a strategy changes its identity, and nothing else does."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import unolab
from unolab import Card, Color, Heuristic, Rank, Strategy
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.identity import identities, is_edited

pytestmark = pytest.mark.usefixtures("here", "no_report", "clean_imports")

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
LIKED = {word: Card(Color.RED, Rank.TWO) for word in "abcde"}
NAMES = {"a", "b", "c", "d", "e"}
class Memory:
    size = functools.cached_property(lambda self: 1)
MEMORY = Memory()
@register
class Mine(Heuristic):
    def score_card(self, view, card):
        extra = len(str(HERE) + __file__) + RULES.hand_size + MEMORY.size + Color.RED + len(NAMES)
        return super().score_card(view, card) + extra * (card in LIKED.values())
"""


EDITS = [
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
    ("with open(__file__) as file: w = EDIT", "", "w"),
    ("@functools.singledispatch\ndef f(x): return EDIT", "", "f(0)"),
    ("def make(w): return lambda: w\nf = make(EDIT)", "", "f()"),
    ("W = {EDIT: 0, 3 - EDIT: 0}", "", "list(W)[0]"),
    ("W = dict.fromkeys(['EDIT', '1', '2'])", "", "list(W)[0]"),
    ("M = [None, Heuristic, Strategy][EDIT]()", "", "M.score_card(view, card)"),
    ("class M([0, list, dict][EDIT]): pass", "", "M()"),
    ("W = {}\nfor k in range(EDIT): W[k] = 0", "", "len(W)"),
    ("F = []\n@F.append\ndef rule(): return EDIT", "", "F[0]()"),
    ("F = [None, lambda: 5, lambda: 6][EDIT]", "", "F()"),
]
# It uses the syntax and the classes whose insides differ most between versions of Python.
VARIED = """
import abc, dataclasses, enum, fractions, functools, pathlib, re, typing
import numpy as np
class Mood(enum.IntEnum):
    CALM = 0
    def flip(self): return 1 - self
class Pair(typing.NamedTuple):
    left: int = 1
@dataclasses.dataclass(slots=True)
class Box(abc.ABC):
    size: float = 0.5
    items: list[int] = dataclasses.field(default_factory=list)
    def __call__(self): return [item for item in self.items if item > Pair().left]
RULES = {"up": lambda n: n + 1, "down": lambda n: n - 1}
THINGS = Box(), Mood.CALM, np.arange(3), re.compile("a"), pathlib.Path("x")
THINGS += (fractions.Fraction(1, 3),)
@functools.cache
def worth(rank: int, *, most=functools.partial(max, 0)) -> int:
    match rank:
        case 0 | 1 if THINGS: return most(1)
        case _: return {**RULES}["up"](rank)
@register
class Mine(Heuristic):
    weights: tuple[float, ...] = (1.0, 2e-3)
    late = property(lambda self: u"\\N{BLACK SPADE SUIT}")
    def score_card(self, view: View, card: Card) -> float:
        name = f"{card!r:>{view.hand_size}} and " f"{self.late}{view.top=}{1:{2}{3}}"
        return super().score_card(view, card) + worth(card.rank) + len(name[1:, ...])
"""
RARE = """
from unolab.strategies.flexible_hand import FlexibleHand
from unolab.strategies.point_dumper import PointDumper
FALLBACK, ORDER = PointDumper(), {1: "up", -1: "down"}
@register
class Rare(Strategy):
    def score_card(self, view, card):
        if view.hand_size > 90:
            return FALLBACK.score_card(view, card) * list(ORDER)[0]
        return card.points
"""


def as_main(path):
    return runpy.run_path(str(Path(path).absolute()), run_name="__main__")


def identity(path="mine.py", as_script=False):
    """Return the identity of the class `Mine`, from a plug-in or from a script that defines it."""
    catalog = Catalog([] if as_script else [Path(path)])
    name = catalog.name(as_main(path)["Mine"] if as_script else "mine")
    return identities(catalog.named, catalog.user_files)[name]


def play(strategy, **options):
    return unolab.match(strategy, "random", rounds=64, out="out", jobs=1, **options)


@pytest.mark.parametrize("as_script", [False, True], ids=["plug-in", "script"])
@pytest.mark.parametrize(("module", "member", "score"), EDITS)
def test_an_edit_is_noticed(plugin, module, member, score, as_script):
    seen = []
    for edit, comment in (("1", ""), ("1", "# a comment\n"), ("2", "")):
        source = comment + SOURCE.format(module, member, score).replace("EDIT", edit)
        seen.append(identity(plugin(source, f"mine{len(seen)}.py"), as_script))
    assert seen[0] == seen[1] and is_edited(seen[1], seen[2])


@pytest.mark.parametrize("as_script", [False, True], ids=["plug-in", "script"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("= PointDumper()", "= FlexibleHand()"), ('1: "up", -1: "down"', '-1: "down", 1: "up"')],
)
def test_an_edit_that_no_sample_shows_is_refused(plugin, old, new, as_script):
    def run(source):
        if as_script:
            return play(as_main(plugin(source))["Rare"])
        return play("rare", plugins=plugin(source))

    run(RARE)
    with pytest.raises(unolab.InputError, match="the source of rare has changed"):
        run(RARE.replace(old, new))


@pytest.mark.parametrize("as_script", [False, True], ids=["plug-in", "script"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("@register", "@register(description='Mine.')"),
        ("(Heuristic):", '(Heuristic):\n    """It has a docstring."""'),
        ("extra =", '"""So has this."""\n        extra ='),
        ("import functools,", "import math, functools,"),
        ("@register", "@register\nclass Other(Heuristic):\n    steer: int = 1\n@register"),
        ("@register", "def hand_size(view): return 1\nUNUSED = 1\n@register"),
        ("@register", "register(Heuristic(steer=9), name='other')\n@register"),
        ("@register", "LO, HI = 1, 2\n@register"),
        ("@register", "with open(__file__) as file:\n    TEXT = file.read()\n@register"),
        ("@register", "def extra(view): return 1\ndef card(): return 1\n@register"),
        ("@register", "from typing import TYPE_CHECKING\nif TYPE_CHECKING: import os\n@register"),
        ("@register", "if __name__ == '__main__':\n    rounds = 9\n@register"),
    ],
)
def test_what_cannot_change_play_is_no_edit(plugin, old, new, as_script):
    assert old in HEIR
    before = identity(plugin(HEIR), as_script)
    assert identity(plugin(HEIR.replace(old, new), "other.py"), as_script) == before


@pytest.mark.parametrize("as_script", [False, True], ids=["plug-in", "script"])
@pytest.mark.parametrize(
    ("module", "score", "counts"),
    [
        ("import helper", "helper.f()", True),
        ("import helper", "getattr(helper, chr(102))()", True),
        ("from helper import *", "f()", True),
        ("", "__import__('helper').f()", True),
        ("import helper", "getattr(helper, 'f')()", True),
        ("import helper", "getattr(helper, 'other')()", False),
        ("import helper", "helper.other()", False),
        ("from helper import f, other", "other()", False),
    ],
)
def test_an_edit_to_a_helper_counts_if_it_can_be_reached(plugin, module, score, counts, as_script):
    sys.path.insert(0, str(Path.cwd()))
    seen = []
    for edit in ("1", "22"):
        Path("helper.py").write_text(f"def f(): return {edit}\ndef other(): return 0\n")
        sys.modules.pop("helper", None)
        seen.append(identity(plugin(SOURCE.format(module, "", score)), as_script))
    assert is_edited(*seen) == counts


@pytest.mark.parametrize(
    "helper",
    [
        "v, w = 0, EDIT\ndef f(): return w",
        "with open(__file__) as file: w = EDIT\ndef f(): return w",
        "W = []\nwith open(__file__) as file:\n    v = 0\n    W.append(EDIT)\ndef f(): return W[0]",
        "w = EDIT\ndef f(w=w): return w",
        "w = EDIT\ndef f(): return w + sum(w for w in range(2))",
        "w = EDIT\ndef f():\n    def g(): w = 0\n    return w",
        "w = EDIT\ndef f():\n    global w\n    w += 0\n    return w",
    ],
)
def test_an_edit_that_only_the_source_shows_is_noticed(plugin, helper):
    seen = []
    for edit in ("1", "22"):
        Path("helper.py").write_text(helper.replace("EDIT", edit))
        seen.append(identity(plugin(SOURCE.format("", "", "__import__('helper').f()"))))
    assert is_edited(*seen)


def test_the_order_of_a_dict_from_a_data_file_counts(plugin):
    plugin(SOURCE.format("import json\nW = json.loads(open('w.json').read())", "", "len(max(W))"))
    seen = []
    for text in ('{"a": 1, "b": 2}', '{"a":1,  "b":2}', '{"b": 2, "a": 1}'):
        Path("w.json").write_text(text)
        seen.append(identity())
    assert seen[0] == seen[1] and is_edited(seen[1], seen[2])


def test_the_classes_of_one_factory_are_told_apart():
    def make(limit):
        class Made(Strategy):
            def score_card(self, view, card):
                return card.points if view.hand_size < limit else 0

        return Made

    assert play(make(90)).win_rates == play(make(90)).win_rates
    with pytest.raises(unolab.InputError, match="the source of made has changed"):
        play(make(91))


def test_code_without_source_is_told_apart():
    def typed(limit):
        prompt = {"__name__": "__main__"}
        exec(f"def typed(view, card): return card.points * (view.hand_size < {limit})", prompt)
        return prompt["typed"]

    assert play(typed(90)).win_rates == play(typed(90)).win_rates
    with pytest.raises(unolab.InputError, match="the source of typed has changed"):
        play(typed(91))


def test_a_class_may_move_from_a_script_into_a_plug_in(plugin):
    same, other = (identity(plugin(HEIR.replace("+ extra", new))) for new in ("+ extra", "- extra"))
    in_script = identity(plugin(HEIR), as_script=True)
    assert not is_edited(in_script, same) and is_edited(in_script, other)


def test_a_release_may_move_and_rewrite_our_code(plugin, monkeypatch):
    before = identity(plugin(HEIR))
    for kind in (Card, Color, Heuristic, Strategy):
        monkeypatch.setattr(kind, "__module__", "unolab.elsewhere")
    monkeypatch.setattr(Heuristic, "score_card", lambda self, view, card: 0)
    monkeypatch.setattr(Strategy, "score_color", lambda self, view, color: 0)
    assert identity() == before


def test_what_a_helper_remembers_is_no_edit(plugin):
    catalog = Catalog([Path(plugin(HEIR))])
    method = catalog[catalog.name("mine")].score_card
    before = identities(catalog.named, catalog.user_files)
    assert method.__globals__["MEMORY"].size == 1
    assert identities(catalog.named, catalog.user_files) == before


def test_it_is_the_same_in_another_process_and_folder(plugin):
    script = f"import test_identity as t; print(t.identity({plugin(HEIR, 'far/mine.py')!r}))"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTHONHASHSEED": "1"}
    found = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    assert found.strip() == identity(plugin(HEIR))


def test_it_is_the_same_on_every_python_and_in_every_release(plugin):
    """If these must change, add a step to `migrate`, or every stored plug-in looks edited."""
    found = [identity(plugin(VARIED)), identity(plugin(VARIED, "script.py"), as_script=True)]
    assert found == [
        "6402bc61cdbab159 module be662c711cfc1a9b",
        "6402bc61cdbab159 script 4f53cda18c2baa0c",
    ]


class Holder(Strategy):
    held: object = None

    def score_card(self, view, card):
        return card.points


@pytest.mark.parametrize(
    ("held", "released"),
    [
        ({Rank.SKIP: [1, 2.5], "a": None}, "dict-4ac30c"),
        ([Card(Color.RED, Rank.TWO)], "list-4ef165"),
        (frozenset("ab"), "frozenset-66b1ce"),
        (((1,), (2, 3)), "tuple-37f0cd"),
    ],
)
def test_a_name_keeps_the_hash_that_counts_are_filed_under(held, released):
    assert Catalog().name(Holder(held=held)) == f"holder:held={released}"


def test_different_objects_get_different_names():
    methods = [Heuristic.score_card, unolab.Learned.score_color, lambda: 1, lambda: 2]
    objects = [*methods, Heuristic(), Heuristic(steer=1), Path("/a"), Path("/b"), range(3)]
    catalog = Catalog()
    assert len({catalog.name(Holder(held=each)) for each in objects}) == len(objects)
