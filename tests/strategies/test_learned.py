"""The network, what it is told, and how well it plays."""

import subprocess
import sys
from math import sqrt

import numpy as np
import pytest
from hypothesis import given

import unolab
from support.endings import endings
from support.positions import arranged, moves, play, preferred
from support.rule_sets import examples, seeds, tables
from unolab import Color, InputError, Learned, Rules
from unolab.engine.drivers.deciders import preference
from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Deck
from unolab.experiments.tools.moves import choose
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import varied_positions
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.learned import features
from unolab.strategies.learned.kernels import write_inputs


def described(senses, view, option):
    return next(features.describe(senses, view, [option]))


def inputs(strategy, game):
    return np.array([described(strategy.senses(), game.view(), o) for o in game.options])


@pytest.mark.parametrize(("rival", "aim"), [("random", 0.72), ("gaur-2p", 0.60)])
def test_it_reaches_its_aims(rival, aim):
    rounds = 40_000
    rate = unolab.match("learned", rival, rounds=rounds, seed=8, jobs=1).win_rates[0]
    assert rate.estimate > aim - 3 * sqrt(0.25 / rounds)


def test_it_plays_a_run_that_wins_at_once_in_the_right_order():
    game = arranged("r skip, b skip, b5 | y1", "r5")
    assert preferred(Learned(), game) == moves("rskip")


def test_it_names_the_color_on_which_it_can_go_out():
    game = play(arranged("+4 g3 | y1 y2 y3", "r5"), "+4")
    assert preferred(Learned(), game) == {Color.GREEN}


def test_compiled_inputs_are_the_interpreted_ones_bit_for_bit():
    senses, compared = Learned().senses(), 0
    for game in varied_positions(300):
        view = game.view()
        options = game.options if view.color == Color.NONE else [c.face for c in view.playable]
        rows = np.zeros((len(options), features.INPUTS + features.HIDDEN))
        write_inputs(rows, senses, game.table, sum(1 << option for option in options))
        assert [each.tolist() for each in features.describe(senses, view, options)] == rows.tolist()
        compared += len(options)
    assert compared > 500


def test_without_counting_it_ignores_which_cards_were_discarded():
    games = [arranged("r1 b5 g2 | y1 y2", "r5", discards=seen) for seen in ("r2 r3", "y7 y8")]
    assert (inputs(Learned(), games[0]) != inputs(Learned(), games[1])).any()
    assert (
        inputs(Learned(counts=False), games[0]) == inputs(Learned(counts=False), games[1])
    ).all()


def test_without_memory_it_ignores_what_the_rival_drew_on():
    drew = play(arranged("r1 r2 b1 g2 | y3 y4", "r5", stock="y9"), "r1 decline")
    view = drew.view()
    blank = view.seats[1]._replace(could_hold=(3,) * 5)
    forgotten = view.replace(seats=(view.seats[0], blank))
    for remembers in (True, False):
        senses = Learned(remembers=remembers).senses()
        seen = [described(senses, each, drew.options[0]) for each in (view, forgotten)]
        assert (seen[0] != seen[1]).any() == remembers


def test_options_scored_together_give_the_choices_and_ties_of_one_at_a_time():
    class OneAtATime(Learned):
        def score_card(self, view, card):
            return super().score_card(view, card)

    lineup, ties = Lineup({"learned": Learned()}), 0
    assert not lineup.interpreted
    for game in varied_positions(600):
        best = deliberate("learned", OneAtATime(), game.view(), game.option_mask).best
        assert preference(lineup.deciders, 0, game.table) == best
        ties += best.bit_count() > 1
    assert ties > 10


class Contrary(Learned):
    def score_move(self, view, option):
        return -super().score_move(view, option)


def test_a_subclass_is_asked_for_its_own_scores_and_a_replay_shows_them():
    game = arranged("r skip, r7, b5 | y1", "r5")
    scores = list(map(choose(game, "it", Learned())[1].get, game.options))
    assert scores == [Learned().score_card(game.view(), card) for card in game.view().playable]
    assert preferred(Contrary(), game) == {game.view().playable[np.argmin(scores)]}


@pytest.mark.parametrize(
    ("rules", "players", "turns"),
    [
        (Rules(), 2, 11533),
        (Rules(infinite_deck=True, hand_size=30), 3, 56638),
        (Rules(deck=Deck(zero=0, number=5, skip=7), stacking=True, seven_zero=True), 4, 16708),
    ],
)
def test_it_plays_the_released_rounds(rules, players, turns):
    with Lineup({"learned": Learned()}).playing() as deciders:
        assert play_tables(rules, 3, range(400), deciders, [[0] * players])["turns"].sum() == turns


@examples(40)
@given(tables(), seeds)
def test_it_plays_any_table_to_the_same_end_compiled_and_interpreted(table, seed):
    rules, players = table
    compiled, interpreted = endings([Learned()] * players, rules, seed)
    assert compiled == interpreted


def test_weights_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="2,080 weights"):
        Catalog().name("learned:policy=1,2,3")


def test_naming_the_strategies_compiles_nothing():
    code = "from unolab.strategies.framework.catalog.names import *\n"
    code += "Catalog().name('search'); import sys"
    loaded = "any(name.endswith(('.kernels', '.training')) for name in sys.modules)"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit({loaded})"], check=True)
