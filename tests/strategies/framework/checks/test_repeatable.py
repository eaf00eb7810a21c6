"""A strategy whose results would change from run to run is refused, however seldom it shows."""

import random

import numpy as np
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
NAMES = "names = [c.rank.name for c in view.hand]; "
KINDS = "def kinds(view): return {c.rank.name for c in view.hand}\n"
MODE = "def mode(items): return max(set(items), key=items.count)\n"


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
        ("", "dice: object = random.Random(1).random", "return self.dice()"),
        (
            "",
            "def __post_init__(s): object.__setattr__(s, 'dice', random.Random())",
            "return self.dice.random()",
        ),
        ("DICE = {0: [np.random.default_rng()]}", "", "return DICE[0][0].random()"),
        ("KIT = types.SimpleNamespace(dice=random.Random())", "", "return KIT.dice.random()"),
        ("roll = functools.partial(random.Random(1).uniform, 0)", "", "return roll(1)"),
        ("def roll(dice=random.Random()): return dice.random()", "", "return roll()"),
        ("", "", "return hash((view.turn, card.rank.name))"),
        ("RULES = [lambda: time.time()]", "", "return sum(rule() for rule in RULES)"),
        (BRAIN("time.time()") + "BRAIN = Brain()", "", "return BRAIN.pick()"),
        (BRAIN("time.time()"), "", "return Brain().pick()"),
        (
            BRAIN("self.dice.random()") + "    def __init__(self): self.dice = random.Random()",
            FACTORY("Brain"),
            "brain = self.dice; return brain.pick()",
        ),
        (
            "class Wild(Strategy):\n    def score_card(self, view, card): return time.time()",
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
        ("Mood = enum.Enum('Mood', 'A B')", "", "return list({Mood.A, Mood.B})[0].value"),
        (LIKED + "ALL = list(LIKED)\nORDER = ALL[::-1]", "", "return ORDER.index('SKIP')"),
        ("", "", NAMES + "return max(set(names), key=names.count) == card.rank.name"),
        ("", "", NAMES + "return len([*{n for n in names if n != 'WILD'}][0])"),
        ("", "", NAMES + "s = set(); s.update(names); return len(s.pop())"),
        ("", "", NAMES + "s = set(); s |= set(names); return len(s.copy().pop())"),
        ("", "", "s = set(); s.add(card.rank.name); return list(s).index('SKIP')"),
        ("", "", "s = []; name = str(card); s.append(name); return len(set(s).pop())"),
        ("", "", "return len(set(map(str, view.hand)).pop())"),
        ("", "", "kinds = lambda: {str(c) for c in view.hand}; return len(kinds().pop())"),
        ("WORTH = {'SKIP': 1, 'WILD': 2}", "", "return list(set(WORTH)).index('SKIP')"),
        (KINDS, "", "return max(kinds(view), key=len) == card.rank.name"),
        (KINDS, "def held(self, v): return kinds(v)", "return len([*self.held(view)][0])"),
        (MODE, "", NAMES + "return mode(names) == card.rank.name"),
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
        ("", "", NAMES + "s = set(names); return ('SKIP' in s) + len(s) + len(sorted(s)[0])"),
        ("", "", NAMES + "return max(sorted(set(names)), key=names.count) == card.rank.name"),
        (KINDS, "", "s = kinds(view); s = sorted(s); return len(max(s, key=len))"),
        (MODE, "", NAMES + "return mode([c.color for c in view.hand]) + len(names)"),
        ("", "", NAMES + "return len([c for c in names]) + [*{c for c in view.hand}].index(card)"),
        ("", "", NAMES + "return list({len(name) for name in names})[0]"),
        ("", "", "s = set(); s.add(card.rank); s.add(Color.RED); return list(s)[0]"),
        ("", "color: str = 'red'", "return [*{c.color for c in view.hand}][0] + len(self.color)"),
        ("def n(c): s = {str(c)}; return len(s)", "", "s = {card.rank}; return s.pop() + n(card)"),
        ("RNG = np.random.default_rng()\nw = RNG.random()", "w: float = 1.0", "return self.w"),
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


@pytest.mark.parametrize(
    "above",
    [
        "W = np.random.default_rng().random(15)",
        "RNG = random.Random()\nW = [RNG.random() for _ in range(15)]",
    ],
)
def test_a_global_from_a_generator_without_a_seed_is_refused(play, above):
    with pytest.raises(unolab.StrategyError, match=r"mine\.py, line 4: .* give it a seed"):
        play(above, "", "return W[card.rank]")


@pytest.mark.parametrize(
    ("above", "seldom", "message"),
    [
        ("", "return random.Random().random()", "give it a seed"),
        ("", "np.random.seed()", "give it a seed"),
        ("", "return random.SystemRandom().random()", "hidden randomness"),
        ("@functools.cache\ndef w(): return np.random.rand()", "return w()", "a cache would keep"),
    ],
)
def test_chance_that_a_decision_cannot_seed_is_refused(play, above, seldom, message):
    with pytest.raises(unolab.StrategyError, match=message):
        play(above, "", seldom)


def test_a_plugin_and_its_helper_draw_the_same_numbers_in_every_run(plugin):
    plugin("import numpy as np\nMORE = np.random.rand(54)", "noise.py")
    file = plugin("""
        import random
        from noise import MORE
        NOISE = [random.random() for _ in range(54)]
        @register
        def mine(view, card): return NOISE[card.face] + MORE[card.face]
    """)
    turns = set()
    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)
        turns.add(unolab.match("mine", "random", rounds=9, plugins=file, interpret=True).mean_turns)
        assert random.random() == random.Random(seed).random()
        assert np.random.rand() == np.random.RandomState(seed).rand()
    assert len(turns) == 1
