"""The solver, against searches that know none of its bounds."""

from collections import Counter
from itertools import cycle

import pytest

from support.positions import arranged, stock_of
from support.rule_sets import every_combination
from unolab import Rules
from unolab.engine.cards import CARDS, WILD_DRAW_FOUR
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.rules import Deck
from unolab.experiments.length.shortest.constructions import (
    endless_round,
    fastest_round,
    largest_hand,
)
from unolab.experiments.length.shortest.experiment import narrate
from unolab.experiments.length.shortest.solver import Solver, move

WIDEST = 200  # positions on one turn, before breadth-first search stops
ACTIONS_ONLY = Deck(zero=1, number=0, skip=1, reverse=1, draw_two=1, wild=1, wild_draw_four=2)


def breadth_first(position):
    """(turns, True) for the first end; (turns, False) if there is none before that turn."""
    waiting, turn = {position.turns: [position.table]}, 0
    while waiting:
        turn = min(waiting)
        tables = waiting.pop(turn)
        if len(tables) > WIDEST:
            break
        for table in tables:  # grows, as the turn's later decisions come up
            game = ManualGame(table)
            if game.winner is not None:
                return turn, True
            for option in game.options:
                following = table.copy()
                move(following, option)
                reached = int(following["turn"])
                (tables if reached == turn else waiting.setdefault(reached, [])).append(following)
    return turn, False


def turns_of(position, line):
    """The turn on which the line ends the round, if each of its moves is legal."""
    game = position.copy()
    for choice in line:
        assert choice in game.options
        move(game.table, choice)
    assert game.winner is not None
    return game.turns


def agrees_with_breadth_first(rules, players, deals):
    """How many deals that search solved. On the others, it must not contradict the solver."""
    solver, solved = Solver(rules, players, seed=5), 0
    for deal in range(deals):
        position = solver.deal(deal)
        turns, is_end = breadth_first(position)
        solution = solver.solve(position, node_limit=200_000)
        if is_end:
            assert solution.lower == solution.upper == turns, (rules, players, deal)
        assert solution.lower >= turns, (rules, players, deal)
        assert not solution.line or turns_of(position, solution.line) == solution.upper
        solved += is_end
    return solved


@pytest.mark.slow
def test_equals_breadth_first_search_on_small_deals():
    tables = [(2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (3, 3), (4, 2), (5, 2)]
    solved = sum(
        agrees_with_breadth_first(Rules(hand_size=size, voluntary_draw=True), players, 70)
        for players, size in tables
    )
    assert solved >= 350


@pytest.mark.slow
def test_equals_breadth_first_search_under_every_combination_of_options():
    solved = 0
    decks = cycle([{}, {"deck": ACTIONS_ONLY}, {"infinite_deck": True}, {}, {"deck": ACTIONS_ONLY}])
    solvable = "wild_draw_four", "voluntary_draw", "stacking", "draw_until_playable", "seven_zero"
    for options in every_combination(*solvable):
        if options["stacking"] in ("upward", "any"):
            continue
        for players in (2, 3):
            rules = Rules(hand_size=3, max_turns=12, **options, **next(decks))
            solved += agrees_with_breadth_first(rules, players, 3)
    assert solved >= 120


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("voluntary_draw", [False, True])
def test_equals_breadth_first_search_where_a_small_deck_can_block(players, voluntary_draw):
    deck = Deck(0, 1, 1, 0, 1, 1, 0, colors=2, highest=3)
    rules = Rules(hand_size=3, deck=deck, reshuffle=False, voluntary_draw=voluntary_draw)
    assert agrees_with_breadth_first(rules, players, 20) >= 10


@pytest.mark.parametrize(
    ("players", "changes"),
    [
        (3, {"hand_size": 5}),
        (4, {"hand_size": 4}),
        (6, {"hand_size": 3}),
        (5, {"hand_size": 3, "infinite_deck": True, "wild_draw_four": "free"}),
        (4, {"hand_size": 4, "deck": ACTIONS_ONLY, "max_turns": 30}),  # the stock runs out
    ],
)
def test_the_easier_game_changes_no_answer(players, changes, monkeypatch):
    rules = Rules(voluntary_draw=True, **changes)
    strong = Solver(rules, players)
    monkeypatch.setattr(f"{Solver.__module__}.easier_game_applies", lambda *_: False)
    weak = Solver(rules, players)
    pairs = [[solver.solve(solver.deal(deal)) for solver in (strong, weak)] for deal in range(40)]
    assert [(a.lower, a.upper) for a, _ in pairs] == [(b.lower, b.upper) for _, b in pairs]
    assert any(a.nodes != b.nodes for a, b in pairs)


def test_an_answer_does_not_depend_on_what_was_solved_before():
    used, fresh = (Solver(Rules(hand_size=4, voluntary_draw=True), 4) for _ in range(2))
    for deal in range(10):
        used.solve(used.deal(deal))
    assert used.solve(used.deal(9)) == fresh.solve(fresh.deal(9))


def test_past_the_node_limit_the_bounds_hold_the_answer():
    solver = Solver(Rules(hand_size=5, voluntary_draw=True), 4)
    for deal in range(5):
        position = solver.deal(deal)
        rough, exact = solver.solve(position, node_limit=20), solver.solve(position)
        assert rough.lower < rough.upper
        assert rough.lower <= exact.lower <= rough.upper == turns_of(position, rough.line)


def test_a_deal_that_cannot_end_has_no_line():
    position = arranged("r1 r2 r3 | b1 b2 b3", "r5", max_turns=3)
    solution = Solver(Rules(max_turns=3), 2).solve(position)
    assert (solution.lower, solution.upper, solution.line) == (4, None, [])


def test_an_opening_wild_draw_four_goes_to_the_bottom_and_the_hands_are_the_engines():
    rules = Rules(deck=Deck(wild_draw_four=40))
    solver, moved = Solver(rules, 2, seed=3), 0
    for deal in range(40):
        ours, engines = solver.deal(deal), ManualGame.dealt(rules, 2, 3, deal)
        assert list(ours.hand(1)) == list(engines.hand(1))
        if stock_of(ours) != stock_of(engines):
            moved += 1
            assert stock_of(ours)[-1] == CARDS[WILD_DRAW_FOUR]
    assert moved


@pytest.mark.parametrize("players", [2, 3, 4, 10])
def test_constructed_deals_attain_the_bounds(players):
    assert largest_hand(players) == (29 if players == 2 else 5)
    for size in range(1, largest_hand(players) + 1):
        assert fastest_round(players, size) == (size if players == 2 else 2 * size - 1)


@pytest.mark.parametrize("turns", [100, 12_000])
def test_voluntary_draws_allow_any_length(turns):
    game = endless_round(turns)
    assert game.winner is not None
    assert game.turns > turns


def test_a_line_in_words():
    position = arranged("r+2 wild | b1 b2", "r5", stock="g1 g2")
    story = dict(narrate(position, Solver(Rules(), 2).solve(position).line))
    assert Counter(story["seat 1 holds"].split(", ")) == Counter(["blue 1", "blue 2"])
    assert story["turn 1"] == "seat 0 plays red draw two, seat 1 takes the penalty"
    assert story["turn 2"] == "seat 0 plays wild"
