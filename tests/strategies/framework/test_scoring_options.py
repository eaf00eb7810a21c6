"""`score_options`, which scores all options of a decision at once."""

import pytest

import unolab
from support.positions import arranged, moves, play, preferred
from unolab import Color, Strategy, StrategyError

OFFICIAL = {"voluntary_draw": True, "wild_draw_four": "challenge"}


class Last(Strategy):
    slope: float = 1.0

    def score_options(self, view, options):
        return [self.slope * option for option in options]


def test_every_kind_of_decision_goes_to_the_best_legal_option():
    def table():
        return arranged("r1 r7 +4 b1 | g1 g2 | y1", "r5", seven_zero=True, **OFFICIAL)

    assert preferred(Last(), table()) == moves("decline")
    assert preferred(Last(-1.0), table()) == moves("r1")
    assert preferred(Last(0.0), table()) == moves("r1 r7 +4 decline")
    assert preferred(Last(), play(table(), "+4")) == {Color.BLUE}
    assert preferred(Last(), play(table(), "+4 red")) == moves("challenge")
    assert preferred(Last(), play(table(), "r7")) == {2}


def test_a_replay_shows_the_score_of_each_option_and_refuses_an_infinite_one():
    start = {"hands": ["r1 r7 +4 b1", "g1 g2", "y1"], "hand_sizes": [4, 2, 1], "top": "r5"}
    keys = {"players": 3, "rules": "official", "start": start}
    first = unolab.replay(Last(), "random", **keys).moves[0]
    assert [option.score for option in first.options] == [1, 7, 53, 54]
    error = unolab.replay(Last(1e308), "random", **keys).error
    assert "score_options must return a list" in error and "A score is a finite number" in error


def test_a_subclass_that_scores_cards_is_asked_for_those():
    class Child(Last):
        def score_card(self, view, card):
            return card.points

    assert preferred(Child(), arranged("r1 r7 | g1", "r5", **OFFICIAL)) == moves("r7")


def test_a_wants_method_settles_the_house_rules_before_the_options_are_scored():
    class Honest(Last):
        def wants_to_bluff(self, view):
            return False

    assert preferred(Honest(), arranged("r1 r7 +4 | g1", "r5", **OFFICIAL)) == moves("r7")


class Highest(Strategy):
    def score_card(self, view, card):
        return card.face % 13, card.face // 26

    def score_color(self, view, color):
        return color % 13, color // 26


class HighestAtOnce(Strategy):
    def score_options(self, view, options):
        return [(option % 13, option // 26) for option in options]


@pytest.mark.parametrize("interpret", [False, True])
def test_it_plays_the_rounds_of_the_same_scores_given_one_at_a_time(interpret):
    apart, at_once = (
        unolab.match(kind, "random", rounds=200, interpret=interpret, jobs=1)
        for kind in (Highest, HighestAtOnce)
    )
    assert (at_once.win_rates, at_once.mean_turns) == (apart.win_rates, apart.mean_turns)


@pytest.mark.parametrize("answer", [(1.0,) * 60, 3.0, None])
def test_an_answer_that_is_not_a_score_for_each_option_is_refused(answer):
    class Careless(Strategy):
        def score_options(self, view, options):
            return answer

    with pytest.raises(StrategyError, match=r"line \d+: score_options must return a list with a"):
        unolab.match(Careless, "random", rounds=10, jobs=1)
