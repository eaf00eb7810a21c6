"""A strategy whose results would change from run to run is refused, however seldom it shows."""

import pytest

import unolab

PLUGIN = """
import collections, dataclasses, enum, functools, random, time, types
import numpy as np
{above}
@register
class Mine(Strategy):
    {member}
    def score_card(self, view, card):
        if view.turn == 10**7:
            {seldom}
        return card.points
"""
FACTORY = "dice: object = dataclasses.field(default_factory={})".format
BRAIN = "class Brain:\n    def pick(self): return {}\n".format
LIKED = "LIKED = {'SKIP', 'WILD', 'REVERSE'}\n"


@pytest.fixture
def play(plugin):
    def play(above, member, seldom):
        file = plugin(PLUGIN.format(above=above, member=member, seldom=seldom))
        return unolab.match("mine", "random", rounds=2, plugins=file, interpret=True)

    return play


@pytest.mark.parametrize(
    ("above", "member", "seldom"),
    [
        ("", FACTORY("random.Random"), "return self.dice.random()"),
        ("", FACTORY("np.random.default_rng"), "return self.dice.random()"),
        ("", FACTORY("lambda: random"), "return self.dice.random()"),
        ("", "dice: object = random.Random(1).random", "return self.dice()"),
        (
            "",
            "def __post_init__(s): object.__setattr__(s, 'dice', random.Random())",
            "return self.dice.random()",
        ),
        ("DICE = {0: [np.random.default_rng()]}", "", "return DICE[0][0].random()"),
        ("KIT = types.SimpleNamespace(dice=random.Random())", "", "return KIT.dice.random()"),
        ("roll = functools.partial(random.uniform, 0)", "", "return roll(1)"),
        ("def roll(dice=random.Random()): return dice.random()", "", "return roll()"),
        ("", "", "return hash((view.turn, card.rank.name))"),
        ("RULES = [lambda: random.random()]", "", "return sum(rule() for rule in RULES)"),
        (BRAIN("random.random()") + "BRAIN = Brain()", "", "return BRAIN.pick()"),
        (BRAIN("time.time()"), "", "return Brain().pick()"),
        (
            BRAIN("self.dice.random()") + "    def __init__(self): self.dice = random.Random()",
            FACTORY("Brain"),
            "brain = self.dice; return brain.pick()",
        ),
        (
            "class Wild(Strategy):\n    def score_card(self, view, card): return random.random()",
            "rival: Strategy = Wild()",
            "return self.rival.score_card(view, card)",
        ),
    ],
)
def test_chance_is_found_wherever_it_is_held(play, above, member, seldom):
    with pytest.raises(unolab.StrategyError, match=r"Mine.*mine\.py.*is hidden randomness"):
        play(above, member, seldom)


@pytest.mark.parametrize(
    ("above", "member", "seldom"),
    [
        ("def note(player): player.seen.append(1)", "seen = []", "note(self)"),
        ("", "seen = []\n    def note(self): self.seen.append(1)", "self.note()"),
        ("def make(seen): return lambda: seen.append(1)\nnote = make([])", "", "note()"),
    ],
)
def test_state_is_found_in_a_helper(play, above, member, seldom):
    with pytest.raises(unolab.StrategyError, match=r"mine\.py, line \d+: .* keeps state"):
        play(above, member, seldom)


@pytest.mark.parametrize(
    ("above", "member", "seldom"),
    [
        (LIKED, "", "return next(i for i, name in enumerate(LIKED) if name == card.rank.name)"),
        (LIKED, "", "return list(LIKED).index(card.rank.name)"),
        (LIKED, "", "return len(max(LIKED, key=len))"),
        (LIKED, "", "rest = LIKED - {'WILD'}; return [*rest].index('SKIP')"),
        (LIKED + "ORDER = list(LIKED)", "", "return ORDER.index(card.rank.name)"),
        (LIKED + "def first(names): return next(iter(names))", "", "return len(first(LIKED))"),
        (LIKED + "GROUPS = {0: LIKED}", "", "for name in GROUPS[0]: return len(name)"),
        ("", "liked: frozenset = frozenset('ab')", "for name in self.liked: return ord(name)"),
        ("", "", "for name in {c.rank.name for c in view.hand}: return len(name)"),
        ("", "", "return len(set(['a', 'bb']).pop())"),
        ("MOODS = set(enum.Enum('Mood', 'A B'))", "", "return tuple(MOODS)[0].value"),
    ],
)
def test_the_order_of_a_set_of_strings_is_refused(play, above, member, seldom):
    with pytest.raises(unolab.StrategyError, match=r"mine\.py, line \d+: .* write sorted\("):
        play(above, member, seldom)


@pytest.mark.parametrize(
    ("above", "member", "seldom"),
    [
        (LIKED, "", "return card.rank.name in LIKED"),
        (LIKED, "", "return sorted(LIKED).index(card.rank.name) + len(LIKED)"),
        (LIKED, "", "return any(card.rank.name.startswith(name) for name in LIKED)"),
        (LIKED, "", "return sum(1 for name in LIKED if name in str(card))"),
        (LIKED + "SHOWN = ', '.join(LIKED)", "", "return card.rank.name in LIKED"),
        ("LIKED = {Rank.SKIP, Card(Color.RED, Rank.ONE)}", "", "return len(list(LIKED))"),
        ("RNG = np.random.default_rng(0)\nW = RNG.random(15)", "", "return W[card.rank]"),
        ("class D(dict): __getattr__ = dict.__getitem__\nW = D(a=1)", "", "return W.a"),
        ("PAIRS = {frozenset({1, 2}), frozenset({3})}", "", "return len(list(PAIRS))"),
        ("from random import random", "", "return view.random"),
        (
            BRAIN(1) + "    def train(self): return random.random()\nBRAIN = Brain()",
            "",
            "return BRAIN.pick()",
        ),
    ],
)
def test_what_is_the_same_in_every_run_plays(play, above, member, seldom):
    assert play(above, member, seldom).strategies == ["mine", "random"]
