"""The moves of a game in words, for `replay`, `play`, `Game` and `advise`.

The engine numbers the *options* of a decision: a card's face, a color, a seat, or the choice to
decline. This module names them ("red 5", "draw"), reads such names back, asks a strategy for its
choice, and records and narrates each move.
"""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, takewhile
from typing import Any

import numpy as np

from unolab.engine.cards import CARDS, FACES, Card, Color
from unolab.engine.decisions import Decision, each_option, offers_cards
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.events import Action
from unolab.engine.notation import as_text, option_in_words, parse_card, parse_color
from unolab.engine.state import DRAWN, PUBLIC
from unolab.experiments.tools.wording import in_words
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.deliberation import deliberate

Scores = Mapping[int, Any]  # The score of each option that a strategy has scored.

MAX_DEAL = 2**62  # The deals after this number must still fit a 64-bit integer.
_SWAP = int(Decision.SWAP)  # Looking up an enum's member would be slow at every move.

# How these options are narrated, apart from the cards that are then drawn.
PHRASES = {"challenge": "challenges", "keep": "keeps it", "stop": "stops there"}
# How any other move is narrated, by the kind of decision. The default is "plays".
VERBS = {
    "color": "names",
    "swap": "swaps hands with",
    "answer": "answers with",
    "follow": "follows with",
}
# How it is told that all hands have moved, by the part `hands` of the card's effect.
HANDS_MOVED = {"pass": "all hands move one seat on", "shuffle": "all hands are shuffled and dealt"}


class Option(str):
    """The name of an option, such as "red 5", "draw", "blue" or "seat 2".

    `card` is the card that it plays, and `color` the color that it names. Either may be None.
    """

    card: Card | None = None
    color: Color | None = None


@dataclass(frozen=True)
class ScoredOption:
    """An option's name, with the score that the strategy gave it, if it gave one."""

    name: str
    score: float | tuple[float, ...] | None = None

    def __str__(self) -> str:
        if self.score is None:
            return self.name
        return f"{self.name} [{', '.join(f'{item:.4g}' for item in np.ravel(self.score))}]"


@dataclass(frozen=True)
class Move:
    """One decision and what came of it. The position is the one before the move."""

    round: int  # of the game, from 0
    turn: int
    seat: int
    decision: str
    top: str
    color: str
    hand: list[str]
    options: list[ScoredOption]
    choice: str
    drawn: dict[int, list[str]]  # the cards that each seat drew as a result
    discarded: list[str]  # the cards that went under the one played
    hands_moved: str | None  # "pass" or "shuffle", if the card did that
    loses_turn: bool  # by taking a penalty


def options_by_name(game: ManualGame) -> Mapping[Any, int]:
    """Return the number of each of the mover's options, by its `Option`."""
    table = game.fields
    if table.decision != _SWAP:
        return _by_name(table.decision, table.options)
    # These options count the seats from the mover, and their names do not.
    return {
        Option(f"seat {(game.mover + steps * table.direction) % game.players}"): steps
        for steps in game.options
    }


@lru_cache(maxsize=30_000)  # Nearly all decisions offer one of the few thousand smallest sets.
def _by_name(decision: int, options: int) -> Mapping[Option, int]:
    return {_option(decision, number): number for number in each_option(options)}


@cache
def _option(decision: int, number: int) -> Option:
    option = Option(option_in_words(Decision(decision), number))
    if offers_cards(decision) and number < FACES:
        option.card = CARDS[number]
    elif decision == Decision.COLOR:
        option.color = Color(number)
    return option


def option_meant(typed: object, names: Collection[str]) -> str | None:
    """Return the name in `names` that a card, a color or some typed words stand for, if any."""
    for read in (str.lower, parse_card, parse_color):
        with contextlib.suppress(InputError):
            if (name := in_words(read(as_text(typed).strip()))) in names:
                return name
    return None


def winners_of(game: ManualGame) -> list[int]:
    """Return the seat that went out and then, under `teams`, its partner."""
    if (first := game.winner) is None:
        return []
    partner = (first + game.players // 2) % game.players
    return [first, partner] if game.fields.rules.teams else [first]


def choose(game: ManualGame, name: str, strategy: Strategy) -> tuple[int, Scores]:
    """Return the option that a strategy would take in a match, with the scores behind it.

    The strategy runs as plain Python, and is not asked about a forced move. `name` is for errors.
    """
    best, scores = game.option_mask, {}
    if len(game.options) > 1:
        best, answers = deliberate(name, strategy, game.view(), best)
        # An answer is about a card, a color or a seat. A card's option number is its face.
        scores = {
            getattr(answer.about, "face", answer.about): answer.value
            for answer in answers
            if answer.method.startswith("score")
        }
    return game.break_tie(best), scores


def make_move(game: ManualGame, option: int, scores: Scores) -> Move:
    """Make a move, and return its record."""
    view, seat, round_of_game = game.view(), game.mover, game.fields.round
    names = {number: str(name) for name, number in options_by_name(game).items()}
    known_events, known_cards = map(int, game.table["logged"])
    game.step(option)
    # The public log says who drew how many cards, and a second log says which ones. The events
    # from an OPEN on belong to the deal of the next round.
    cards = (event.card for event in game.events(DRAWN, known_cards))
    events = [*takewhile(lambda e: e.action != Action.OPEN, game.events(PUBLIC, known_events))]
    moves_all = [e for e in events if e.action in (Action.SWAP, Action.SHUFFLE) and e.other < 0]
    return Move(
        round=round_of_game,
        turn=view.turn,
        seat=seat,
        decision=in_words(view.decision),
        top=str(view.top),
        color=in_words(view.color),
        hand=list(map(str, view.hand)),
        options=[ScoredOption(names[each], scores.get(each)) for each in names],
        choice=names[option],
        drawn={e.seat: list(map(str, sorted(islice(cards, e.count)))) for e in events if e.count},
        discarded=[str(e.card) for e in events if e.action == Action.DISCARD],
        hands_moved=view.effect(moves_all[0].card).hands if moves_all else None,
        loses_turn=names[option] == "accept" and view.effect(view.top).skip > 0,
    )


def narrate(move: Move, names: Sequence[str], seen_by: int | None = None) -> str:
    """Tell a move, given a name for each seat. With `seen_by`, other seats' cards stay hidden."""

    def drawn(seat: int) -> str:
        cards = move.drawn.get(seat, [])
        if cards and seen_by in (None, seat):
            return ", ".join(cards)
        few = {0: "nothing, as the stock is empty", 1: "a card"}
        return few.get(len(cards), f"{len(cards)} cards")

    who = names[move.seat]
    if move.loses_turn:
        who += " loses the turn and"
    if move.choice in ("draw", "accept"):
        return f"{who} draws {drawn(move.seat)}"
    plain = f"{VERBS.get(move.decision, 'plays')} {move.choice}"
    told = [f"{who} {PHRASES.get(move.choice, plain)}"]
    if move.discarded:
        told.append(f"{who} discards {', '.join(move.discarded)}")
    if move.hands_moved:
        told.append(HANDS_MOVED[move.hands_moved])
    # Somebody draws at once only after a challenge, or after a round's last card, for the scoring.
    return "; ".join(told + [f"{names[seat]} draws {drawn(seat)}" for seat in move.drawn])
