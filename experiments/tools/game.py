"""The public `Game`: one table, moved by hand, in words."""

from collections.abc import Hashable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from pydantic import Field, model_validator

from unolab.engine.cards import CARDS, FACES, Card, Color
from unolab.engine.compiled.arrays import Ints
from unolab.engine.decisions import Decision, offers_cards
from unolab.engine.drivers.deciders import FAILED, DecisionFailed, preference
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_to_end
from unolab.engine.errors import InputError, brief, require_range
from unolab.engine.observation.sampling import guess_table
from unolab.engine.observation.snapshot import logs_of, with_logs
from unolab.engine.observation.view import Cards, View
from unolab.engine.rules import Rules
from unolab.experiments.framework.config.document import Document
from unolab.experiments.framework.config.model import Players, RulesLike
from unolab.experiments.framework.config.start import TableConfig
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.match.config import fill_seats
from unolab.experiments.tools.replay.moves import option_meant, option_name, winners_of
from unolab.experiments.tools.replay.run import MAX_DEAL
from unolab.experiments.tools.wording import in_words
from unolab.strategies.framework.catalog import trained
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.catalog.registry import ENTRIES
from unolab.strategies.framework.introspection import is_built_in
from unolab.strategies.framework.lineup import Lineup


class Option(str):
    """A move, in words: `red 5`, `draw`, `blue`, `seat 2`. `card` and `color` may be None."""

    card: Card | None = None  # to play
    color: Color | None = None  # to name


class GameConfig(TableConfig):
    experiment: str = "game"
    players: Players = 2
    deal: int = Field(0, ge=0, le=MAX_DEAL)

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        self._set_table(self.players)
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

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = "paper",
        seed: int = 1,
        deal: int = 0,
        start: Mapping[str, Any] | None = None,
    ) -> None:
        keys = {"players": players, "rules": rules, "seed": seed, "deal": deal, "start": start}
        document = Document.of(keys)
        try:
            config = GameConfig.parse(document.data, None)
        except InputError as error:
            raise document.locate(error) from None
        self._game = ManualGame.dealt(config.rules, config.players, config.seed, config.deal)

    @classmethod
    def from_view(cls, view: View, seed: float) -> Self:
        """A game that fits a `view`, with the unseen cards dealt at random. The viewer is seat 0.

        `seed` is any number, and decides those cards and all later luck. A strategy takes it from
        `view.random`: `view.random + n` gives its nth sample.
        """
        return cls._of(ManualGame(guess_table(view, seed)))

    @property
    def mover(self) -> int:
        """The seat that must decide."""
        return self._game.mover

    @property
    def options(self) -> list[Option]:
        """The mover's; none once the game is over."""
        view = self._game.view()
        return [self._option(view, number) for number in self._game.options]

    @property
    def is_over(self) -> bool:
        return self._game.is_over

    @property
    def winner(self) -> int | None:
        """The seat that went out. None while the game goes on, and if it ends unfinished."""
        return self._game.winner

    @property
    def winners(self) -> list[int]:
        """The `winner`, if there is one, and under `teams` its partner."""
        return winners_of(self._game)

    @property
    def turns(self) -> int:
        """So far, the current one included."""
        return self._game.turns

    def view(self, seat: int | None = None) -> View:
        """What the mover sees; or another `seat`, which has nothing to decide."""
        return self._game.view(None if seat is None else self._seat(seat))

    def hand(self, seat: int) -> Cards:
        """The cards of any `seat`."""
        return self._game.hand(self._seat(seat))

    def apply(self, option: str | Card | Color) -> None:
        """Make one move. `option` is one of `options`, a card or a color, or is typed."""
        self._require_a_decision()
        view = self._game.view()
        offered = {option_name(self._game, view, n): n for n in self._game.options}
        if (name := option_meant(option, offered)) is None:
            shown = option if isinstance(option, Card) and option in CARDS else brief(option)
            raise InputError(f"{shown} is not an option. Choose from {', '.join(offered)}")
        self._game.step(offered[name])

    def choice_of(self, strategy: StrategyLike) -> Option:
        """The option that a `strategy` would take here in a match."""
        self._require_a_decision()
        game, (lineup, _) = self._game, _lineup_of((strategy,))
        best = game.option_mask
        with lineup.playing() as deciders:
            if best & best - 1 and (best := preference(deciders, 0, game.table)) == FAILED:
                raise DecisionFailed(Rules(), game.table, [[0]] * game.players)
        return self._option(game.view(), game.break_tie(best))

    def play_out(self, *strategies: StrategyLike) -> int | None:
        """Let `strategies` play to the end, seated as in `match`, and return the `winner`.

        That is `apply(choice_of(...))` in a loop, but far faster for the built-in strategies.
        """
        game = self._game
        require_range("the number of strategies", len(strategies), 1, game.players)
        seated = fill_seats(strategies, game.players, bool(game.table["rules"]["teams"]))
        lineup, seating = _lineup_of(tuple(seated))
        with lineup.playing() as deciders:
            if not play_to_end(game.table, deciders, seating):
                raise DecisionFailed(Rules(), game.table, seating[:, None].tolist())
        return game.winner

    def copy(self) -> Self:
        """A game that goes on apart from this one, with the same luck."""
        return self._of(self._game.copy())

    def __repr__(self) -> str:
        return f"<Game: {self._state()}>"

    def _state(self) -> str:
        if self.is_over:
            seats = " and ".join(f"seat {seat}" for seat in self.winners)
            ending = f"won by {seats}" if seats else "unfinished"
            return f"{ending} after {self.turns} turns"
        view = self.view()
        is_named = view.top.is_wild and view.color != Color.NONE
        top = f"{view.top}" + f" ({view.color.name.lower()})" * is_named
        return f"turn {self.turns}, seat {self.mover} on {top}: {', '.join(self.options)}"

    # A table holds the address of its log, which neither `copy` nor `pickle` would follow.
    def __getstate__(self) -> tuple[Any, list[bytes]]:
        return self._game.table.copy(), logs_of(self._game.table)

    def __setstate__(self, state: tuple[Any, list[bytes]]) -> None:
        self._game = ManualGame(with_logs(*state))

    @classmethod
    def _of(cls, inner: ManualGame) -> Self:
        game = cls.__new__(cls)
        game._game = inner
        return game

    def _option(self, view: View, number: int) -> Option:
        option = Option(option_name(self._game, view, number))
        if offers_cards(view.decision) and number < FACES:
            option.card = CARDS[number]
        elif view.decision == Decision.COLOR:
            option.color = Color(number)
        return option

    def _seat(self, seat: int) -> int:
        if seat not in range(self._game.players):
            raise InputError(f"the seats are 0 to {self._game.players - 1}, not {brief(seat)}")
        return int(seat)

    def _require_a_decision(self) -> None:
        if self.is_over:
            raise InputError("the game is over, so there is nothing to decide")


