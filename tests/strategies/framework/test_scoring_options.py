"""The built-ins' way to score all options of a decision at once."""

import pytest

from support.positions import arranged, moves, play, preferred
from unolab import Color, Strategy, StrategyError
from unolab.experiments.tools.replay.moves import choose

OFFICIAL = {"voluntary_draw": True, "wild_draw_four": "challenge"}


class Last(Strategy):
    slope: float = 1.0

    def _score_options_(self, view, options):
        return [self.slope * option for option in range(56)]


def test_every_kind_of_decision_goes_to_the_best_legal_option():
    def table():
        return arranged("r1 r7 +4 b1 | g1 g2 | y1", "r5", seven_zero=True, **OFFICIAL)

    assert preferred(Last(), table()) == moves("decline")
    assert preferred(Last(-1.0), table()) == preferred(Last(0.0), table()) == moves("r1")
    assert preferred(Last(), play(table(), "+4")) == {Color.BLUE}
    assert preferred(Last(), play(table(), "+4 red")) == moves("challenge")
    assert preferred(Last(), play(table(), "r7")) == {2}
    assert [option.score for option in choose(table(), "it", Last()).options] == [1, 7, 53, 54]
    with pytest.raises(StrategyError, match="it gave a score of inf"):
        choose(table(), "it", Last(1e308))


def test_a_subclass_that_scores_cards_is_asked_for_those():
    class Child(Last):
        def score_card(self, view, card):
            return card.points

    assert preferred(Child(), arranged("r1 r7 | g1", "r5", **OFFICIAL)) == moves("r7")
