"""Sampled tables, and the search that plays on them."""

import runpy
import shutil
from collections import Counter
from math import sqrt
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import unolab
from support.endings import endings
from support.positions import arranged, hands, play, preferred, stock_of
from support.rule_sets import examples, seeds, tables
from unolab import Color, InputError, Learned, Rules
from unolab.engine.cards import FACES
from unolab.engine.drivers.deciders import preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_tables
from unolab.engine.game import apply
from unolab.engine.observation.outline import tables_from
from unolab.engine.observation.sampling import sample_hidden_cards
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import varied_positions
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.search import Search
from unolab.strategies.search.rollouts import Odds, leanings_at, odds_in

FITTING = Path(__file__).parents[2] / "benchmarks/search_constants.py"


def sampled(game, key, leanings=None):
    known, table, _ = tables_from(game.address)
    sample_hidden_cards(table, known, key, leanings_at(known) if leanings is None else leanings)
    return ManualGame(table)


def of_one_round(view):
    """A sampled table has its own luck, no scores, no history and no order of the cards."""
    seats = tuple(seat._replace(score=0) for seat in view.seats)
    rules = view.rules._replace(target_score=0)
    past = {"history": (), "received": ()}
    return view.replace(random=0, seats=seats, others=seats[1:], rules=rules, **past)


@examples(40)
@given(tables(), seeds)
def test_a_sampled_table_gives_the_same_view_and_options_and_holds_the_whole_deck(table, seed):
    rules, players = table
    game, choose = ManualGame.dealt(rules, players, seed), np.random.default_rng(seed)
    for key in range(25):
        if game.is_over:
            break
        twin, view = sampled(game, key), game.view()
        assert of_one_round(twin.view()) == of_one_round(view)
        assert twin.options == game.options
        assert sorted(map(len, hands(twin))) == sorted(map(len, hands(game)))
        if not rules.infinite_deck:
            held = [card for hand in hands(twin) for card in hand]
            assert Counter([*held, *stock_of(twin), *view.discards]) == Counter(rules.deck.cards)
        game.step(choose.choice(game.options))


def test_a_hand_that_drew_on_red_is_sampled_without_red_or_wilds():
    game = play(arranged("r1 r2 b1 | y3 y4 g7", "r5", stock="y9"), "r1 decline")
    colors = {card.color for key in range(200) for card in sampled(game, key).hand(1)}
    assert colors == {Color.YELLOW, Color.GREEN, Color.BLUE}


def test_a_hand_that_discarded_red_is_sampled_without_red_but_with_wilds():
    game = play(arranged("r0 r2 b1 y1 | r3 r4", "r5", effects={0: {"discard": True}}), "r0")
    colors = {card.color for key in range(200) for card in sampled(game, key).hand(1)}
    assert colors == set(Color) - {Color.RED}


def test_without_leanings_every_unseen_card_is_as_likely():
    game, samples = arranged("r1 r2 b1 | y3", "r5"), 3000
    even = np.ones((2, FACES))
    wilds = sum(card.is_wild for key in range(samples) for card in sampled(game, key, even).hand(1))
    assert abs(wilds / samples - 8 / 104) < 4 * sqrt(8 / 104 / samples)


def test_a_last_card_is_sampled_wild_about_as_often_as_it_is():
    lineup, real, thought = Lineup({"learned": Learned()}), [], []
    for deal in range(1500):
        game = ManualGame.dealt(Rules(), 2, seed=4, deal=deal)
        while not game.is_over and len(game.hand(1 - game.mover)) > 1:
            apply(game.table, game.choice_of(lineup.deciders, 0))
        if not game.is_over:
            real += [card.is_wild for card in game.hand(1 - game.mover)]
            thought += [card.is_wild for card in sampled(game, deal).hand(1)]
    gaps = np.subtract(real, thought, dtype=float)
    assert abs(gaps.mean()) < 3 * gaps.std() / sqrt(len(gaps))


@pytest.mark.parametrize("strategy", [Learned(), Search(budget=16)], ids=["learned", "search"])
def test_hidden_cards_change_no_decision_and_compiled_equals_interpreted(strategy):
    lineup = Lineup({"tested": strategy})
    assert not lineup.interpreted
    for game in varied_positions(160):
        best = preference(lineup.deciders, 0, game.table)
        assert best == deliberate("tested", strategy, game.view(), game.option_mask).best
    for rival, stock in (("y1 y2", "r9 r9"), ("+4 wild", "b8 g8"), ("g+2 r3", "wild")):
        game = arranged(f"r1 r7 b5 g5 g7 | {rival}", "r5", stock=stock)
        first = arranged("r1 r7 b5 g5 g7 | b1 b2", "r5")
        assert preferred(strategy, game) == preferred(strategy, first)


