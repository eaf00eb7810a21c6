"""A game as a list of moves, in words."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from unolab.engine.cards import CARDS, Color
from unolab.engine.decisions import CHALLENGE, DECLINE, Decision
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError
from unolab.engine.events import Action
from unolab.engine.game import has_won
from unolab.engine.notation import as_text, parse_card, parse_color
from unolab.engine.observation.view import View
from unolab.engine.state import DRAWN, PUBLIC
from unolab.experiments.framework.report.display import Shown, shows
from unolab.strategies.framework.answers import deliberate
from unolab.strategies.framework.base import Strategy

DECLINES = {
    Decision.PLAY: "draw",
    Decision.KEEP: "keep",
    Decision.ANSWER: "accept",
    Decision.FOLLOW: "stop",
}


@dataclass(frozen=True)
class ScoredOption:
    name: str
    score: float | tuple[float, ...] | None = None  # None where the strategy gave none


@dataclass(frozen=True)
class Choice:
    """What a strategy makes of a decision."""

    option: int
    options: list[ScoredOption]


@dataclass(frozen=True)
class Move:
    round: int  # of the game, from 0
    turn: int
    seat: int
    decision: str
    top: str
    color: str
    hand: list[str]
    options: list[ScoredOption]
    choice: str
    drawn: dict[int, list[str]] = field(default_factory=dict)  # by seat


def score_of(option: ScoredOption) -> str:
    """What follows its name."""
    if option.score is None:
        return ""
    items = option.score if isinstance(option.score, tuple) else [option.score]
    return f" [{', '.join(f'{item:.4g}' for item in items)}]"


def in_words(options: Sequence[ScoredOption]) -> str:
    return ", ".join(option.name + score_of(option) for option in options)


def draws_of(move: Move) -> str:
    return "; ".join(f"seat {seat} draws {', '.join(cards)}" for seat, cards in move.drawn.items())


def top_of(move: Move) -> str:
    is_named = move.top.startswith("wild") and move.color != "none"
    return move.top + f" ({move.color})" * is_named


@shows(ScoredOption)
def _option(option: ScoredOption) -> Shown:
    return Shown(in_words([option]))


@shows(Move)
def _move(move: Move) -> Shown:
    text = f"Turn {move.turn}, seat {move.seat}, on {top_of(move)}: {move.choice}"
    return Shown("; ".join(filter(None, [text, draws_of(move)])))


def option_name(game: ManualGame, view: View, option: int) -> str:
    if view.decision == Decision.COLOR:
        return Color(option).name.lower()
    if view.decision == Decision.SWAP:
        return f"seat {(game.mover + option * view.direction) % view.players}"
    if option == CHALLENGE:
        return "challenge"
    return DECLINES[view.decision] if option == DECLINE else str(CARDS[option])


def option_meant(typed: object, names: Collection[str]) -> str | None:
    """The option that a card, a color or some words stand for."""
    if (text := as_text(typed).strip().lower()) in names:
        return text
    readings = []
    with contextlib.suppress(InputError):
        readings.append(str(parse_card(text)))
    with contextlib.suppress(InputError):
        readings.append(parse_color(text).name.lower())
    return next((name for name in readings if name in names), None)


def winners_of(game: ManualGame) -> list[int]:
    """The seat that went out and, under `teams`, its partner."""
    if (first := game.winner) is None:
        return []
    return [first, *(s for s in range(game.players) if s != first and has_won(game.table, s))]


def choose(game: ManualGame, name: str, strategy: Strategy) -> Choice:
    """The very choice that the drivers would make, with the scores behind it."""
    view, options = game.view(), game.options
    if len(options) == 1:
        return Choice(options[0], [ScoredOption(option_name(game, view, options[0]))])
    best, answers = deliberate(name, strategy, view, game.option_mask)
    scores = {
        getattr(answer.about, "face", answer.about): answer.value
        for answer in answers
        if answer.method.startswith("score")
    }
    scored = [
        ScoredOption(option_name(game, view, option), scores.get(option)) for option in options
    ]
    return Choice(game.break_tie(best), scored)


def make_move(game: ManualGame, choice: Choice) -> Move:
    view, seat, round_of_game = game.view(), game.mover, game.round
    name = option_name(game, view, choice.option)
    events, cards = (int(count) for count in game.table["logged"])
    game.step(choice.option)
    drawn: dict[int, list[str]] = {}
    taken = (event.card for event in game.events(DRAWN, cards))
    for event in takewhile(lambda event: event.action != Action.OPEN, game.events(PUBLIC, events)):
        if event.count:
            drawn[event.seat] = list(map(str, sorted(islice(taken, event.count))))
    return Move(
        round=round_of_game,
        turn=view.turn,
        seat=seat,
        decision=view.decision.name.lower(),
        top=str(view.top),
        color=view.color.name.lower(),
        hand=list(map(str, view.hand)),
        options=choice.options,
        choice=name,
        drawn=drawn,
    )
