"""Runs the body of a `score_card` compiled and in CPython, and compares values and types.

As in a decision, compiled code scores another card first, whose work it may then reuse.
"""

import ctypes
import itertools
import sys
import textwrap
import warnings
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from unittest import mock

import numpy as np

from unolab import Rules
from unolab.engine.cards import CARDS
from unolab.engine.observation.view import TableView
from unolab.engine.state import TABLE
from unolab.strategies.framework.checks.contract import EVERY_OPTION, positions_at
from unolab.strategies.framework.compiler import decider, values
from unolab.strategies.framework.compiler.decider import NotCompilable
from unolab.strategies.framework.compiler.parameters import Parameters, layout_of
from unolab.strategies.framework.compiler.values import ADDRESS, INT64, Kind, Known
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.framework.source import remember_source

MODULE = """
import enum, functools, heapq, itertools, math, operator, statistics
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple
import numba
import numpy as np
from unolab import COLORS, Action, Card, Color, Decision, Heuristic, Rank, Strategy

n = 3
MIXED = [1, 0.5, 2, 0.25, 0]
KEEPERS = {Rank.SKIP, Rank.REVERSE}
FAVORITE = Card(Color.RED, Rank.SEVEN)
INTS, FLOATS = np.arange(15) % 4 - 1, np.arange(15) / 8
FLAGS, BYTES = np.arange(15) % 3 == 0, np.full(15, 200, np.uint8)
GRID = np.arange(75).reshape(5, 15)
ROWS = tuple(tuple(range(color, color + 15)) for color in range(5))
BY_RANK = {Rank.SKIP: 2, Rank.WILD: -1.5, 3: 7}
BY_CARD = {FAVORITE: 4, Card(Color.NONE, Rank.WILD): -4}
STOCK = Counter({Color.RED: 3, Color.BLUE: -1, 67: 2, Rank.SKIP: 0.5})
BY_NAME = {"red": 3, "yellow": 1, "green": 2, "blue": 0, "none": -5}
RIVAL = Heuristic(hold_wilds=True, steer=2)
SHARES = {RIVAL: 0.5, Heuristic(): 2}

class Mood(enum.Enum):
    CALM = 1
    WILD = 2

class Taste(NamedTuple):
    strength: float
    color: int = 0
    TABLE = INTS

    def of(self, card):
        return self.strength * (card.color == self.color)

class Face(NamedTuple):
    face: int

class Summed(NamedTuple):
    total: int

    def __iadd__(self, other):
        return Summed(self.total + other[0])

class Reflected(NamedTuple):
    total: int

    def __radd__(self, other):
        return (self.total,)

class Lenient(NamedTuple):
    total: int

    def __getattr__(self, name):
        return 0

class Shadowed(Face):
    __slots__ = ()
    face = 7

class Step(enum.IntEnum):
    LOW = 0
    HIGH = 1

    def __iadd__(self, other):
        return 10

class Gear(enum.Enum):
    LOW = 0

    def __iadd__(self, other):
        return 10

    def __add__(self, other):
        return 20

class Shifting(enum.EnumType):
    def __call__(cls, number, *more, **named):
        return super().__call__(1 - number, *more, **named)

class Flipped(enum.IntEnum, metaclass=Shifting):
    LOW = 0
    HIGH = 1

def scaled(number, /, by=2, *more, plus=0):
    return number * by + plus + len(more)

def worths(view):
    for held in view.hand:
        if held.is_wild:
            return
        yield held.points
    yield from view.color_counts

def noted(items, item):
    if len(items) < 30:  # it may be called from a loop over them
        items.append(item)
    return len(items)

def unseen_in(view):
    return Counter(view.deck) - Counter(view.discards) - Counter(view.hand)

def countdown(number):
    return number and 1 + countdown(number - 1)

@numba.njit
def jitted(number):
    return number, 1

def of_color(view, color):
    return (held.rank for held in view.hand if held.color == color)

@functools.cache
def doubled(card, number):
    return 2 * number + card.rank

def refilled(first, second):
    colors = set(COLORS)
    colors.discard(first)
    colors.discard(second)
    if second % 2:
        colors.add(first)
    return next(iter(colors))


def guarded(number):
    try:
        return 1 / number
    except ZeroDivisionError:
        return 0

@functools.cache
def loaded():
    return {"wild": -9}

class Tried(Heuristic):
    count: int = 2
    weight: float = 0.3
    whole: float = 1
    flag: bool = True
    mood: Mood = Mood.WILD
    color: Color = Color.BLUE
    weights: tuple = (0.5, 1, 1.5, 2, 0)
    ranks: tuple = (Rank.SKIP, Rank.NINE)
    style: str = "bold"
    rival: Strategy = RIVAL
    danger = 1

    def __post_init__(self):
        object.__setattr__(self, "danger", 2 * self.count)

    @classmethod
    def usual(cls):
        return cls.count

    @property
    def doubled(self):
        return 2 * self.weight

    @functools.cached_property
    def squares(self):
        return tuple(i * i + self.count for i in range(15))

    def score_card(self, view, card):
"""
PROBE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
DOUBT, NO_NUMBER, NUMPY = -1, 8, 4
TYPES = {
    Kind.BOOL: (bool, np.bool_),
    Kind.INT: (int, np.int64),
    Kind.REAL: (int | float, np.int64 | np.float64),
    Kind.FLOAT: (float, np.float64),
}
_numbers = itertools.count()