def test_with_no_budget_it_is_learned_and_with_one_it_sometimes_disagrees():
    lineup = Lineup({"learned": Learned(), "idle": Search(budget=0), "search": Search()})
    with lineup.playing() as deciders:
        outcomes = play_tables(Rules(), 1, range(40), deciders, [[0, 0], [1, 0], [2, 0]])
    assert (outcomes[:, 0] == outcomes[:, 1]).all()
    assert (outcomes[:, 0] != outcomes[:, 2]).any()


def test_rollouts_overrule_a_network_that_knows_nothing():
    """With little to go on, the network prefers by a hair a number to a Skip that wins."""
    policy = np.zeros(len(Learned().policy))
    policy[0], policy[32], policy[-32] = 1, -0.01, 1  # the bias, and "it is a stopper"
    game = arranged("r skip, r7 | wild", "r5")
    blind = {"policy": tuple(policy.tolist())}
    assert {str(card) for card in preferred(Learned(**blind), game)} == {"red 7"}
    assert {str(card) for card in preferred(Search(**blind), game)} == {"red skip"}


@examples(25)
@given(tables(), seeds)
def test_it_plays_any_table_to_the_same_end_compiled_and_interpreted(table, seed):
    rules, players = table
    compiled, interpreted = endings([Search(budget=2)] + [Learned()] * (players - 1), rules, seed)
    assert compiled == interpreted


def test_a_negative_budget_is_refused():
    with pytest.raises(InputError, match="budget must be from 0"):
        Catalog().name("search:budget=-1")


@pytest.mark.parametrize("version", [1, 2])
def test_a_folder_from_before_its_constants_changed_opens_but_is_not_extended(here, cli, version):
    shutil.copytree(Path(__file__).with_name("stored") / f"search-format-{version}", "old")
    assert unolab.load("old").rounds == 16
    for _ in range(2):  # The second time, the report has written the folder in today's format.
        ran = cli("match search gaur-2p --rounds 32 --out old")
        assert ran.status == 2 and "played with other constants" in " ".join(ran.err.split())
        assert unolab.report("old").rounds == 16
    assert cli("match search gaur-2p --rounds 16 --out old --overwrite").status == 0
    assert cli("match search gaur-2p --rounds 32 --out old").status == 0


def test_a_seed_keeps_its_rounds():
    table = {"players": 3, "rules": {"stacking": True}, "rounds": 100}
    assert round(102 * unolab.match("search", "learned", **table).mean_turns.estimate) == 3996


@pytest.fixture(scope="module")
def fitting():
    return runpy.run_path(str(FITTING))


@pytest.mark.slow
def test_a_small_fit_of_the_constants_repeats_itself_and_sees_that_wilds_are_kept(fitting):
    first, again = (fitting["observe"](4, seed=1) for _ in range(2))
    assert all(map(np.array_equal, first, again))
    fitted = fitting["fit"](96, seed=1)
    assert fitted["NOISE"].low > 0
    assert fitted["open_wild"].estimate + fitted["open_wild_per_card"].estimate / 2 > 1


def test_the_fits_recover_constants_that_were_planted(fitting):
    random, count, deals = np.random.default_rng(0), 1500, fitting["DEALS"]
    odds, noise = Odds(1.5, 3, 0.5, 0.4, 2), np.linalg.norm([0.004 * 5, 0.7 * 0.03, 0.05, 0.2])

    def options():
        opinions = random.normal(0, (5, 0.03), (count, 2))
        gains = opinions @ (0.004, 0.7) + random.normal(0, 0.05, count)
        return np.c_[opinions, random.normal(gains[:, None], 0.2, (count, deals))]

    def hands():
        cases = np.c_[random.integers(1, 6, count), random.integers(2, size=count)]
        real = np.array([odds_in(odds, *case) for case in cases])
        ratios = 0.2 * np.stack([real, *[np.ones_like(real)] * deals], axis=1)
        counts = random.binomial(cases[:, :1, None], ratios / (1 + ratios))
        return np.c_[cases, counts.reshape(count, -1)]

    fits = [fitting["fit_weighing"](options()) + fitting["fit_odds"](hands()) for _ in range(12)]
    gaps = np.subtract(fits, [0.004, 0.7, 0.05, noise, *odds])
    assert (abs(gaps.mean(axis=0)) < 4 * gaps.std(axis=0, ddof=1) / sqrt(len(gaps))).all()
