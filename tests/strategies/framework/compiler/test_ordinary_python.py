"""Ordinary Python compiles, and what does not runs interpreted with the same results."""

import enum
import math
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

import numpy as np
import pytest

import unolab
from unolab import COLORS, Card, Color, Decision, Heuristic, Rank, Rules, Strategy
from unolab.engine.drivers.single import play_tables
from unolab.engine.drivers.tree import play_tree
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import EVERY_OPTION, checked_lineup
from unolab.strategies.framework.lineup import Lineup

BONUS = 1.5
KEEPERS = {Rank.SKIP, Rank.REVERSE}
MIXED = [1, 0.5, 2, 0.25, 0]
TABLE = np.arange(15) % 4
FAVORITE = Card(Color.RED, Rank.SEVEN)
BY_NAME = {"red": 3, "yellow": 1, "green": 2, "blue": 0, "none": -5}


class Mood(enum.Enum):
    CALM = 1
    WILD = 2


class Pace(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


def halve(number, by=2):
    return number / by


def pressure(strategy, view):
    return strategy.doubled(strategy.count) * (view.next_hand_size <= strategy.count)


class Parameters(Strategy):
    count: int = 2
    weight: float = 1
    flag: bool = True
    mood: Mood = Mood.WILD
    pace: Pace = Pace.FAST
    color: Color = Color.BLUE
    weights: tuple[float, ...] = (0.5, 1, 1.5, 2, 0)
    ranks: tuple[Rank, ...] = (Rank.SKIP, Rank.NINE)
    flags: tuple[bool, bool] = (True, False)
    style: str = "bold"
    SCALE: ClassVar[int] = 3

    @property
    def tripled(self):
        return self.SCALE * self.weight

    @staticmethod
    def doubled(number):
        return 2 * number

    def score_card(self, view, card):
        first, second = self.flags
        score: float = self.weights[card.color] * self.tripled + sum(self.weights[1:3])
        if self.mood is Mood.WILD and self.pace == Pace.FAST and self.style == "bold":
            score += card.is_wild * self.mood.value
        score += (card.color == self.color) + (card.rank in self.ranks) * self.flag
        return score + pressure(self, view) * card.is_action + first * card.rank.value - second


class Language(Heuristic):
    actions = 1  # no annotation, and still the parameter's new default

    def score_card(self, view, card):
        score = super().score_card(view, card) + Heuristic.score_color(self, view, Color.RED)
        for other in view.hand:
            score += (other.rank == card.rank) * BONUS + (other == FAVORITE) * card.points
        for seat in view.others:
            score += seat.drew_on[card.color] + halve(seat.could_hold[card.color], by=3)
        score += sum(c.points for c in view.playable if c.color == card.color) * MIXED[card.color]
        score += any(seat.hand_size < 3 for seat in view.seats[1:]) * (card.rank in KEEPERS)
        score += max(view.color_counts[:4]) - min(view.color_counts) * TABLE[card.rank]
        score += math.sqrt(view.hand.count(card)) + math.log(1 + view.discards.count(card))
        score += 2 ** -view.hand.count_rank(card.rank) * len(view.hand) + (FAVORITE in view.hand)
        return score + (card.rank in [Rank.ZERO, Rank.ONE]) * view.random * view.seats[-1].hand_size

    def score_color(self, view, color):
        return sum([view.deck.count_color(c) * (c <= color) for c in COLORS]) % 3


@dataclass(frozen=True)
class Grandchild(Language):
    def score_card(self, view, card):
        if view.decision == Decision.ANSWER:
            return -card.color
        return -super().score_card(view, card)

    def wants_to_challenge(self, view):
        return view.penalty == 4 and view.seats[-1].could_hold[view.previous_color] > 3


def scaled(number, *, by=3):
    return number * by


@dataclass(frozen=True, slots=True)
class Idioms(Strategy):
    weights: tuple[int, ...] = field(default_factory=lambda: (1, 2))

    def held(self, view, color):
        return view.color_counts[color]

    def score_card(self, view, card):
        match card.rank:
            case Rank.SKIP | Rank.REVERSE:
                bonus = scaled(self.weights[0])
            case 0:
                bonus = scaled(self.weights[1], by=-1)
            case _:
                bonus = 0
        for color in Color:
            if view.color_counts[color] >= 0:
                last = color
        longest = max(COLORS, key=lambda color: self.held(view, color))
        cheapest = min(view.hand, key=points_of)
        bonus += card == min(view.playable, key=lambda c: (c.is_wild, -c.points))
        lowest = min((c.rank for c in view.hand if c.color == view.color), default=-1)
        first = view.color_counts.index(max(view.color_counts))
        matches = (card.color == longest) + (card == cheapest) + (card.rank == lowest)
        return bonus + matches + (card.color == first) + view.color_counts[last] * card.is_wild


def points_of(card):
    return card.points


class Wordy(Strategy):
    def score_card(self, view, card):
        return BY_NAME[str(card.color.name).lower() if card.is_wild else str(card).split()[0]]


@cache
def remembered(color):
    return [[3, 1, 2, 0, -5][color]]


class Cached(Strategy):
    def score_card(self, view, card):
        return remembered(card.color)[0]


class Numbered(Strategy):
    def score_card(self, view, card):
        return (3, 1, 2, 0, -5)[card.color]


class Overflowing(Strategy):
    def score_card(self, view, card):
        return (card.face + 3) * 4_000_000_000 * 4_000_000_000 % 7


class Thresholds(Strategy):
    low: int = 2
    high: float = 5
    bonus: int = 0

    def score_card(self, view, card):
        if self.low < view.hand_size and card.rank >= self.high:
            return self.bonus
        return 0


def outcomes(lineup, rules=EVERY_OPTION, seating=(0, 0, 0, 0)):
    return play_tables(rules, 1, range(60), lineup.deciders, [seating])


@pytest.mark.parametrize(
    "strategy", [Parameters(), Grandchild(), Idioms()], ids=lambda s: type(s).__name__
)
def test_it_compiles_and_plays_as_the_interpreter_does(strategy):
    compiled = Lineup({"it": strategy})
    assert compiled.interpreted == {}
    assert (outcomes(compiled) == outcomes(Lineup({"it": strategy}, interpret=["it"]))).all()


def test_an_attribute_without_annotation_overrides_a_parameter():
    assert Language().actions == 1
    assert Language(actions=-1).actions == -1


@pytest.mark.parametrize("kind", [Wordy, Cached])
def test_anything_else_runs_interpreted_and_names_its_line(kind):
    lineup = Lineup({"slow": kind(), "fast": Numbered()})
    assert list(lineup.interpreted) == ["slow"]
    assert (
        f"{__file__}, line {kind.score_card.__code__.co_firstlineno + 1}"
        in lineup.interpreted["slow"]
    )
    assert (outcomes(lineup) == outcomes(lineup, seating=(1, 1, 1, 1))).all()


def test_a_refusal_of_what_a_method_returns_names_the_class_and_its_line():
    class Lazy(Heuristic):
        def wants_to_bluff(self, view):
            return filter(lambda card: card.is_wild, view.hand)

    line = Lazy.wants_to_bluff.__code__.co_firstlineno
    assert Lineup({"it": Lazy()}).interpreted["it"] == (
        f"Lazy ({__file__}, line {line}): a generator always counts as true: write any(...)"
    )


def test_parameters_from_python_are_read_like_typed_ones():
    catalog = Catalog()
    assert catalog[catalog.name(Parameters(color="green"))].color is Color.GREEN
    with pytest.raises(unolab.InputError, match=r"Heuristic\.attack_at: expected a whole number"):
        catalog.name(Heuristic(attack_at=2.5))


def test_one_note_gives_the_line_and_an_estimate(caplog):
    unolab.run({"strategies": [Wordy, "random"], "rounds": 40})
    (note,) = [text for text in caplog.messages if "interpreted" in text]
    assert "wordy runs interpreted" in note
    assert "`str(...)` does not compile: use the card" in note
    assert "Expect about" in note


def test_the_note_names_all_that_were_asked_to_be_interpreted(caplog):
    unolab.match(Wordy, Overflowing, rounds=2, interpret=True)
    (note,) = [text for text in caplog.messages if "interpreted" in text]
    assert note.startswith("wordy and overflowing run interpreted (as asked)")


def test_a_decision_that_outgrows_64_bits_is_made_by_python(caplog):
    caplog.set_level("INFO")
    lineup = checked_lineup({"it": Overflowing()}, Rules(), 2)
    assert not lineup.interpreted
    assert "leaves many decisions to Python" in caplog.text
    assert (outcomes(lineup) == outcomes(Lineup({"it": Overflowing()}, interpret=["it"]))).all()


def test_instances_that_are_spared_would_have_chosen_the_same():
    grid = {
        f"{low} {high} {bonus}": Thresholds(low, high, bonus)
        for low in (1, 3, 4)
        for high in (2, 9.5, 10)
        for bonus in (-1, 0, 1)
    }
    everyone, lineups = range(len(grid)), [Lineup(grid), Lineup(grid, interpret=grid)]
    compiled, interpreted = (
        play_tree(Rules(), 2, 1, range(6), lineup.deciders, everyone, everyone, [0]).wins
        for lineup in lineups
    )
    assert not lineups[0].interpreted
    assert (compiled == interpreted).all()


def test_a_redefined_class_or_constant_takes_effect(monkeypatch):
    def define(sign):
        class Notebook(Strategy):
            def score_card(self, view, card):
                return sign * BONUS * card.is_wild

        return Notebook

    def win_rate(kind):
        return unolab.match(kind, "random", rounds=2000).win_rates[0].estimate

    holding, spending = win_rate(define(-1)), win_rate(define(1))
    assert holding > spending
    monkeypatch.setitem(globals(), "BONUS", -1.5)
    assert win_rate(define(1)) == holding


def test_an_array_that_changes_between_runs_takes_effect():
    worth = np.zeros(15)

    class Tabled(Strategy):
        def score_card(self, view, card):
            return worth[card.rank]

    for wild in (-1, 1):
        worth[Rank.WILD :] = wild
        lineup = Lineup({"it": Tabled()})
        assert not lineup.interpreted
        assert (outcomes(lineup) == outcomes(Lineup({"it": Tabled()}, interpret=["it"]))).all()


def test_a_file_that_was_edited_after_its_import_plays_as_it_was_imported(here, monkeypatch):
    source = (
        "from unolab import Strategy\nclass Old(Strategy):\n def score_card(s, v, c): return {}"
    )
    (here / "edited_later.py").write_text(source.format("c.rank"))
    monkeypatch.syspath_prepend(here)
    from edited_later import Old

    (here / "edited_later.py").write_text(source.format("-c.rank"))
    assert "has changed" in Lineup({"it": Old()}).interpreted["it"]
    (here / "edited_later.py").write_text(source.format("c.rank"))
    before = Lineup({"it": Old()})
    assert not before.interpreted
    (here / "edited_later.py").write_text(source.format("-c.rank"))
    assert (outcomes(Lineup({"it": Old()})) == outcomes(before)).all()


def test_a_fault_of_the_compiler_leaves_the_class_to_python(monkeypatch):
    monkeypatch.setattr("unolab.strategies.framework.lineup.compile_decider", lambda layout: 1 / 0)
    assert "ZeroDivisionError" in Lineup({"it": Numbered()}).interpreted["it"]


def test_a_cache_that_outlives_a_change_plays_as_in_python(monkeypatch):
    class Stale(Strategy):
        def score_card(self, view, card):
            return with_bonus(card.points)

    before = outcomes(Lineup({"it": Stale()}, interpret=["it"]))
    monkeypatch.setitem(globals(), "BONUS", -1.5)
    assert (outcomes(Lineup({"it": Stale()})) == before).all()


def test_the_note_on_a_cached_method_says_what_to_do():
    class Memo(Strategy):
        @cache  # noqa: B019
        def worth(self, card):
            return card.points

        def score_card(self, view, card):
            return self.worth(card)

    assert (
        "self.worth(card)', `worth(...)` does not compile: take off its cache"
        in (Lineup({"it": Memo()}).interpreted["it"])
    )


@cache
def with_bonus(points):
    return points * BONUS


@pytest.mark.parametrize(
    "table",
    [
        dict.fromkeys(range(5000), 1),
        list(range(30_000)),
        [[0.5] * 200] * 200,
        [(1, 2, 3, 4)] * 6000,
        np.zeros(2_000_000),
    ],
    ids=["dict", "list", "nested", "rows", "array"],
)
def test_a_huge_constant_is_left_to_python(table):
    class Learnt(Strategy):
        def score_card(self, view, card):
            return table[view.hand_size]

    assert "table[view.hand_size]" in Lineup({"it": Learnt()}).interpreted["it"]
