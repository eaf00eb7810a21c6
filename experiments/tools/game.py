"""The public `Game`, a table that a user's program moves by hand.

It wraps the engine's `ManualGame`, which speaks in option numbers and trusts its caller. `Game`
speaks in words such as "red 5", checks its arguments, and can ask any strategy for its choice.
"""

from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, Self, cast

import numpy as np
from pydantic import Field, model_validator

from unolab.engine.cards import Card, Color
from unolab.engine.compiled.arrays import Ints
from unolab.engine.drivers.deciders import DecisionFailed
from unolab.engine.drivers.manual import ManualGame, step_at
from unolab.engine.drivers.rollouts import roll_out
from unolab.engine.drivers.single import play_to_end
from unolab.engine.errors import InputError, brief, checked_int, require_range
from unolab.engine.notation import as_text
from unolab.engine.observation.outline import outline_table
from unolab.engine.observation.sampling import bits_of, sampled_table
from unolab.engine.observation.snapshot import by_address, logs_of, with_logs
from unolab.engine.observation.view import Cards, View
from unolab.engine.rules import PRESETS, Rules
from unolab.engine.state import new_tables
from unolab.engine.values import convert
from unolab.experiments.framework.config.document import Data, Document
from unolab.experiments.framework.config.model import Players, RulesLike
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.report.parts import Shown, shows, table
from unolab.experiments.framework.text import top_in_words
from unolab.experiments.match.config import fill_seats
from unolab.experiments.tools.moves import (
    MAX_DEAL,
    Option,
    option_meant,
    options_by_name,
    winners_of,
)
from unolab.experiments.tools.wording import in_words
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.registry import ENTRIES
from unolab.strategies.framework.files import expanded
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.lineup import Lineup, rows_of

MAX_ROLLOUTS = 10_000_000
ROLLOUTS_AT_ONCE = 1000  # Ctrl-C is noticed only between two calls of a kernel.

_play_to_end = by_address(play_to_end)


class GameConfig(TableConfig):
    """The arguments of `Game`, read and checked as the keys of a config are."""

    experiment: str = "game"
    players: Players = 2
    deal: int = Field(0, ge=0, le=MAX_DEAL)

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self._apply_start_and_check_deal(self.players)
        return self


