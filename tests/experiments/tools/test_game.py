"""The public `Game` and `Rules`."""

import copy
import os
import pickle
import re
from pathlib import Path

import pytest
from hypothesis import given

import unolab
from support.folders import write_trained
from support.rule_sets import examples, seeds, tables
from support.whims import Whimsical
from unolab import Color, Game, InputError, Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.contract import check_contract

PAGE = Path(__file__).parents[3] / "docs/how-to/study-moves-and-positions.md"
START = {"hands": ["r5, b3, wild", ""], "hand_sizes": [3, 2], "top": "r3"}


def told(view):
    """Without the luck, and without counts that a sample need only bound."""
    seats = tuple(seat._replace(could_hold=()) for seat in view.seats)
    return view.replace(random=0, seats=seats, others=seats[1:])


@pytest.mark.parametrize("first", ["gaur-2p", Whimsical()])
def test_its_choices_are_those_of_a_replay(first):
    keys = {"players": 3, "rules": Rules(seven_zero=True, stacking=True), "seed": 4, "deal": 5}
    game, replay = Game(**keys), unolab.replay(first, "random", **keys)
    twin = game.copy()
    for move in replay.moves:
        assert (game.mover, game.options) == (move.seat, [each.name for each in move.options])
        assert game.choice_of("random" if game.mover else first) == move.choice
        game.apply(move.choice)
    assert (game.is_over, game.winner, game.turns) == (True, replay.winner, replay.turns)
    assert not twin.is_over
    assert twin.play_out(first, "random") == game.winner and twin.view() == game.view()


