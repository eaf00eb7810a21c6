"""A grade is exact for every strategy that gets one, and any other is refused by name."""

import math
import random
from bisect import bisect

import numpy as np
import pytest

import unolab
from support.small_games import small, solved
from unolab import Bot, Heuristic, InputError, Mixture, Noisy, Strategy

RULES = small(3, {"highest": 2, "number": 2}, reshuffle=False)
OFFICIAL = small(2, {"wild_draw_four": 1}, preset="official", max_turns=3)


def grade(strategy, rules=RULES, **keys):
    return tuple(solved(rules, strategy, **keys).table.iloc[0, 1:])


class AnyFace(Strategy):
    """Takes each playable face as often as any other, however many copies it holds."""

    way: int = 0

    def choose_card(self, view):
        cards, luck = view.playable, view.random
        if self.way == 0:
            return cards[int(luck * len(cards))]
        if self.way == 1:
            return cards[bisect([n / len(cards) for n in range(1, len(cards))], 1 - luck)]
        if self.way == 2:
            return cards[math.floor((7 * luck) % 1 * len(cards))]
        return min(cards, key=lambda card: (luck + cards.index(card) / len(cards)) % 1)


class AnyCopy(Strategy):
    """Does with `view.random` what a tie does."""

    def choose_card(self, view):
        copies = [card for card in view.hand if card in view.playable]
        return copies[int(np.float64(len(copies)) * view.random)]


class Oldest(Strategy):
    def score_card(self, view, card):
        return -view.received.index(card)


class Echo(Strategy):
    def score_card(self, view, card):
        return sum(event.card.color == card.color for event in view.history) + card.face / 100


class Undecided(Strategy):
    """Ties all options, among them drawing and challenging."""

    def score_options(self, view, options):
        return [0 for _ in options]


def test_mixed_play_is_integrated_exactly():
    assert grade(AnyCopy) == pytest.approx(grade("random"), abs=1e-10)
    first, *others = (grade(AnyFace(way)) for way in range(4))
    assert abs(first[0] - grade("random")[0]) > 1e-4
    for other in others:
        assert other == pytest.approx(first, abs=1e-10)


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [(Oldest, RULES), (Echo, RULES), (Undecided, OFFICIAL), ("bluffer:danger=9", OFFICIAL)],
)
def test_a_grade_is_what_a_match_finds_compiled_or_not(strategy, rules):
    result, rounds = solved(rules, strategy), 400_000
    played = unolab.match(strategy, result.solution, rules=rules, rounds=rounds).win_rates[0]
    exact = tuple(result.table.iloc[0, 1:])
    assert abs(played.estimate - exact[1]) < 2.3 * (played.high - played.estimate)
    assert grade(strategy, rules, interpret=True) == pytest.approx(exact, abs=1e-12)


def test_noise_is_a_mix_at_each_decision():
    def sloppy(view, card):
        return 0 if view.random < 0.3 else card.face

    def careful(view, card):
        return card.face

    assert grade(Noisy(careful, 0.3)) == pytest.approx(grade(sloppy), abs=1e-10)
    assert grade(Noisy(Undecided, 1), OFFICIAL) == pytest.approx(grade("random", OFFICIAL))


def test_a_mixture_is_one_draw_for_the_game():
    solution = solved(RULES).solution
    members = {Noisy(solution, 0.2): 1, Echo: 2}
    (first, second), both = map(grade, members), grade(Mixture(members))
    assert both[1] == pytest.approx((first[1] + 2 * second[1]) / 3, abs=1e-7)
    assert both[0] <= (first[0] + 2 * second[0]) / 3
    played = unolab.match(Mixture(members), solution, rules=RULES, rounds=400_000).win_rates[0]
    assert played.estimate == pytest.approx(both[1], abs=4 * played.standard_error)


def test_the_order_of_the_cards_counts_for_a_strategy_that_reads_it():
    # Its one choice is between two dealt cards, of which either is the older as often.
    rules = small(2, {"highest": 4}, max_turns=3)
    assert grade(Oldest, rules) == pytest.approx(grade("random", rules), abs=1e-12)
    assert grade(lambda view, card: -card.face, rules)[0] > grade("random", rules)[0] + 1e-4


def test_a_reader_of_the_order_is_named_if_its_tree_is_too_large(monkeypatch):
    monkeypatch.setattr("unolab.experiments.exact.game_tree.MAX_NODES", 50_000)
    with pytest.raises(InputError, match=r"oldest cannot be graded .* reads view\.received"):
        solved(small(4, {"highest": 5}, max_turns=1), Oldest)


@pytest.mark.parametrize("interpret", [False, True])
def test_a_strategy_is_asked_only_where_its_own_play_leads(interpret):
    def eager(view, card):
        return 1 / (view.hand_size < 3)

    rules = small(voluntary_draw=True, max_turns=3)
    start = {"hands": ["r1 r2", ""], "hand_sizes": [2, 1], "top": "r3"}
    assert grade(eager, rules, start=start, interpret=interpret)[0] >= 0
    with pytest.raises(InputError, match="eager raised ZeroDivisionError"):
        grade(eager, rules, start=start | {"top": "y3"}, interpret=interpret)


def test_the_solution_is_graded_as_itself():
    result = solved(RULES)
    assert grade(result.solution) == pytest.approx((result.exploitability, 0.5), abs=1e-12)


def test_an_error_names_the_position_and_its_cost():
    # A Skip first goes out at once. The wild first lets the other player go out with a wild.
    class Hasty(Heuristic):
        def score_card(self, view, card):
            return card.is_wild

    rules = small(2, {"skip": 1, "wild": 2}, reshuffle=False)
    start = {"hands": ["red skip, wild", "wild"], "hand_sizes": [2, 1], "top": "r1"}
    [error] = solved(rules, Hasty, start=start).summary["errors"]
    assert error == {
        "chance": pytest.approx(0.5),
        "hand": "red skip, wild",
        "so_far": "they turn up red 1",
        "chooses": "wild",
        "better": "red skip",
        "cost": pytest.approx(1),
    }


class Stateful(Bot):
    def score_card(self, view, card):
        return 0


def dice(view, card):
    return random.random()


def numpy_dice(view, card):
    return np.random.random()


def root(view, card):
    return card.face * (math.sqrt(view.random) - 0.5)


def seeded(view, card):
    return random.Random(f"{view.random} {card}").random()


def shredded(view, card):
    return view.random * 1e6 * (1 + card.face) % 1


def broken(view, card):
    return 1 / (view.turn != 4 or view.stock_size != 0 or view.hand_size != 2)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (Stateful, "stateful cannot be graded exactly, since it is a Bot"),
        (Noisy(Stateful, 0.1), "noisy:stateful@0.1 cannot be graded exactly, since it is a Bot"),
        (dice, "dice cannot be graded exactly, since it draws on random"),
        (numpy_dice, "numpy-dice cannot be graded exactly, since it draws on random"),
        (root, "root cannot be graded exactly, since it uses view.random"),
        (seeded, "seeded cannot be graded exactly, since it uses view.random"),
        (shredded, "shredded cannot be graded exactly, since it uses view.random"),
        (broken, r"broken raised ZeroDivisionError at .*test_grading.py, line"),
    ],
)
@pytest.mark.parametrize("interpret", [False, True])
def test_unknown_chances_are_refused_by_name(strategy, message, interpret):
    with pytest.raises(InputError, match=message):
        solved(RULES, "random", strategy, interpret=interpret)
