"""Strategies that count cards in dicts, as users write them, against `random`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from throughput import against_stick, match
from timing import Row

from unolab import COLORS, Action, Card, Color, Rank, Strategy, View

FULL_DECK = {Card(color, rank): 2 if rank else 1 for color in COLORS for rank in list(Rank)[:13]}
FULL_DECK |= {Card(Color.NONE, rank): 4 for rank in (Rank.WILD, Rank.WILD_DRAW_FOUR)}


class Shares(Strategy):
    """sums, ratios and `most_common` of the hand's counts"""

    def score_card(self, view: View, card: Card) -> float:
        colors = Counter(c.color for c in view.hand)
        ranks = Counter(c.rank for c in view.hand)
        longest, _ = colors.most_common(1)[0]
        share = colors[card.color] / sum(colors.values())
        return share + (card.color == longest) - 0.1 * ranks[card.rank] - 5 * card.is_wild


class Discards(Strategy):
    """a `Counter` of the discards"""

    def score_card(self, view: View, card: Card) -> float:
        gone = Counter(view.discards)
        return sum(n for c, n in gone.items() if c.color == card.color) - 50 * card.is_wild


class Past(Strategy):
    """a `Counter` of the history"""

    def score_card(self, view: View, card: Card) -> float:
        drew = Counter(e.color for e in view.history if e.seat and e.action == Action.DRAW)
        return drew[card.color] / (1 + drew.total()) - 5 * card.is_wild


class Unseen(Strategy):
    """the deck's `Counter`, less the cards seen"""

    def score_card(self, view: View, card: Card) -> float:
        unseen = Counter(view.deck)
        for seen in view.hand:
            unseen[seen] -= 1
        for seen in view.discards:
            unseen[seen] -= 1
        replies = sum(n for c, n in unseen.items() if c.color == card.color or c.rank == card.rank)
        return -replies / max(1, unseen.total()) - 5 * card.is_wild


class Difference(Strategy):
    """`-` and `+` between `Counter`s"""

    def score_card(self, view: View, card: Card) -> float:
        unseen = Counter(view.deck) - (Counter(view.hand) + Counter(view.discards))
        replies = sum(n for c, n in unseen.items() if c.color == card.color or c.rank == card.rank)
        return -replies / max(1, unseen.total()) - 5 * card.is_wild


class Colors(Strategy):
    """`-` between `Counter`s of colors"""

    def score_card(self, view: View, card: Card) -> float:
        unseen = Counter(c.color for c in view.deck)
        unseen.subtract(c.color for c in view.discards)
        mine = Counter(c.color for c in view.hand)
        return mine[card.color] - 0.1 * (unseen - mine)[card.color] - 50 * card.is_wild


class Plain(Strategy):
    """plain dicts of counts"""

    def score_card(self, view: View, card: Card) -> float:
        left, by_color = FULL_DECK.copy(), defaultdict(int)
        for seen in [*view.hand, *view.discards]:
            left[seen] = left.get(seen, 0) - 1
        for each, copies in left.items():
            by_color[each.color] += copies
        return -by_color[card.color] - 50 * card.is_wild


KINDS = (Shares, Discards, Past, Unseen, Difference, Colors, Plain)


def measure() -> Iterator[Row]:
    for kind in KINDS:
        match(kind, 2)  # compiles
        yield against_stick(str(kind.__doc__), partial(match, kind, 10**6), "at least 0.04 x")
