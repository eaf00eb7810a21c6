"""The plug-in with which the stored folders were written. It has a helper and a data file."""

import json
from pathlib import Path

from worth import worth

from unolab import Strategy, register

TASTE = json.loads(Path(__file__).with_name("taste.json").read_text())["wild"]


@register
class Thrifty(Strategy):
    points: float = 0.5

    def score_card(self, view, card):
        return self.points * worth(card) + TASTE * card.is_wild
