"""An annotation may name what is imported only for type checkers."""

import sys

import pytest

import unolab

# Python 3.14 no longer evaluates annotations when a function or a class is defined.
FIRST_LINE = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
HEADER = f"""{FIRST_LINE}
from typing import TYPE_CHECKING, NamedTuple
from unolab import Strategy, register
if TYPE_CHECKING:
    from numbers import Integral
    from unolab import Card, View

class Worth(NamedTuple):
    points: Integral

def worth(card: Card) -> Worth:
    return Worth(card.points)
"""
WAYS = {
    "method": """
@register
class Mine(Strategy):
    sign: Integral = 1
    def score_card(self, view: View, card: Card) -> Integral:
        return self.sign * worth(card).points
""",
    "function": """
@register
def mine(view: View, card: Card, sign: Integral = 1) -> Integral:
    return sign * worth(card).points
""",
}


@pytest.mark.parametrize("way", WAYS)
def test_it_is_listed_checked_stored_and_played(here, cli, no_report, way):
    (here / "mine.py").write_text(HEADER + WAYS[way])
    assert "sign" in cli("strategies --plugin mine.py").out
    [checkup] = unolab.check("mine.py", settings={"rounds": 20})
    assert checkup.passed and checkup.compiled

    def rate(strategy, **more):
        return unolab.match(strategy, "random", rounds=200, **more).win_rates[0]

    twin = rate(lambda view, card: -card.points)
    assert rate("mine:sign=-1", plugins="mine.py", out="folder") == twin


def test_an_annotation_that_cannot_be_read_does_not_hide_the_others(plugin):
    file = plugin("""
        @register
        class Taste(Strategy):
            share: "Fraction | int" = 2
            weight: "float" = 1
            color: "Color" = Color.RED
            def score_card(self, view, card):
                assert (self.share, self.weight, self.color) == (3, 0.5, Color.BLUE)
                return 0
    """)
    keys = {"plugins": file, "rounds": 10, "interpret": True, "jobs": 1}
    assert unolab.match("taste:share=3:weight=0.5:color=blue", "random", **keys).rounds == 10
    with pytest.raises(unolab.StrategyError, match="AssertionError"):
        unolab.match("taste", "random", **keys)
