"""The global generators are seeded for each decision, and are the caller's again afterwards."""

import random
import threading
from random import choice

import numpy as np
import pytest

import unolab
from unolab import Bot, Game, Strategy
from unolab.strategies.framework import seeding, shipping

DRAWS = {
    "random": lambda view: random.random(),
    "imported": lambda view: choice(range(100)),
    "gauss": lambda view: random.gauss(0, 1),
    "numpy": lambda view: np.random.rand(),
    "normal": lambda view: np.random.randn(),
    "a whole state": lambda view: random.getrandbits(624 * 32) % 97,
    "seldom": lambda view: random.random() if view.turn == 9 else 0,
    "own": lambda view: random.Random(view.random).random(),
    "own numpy": lambda view: np.random.default_rng(int(view.random * 2**53)).random(),
    "seeds": lambda view: np.random.seed(view.turn) or np.random.rand(),
}


def states():
    numpys = np.random.get_state(legacy=False)
    return random.getstate(), repr(numpys), np.random.get_bit_generator()


def seeded(seed):
    """Each generator is left with a normal number held back."""
    random.seed(seed), np.random.seed(seed), random.gauss(0, 1), np.random.randn()
    return states()


@pytest.mark.parametrize("base", [Strategy, Bot])
@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_a_seed_gives_the_same_numbers_whatever_the_caller_has_drawn(base, draw):
    class Mine(base):
        def score_card(self, view, card):
            return draw(view) * (card.face % 7 - 3)

    results = set()
    for jobs in (1, 2):
        before = seeded(jobs)
        result = unolab.match(Mine, "random", rounds=30, jobs=jobs)
        results.add((result.mean_turns, result.win_rates[0]))
        assert states() == before
    assert len(results) == 1


@pytest.mark.parametrize("draw", ["random", "gauss", "numpy", "normal"])
def test_a_draw_does_not_depend_on_the_decisions_before_it(draw):
    def score_card(self, view, card):
        return DRAWS[draw](view)

    # The interpreter remembers by name who has drawn, so each case has a name of its own.
    kind = type(f"Only{draw}", (Strategy,), {"score_card": score_card})
    turns = unolab.record(kind, "random", rounds=6, rotate=False).rounds.turns
    games = [Game(deal=deal) for deal in range(6)]
    for game in games:
        while not game.is_over:
            game.apply(game.choice_of("random" if game.mover else kind))
    assert [game.turns for game in games] == list(turns)


@pytest.mark.parametrize("base", [Strategy, Bot])
@pytest.mark.parametrize("imported", [random.random, random.betavariate, np.random.beta])
class TestAFunctionThatIsImportedByName:
    """It is a method of a global generator, which must be neither copied nor hashed with it."""

    @pytest.fixture
    def kind(self, base, imported):
        arguments = () if imported is random.random else (1, 1)

        class Imports(base):
            def score_card(self, view, card):
                return imported(*arguments)

        return Imports

    def test_it_is_seeded_in_a_worker(self, kind):
        sent = shipping.unpack(shipping.pack(kind.score_card))
        played = [kind, type("Sent", kind.__bases__, {"score_card": sent})]
        assert len({unolab.match(each, "random", rounds=20).mean_turns for each in played}) == 1

    @pytest.mark.usefixtures("no_report")
    def test_its_counts_extend_whatever_the_caller_has_drawn(self, kind, here):
        for rounds in (2, 4):
            seeded(rounds)
            assert unolab.match(kind, "random", rounds=rounds, out="out").rounds == rounds


def test_a_strategy_and_a_bot_draw_the_same_and_a_replay_does_too():
    def score_card(self, view, card):
        return random.random() + np.random.rand() if view.turn % 3 else 0

    pure, bot = (type(b.__name__ + "2", (b,), {"score_card": score_card}) for b in (Strategy, Bot))
    rounds = [unolab.record(each, "random", rounds=20).rounds for each in (pure, bot)]
    assert list(rounds[0].turns) == list(rounds[1].turns)
    assert [unolab.replay(pure, "random", deal=n).turns for n in range(10)] == [
        *rounds[0].turns[::2]
    ]


def test_the_first_draw_of_a_library_is_seeded_too():
    """No check has seen it draw, since a `Game` makes none."""
    from scipy.stats import uniform

    def library(view, card):
        return uniform.rvs()

    game, choices = (
        Game(start={"hands": ["r1 r2 r3 r4 r5 r6 r7", ""], "hand_sizes": [7, 7], "top": "r9"}),
        set(),
    )
    for seed in range(6):
        before = seeded(seed)
        choices.add(
            game.choice_of(type(f"Fresh{seed}", (Strategy,), {"score_card": staticmethod(library)}))
        )
        assert states() == before
    assert len(choices) == 1


def test_the_memory_is_laid_out_as_assumed_and_the_numbers_are_uniform():
    firsts = []
    for deal in range(2000):
        with seeding.borrowed_generators():
            seeding.seed_generators(Game(deal=deal).view()._table)
            assert random.getstate()[1][-1] == np.random.get_state()[2] == 0
            assert not seeding.has_drawn()
            firsts.append([random.random(), np.random.rand(), np.random.rand(700)[-1]])
    error = 4 / np.sqrt(len(firsts))
    assert np.allclose(np.mean(firsts, axis=0), 0.5, atol=error * np.sqrt(1 / 12))
    assert np.allclose(np.corrcoef(np.transpose(firsts)), np.eye(3), atol=error)


def test_a_callers_other_kind_of_generator_comes_back_even_after_a_failure():
    class Fails(Bot):
        def choose_card(self, view):
            raise OSError(np.random.rand())

    usual = np.random.get_bit_generator()
    np.random.set_bit_generator(np.random.PCG64(1))
    try:
        before = states()
        with pytest.raises(unolab.StrategyError, match="OSError"):
            unolab.match(Fails, "random", rounds=200, jobs=2)
        assert states() == before
    finally:
        np.random.set_bit_generator(usual)


def test_a_decision_may_run_a_match_of_its_own():
    """Its workers would wait for ever for the generators, if they were other threads."""

    def inner(view, card):
        return random.random()

    class Outer(Bot):
        def choose_card(self, view):
            before = states()
            unolab.match(inner, "random", rounds=2)
            assert states() == before
            return view.playable[0]

    game = Game(start={"hands": ["r1 r2", ""], "hand_sizes": [2, 7], "top": "r9"})
    chosen = []
    thread = threading.Thread(target=lambda: chosen.append(game.choice_of(Outer)), daemon=True)
    thread.start()
    thread.join(60)
    assert chosen == ["red 1"]
