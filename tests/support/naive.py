"""Uno a second time, with lists of cards and straight-line code, to compare the engine with.

It shares only the card and rule types with the engine.
`NaiveGame.play` is a generator: it yields a `Question` for each move, and is sent the choice.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from unolab import COLORS, Color, Rank

DECLINE, CHALLENGE = "decline", "challenge"
PENALTIES = {Rank.DRAW_TWO: 2, Rank.WILD_DRAW_FOUR: 4}


class Question(NamedTuple):
    seat: int
    kind: str
    options: set


@dataclass
class Hand:
    """Some cards, and what the table has seen happen to them."""

    cards: list = field(default_factory=list)
    drawn_since: dict = field(default_factory=dict)  # by each color that it drew on
    could_hold: Counter = field(default_factory=Counter)  # by color
    named: Color = Color.NONE

    def holds(self, color):
        return any(card.color == color for card in self.cards)


def points(card):
    if card.color == Color.NONE:
        return 50
    return 20 if card.rank in (Rank.SKIP, Rank.REVERSE, Rank.DRAW_TWO) else int(card.rank)


class NaiveGame:
    """One game. `luck` puts its cards in order."""

    def __init__(self, rules, players, luck):
        self.rules, self.players, self.luck = rules, players, luck
        self.deck = rules.deck.cards
        self.scores = [0] * players
        self.turns = 0
        self.winner = None
        self.has_reshuffled = False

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
        while self.round_winner is None and self.has_time():
            seat = yield from self.take_turn(seat)
        return self.round_winner

    def deal(self):
        self.turn, self.direction, self.penalty, self.round_winner = 0, 1, 0, None
        self.hands, self.history = [Hand() for _ in range(self.players)], []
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
        moves_hands = self.rules.seven_zero and rank in (Rank.SEVEN, Rank.ZERO)
        if not self.rules.multiples or rank > Rank.NINE or moves_hands:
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

    def play_card(self, seat, card):
        guilty = self.hands[seat].holds(self.color)
        yield from self.lay(seat, card)
        if card.rank in PENALTIES:
            return (yield from self.settle_penalty(seat, guilty))
        if self.round_winner is not None:
            return None
        if card.rank == Rank.REVERSE:
            self.direction *= -1
        if card.rank == Rank.SKIP or (card.rank == Rank.REVERSE and self.players == 2):
            return self.after(seat, 2)
        if self.rules.seven_zero and card.rank == Rank.SEVEN:
            steps = yield Question(seat, "swap", set(range(1, self.players)))
            other = self.after(seat, steps)
            self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]
            self.see("swap", seat, other=other)
        if self.rules.seven_zero and card.rank == Rank.ZERO:
            self.hands = [self.hands[self.after(each, -1)] for each in range(self.players)]
            self.see("swap", seat)
        return self.after(seat)

    def lay(self, seat, card):
        hand = self.hands[seat]
        hand.cards.remove(card)
        hand.drawn_since.pop(card.color, None)
        self.discards.append(card)
        self.color, self.previous_color = card.color, self.color
        self.see("play", seat)
        self.penalty += PENALTIES.get(card.rank, 0)
        if not hand.cards:
            self.round_winner = seat
        elif card.color == Color.NONE:
            yield from self.name_color(seat)

    def settle_penalty(self, seat, guilty):
        """`seat` has played a draw card. Go round until someone takes the cards."""
        may_challenge = self.rules.wild_draw_four == "challenge" and self.top.color == Color.NONE
        while self.round_winner is None:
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
                return self.after(victim)
            self.count_turn()
            self.hands[victim].could_hold[choice.color] -= 1
            yield from self.lay(victim, choice)
            seat, may_challenge = victim, False
        if self.rules.target_score:
            self.take_penalty(self.after(seat))
        return None

    def answers(self, card):
        if card.rank == self.top.rank:
            return True
        if card.rank == Rank.WILD_DRAW_FOUR:
            return self.rules.stacking in ("upward", "any")
        return self.rules.stacking == "any" and card == (self.color, Rank.DRAW_TWO)

    def name_color(self, seat):
        self.color = self.hands[seat].named = yield Question(seat, "color", set(COLORS))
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

    def see(self, action, seat, count=0, other=None):
        """Add to the history. A reshuffle comes before the draw that needed it."""
        size = len(self.hands[seat].cards)
        if self.has_reshuffled:
            self.has_reshuffled = False
            self.history.append(
                (self.turn, seat, "reshuffle", self.top, self.color, 0, size - count, None)
            )
        self.history.append((self.turn, seat, action, self.top, self.color, count, size, other))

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
        return self.rules.infinite_deck or bool(self.stock) or len(self.discards) > 1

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
