"""Replaying a deal, and finding one on which two strategies part ways."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError, require_range
from unolab.experiments.analysis.naming import Naming, naming_field
from unolab.experiments.framework.execution.runner import Runner, play_seatings
from unolab.experiments.framework.execution.workers import Workers, on_thread
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.framework.report.parts import Section, Table
from unolab.experiments.framework.storage.formats import jsonable
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.tools.replay.moves import (
    Move,
    ScoredOption,
    choose,
    draws_of,
    in_words,
    make_move,
    top_of,
    winners_of,
)
from unolab.strategies.framework.base import StrategyError
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.checks.purity import check_purity

MAX_HAND = 200  # that can be shown card by card
MAX_DEAL, SEARCHED_DEALS = 2**62, 20_000


@dataclass(frozen=True)
class Difference:
    """The first decision at which another strategy would have chosen otherwise."""

    versus: str
    move: int  # its place among the replay's moves
    choice: str
    options: list[ScoredOption]
    winner: int | None  # of the deal, with that strategy
    winners: list[int] = field(default_factory=list)
    seats: list[int] = field(default_factory=lambda: [0])  # that it takes


@dataclass
class Replay:
    strategies: list[str]  # by seat
    deal: int
    seed: int
    hands: list[list[str]]  # once the first card has taken effect
    top: str
    moves: list[Move] = field(default_factory=list)
    winner: int | None = None
    turns: int = 0
    difference: Difference | None = None
    error: str | None = None  # a strategy failed, after these moves
    winners: list[int] = field(default_factory=list)  # `winner` and, under `teams`, its partner
    naming: Naming = naming_field()

    @property
    def summary(self) -> dict[str, Any]:
        return dict(jsonable(self))


def ending(found: Replay) -> str:
    return f"{_outcome(found.winners, found.strategies)} after {found.turns} turns."


def parting(found: Replay, other: Difference) -> str:
    outcome = _outcome(other.winners, _seated(other.versus, other.seats, found.strategies))
    turn = found.moves[other.move].turn
    return f"They first differ on turn {turn}. With the other choice: {outcome}."


def _seated(versus: str, seats: list[int], seating: list[str]) -> list[str]:
    return [versus if seat in seats else name for seat, name in enumerate(seating)]


def _outcome(winners: list[int], names: list[str]) -> str:
    if not winners:
        return "Unfinished"
    first, *partners = (f"{seat} ({names[seat]})" for seat in winners)
    return f"Seat {first} wins" + "".join(f" with seat {each}" for each in partners)


@shows(Difference)
def _difference(other: Difference) -> Shown:
    return Shown(f"{other.versus} would choose {other.choice}, from {in_words(other.options)}.")


@shows(Replay)
def _replay(found: Replay) -> Shown:
    short, other = found.naming.short, found.difference
    found = replace(found, strategies=list(map(short, found.strategies)))
    other = other and replace(other, versus=short(other.versus))
    seats = zip(found.strategies, found.hands, strict=True)
    hands = [(str(seat), name, ", ".join(hand)) for seat, (name, hand) in enumerate(seats)]
    has_rounds = any(move.round for move in found.moves)
    moves = [
        (
            f"round {move.round + 1}, " * has_rounds + str(move.turn),
            *(str(move.seat), top_of(move), move.choice, draws_of(move), ", ".join(move.hand)),
            in_words(move.options) if len(move.options) > 1 else "",
        )
        for move in found.moves
    ]
    columns = ("turn", "seat", "on", "choice", "and then", "hand", "options [scores]")
    text = f"{parting(found, other)} {_difference(other).headline}" if other else ""
    return Shown(
        f"Deal {found.deal}, seed {found.seed}. {found.error or ending(found)}",
        [Section("", text, Table(("seat", "strategy", "hand"), hands)), table(columns, moves)],
    )


def deal_for_show(config: MatchConfig, deal: int) -> ManualGame:
    require_range("deal", deal, 0, MAX_DEAL)
    if config.rules.largest_hand > MAX_HAND:
        raise InputError(f"hands of over {MAX_HAND} cards are too large to show")
    return ManualGame.dealt(config.rules, len(config.seating), config.seed, deal)


def replay(config: MatchConfig, catalog: Catalog, deal: int, seating: list[str]) -> Replay:
    game = deal_for_show(config, deal)
    for name in seating:
        check_purity(type(catalog[name]))
    hands = [list(map(str, game.hand(seat))) for seat in range(len(seating))]
    found = Replay(seating, deal, config.seed, hands, str(game.view().top), naming=config.naming)
    try:
        while not game.is_over:
            name = seating[game.mover]
            found.moves.append(make_move(game, choose(game, name, catalog[name])))
    except StrategyError as error:
        found.error = str(error)
    found.winner, found.winners, found.turns = game.winner, winners_of(game), game.turns
    return found


def replay_versus(config: MatchConfig, catalog: Catalog, first_deal: int, versus: str) -> Replay:
    """The first deal, from `first_deal` on, that goes otherwise if `versus` is named first."""
    deal_for_show(config, first_deal)
    names_teams = config.rules.teams and len(config.strategies) < len(config.seating)
    seats = [0, config.sides] if names_teams else [0]
    seatings = config.seating, _seated(versus, seats, config.seating)
    deal = _first_deal_that_differs(config, catalog, first_deal, seatings)
    ours, theirs = (replay(config, catalog, deal, seating) for seating in seatings)
    aliases = {**config.naming.aliases, versus: catalog.aliases(versus)}
    ours.naming = replace(config.naming, aliases=aliases)
    for index, (move, other) in enumerate(zip(ours.moves, theirs.moves, strict=False)):
        if move.choice != other.choice:
            ending = theirs.winner, theirs.winners, seats
            ours.difference = Difference(versus, index, other.choice, other.options, *ending)
            break
    return ours


def _first_deal_that_differs(
    config: MatchConfig, catalog: Catalog, first: int, seatings: tuple[list[str], list[str]]
) -> int:
    runner = Runner(catalog, Workers(1), interpret=config.interpret)
    lineup = runner.lineup([*seatings[0], *seatings[1]], config.rules, len(config.seating))
    outcomes_of = partial(play_seatings, lineup, seatings, config.rules, config.seed)
    searched = 0
    while searched < SEARCHED_DEALS:
        deals = range(first + searched, first + min(2 * searched + 1, SEARCHED_DEALS))
        with pointing_to_replay(config):
            outcomes = on_thread(outcomes_of, deals)
        for index in np.flatnonzero(outcomes[:, 0] != outcomes[:, 1]):
            return deals[int(index)]
        searched += len(deals)
    ours, theirs = seatings[0][0], seatings[1][0]
    raise InputError(f"{ours} and {theirs} played {searched:,} deals to the very same end")