@pytest.mark.parametrize("clone", [Game.copy, copy.copy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_has_a_history_of_its_own(clone):
    game = Game(start=START)
    twin = clone(game)
    game.apply("R5"), twin.apply(twin.options[1].card)
    assert [str(each.view().history[-1].card) for each in (game, twin)] == ["red 5", "blue 3"]
    assert game.view().history[0] == twin.view().history[0]


@examples(20)
@given(tables(), seeds)
def test_a_game_from_a_view_shows_that_view(table, seed):
    rules, players = table
    game = Game(players, rules, seed)
    for _ in range(12):
        if game.is_over:
            break
        view = game.view()
        guess = Game.from_view(view, view.random)
        assert (guess.mover, told(guess.view())) == (0, told(view))
        assert [option.card for option in guess.options] == [each.card for each in game.options]
        game.apply(game.choice_of(Whimsical()))


def test_a_follow_and_a_barred_last_card_survive_a_guess():
    rules = {"multiples": True, "last_card": "number"}
    start = {"hands": ["r5, b5, b skip", "b1 b2"], "hand_sizes": [3, 2], "top": "r3"}
    game = Game(rules=rules, start=start)
    for options in (["red 5"], ["blue 5", "stop"], ["blue 1", "blue 2"], ["draw"]):
        assert game.options == Game.from_view(game.view(), 1).options == options
        game.apply(options[0])


def test_a_hand_that_drew_on_one_card_may_be_guessed_to_hold_a_barred_one():
    start = {"hands": ["r skip", "r1 r2 r4"], "hand_sizes": [1, 3], "top": "r3"}
    game = Game(rules={"last_card": "number"}, start=start)
    game.apply("draw")
    assert game.mover == 1
    guessed = {card for seed in range(100) for card in Game.from_view(game.view(), seed).hand(1)}
    assert {Color.RED, Color.NONE} <= {card.color for card in guessed}


def test_each_seed_has_its_own_hidden_cards():
    view = Game().view()
    hands = [Game.from_view(view, seed).hand(1) for seed in (0.25, 1.25, 1, -1, -2, 2**70, 1.0)]
    assert len(set(hands)) == 6 and hands[2] == hands[-1]


def finished():
    game = Game()
    game.play_out("random")
    return game


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Game(start=START).apply("g9"), "'g9' is not an option. Choose from red 5, blue"),
        (lambda: Game(start=START).apply(Color.RED), "is not an option"),
        (lambda: finished().apply("draw"), "the game is over"),
        (lambda: finished().choice_of("random"), "the game is over"),
        (lambda: Game().choice_of("randon"), "Did you mean random"),
        (lambda: Game().hand(2), "seat must be from 0 to 1"),
        (lambda: Game(seed=-1), "seed: must be at least 0"),
        (lambda: Game(players=11), "players: must be at most 10"),
        (lambda: Game.from_view(finished().view(), 1), "has no decision"),
        (lambda: Game.from_view(Game().view(), None), "seed must be a number"),
        (lambda: Game.from_view(Game().view(), float("nan")), "seed must be a number"),
        (lambda: Game.from_view(Game(), 1), "expected a view"),
        (lambda: Game.from_view((v := Game().view()).replace(discards=v.deck), 1), "more copies"),
        (lambda: Rules(wild_draw_four="fre"), "wild_draw_four: unknown choice 'fre'"),
        (lambda: Rules(hand_size=2.5), "hand_size: expected a whole number"),
        (lambda: Rules(seven_zero="maybe"), "seven_zero: expected true or false"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_rules_are_read_as_a_config_reads_them():
    typed = {"hand_size": "5", "voluntary_draw": "no", "deck": {"wild": 2}}
    keys = {"rounds": 200, "jobs": 1}
    result = unolab.match("gaur-2p", "random", rules=typed, **keys)
    assert result.config.rules == Rules(**typed)
    assert (
        result.win_rates
        == unolab.match("gaur-2p", "random", rules=Rules(**typed), **keys).win_rates
    )


@pytest.fixture(scope="module")
def lookahead(tmp_path_factory):
    """The manual's search."""
    source = re.search(r'title="lookahead.py"\n(.*?)```', PAGE.read_text(), re.DOTALL)[1]
    assert len(source.splitlines()) <= 20
    (file := tmp_path_factory.mktemp("manual") / "lookahead.py").write_text(source)
    catalog = Catalog([file])
    return catalog[catalog.name("lookahead")]


def test_the_manuals_search_keeps_the_contract(lookahead):
    clauses = check_contract("lookahead", type(lookahead)(samples=1), positions=40)
    assert all(clause.passed for clause in clauses) and "`Game`" in clauses[-1].detail


def test_the_manuals_search_finds_a_sure_win_that_random_misses(lookahead):
    """Whole rounds are slow, so their figure is the benchmark's."""
    start = {"hands": ["r skip, r7", ""], "hand_sizes": [2, 1], "top": "r5"}
    keys = {"start": start, "rotate": False, "rounds": 100, "jobs": 1}
    ours, theirs = (unolab.match(s, "random", **keys).win_rates[0] for s in (lookahead, "random"))
    assert ours.low > theirs.high


def test_hidden_cards_change_none_of_its_choices(lookahead):
    for deal in range(5):
        games = [
            Game(deal=deal, start={"hands": ["r1 r2 b5 g5 wild y7 y8", hidden], "top": "r5"})
            for hidden in ("+4 +4 +4 r+2 r+2", "b1 b2 b3")
        ]
        assert games[0].hand(1) != games[1].hand(1)
        assert len({game.choice_of(lookahead) for game in games}) == 1
        guesses = [Game.from_view(game.view(), game.view().random) for game in games]
        assert guesses[0].hand(1) == guesses[1].hand(1)


@pytest.mark.parametrize("typed", ["~/it.json", "it.JSON"])
def test_a_trained_file_that_is_written_again_is_read_again(here, monkeypatch, typed):
    monkeypatch.setenv("HOME", str(here))
    game = unolab.Game(start={"hands": ["r5, r skip", ""], "hand_sizes": [2, 7], "top": "r1"})
    for actions, choice in ((1, "red skip"), (-1, "red 5")):
        write_trained(path := Path(typed).expanduser(), "heuristic", {"actions": actions})
        os.utime(path, (5 + actions, 5 + actions))
        assert game.choice_of(typed) == choice
