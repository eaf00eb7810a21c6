"""Uno a second time, with lists of cards and straight-line code, to compare the engine with.

It shares only the card and rule types with the engine.
`NaiveGame.play` is a generator: it yields a `Question` for each move, and is sent the choice.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from unolab import COLORS, Card, Color, Rank

DECLINE, CHALLENGE = "decline", "challenge"
USUAL = {
    Rank.SKIP: {"skip": 1},
    Rank.REVERSE: {"reverse": True},
    Rank.DRAW_TWO: {"draw": 2, "skip": 1},
    Rank.WILD_DRAW_FOUR: {"draw": 4, "skip": 1},
}
SEVEN_ZERO = {Rank.SEVEN: {"hands": "swap"}, Rank.ZERO: {"hands": "pass"}}


class Question(NamedTuple):
    seat: int
    kind: str
    options: set


@dataclass
class Hand:
    """Some cards, and what the table has seen happen to them."""

    cards: list = field(default_factory=list)  # oldest first
    drawn_since: dict = field(default_factory=dict)  # by each color that it drew on
    could_hold: Counter = field(default_factory=Counter)  # by color
    named: Color = Color.NONE

    def holds(self, color):
        return any(card.color == color for card in self.cards)


def points(card):
    if card.color == Color.NONE:
        return 50
    return 20 if card.rank in (Rank.SKIP, Rank.REVERSE, Rank.DRAW_TWO) else int(card.rank)


def cards_of(deck):
    copies = {0: deck.zero} | dict.fromkeys(range(1, deck.highest + 1), deck.number)
    copies |= {Rank.SKIP: deck.skip, Rank.REVERSE: deck.reverse, Rank.DRAW_TWO: deck.draw_two}
    cards = []
    for color in COLORS[: deck.colors]:
        for rank, count in copies.items():
            cards += [Card(color, Rank(rank))] * count
    cards += [Card(Color.NONE, Rank.WILD)] * deck.wild
    return cards + [Card(Color.NONE, Rank.WILD_DRAW_FOUR)] * deck.wild_draw_four


class NaiveGame:
    """One game. `luck` puts its cards in order."""

    def __init__(self, rules, players, luck):
        self.rules, self.players, self.luck = rules, players, luck
        self.listed = {
            Rank(int(word)) if word.isdigit() else Rank[word.upper()]: entry
            for word, entry in rules.effects.items()
        }
        self.effects = USUAL | (SEVEN_ZERO if rules.seven_zero else {}) | self.listed
        self.colors = COLORS[: rules.deck.colors]
        self.deck = cards_of(rules.deck)
        self.scores = [0] * players
        self.turns = 0
        self.winner = None
        self.has_reshuffled = False
        self.stuck = set()  # the seats that could do nothing, since anyone last did something

    def play(self):
        number = 0
        while True:
            self.luck.new_round(number)
            winner = yield from self.play_round(first=number % self.players)
            if winner is None or not self.rules.target_score:
                break
            team = {winner, self.partner(winner)}
            losers = [hand for seat, hand in enumerate(self.hands) if seat not in team]
            for seat in team:
                self.scores[seat] += sum(points(card) for hand in losers for card in hand.cards)
            if self.scores[winner] >= self.rules.target_score:
                break
            number += 1
        self.winner = winner

    def play_round(self, first):
        self.deal()
        seat = yield from self.open(first)
        while self.round_winner is None and self.has_time() and not self.is_blocked():
            seat = yield from self.take_turn(seat)
        return self.round_winner

    def deal(self):
        self.turn, self.direction, self.penalty, self.round_winner = 0, 1, 0, None
        self.hands, self.history = [Hand() for _ in range(self.players)], []
        self.stuck = set()
        dealt = self.players * self.rules.hand_size
        if not self.rules.infinite_deck:
            self.stock = self.luck.shuffled(self.deck[::-1])
            while not any(map(self.may_open, self.stock[dealt:])):
                self.stock = self.luck.shuffled(self.stock)
        for index in range(dealt):
            self.give(index % self.players, 1)
        while not self.may_open(card := self.next_card()):
            if not self.rules.infinite_deck:
                self.luck.put_back(card, self.stock)
        self.discards = [card]
        self.color, self.previous_color = card.color, Color.NONE

    def may_open(self, card):
        if self.rules.opening == "number":
            return card.rank <= Rank.NINE
        return card.rank != Rank.WILD_DRAW_FOUR

    def open(self, first):
        """Apply the first card, and return the seat that moves first."""
        self.see("open", self.after(first, -1))
        rank = self.top.rank
        if rank == Rank.WILD:
            yield from self.name_color(first)
        if rank in self.listed:
            return first
        if rank == Rank.REVERSE:
            self.direction = -1
        if rank == Rank.DRAW_TWO:
            self.penalty = 2
            self.take_penalty(first)
        return self.after(first) if rank in (Rank.SKIP, Rank.REVERSE, Rank.DRAW_TWO) else first

    def take_turn(self, seat):
        """Return the seat whose turn comes next."""
        self.count_turn()
        hand = self.hands[seat]
        options = {card for card in self.usable(hand) if self.fits(card, hand)}
        self.stuck = set() if options or self.can_draw() else self.stuck | {seat}
        if not options or (self.rules.voluntary_draw and self.can_draw()):
            options.add(DECLINE)
        choice = yield Question(seat, "play", options)
        if choice != DECLINE:
            hand.could_hold[choice.color] -= 1
            following = yield from self.play_card(seat, choice)
            yield from self.follow(seat, choice.rank)
            return following
        if (choice := (yield from self.draw_on_turn(seat))) == DECLINE:
            return self.after(seat)
        return (yield from self.play_card(seat, choice))

    def follow(self, seat, rank):
        has_effect = any(self.effects.get(rank, {}).values())
        if not self.rules.multiples or rank > Rank.NINE or has_effect:
            return
        hand = self.hands[seat]
        while alike := {card for card in hand.cards if card.rank == rank}:
            if (card := (yield Question(seat, "follow", alike | {DECLINE}))) == DECLINE:
                return
            hand.could_hold[card.color] -= 1
            yield from self.lay(seat, card)

    def usable(self, hand):
        lowest_barred = {"any": 99, "no_wild": Rank.WILD, "number": Rank.SKIP}[self.rules.last_card]
        is_barred = len(hand.cards) == 1 and hand.cards[0].rank >= lowest_barred
        return [] if is_barred else hand.cards

    def draw_on_turn(self, seat):
        hand = self.hands[seat]
        hand.drawn_since[self.color], held, card = 0, len(hand.cards), None
        lacks_color = not (held == 1 and self.rules.last_card == "number")
        while self.can_draw():
            card = self.draw(hand)
            if self.fits(card, hand):
                self.see("draw", seat, len(hand.cards) - held)
                hand.could_hold[self.color] *= not lacks_color
                options = {card, DECLINE} if self.rules.voluntary_draw else {card}
                if (yield Question(seat, "keep", options)) == card:
                    return card
            hand.could_hold.update(COLORS)
            if self.fits(card, hand) or not self.rules.draw_until_playable:
                break
        if card is None or not self.fits(card, hand):
            self.see("draw", seat, len(hand.cards) - held)
        hand.could_hold[self.color] *= not lacks_color
        return DECLINE

    def part(self, card, name):
        return self.effects.get(card.rank, {}).get(name) or 0

    def play_card(self, seat, card):
        """Play a card, and any that answer it. Return the seat whose turn comes next."""
        guilty = self.hands[seat].holds(self.color)
        may_challenge = (
            self.rules.wild_draw_four == "challenge" and card.rank == Rank.WILD_DRAW_FOUR
        )
        while True:
            yield from self.lay(seat, card)
            if self.round_winner is not None:
                if self.rules.target_score and self.penalty:
                    self.take_penalty(self.after(seat))
                return None
            if not self.part(card, "draw"):
                return self.after_skipping(seat, card)
            victim = self.after(seat)
            options = {DECLINE, CHALLENGE} if may_challenge else {DECLINE}
            if self.rules.stacking and self.has_time():
                options |= set(filter(self.answers, self.usable(self.hands[victim])))
            choice = yield Question(victim, "answer", options)
            if choice == CHALLENGE:
                self.see("challenge", victim, other=seat)
            if choice == CHALLENGE and guilty:
                self.take_penalty(seat)
                return victim
            if choice in (DECLINE, CHALLENGE):
                self.penalty += 2 * (choice == CHALLENGE)
                self.take_penalty(victim)
                return self.after_skipping(seat, card)
            self.count_turn()
            self.hands[victim].could_hold[choice.color] -= 1
            seat, card, may_challenge = victim, choice, False

    def after_skipping(self, seat, card):
        return self.after(seat, 1 + self.skipped_by(card))

    def skipped_by(self, card):
        skipped = self.part(card, "skip")
        if self.players == 2 and self.part(card, "reverse") and not self.part(card, "draw"):
            skipped = 1
        if skipped == "all" or skipped >= self.players:
            skipped = self.players - 1
        return skipped

    def lay(self, seat, card):
        """Put a card on the pile, and do all that comes before anyone draws or is skipped."""
        hand = self.hands[seat]
        hand.cards.remove(card)
        hand.drawn_since.pop(card.color, None)
        self.discards.append(card)
        self.color, self.previous_color = card.color, self.color
        self.see("play", seat)
        self.penalty += self.part(card, "draw")
        if self.part(card, "discard"):
            for other in sorted(each for each in hand.cards if each.color == card.color):
                hand.cards.remove(other)
                self.discards.insert(-1, other)
                self.see("discard", seat, card=other)
            hand.could_hold[card.color] = 0
        if not hand.cards:
            self.round_winner = seat
            return
        yield from self.move_hands(seat, self.part(card, "hands"))
        if card.color == Color.NONE:
            yield from self.name_color(seat)
        if self.part(card, "reverse"):
            self.direction *= -1

    def move_hands(self, seat, how):
        if how == "swap":
            steps = yield Question(seat, "swap", set(range(1, self.players)))
            other = self.after(seat, steps)
            self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]
            self.see("swap", seat, other=other)
        if how == "pass":
            self.hands = [self.hands[self.after(each, -1)] for each in range(self.players)]
            self.see("swap", seat)
        if how == "shuffle":
            pool = self.luck.mixed([card for hand in self.hands for card in hand.cards])
            self.hands = [Hand() for _ in range(self.players)]
            for steps, card in enumerate(pool, 1):
                self.hands[self.after(seat, steps)].cards.append(card)
                self.hands[self.after(seat, steps)].could_hold.update(COLORS)
            for steps in range(1, self.players + 1):
                self.see("shuffle", self.after(seat, steps))

    def answers(self, card):
        if card.rank == self.top.rank:
            return True
        draws = self.part(card, "draw")
        if self.rules.stacking in ("upward", "any") and draws > self.part(self.top, "draw"):
            return True
        return self.rules.stacking == "any" and draws > 0 and card.color == self.color

    def name_color(self, seat):
        self.color = self.hands[seat].named = yield Question(seat, "color", set(self.colors))
        self.see("color", seat)

    def fits(self, card, hand):
        if card.rank == Rank.WILD_DRAW_FOUR:
            return self.rules.wild_draw_four != "restricted" or not hand.holds(self.color)
        return card.rank in (Rank.WILD, self.top.rank) or card.color == self.color

    def take_penalty(self, seat):
        held = len(self.hands[seat].cards)
        self.give(seat, self.penalty)
        self.see("penalty", seat, len(self.hands[seat].cards) - held)
        self.penalty = 0

    def see(self, action, seat, count=0, other=None, card=None):
        """Add to the history. A reshuffle comes before the draw that needed it."""
        size = len(self.hands[seat].cards)
        if self.has_reshuffled:
            self.has_reshuffled = False
            self.history.append(
                (self.turn, seat, "reshuffle", self.top, self.color, 0, size - count, None)
            )
        card = card or self.top
        self.history.append((self.turn, seat, action, card, self.color, count, size, other))

    def give(self, seat, count):
        hand = self.hands[seat]
        for _ in range(count):
            if self.can_draw():
                self.draw(hand)
                hand.could_hold.update(COLORS)

    def draw(self, hand):
        hand.cards.append(self.next_card())
        hand.drawn_since = {color: n + 1 for color, n in hand.drawn_since.items()}
        return hand.cards[-1]

    def can_draw(self):
        if self.rules.infinite_deck or self.stock:
            return True
        return self.rules.reshuffle and len(self.discards) > 1

    def is_blocked(self):
        return not self.rules.reshuffle and len(self.stuck) == self.players

    def next_card(self):
        if self.rules.infinite_deck:
            return self.luck.sample(self.deck)
        if not self.stock:
            gathered = sorted(self.discards[:-1], reverse=True)
            self.stock, self.discards = self.luck.shuffled(gathered), [self.top]
            self.has_reshuffled = True
        return self.stock.pop(0)

    def has_time(self):
        return self.turn < self.rules.turn_limit(self.players)

    def count_turn(self):
        self.turn += 1
        self.turns += 1

    def partner(self, seat):
        """The seat itself, if it has none."""
        return (seat + self.players // 2) % self.players if self.rules.teams else seat

    def after(self, seat, steps=1):
        return (seat + steps * self.direction) % self.players

    @property
    def top(self):
        return self.discards[-1]
