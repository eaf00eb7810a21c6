"""Replays one deal move by move, or finds a deal on which two strategies part ways.

Luck depends only on the seed and the deal's number, so any deal of a match can be played again
alone. The strategies then run as plain Python, which reveals the score of each option.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError, require_range
from unolab.experiments.framework.config.labels import Roster
from unolab.experiments.framework.execution.runner import play_seatings
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.parts import Section, Shown, Summary, shows
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.framework.text import top_in_words
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.tools.moves import (
    MAX_DEAL,
    Move,
    ScoredOption,
    choose,
    make_move,
    narrate,
    winners_of,
)
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.checks.contract import check_source, checked_lineup, require_fit
from unolab.strategies.framework.program import stopping_programs
from unolab.strategies.framework.wrappers import members_of

MAX_HAND = 200  # the most cards that are shown one by one
SEARCHED_DEALS = 20_000  # `versus` gives up after so many deals without a difference.


@dataclass(frozen=True)
class Difference:
    """The first decision at which the strategy `versus` would have chosen otherwise."""

    versus: str
    move: int  # an index into the replay's moves
    choice: str
    options: list[ScoredOption]
    winner: int | None  # of the deal as `versus` plays it
    winners: list[int]
    seats: list[int]  # those that `versus` takes


@dataclass
class Replay:
    """One deal as it was played. Its fields are the keys of `unolab replay --json`.

    Attributes
    ----------
    strategies
        The strategy in each seat.
    deal, seed
        The deal's number, and the seed that it belongs to.
    hands, top
        The hands once the first card has taken effect, and that card.
    moves
        Each decision, with its options, their scores and the choice.
    winner, winners
        The seat that went out, or None, and a list with that seat and under `teams` its partner.
    turns
        The number of turns taken.
    difference
        The first move that `versus` makes differently, or None without `versus`.
    error
        The failure of a strategy that ended the moves, or None.
    """

    strategies: list[str]
    deal: int
    seed: int
    hands: list[list[str]]
    top: str
    moves: list[Move]
    winner: int | None
    winners: list[int]
    turns: int
    error: str | None
    difference: Difference | None = None

    @property
    def summary(self) -> Summary:
        """The replay as plain JSON values."""
        return dict(jsonable(self))

    @property
    def headline(self) -> str:
        """How the deal ended and, if there is a difference, how it would have ended otherwise."""
        text = self.error or f"{_outcome(self.winners, self.strategies)} after {self.turns} turns."
        if other := self.difference:
            outcome = _outcome(other.winners, _reseated(self.strategies, other.seats, other.versus))
            turn = self.moves[other.move].turn
            text += f"\nThey first differ on turn {turn}. With the other choice: {outcome}."
        return text

    def transcript(self) -> Iterator[str]:
        """Yield the lines that tell the deal, from the hands to the last move."""
        seats = [f"seat {seat}" for seat in range(len(self.strategies))]
        for seat, name, hand in zip(seats, self.strategies, self.hands, strict=True):
            yield f"{seat}, {name}: {', '.join(hand)}"
        yield f"First card: {self.top}\n"
        this_round, turn = 0, None
        for index, move in enumerate(self.moves):
            if move.round != this_round:
                this_round, turn = move.round, None
                yield f"\nRound {this_round + 1}"
            yield f"{'' if move.turn == turn else move.turn:>4} {narrate(move, seats)}"
            turn = move.turn
            if len(move.options) > 1:
                if move.decision != "color":
                    top = top_in_words(move.top, move.color)
                    yield f"       on {top}, holding {', '.join(move.hand)}"
                yield f"       {_listed(move.options)}"
            if (other := self.difference) and other.move == index:
                options = _listed(other.options)
                yield f"  >>   {other.versus} differs here: {other.choice}; {options}"


def deal_to_show(config: MatchConfig, catalog: Catalog, deal: int) -> ManualGame:
    """Deal a game, unless its hands are too large to show, or a strategy does not fit it."""
    require_range("deal", deal, 0, MAX_DEAL)
    if config.rules.largest_hand > MAX_HAND:
        raise InputError(f"hands of over {MAX_HAND} cards are too large to show")
    require_fit({each: catalog[each] for each in config.seating}, config.rules, len(config.seating))
    return ManualGame.dealt(config.rules, len(config.seating), config.seed, deal)


def _replay_deal(
    config: MatchConfig, catalog: Catalog, deal: int, seating: list[str], names: Mapping[str, str]
) -> Replay:
    """Play one deal. `seating` has canonical names, and `names` says what to call them."""
    game = deal_to_show(config, catalog, deal)
    for name in dict.fromkeys(seating):
        for member in members_of(catalog[name]):
            check_source((names[name], member.strategy))
    hands = [list(map(str, game.hand(seat))) for seat in range(game.players)]
    top, moves, failure = str(game.view().top), [], None
    try:
        while not game.is_over:
            name = seating[game.mover]
            moves.append(make_move(game, *choose(game, names[name], catalog[name])))
    except StrategyError as error:
        failure = str(error)
    ending = game.winner, winners_of(game), game.turns, failure
    return Replay([names[each] for each in seating], deal, config.seed, hands, top, moves, *ending)


@stopping_programs()
def replay_match(
    config: MatchConfig, catalog: Catalog, deal: int, versus: StrategyLike | None
) -> Replay:
    """Replay a deal or, with `versus`, the first one from there on that it would change.

    `versus` takes the place of the first strategy: seat 0 or, where that name stands for a team,
    both of the team's seats.
    """
    names = {each: config.naming.name(each) for each in config.seating}
    if versus is None:
        return _replay_deal(config, catalog, deal, config.seating, names)
    deal_to_show(config, catalog, deal)  # refuses bad input before the search
    other, roster = catalog.name(versus), Roster(catalog)
    roster.add(other, versus)
    names.setdefault(other, roster.naming.name(other))
    is_by_team = config.rules.teams and len(config.strategies) < len(config.seating)
    seats = [0, config.sides] if is_by_team else [0]
    seatings = [config.seating, _reseated(config.seating, seats, other)]
    entrants = {name: catalog[name] for name in names}
    lineup = checked_lineup(entrants, config.rules, len(config.seating), config.interpret)
    if not lineup.is_repeatable:
        raise InputError("versus plays each deal twice, so it needs bots that can be repeated")
    job = partial(play_seatings, lineup, seatings, config.rules, config.seed)
    with pointing_to_replay(config):
        deal = _first_deal_that_differs(job, deal)
    ours, theirs = (_replay_deal(config, catalog, deal, each, names) for each in seatings)
    for index, (move, their) in enumerate(zip(ours.moves, theirs.moves, strict=False)):
        if move.choice != their.choice:
            ours.difference = Difference(
                names[other],
                index,
                their.choice,
                their.options,
                theirs.winner,
                theirs.winners,
                seats,
            )
            break
    return ours


def _first_deal_that_differs(job: Callable[[range], Any], first: int) -> int:
    """Search for a deal that ends differently in the two seatings that a job plays."""
    for deals, outcomes in Workers(1).play(job, [range(first, first + SEARCHED_DEALS)]):
        if (differs := outcomes[:, 0] != outcomes[:, 1]).any():
            return deals[np.argmax(differs)]
    raise InputError(f"versus changes nothing: {SEARCHED_DEALS:,} deals came to the very same end")


def _reseated(seating: list[str], seats: list[int], newcomer: str) -> list[str]:
    return [newcomer if seat in seats else name for seat, name in enumerate(seating)]


def _outcome(winners: list[int], names: list[str]) -> str:
    if not winners:
        return "Unfinished"
    first, *partners = (f"{seat} ({names[seat]})" for seat in winners)
    return " with seat ".join([f"Seat {first} wins", *partners])


def _listed(options: list[ScoredOption]) -> str:
    return "options " + ", ".join(map(str, options))


@shows(Replay)
def _replay(found: Replay) -> Shown:
    """Describe a replay for a notebook, with the transcript that the terminal shows."""
    moves = Section("", command="\n".join(found.transcript()))
    return Shown(f"Deal {found.deal}, seed {found.seed}. {found.headline}", [moves])
