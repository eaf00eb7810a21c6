"""A game that Python moves by hand, for replays, people, agents and tests.

Options are plain numbers here (see `decisions.py`). The public `Game` wraps this class, and puts
them into words.
"""

from typing import Self

from unolab.engine import game
from unolab.engine.compiled.jit import Kernel, inline
from unolab.engine.compiled.native import record_at
from unolab.engine.decisions import Decision, each_option
from unolab.engine.drivers.deciders import FAILED, Deciders, DecisionFailed, preference
from unolab.engine.events import Event
from unolab.engine.observation.history import event_of
from unolab.engine.observation.snapshot import (
    by_address,
    copy_of,
    fields_of,
    logged,
    snapshot_at,
)
from unolab.engine.observation.view import Cards, TableView, View
from unolab.engine.rules import Rules
from unolab.engine.state import LOGGING_TABLE, LOGS, NOBODY, PUBLIC, Table, new_tables

_start, _break_tie = by_address(game.start), by_address(game.break_tie)
_preference = by_address(inline(lambda table, deciders, row: preference(deciders, row, table)))
# This is `by_address(game.step)` with its arguments spelled out, as `on_integers` needs them.
step_at = Kernel(lambda address, choice: game.step(record_at(address, LOGGING_TABLE), choice))


class ManualGame:
    """One table, which keeps both logs. It stops at every move, forced ones too.

    `fields` and `address` are the same table in the two forms that are quick to use from Python
    (see `observation/snapshot.py`).
    """

    def __init__(self, table: Table) -> None:
        self.table, self.fields = table, fields_of(table)
        self.address = self.fields.address

    @classmethod
    def dealt(cls, rules: Rules, players: int, seed: int = 0, deal: int = 0) -> Self:
        """Return the game that a match plays for this seed and deal, before its first move."""
        return cls(new_tables(rules, players, seed, logs=LOGS)[0]).redeal(seed, deal)

    def redeal(self, seed: int, deal: int) -> Self:
        """Start the game of another seed and deal on this table, and return it."""
        self.fields.seed = seed
        _start(self.address, deal)
        return self

    def copy(self) -> Self:
        """Return an independent copy of this game, which has the same luck."""
        return type(self)(copy_of(self.table))

    def step(self, choice: int) -> None:
        """Make one move."""
        if not self.fields.options >> int(choice) & 1:
            raise ValueError(f"{choice} is not among the options {self.options}")
        step_at.on_integers(self.address, choice)

    def break_tie(self, tied: int) -> int:
        """Return the option that a match would pick from a mask of equally good ones."""
        return int(_break_tie(self.address, tied))

    def choice_of(self, deciders: Deciders, strategy: int) -> int:
        """Return the option that one of these strategies would take here in a match."""
        best = self.option_mask
        if len(self.options) > 1:
            best = _preference(self.address, deciders, strategy)
        if best == FAILED:
            raise DecisionFailed(self.table)
        return self.break_tie(best)

    def view(self, seat: int | None = None) -> View:
        """Return the mover's view, or that of another seat, which shows no decision."""
        table = snapshot_at(self.address)
        if seat is not None and seat != table.mover:
            table.mover, table.decision, table.options = seat, Decision.OVER, 0
        return TableView(table)

    def hand(self, seat: int) -> Cards:
        """Return the cards that a seat holds."""
        return Cards(self.fields.hands[seat].cards)

    def events(self, log: int = PUBLIC, first: int = 0) -> list[Event]:
        """Return the whole game's events from `first` on, with seats as the table numbers them.

        In the log DRAWN, an event's `card` is the one that was taken.
        """
        entries = logged(self.table, log, first)
        return [event_of(entry, entry.seat, entry.other) for entry in entries]

    @property
    def decision(self) -> Decision:
        """The kind of question that the mover is asked."""
        return Decision(self.fields.decision)

    @property
    def option_mask(self) -> int:
        """The mover's options, as a bitmask."""
        return int(self.fields.options)

    @property
    def options(self) -> list[int]:
        """The mover's options, lowest first."""
        return list(each_option(self.option_mask))

    @property
    def players(self) -> int:
        """The number of seats."""
        return int(self.fields.rules.players)

    @property
    def mover(self) -> int:
        """The seat that must decide."""
        return int(self.fields.mover)

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return not self.fields.options

    @property
    def winner(self) -> int | None:
        """The seat that went out. It is None while the game goes on, and if it ends unfinished."""
        return None if self.fields.winner == NOBODY else int(self.fields.winner)

    @property
    def turns(self) -> int:
        """The turns so far, over all rounds of the game."""
        return int(self.fields.earlier_turns + self.fields.turn)
