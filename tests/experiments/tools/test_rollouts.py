"""`Game.rollouts`, and the shortcuts that make a `Game` fast, against the plain ways."""

import math
from dataclasses import replace

import pytest
from hypothesis import given

import unolab
from support.rule_sets import examples, seeds, tables
from support.whims import Whimsical
from unolab import Bot, Game, InputError, Rules, Strategy, StrategyError

START = {"hands": ["r5, b3, wild", ""], "hand_sizes": [3, 2], "top": "r3"}


class Historian(Strategy):
    """Its choices hang on all that a sample has to get right."""

    def score_card(self, view, card):
        past = sum(event.seat + event.other + event.count for event in view.history[-9:])
        known = sum(sum(seat.could_hold) + seat.score for seat in view.seats)
        is_kept = isinstance(view.received, tuple)  # Hands can outgrow it on the infinite deck.
        return (past + known + (view.received.index(card) if is_kept else 0)) % 3


class Alternator(Bot):
    def __init__(self):
        self.asked = 0

    def choose_card(self, view):
        self.asked += 1
        return view.playable[self.asked % len(view.playable)]


def after(moves, game):
    """The game after some moves, or before its last."""
    for _ in range(moves):
        (ahead := game.copy()).apply(game.choice_of(Whimsical()))
        if ahead.is_over:
            break
        game = ahead
    return game


def plain_shares(game, strategies, seed):
    """One round for each option, from a view that has no table behind it."""
    view, shares = game.view().replace(), []
    seated = strategies[game.mover :] + strategies[: game.mover]
    sides = view.players // 2 if view.rules.teams else view.players
    for place in range(len(game.options)):
        guess = Game.from_view(view, seed)
        guess.apply(guess.options[place])
        shares.append(1 / sides if guess.play_out(*seated) is None else 0 in guess.winners)
    return shares


@examples(30)
@given(tables(), seeds)
def test_a_round_is_a_game_from_the_view_played_out(table, seed):
    rules, players = table
    game = after(seed % 41, Game(players, replace(rules, max_turns=min(rules.max_turns, 60)), seed))
    strategies = [Historian(), "gaur-2p", Alternator, "random", Whimsical()] * 2
    for seated in (strategies[:players], ["keeper"] * players):
        shares = game.rollouts(*seated, rounds=1, seed=seed)
        assert list(shares) == game.options
        assert list(shares.values()) == plain_shares(game, seated, seed)


@examples(40)
@given(tables(), seeds)
def test_a_view_gives_the_same_game_with_or_without_its_table(table, seed):
    rules, players = table
    view = after(seed % 97, Game(players, rules, seed)).view()
    quick, plain = Game.from_view(view, seed), Game.from_view(view.replace(), seed)
    for _ in range(40):
        for seat in range(players):
            assert quick.view(seat) == plain.view(seat)
        assert (quick.options, quick.turns) == (plain.options, plain.turns)
        if quick.is_over:
            break
        quick.apply(choice := quick.choice_of(Whimsical()))
        plain.apply(choice)


def test_many_rounds_agree_with_the_plain_way():
    game, rounds = after(10, Game(3, "official", deal=2)), 2500
    assert game.mover != 0 and len(game.options) > 1
    strategies, before = ["gaur-2p", "random", "keeper"], game.view()
    shares = game.rollouts(*strategies, rounds=rounds)
    assert game.view() == before
    view, seated = game.view(), strategies[game.mover :] + strategies[: game.mover]
    for option, share in shares.items():
        wins = 0
        for seed in range(rounds):
            (guess := Game.from_view(view, seed + 2)).apply(option)
            wins += guess.play_out(*seated) == 0
        assert abs(wins / rounds - share) < 4 * math.sqrt(2 * share * (1 - share) / rounds)


def test_every_option_meets_the_same_cards():
    hands = []

    class Spy(Alternator):
        def choose_card(self, view):
            if not self.asked:
                hands.append(view.hand)
            return super().choose_card(view)

    start = {"hands": ["r5, r6, b1, b2, b4", ""], "hand_sizes": [5, 60], "top": "r3"}
    Game(start=start).rollouts("random", Spy, rounds=20)
    # Only a new bot takes a note, so each rollout has had its own.
    assert hands[::2] == hands[1::2] and len(set(hands)) == 20


def test_the_hidden_cards_and_the_games_own_luck_change_nothing():
    games = [
        Game(deal=deal, start={"hands": ["r1 r2 b5 g5 wild y7 y8", hidden], "top": "r5"})
        for deal, hidden in enumerate(("+4 +4 +4 r+2 r+2", "b1 b2 b3"))
    ]
    first, second = (game.rollouts(Historian(), "gaur-2p", rounds=10) for game in games)
    assert first == second
    assert games[0].rollouts("gaur-2p") != games[0].rollouts("gaur-2p", seed=2)


def test_later_rounds_are_new_ones():
    shares = [Game(start=START).rollouts("gaur-2p", rounds=rounds) for rounds in (1000, 2000)]
    assert shares[0] != shares[1]


def test_advice_has_the_same_shares():
    advice = unolab.advise("r5 b3", "r3", others=2, advisor="keeper", against="random", rounds=1500)
    game = Game(start=START | {"hands": ["r5 b3", ""], "hand_sizes": [2, 2]})
    view = game.view().replace(turn=11)  # Advice takes the least turn that the hands allow.
    shares = Game.from_view(view, 0).rollouts("keeper", "random", rounds=1500)
    assert {each.name: each.win_chance.estimate for each in advice.options} == pytest.approx(shares)


def test_the_usual_arguments_give_the_game_that_a_config_does():
    for keys in ({}, {"players": 3, "rules": "official", "seed": 7, "deal": 9}):
        assert Game(**keys).view() == Game(**keys | {"seed": str(keys.get("seed", 1))}).view()
    first, second = Game(rules=Rules(hand_size=3)), Game(rules=Rules(hand_size=3))
    first.play_out("random")
    assert second.turns == 1 and len(second.view().history) == 1


class Broken(Strategy):
    def score_card(self, view, card):
        return 1 / 0


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ((), {}, "the number of strategies must be from 1 to 2, not 0"),
        (("randon",), {}, "Did you mean random"),
        (("random",), {"rounds": 0}, "rounds must be from 1 to 10,000,000, not 0"),
        (("random",), {"rounds": 2.5}, "expected a whole number, not 2.5"),
        (("random",), {"seed": None}, "seed must be a number"),
    ],
)
def test_a_mistake_is_named(arguments, keys, message):
    with pytest.raises(InputError, match=message):
        Game().rollouts(*arguments, **keys)


def test_a_failing_strategy_is_named_and_the_game_goes_on():
    game = Game(start=START)
    with pytest.raises(StrategyError, match="broken raised ZeroDivisionError"):
        game.rollouts("random", Broken)
    assert game.options == ["red 5", "blue 3", "wild"]
    game.play_out("random")
    with pytest.raises(InputError, match="the game is over"):
        game.rollouts("random")


def test_rounds_are_read_as_in_a_match():
    game = Game(seed=3)
    assert game.rollouts("random", rounds=1e2) == game.rollouts("random", rounds=100)