class Game:
    """One table, moved by hand. It stops at every move, also where there is only one option.

    Parameters
    ----------
    players, rules, seed, start
        As in `match`, whose deals these are.
    deal
        The deal's number, from 0.

    Examples
    --------
    >>> game = unolab.Game(start={"hands": ["r5, b5", ""], "hand_sizes": [2, 7], "top": "g5"})
    >>> game.options
    ['red 5', 'blue 5']
    >>> while not game.is_over:
    ...     game.apply(game.choice_of("gaur-2p"))
    >>> game.winner in (0, 1)
    True
    """

    _game: ManualGame
    _offered: Mapping[Any, int]

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = "paper",
        seed: int = 1,
        deal: int = 0,
        start: Data | None = None,
    ) -> None:
        """Deal the cards."""
        # Reading a config takes as long as several games by hand, so the usual arguments skip it.
        # A path is not among them, since its file may be edited.
        are_plain = all(type(n) is int and 0 <= n <= MAX_DEAL for n in (players, seed, deal))
        if are_plain and start is None and (isinstance(rules, Rules) or str(rules) in PRESETS):
            self._set_position(_dealt(players=players, rules=rules).copy().redeal(seed, deal))
        else:
            keys = {"players": players, "rules": rules, "seed": seed, "deal": deal, "start": start}
            self._set_position(_dealt.__wrapped__(**keys))  # This goes round the cache.

    @classmethod
    def from_view(cls, view: View, seed: float) -> Self:
        """Return a game that fits a `view`, with the unseen cards dealt at random.

        The viewer has seat 0. `seed` is any number, and decides the unseen cards and all later
        luck. To stay pure, a strategy takes it from the view: `view.random + n` gives its nth
        sample.
        """
        return cls._of(ManualGame(sampled_table(view, seed)))

    @property
    def mover(self) -> int:
        """The seat that must decide."""
        return self._game.fields.mover  # type: ignore[no-any-return]

    @property
    def options(self) -> list[Option]:
        """The mover's options. There are none once the game is over."""
        return [*self._offered]

    @property
    def is_over(self) -> bool:
        """Whether somebody has won, the round is blocked, or `max_turns` has been reached."""
        return not self._offered

    @property
    def winner(self) -> int | None:
        """The seat that went out, or None while the game goes on and if it ends unfinished."""
        return self._game.winner

    @property
    def winners(self) -> list[int]:
        """The `winner`, if there is one, and under `teams` its partner."""
        return winners_of(self._game)

    @property
    def turns(self) -> int:
        """The number of turns so far, the current one included."""
        return self._game.turns

    def view(self, seat: int | None = None) -> View:
        """Return what the mover sees, or what another `seat` sees, which has nothing to decide."""
        return self._game.view(None if seat is None else self._seat(seat))

    def hand(self, seat: int) -> Cards:
        """Return the cards that any `seat` holds."""
        return self._game.hand(self._seat(seat))

    def apply(self, option: str | Card | Color) -> None:
        """Make one move. `option` is one of `options`, a card, a color, or words such as "r5"."""
        offered = self._offered
        try:
            number = offered[option]
        except (KeyError, TypeError):
            self._require_a_decision()
            if (name := option_meant(option, offered)) is None:
                message = (
                    f"{brief(as_text(option))} is not an option. Choose from {', '.join(offered)}"
                )
                raise InputError(message) from None
            number = offered[name]
        step_at.on_integers(self._game.address, number)
        self._offered = options_by_name(self._game)

    def choice_of(self, strategy: StrategyLike) -> Option:
        """Return the option that a `strategy` would take here in a match."""
        self._require_a_decision()
        game, (lineup, _) = self._game, _lineup_of((strategy,))
        with lineup.playing() as deciders:
            return self.options[game.options.index(game.choice_of(deciders, 0))]

    def play_out(self, *strategies: StrategyLike) -> int | None:
        """Let `strategies` play to the end, seated as in `match`, and return the `winner`.

        That is `apply(choice_of(...))` in a loop, but far faster for the built-in strategies.
        """
        game, (lineup, seating) = self._game, _lineup_of(self._seated(strategies))
        with lineup.playing() as deciders:
            is_finished = _play_to_end(game.address, deciders, seating)
            self._set_position(game)
            if not is_finished:
                raise DecisionFailed(game.table)
        return game.winner

    def rollouts(
        self, *strategies: StrategyLike, rounds: int = 1000, seed: float = 1
    ) -> dict[Option, float]:
        """Return the mover's share of wins after each option, judged by what the mover sees.

        In each of the `rounds`, the unseen cards are dealt anew as by `from_view`, and every option
        is played out on those same cards. This game is left as it is.

        Parameters
        ----------
        strategies
            They make all the later moves, seated as in `play_out`.
        rounds
            How many times each option is played out. An unfinished game is shared by all sides.
        seed
            Any number. The same seed gives the same shares.

        Examples
        --------
        >>> start = {"hands": ["r skip, r7", ""], "hand_sizes": [2, 1], "top": "r5"}
        >>> unolab.Game(start=start).rollouts("gaur-2p")["red skip"]
        1.0
        """
        self._require_a_decision()
        rounds = checked_int("rounds", convert(rounds, int), 1, MAX_ROLLOUTS)
        # In a game from a view, the mover has seat 0.
        known, seated = ManualGame(outline_table(self.view())), self._seated(strategies)
        lineup, seating = _lineup_of(seated[self.mover :] + seated[: self.mover])
        moves = np.array([(option, Color.NONE.value, False) for option in known.options])
        bits, wins = bits_of(seed), np.zeros(len(moves))
        with lineup.playing() as deciders:
            for first in range(0, rounds, ROLLOUTS_AT_ONCE):
                deals = range(first, min(first + ROLLOUTS_AT_ONCE, rounds))
                wins += roll_out(known, deciders, seating, moves, bits, deals).sum(axis=0)
        return dict(zip(self._offered, (wins / rounds).tolist(), strict=True))

    def copy(self) -> Self:
        """Return a game that goes on apart from this one, with the same luck."""
        return self._of(self._game.copy())

    def __repr__(self) -> str:
        return f"<Game: {self._state()}>"

    def _state(self) -> str:
        """Describe the position or the ending in one line."""
        if self.is_over:
            seats = " and ".join(f"seat {seat}" for seat in self.winners)
            ending = f"won by {seats}" if seats else "unfinished"
            return f"{ending} after {self.turns} turns"
        view = self.view()
        top = top_in_words(str(view.top), in_words(view.color))
        return f"turn {self.turns}, seat {self.mover} on {top}: {', '.join(self.options)}"

    # A table holds the address of its log, which neither `copy` nor `pickle` would follow.
    def __getstate__(self) -> tuple[Any, list[bytes]]:
        return self._game.table.copy(), logs_of(self._game.table)

    def __setstate__(self, state: tuple[Any, list[bytes]]) -> None:
        self._set_position(ManualGame(with_logs(*state)))

    @classmethod
    def _of(cls, inner: ManualGame) -> Self:
        """Wrap a table that has been dealt already."""
        game = cls.__new__(cls)
        game._set_position(inner)
        return game

    def _set_position(self, inner: ManualGame) -> None:
        """Go on from the position of this table. Its options are named once for each move."""
        self._game, self._offered = inner, options_by_name(inner)

    def _seated(self, strategies: tuple[StrategyLike, ...]) -> tuple[StrategyLike, ...]:
        """Return the strategy of each seat."""
        rules = self._game.fields.rules
        require_range("the number of strategies", len(strategies), 1, rules.players)
        return tuple(fill_seats(strategies, rules.players, rules.teams))

    def _seat(self, seat: int) -> int:
        return checked_int("seat", seat, 0, self._game.players - 1)

    def _require_a_decision(self) -> None:
        if self.is_over:
            raise InputError("the game is over, so there is nothing to decide")


