"""The shared tree, one table at a time and play by hand all give the same games."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from support.rule_sets import COMBINATIONS, OPTIONS, examples, possible, seeds, tables
from support.whims import Whimsical
from unolab import Heuristic, Rules
from unolab.engine.drivers.deciders import IS_INDIFFERENT, to_be_asked
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_tables
from unolab.engine.drivers.tree import play_all_seatings, play_tree
from unolab.engine.rules import PRESETS, Deck
from unolab.engine.state import NOBODY
from unolab.experiments.tools.moves import winners_of
from unolab.strategies.framework.base import is_indifferent
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.deliberation import deliberate
from unolab.strategies.framework.lineup import Lineup

# More of one class than a batch holds, with a second class mixed in.
CROWD = [
    Heuristic(*each) for each in product((False, True), (-1, 0, 1), (False, True), range(3), (0, 3))
]
for salt in range(8):
    CROWD.insert(9 * salt, Whimsical(salt))
EVERYONE = range(len(CROWD))
HOUSE = Rules(wild_draw_four="challenge", voluntary_draw=True, stacking=True, seven_zero=True)

members = st.sampled_from(EVERYONE) | st.sampled_from(range(0, 72, 9))
sides = st.lists(members, min_size=1, max_size=10, unique=True)


def lineup_of(strategies, **options):
    return Lineup({str(index): each for index, each in enumerate(strategies)}, **options)


@pytest.fixture(scope="module")
def crowd():
    lineup = lineup_of(CROWD)
    assert not lineup.interpreted
    return lineup


def check_tree(rules, players, seed, deals, deciders, rows, columns, lone_seats):
    score = play_tree(rules, players, seed, deals, deciders, rows, columns, lone_seats)
    wins, unfinished = np.zeros_like(score.wins), np.zeros_like(score.wins)
    seat_wins, turns = np.zeros((players, *wins.shape), int), np.zeros_like(wins)
    cells, side_at = np.ix_(rows, columns), np.arange(players) % rules.sides(players)
    for lone in lone_seats:
        seatings = [
            [row if side == lone else column for side in side_at]
            for row, column in product(rows, columns)
        ]
        outcomes = play_tables(rules, seed, deals, deciders, seatings)
        winners = outcomes["winner"].reshape(len(deals), len(rows), len(columns))
        wins[cells] += np.isin(winners, np.flatnonzero(side_at == lone)).sum(axis=0)
        unfinished[cells] += (winners == NOBODY).sum(axis=0)
        seat_wins[:, *cells] += np.equal.outer(range(players), winners).sum(axis=1)
        turns[cells] += outcomes["turns"].reshape(winners.shape).sum(axis=0)
    np.testing.assert_array_equal(score.wins, wins)
    np.testing.assert_array_equal(score.unfinished, unfinished)
    np.testing.assert_array_equal(score.seat_wins, seat_wins.sum(axis=(1, 2)))
    assert score.turns[0] == turns.sum()
    by_cell = play_tree(rules, players, seed, deals, deciders, rows, columns, lone_seats, True)
    np.testing.assert_array_equal(by_cell.wins, wins)
    np.testing.assert_array_equal(by_cell.seat_wins, seat_wins)
    np.testing.assert_array_equal(by_cell.turns, turns)
    return score


@pytest.mark.parametrize(
    ("rules", "players", "deals"),
    [
        (Rules(), 2, 12),
        (Rules(target_score=150), 2, 2),
        (HOUSE, 2, 3),
        *((Rules(), players, 2) for players in (3, 4)),
        *((HOUSE, players, 1) for players in range(3, 11)),
    ],
)
def test_the_tree_equals_single_tables_for_80_strategies(crowd, rules, players, deals):
    lone_seats = [0, players - 1]
    check_tree(rules, players, 1, range(deals), crowd.deciders, EVERYONE, EVERYONE, lone_seats)


@examples(200)
@given(tables(), seeds, sides, sides)
def test_the_tree_equals_single_tables_under_any_rules(crowd, table, seed, rows, columns):
    rules, players = table
    lone_seats = range(rules.sides(players))
    check_tree(rules, players, seed, range(5, 20, 7), crowd.deciders, rows, columns, lone_seats)


def check_seatings(rules, players, seed, deals, deciders, sets):
    score = play_all_seatings(rules, players, seed, deals, deciders, sets)
    cells = list(product(*sets))
    seatings = [cell * (players // len(sets)) for cell in cells]
    outcomes = play_tables(rules, seed, deals, deciders, seatings)
    wins, unfinished = np.zeros_like(score.wins), np.zeros_like(score.wins)
    for (_, index), seat in np.ndenumerate(outcomes["winner"]):
        if seat == NOBODY:
            unfinished[cells[index]] += 1
        else:
            wins[tuple(np.roll(cells[index], -seat))] += 1
    np.testing.assert_array_equal(score.wins, wins)
    np.testing.assert_array_equal(score.unfinished, unfinished)
    assert list(score.seat_wins) == [(outcomes["winner"] == s).sum() for s in range(players)]
    assert score.turns[0] == outcomes["turns"].sum()


@examples(60)
@given(tables(), seeds, st.data())
def test_all_seatings_equal_single_tables_under_any_rules(crowd, table, seed, data):
    rules, players = table
    count = rules.sides(players)
    deciders = crowd.deciders[: min(int(60_000 ** (1 / count)), len(CROWD))]
    few = st.sets(st.sampled_from(range(len(deciders))), min_size=1, max_size=max(2, 8 - count))
    sets = [sorted(data.draw(few)) for _ in range(count)]
    check_seatings(rules, players, seed, range(5, 13, 7), deciders, sets)


def test_all_seatings_of_sets_that_span_words(crowd):
    sets = [EVERYONE[::9], EVERYONE[60:70], EVERYONE[3::19]]
    check_seatings(Rules(max_turns=45), 3, 1, range(6), crowd.deciders, sets)


def test_interpreted_strategies_share_the_tree_and_change_nothing():
    few = CROWD[:10]
    mixed, compiled = lineup_of(few, interpret=["0", "3"]), lineup_of(few)
    scores = [
        check_tree(HOUSE, 3, 1, range(2), lineup.deciders, range(10), range(10), [1])
        for lineup in (mixed, compiled)
    ]
    np.testing.assert_array_equal(scores[0].wins, scores[1].wins)


@examples(60)
@given(tables(), seeds, st.lists(members, min_size=10, max_size=10))
def test_a_single_table_equals_play_by_hand(crowd, table, seed, seating):
    rules, players = table
    game = ManualGame.dealt(rules, players, seed, deal=3)
    while not game.is_over:
        best = deliberate("", CROWD[seating[game.mover]], game.view(), game.option_mask).best
        game.step(game.break_tie(best))
    outcome = play_tables(rules, seed, range(3, 4), crowd.deciders, [seating[:players]])[0, 0]
    assert outcome["winner"] == (NOBODY if game.winner is None else game.winner)
    assert outcome["turns"] == game.turns
    losers = set(range(players)) - set(winners_of(game))
    assert outcome["points_left"] == sum(card.points for s in losers for card in game.hand(s))


def test_results_do_not_depend_on_chunks_or_company(crowd):
    whole = play_tree(Rules(), 2, 1, range(40), crowd.deciders, EVERYONE, EVERYONE, [0, 1]).wins
    few = lineup_of(CROWD[:5])
    parts = [
        play_tree(Rules(), 2, 1, range(first, 40, 3), few.deciders, range(5), range(5), [0, 1]).wins
        for first in range(3)
    ]
    np.testing.assert_array_equal(sum(parts), whole[:5, :5])


def test_official_rules_change_nothing_for_the_48():
    catalog = Catalog()
    family = Lineup({name: catalog[name] for name in catalog.family("gaur")})
    paper, official = (
        play_tree(PRESETS[preset], 2, 1, range(500), family.deciders, range(48), range(48), [0, 1])
        for preset in ("paper", "official")
    )
    np.testing.assert_array_equal(paper.wins, official.wins)
    assert paper.turns == official.turns
    assert (paper.wins + paper.wins.T == 1000).all()


@pytest.mark.parametrize("max_turns", [77, None])
def test_strategies_that_draw_forever_end_at_the_turn_limit(max_turns):
    rules = Rules(voluntary_draw=True, infinite_deck=True, max_turns=max_turns, target_score=500)
    miser = lineup_of([Whimsical(keeps=1.0)])
    score = check_tree(rules, 2, 1, range(3), miser.deciders, [0], [0], [0])
    assert (score.unfinished[0, 0], score.wins[0, 0]) == (3, 0)
    assert score.turns[0] == 3 * rules.turn_limit(2)


@pytest.mark.parametrize("deck", [Deck(), Deck(0, 0, 1, 1, 2, 1, 4)])
def test_an_exhausted_deck_never_hangs(deck):
    lineup = lineup_of([Whimsical(keeps=1.0), Whimsical(), Heuristic()])
    for options in COMBINATIONS:
        options = possible(options, deck) | {"teams": False}
        rules = Rules(hand_size=(deck.size - 1) // 2, deck=deck, max_turns=2000, **options)
        outcomes = play_tables(rules, 1, range(5), lineup.deciders, [[0, 0], [0, 1], [2, 2]])
        assert outcomes["turns"].max() <= 2000
        assert ((outcomes["turns"][outcomes["winner"] == NOBODY] == 2000) == rules.reshuffle).all()


def test_sparing_an_indifferent_strategy_its_questions_changes_no_game():
    deciders = lineup_of([Heuristic(), Heuristic(hold_wilds=True, best_color=True)]).deciders
    asked = deciders.copy()
    asked[:, IS_INDIFFERENT] = False
    seatings, spared = np.array([[0, 1, 0, 0]]), 0
    for options in [{}, *({name: value} for name in OPTIONS for value in OPTIONS[name])]:
        rules = Rules(**options)
        spared += NOBODY in to_be_asked(deciders, rules, seatings)
        short, plain = (play_tables(rules, 1, range(40), d, seatings) for d in (deciders, asked))
        np.testing.assert_array_equal(short, plain, str(options))
    assert spared > len(OPTIONS)


def test_only_the_default_heuristic_is_indifferent(monkeypatch):
    class Child(Heuristic):
        pass

    indifferent = [each for each in [*CROWD, Child()] if is_indifferent(each)]
    assert indifferent == [Heuristic()]
    monkeypatch.setattr(Heuristic, "score_color", lambda self, view, color: color)
    assert not is_indifferent(Heuristic())