@shows(Game)
def _game(game: Game) -> Shown:
    def held(seat: int) -> tuple[str, str, str]:
        return str(seat), f"{len(game.hand(seat)):,}", in_words(game.hand(seat))

    hands = table(("seat", "cards", "hand"), list(map(held, range(game._game.players))))
    return Shown(f"{game._state().capitalize()}.", [hands])


def _lineup_of(strategies: tuple[StrategyLike, ...]) -> tuple[Lineup, Ints]:
    """Remembered until a name may mean something else: after a `register`, or a new file."""
    files = [Path(s).expanduser() for s in strategies if isinstance(s, str) and trained.is_named(s)]
    written = tuple((path.resolve(), path.stat().st_mtime_ns) for path in files if path.is_file())
    try:
        return _remembered(cast(Hashable, strategies), tuple(map(id, ENTRIES[-1:])), written)
    except TypeError:  # a parameter cannot be hashed
        return _ready(strategies)


@lru_cache(maxsize=64)
def _remembered(strategies: tuple[StrategyLike, ...], *_: Hashable) -> tuple[Lineup, Ints]:
    return _ready(strategies)


def _ready(strategies: tuple[StrategyLike, ...]) -> tuple[Lineup, Ints]:
    """With their numbers. Users' classes run as Python: only a run checks their compiled form."""
    catalog = Catalog()
    names = list(map(catalog.name, strategies))
    users = [name for name in names if not is_built_in(type(catalog[name]))]
    lineup = Lineup(catalog.named, users)
    return lineup, np.array(list(map(lineup.names.index, names)))
