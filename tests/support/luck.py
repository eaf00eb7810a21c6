"""The engine's keyed randomness in plain Python.

It gives the naive game the same shuffles, and so pins what each seed and deal mean: a change that
breaks the match needs a new RULES_VERSION.
"""

STOCK, TIE, MIXED_PLAY, FOLLOWING = range(4)
KINDS = ["play", "keep", "answer", "color", "swap", "over"]
SAMPLED_AT_ONCE = 64


def splitmix(key, position):
    bits = (key + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


class Luck:
    """Piles are lists with the next card first."""

    def __init__(self, seed, deal):
        self.deal_key = splitmix(splitmix(seed, 0), deal)

    def new_round(self, number):
        self.key, self.used, self.sampled = splitmix(self.deal_key, number), 0, []

    def shuffled(self, pile):
        cards = pile[::-1]
        for last in range(1, len(cards)):
            other = self._place(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        self.used += 1
        return cards[::-1]

    def mixed(self, cards):
        """The order in which pooled hands are dealt again."""
        pool = sorted(cards)
        return [pool.pop(self._place(len(pool))) for _ in cards]

    def put_back(self, card, pile):
        pile.insert(len(pile) - self._place(len(pile) + 1), card)

    def sample(self, deck):
        if not self.sampled:
            self.sampled = [deck[self._place(len(deck))] for _ in range(SAMPLED_AT_ONCE)]
        return self.sampled.pop()

    def pick(self, tied, turn, kind, held):
        return tied[self._deciding(TIE, turn, kind, held) % 2**32 * len(tied) >> 32]

    def mixed_play(self, turn, kind, held):
        return self._deciding(MIXED_PLAY, turn, kind, held) % 2**53 / 2**53

    def _deciding(self, purpose, turn, kind, held):
        if kind != "follow":
            return self._bits(purpose, turn * len(KINDS) + KINDS.index(kind))
        key = splitmix(self._bits(FOLLOWING, turn), held)
        return splitmix(key, (turn + 1) * len(KINDS) * 4 + purpose)

    def _place(self, places):
        self.used += 1
        return self._bits(STOCK, self.used) % 2**32 * places >> 32

    def _bits(self, purpose, position):
        return splitmix(self.key, position * 4 + purpose)