@dataclass
class Verdict:
    refusal: str | None = None
    agreed: int = 0
    raised: int = 0  # both ways
    doubted: int = 0  # by compiled code alone


def strategy_from(body):
    module = ModuleType(f"tried_{next(_numbers)}")
    source = MODULE + textwrap.indent(textwrap.dedent(body).strip("\n"), " " * 8) + "\n"
    remember_source(filename := f"/{module.__name__}.py", source.splitlines(keepends=True))
    with mock.patch.dict(sys.modules, {module.__name__: module}), quietly():
        exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    return module.Tried(count=3)


def quietly():
    return warnings.catch_warnings(action="ignore")


@cache
def cases():
    """Positions with small and large hands, early and late, each with some cards."""
    tables = ((Rules(), 2), (EVERY_OPTION, 4), (Rules(hand_size=20), 3))
    nobody = Lineup({}).deciders
    positions = [each for table in tables for each in positions_at(*table, nobody, [], 18)]
    return [
        (each, (7 * place + 11 * k) % 54) for place, each in enumerate(positions) for k in (0, 1)
    ]


def compare(body):
    """Raises AssertionError at the first difference."""
    strategy, verdict = strategy_from(body), Verdict()
    layout = layout_of(strategy)
    try:
        with mock.patch("unolab.engine.compiled.cache.cache_folder", return_value=None):
            probe = PROBE(_compile_probe(layout))
    except NotCompilable as reason:
        return Verdict(str(reason))
    record, word = layout.pack([strategy], [0], 0), np.zeros(1, np.int64)
    for position, face in cases():
        table = np.array(position.table)
        for before in ((face + 17) % 54, face):  # The other card may be a doubt of its own.
            tag = probe(table.ctypes.data, record.ctypes.data, before, face, word.ctypes.data)
            if tag != DOUBT:
                break
        try:
            with quietly():
                wanted = strategy.score_card(position.seen, CARDS[face])
        except Exception as error:
            assert tag == DOUBT, f"Python raises {error!r} for {CARDS[face]} in {position.seen}"
            verdict.raised += 1
            continue
        if tag == DOUBT:
            verdict.doubted += 1
            continue
        _assert_same(tag, word, wanted, CARDS[face], position.seen)
        verdict.agreed += 1
    return verdict


def _assert_same(tag, word, wanted, *where):
    if tag == NO_NUMBER:
        assert values.as_number(Known(wanted)) is None, f"no number, not {wanted!r}, {where}"
        return
    kind, is_numpy = Kind(tag % NUMPY), tag >= NUMPY
    found = word.view(np.float64 if kind > Kind.INT else np.int64).item()
    exact = wanted.item() if isinstance(wanted, np.generic) else wanted
    assert found == exact or (found != found and exact != exact), f"{found}, not {exact}, {where}"
    is_typed = isinstance(wanted, TYPES[kind][is_numpy])
    is_typed &= isinstance(wanted, np.generic) == is_numpy
    is_typed &= isinstance(exact, bool) == (kind == Kind.BOOL)
    assert is_typed, f"{kind.name}, not {type(wanted)}, {where}"


def _score_both(score, view, before, face):
    left = 2
    while True:
        found = score(view, CARDS[before if left == 2 else face])
        left -= 1
        if not left:
            return found


def _compile_probe(layout):
    def body(code):
        table, parameters, before, face, word = code.function.args
        code.counts_steps = True

        def report(value):
            if (number := values.as_number(value)) is None:
                return Known(NO_NUMBER)
            bits = number.code if number.kind > Kind.INT else code.zext(number.code, INT64)
            code.store(bits, code.at(word, 0, bits.type))
            return Known(number.kind + NUMPY * number.numpy)

        view = values.Record(TableView, (values.Memory(table, TABLE),))
        faces = values.Number(Kind.INT, before), values.Number(Kind.INT, face)
        method = code.attribute(Parameters(code, layout, parameters), "score_card")
        return code.index(code.split(report, code.inline(_score_both, method, view, *faces)))

    arguments = [ADDRESS, ADDRESS, INT64, INT64, ADDRESS]
    return decider.compile_function(arguments, body, lambda _: INT64(DOUBT)).address