@shows(Game)
def _game(game: Game) -> Shown:
    """Describe a game for a notebook, with every hand."""
    hands = map(game.hand, range(game._game.players))
    rows = [(str(seat), f"{len(hand):,}", in_words(hand)) for seat, hand in enumerate(hands)]
    return Shown(f"{game._state().capitalize()}.", [table(("seat", "cards", "hand"), rows)])


@lru_cache(maxsize=16)
def _dealt(**keys: Any) -> ManualGame:
    """Check the arguments of `Game`, and deal a table that keeps only the public log.

    With room for a second log, a table would be large enough for NumPy to ask for huge pages of
    memory, and each copy would then take 2 MB.
    """
    config = GameConfig.from_document(Document.of(keys), None)
    table = new_tables(config.rules, config.players, config.seed, logs=1)[0]
    return ManualGame(table).redeal(config.seed, config.deal)


def _lineup_of(strategies: tuple[StrategyLike, ...]) -> tuple[Lineup, Ints]:
    """Return these strategies ready to play, and the number of each in the lineup.

    A search calls `play_out` thousands of times, so lineups are cached. The key includes all that
    could change what a name means: the latest registration, and the time of each trained file.
    """
    files = [expanded(s) for s in strategies if isinstance(s, str) and trained.is_named(s)]
    written = tuple((path.resolve(), path.stat().st_mtime_ns) for path in files if path.is_file())
    try:
        return _cached_lineup(cast(Hashable, strategies), tuple(map(id, ENTRIES[-1:])), written)
    except TypeError:  # A parameter cannot be hashed.
        return _cached_lineup.__wrapped__(strategies)


@lru_cache(maxsize=64)
def _cached_lineup(strategies: tuple[StrategyLike, ...], *_: Hashable) -> tuple[Lineup, Ints]:
    """Make a lineup in which users' classes are interpreted. Further arguments extend the key.

    A user's compiled class is trusted only once a run has compared it with plain Python, and a
    `Game` makes no such comparison.
    """
    catalog = Catalog()
    names = list(map(catalog.name, strategies))
    users = [name for name, each in rows_of(catalog.named) if not is_built_in(type(each))]
    lineup = Lineup(catalog.named, users)
    return lineup, np.array(list(map(lineup.names.index, names)))
