"""`view.history` is the same in every driver, and is recorded only for those who read it."""

import pickle

import numpy as np
import pytest
from hypothesis import given

import unolab
from support.extras import needs_pettingzoo
from support.positions import arranged, play
from support.rule_sets import examples, seeds, tables
from unolab import Action, Color, Heuristic, Rules, Strategy
from unolab.engine.drivers.deciders import tables_for
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_tables
from unolab.engine.drivers.tree import play_tree
from unolab.environment import env
from unolab.experiments.tools.moves import choose
from unolab.strategies.framework.lineup import Lineup


class Chaotic(Strategy):
    """Any difference in any event, in the order of its hand or in an effect changes its choices."""

    salt: int = 1

    def score_card(self, view, card):
        mixed = self.salt + card.face
        for event in view.history:
            for number in (event.turn, event.seat, event.action, event.card.face, *event[4:]):
                mixed = (31 * mixed + number) % 10007
        for held in () if view.rules.infinite_deck else view.received:  # which has a limit
            draw, skip, reverse, discard, hands, _ = view.effect(held)
            moves = (hands == "swap") + 2 * (hands == "pass") + 4 * (hands is None)
            for number in (held.face, draw, skip, int(reverse), int(discard), moves):
                mixed = (31 * mixed + number) % 10007
        return mixed

    def wants_to_challenge(self, view):
        return len(view.history) % 2


class SlowChaotic(Chaotic):
    def score_card(self, view, card):
        return int(str(super().score_card(view, card)))  # so it is interpreted


class FromView(Strategy):
    def score_card(self, view, card):
        return view.others[0].drew_on[card.color] - view.seats[-1].drew_on[view.color] * card.rank


class FromHistory(Strategy):
    def score_card(self, view, card):
        return (
            drew_on(view, 1, card.color) - drew_on(view, view.players - 1, view.color) * card.rank
        )


def drew_on(view, seat, color):
    for event in reversed(view.history):
        if event.seat == seat and event.action == Action.PLAY and event.card.color == color:
            return False
        if event.seat == seat and event.action == Action.DRAW and event.color == color:
            return True
    return False


CHAOTIC = {f"chaotic {salt}": Chaotic(salt) for salt in range(3)}


@examples(25)
@given(tables(), seeds)
def test_the_tree_single_tables_the_interpreter_and_play_by_hand_agree(table, seed):
    rules, players = table
    compiled, interpreted = Lineup(CHAOTIC), Lineup(CHAOTIC, interpret=CHAOTIC)
    assert not compiled.interpreted
    sides = rules.sides(players)
    seatings = [
        [column if seat % sides else row for seat in range(players)]
        for row in range(3)
        for column in range(3)
    ]
    outcomes = play_tables(rules, seed, range(3), compiled.deciders, seatings)
    score = play_tree(rules, players, seed, range(3), compiled.deciders, range(3), range(3), [0])
    assert score.wins.ravel().tolist() == np.isin(outcomes["winner"], [0, sides]).sum(0).tolist()
    assert score.turns[0] == outcomes["turns"].sum()
    assert compiled.interpreter.decisions == 0

    assert play_tables(rules, seed, range(1), interpreted.deciders, seatings[:1]) == outcomes[0, 0]
    game = ManualGame.dealt(rules, players, seed)
    while not game.is_over and game.turns < 200:
        game = game.copy()
        game.step(choose(game, "it", Chaotic(0))[0])
    assert game.turns >= 200 or game.turns == outcomes["turns"][0, 0]


@needs_pettingzoo
@pytest.mark.slow
def test_an_opponent_in_the_environment_reads_it_too():
    def moves(opponent, **rules):
        table, seen = env(opponents={1: opponent}, rules=rules), []
        table.reset(seed=3)
        for _ in table.agent_iter():
            observed, _, is_over, _, _ = table.last()
            seen.append(observed["observation"].tolist())
            table.step(None if is_over else int(np.flatnonzero(observed["action_mask"])[0]))
        return seen

    assert moves(FromHistory) == moves(FromView) != moves("random")
    effects = {0: {"discard": True}, "wild": {"hands": "shuffle"}, "skip": {"hands": "pass"}}
    assert moves(Chaotic, effects=effects) == moves(SlowChaotic, effects=effects)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("rules", ["official", {"stacking": True, "draw_until_playable": True}])
def test_drew_on_from_the_history_scores_as_from_the_view(players, rules):
    config = {"strategies": [FromView, FromHistory, "gaur-2p"], "players": players, "rules": rules}
    payoffs = unolab.run(config, rounds=2000).payoffs.to_numpy()
    assert payoffs[0].tolist() == payoffs[1].tolist() != payoffs[2].tolist()


class Oldest(Strategy):
    def score_card(self, view, card):
        return -view.received.index(card)

    def score_color(self, view, color):
        return 0


def test_the_oldest_card_wins_as_often_as_in_an_independent_implementation():
    [rate, _] = unolab.match(Oldest, "random", rounds=100_000, jobs=1).win_rates
    assert abs(rate.estimate - 0.489) < 4 * np.hypot(rate.standard_error, 0.0008)


@examples(15)
@given(tables(), seeds)
def test_a_game_from_a_view_keeps_the_order_of_the_hand_and_the_effects(table, seed):
    game = ManualGame.dealt(*table, seed)
    while not game.is_over and game.turns < 15:
        view, again = game.view(), unolab.Game.from_view(game.view(), 1).view()
        assert (again.received, again.effects) == (view.received, view.effects)
        game.step(game.options[0])


def test_hidden_cards_change_no_event():
    histories = [
        play(arranged(f"r+2 r2 b1 | {hand}", "r5", stock=stock), "r+2 decline r2 decline")
        .view()
        .history
        for hand, stock in (("y3 y4", "g1 g3 b9"), ("g7 b8", "y9 y8 g4"))
    ]
    assert histories[0] == histories[1]
    actions = [Action.PLAY, Action.PENALTY, Action.PLAY, Action.DRAW]
    assert [event.action for event in histories[0]] == actions
    assert histories[0][-1][3:] == (unolab.Card(Color.RED, 2), Color.RED, 1, 5, -1)


def test_a_view_keeps_its_history_when_the_game_goes_on_or_is_gone():
    game = ManualGame.dealt(Rules(target_score=500), 2)
    view, twin = game.view(), game.copy()
    while not game.fields.round:
        game.step(game.options[0])
    del game
    assert pickle.loads(pickle.dumps(view)).history == twin.view().history != ()


def test_nothing_is_recorded_unless_somebody_reads_it():
    for reader, is_recorded in ((FromView(), False), (FromHistory(), True)):
        deciders = Lineup({"built-in": Heuristic(), "own": reader}).deciders
        assert tables_for(deciders, Rules(), 2, 1)["logs"]["address"].any() == is_recorded


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("rules", [{"hand_size": 1001}, {"max_turns": 1_000_001}])
def test_past_its_limits_only_a_reader_is_refused(rules, interpret):
    table = {"rules": rules | {"infinite_deck": True}, "rounds": 2, "interpret": interpret}
    assert unolab.match(FromView, "random", **table).rounds == 2
    with pytest.raises(unolab.StrategyError, match="hand_size of up to 1,000"):
        unolab.match(FromHistory, "random", **table)


def test_a_handler_that_only_python_runs_finds_its_history():
    class Fallback(Strategy):
        def score_card(self, view, card):
            try:
                return 1 / card.rank
            except ZeroDivisionError:
                return len(view.history) % 2

    rates = [unolab.match(Fallback, "random", rounds=200, interpret=i).win_rates for i in (0, 1)]
    assert rates[0] == rates[1]
