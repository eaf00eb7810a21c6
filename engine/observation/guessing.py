"""A whole game that fits a view: a sample of the hidden cards, with the scores and the history."""

import contextlib
import math
import struct
from numbers import Integral, Real
from typing import Any

import numpy as np

from unolab.engine.cards import FACES
from unolab.engine.decisions import Decision
from unolab.engine.errors import InputError, brief, require_range
from unolab.engine.events import Action
from unolab.engine.observation.sampling import outline, sample_hidden_cards
from unolab.engine.observation.snapshot import with_logs
from unolab.engine.observation.view import View
from unolab.engine.randomness import round_key
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.state import EVENT, LOGGING_TABLE, NOBODY, PUBLIC, Table, log_room

NO_LEANINGS = np.ones((MAX_PLAYERS, FACES))

_latest: list[Any] = [(None, None)]  # a view and what it shows: a search asks again and again


def guess_table(view: View, seed: float) -> Table:
    """The viewer sits in seat 0. `seed` decides the hidden cards, and all later luck."""
    asked, known = _latest[0]
    if asked is not view or known is None:
        known = known_table(view)
        _latest[0] = view, known
    outlined, history = known
    table, bits = with_logs(outlined, [history]), _bits_of(seed)
    sample_hidden_cards(table, outlined, round_key(bits, 0, 0), NO_LEANINGS)
    table["seed"], table["deal"] = bits, 1  # for later rounds
    return table


def known_table(view: View) -> tuple[Table, bytes]:
    """The outline of a view as a table that can log, and the events so far, for `with_logs`."""
    _require_possible(view)
    table = outline(view).view(LOGGING_TABLE)[0]
    seats = [steps * view.direction % view.players for steps in range(view.players)]
    table["rules"]["target_score"] = view.rules.target_score
    table["scores"][seats] = [seat.score for seat in view.seats]
    entries = np.zeros(0, EVENT)
    with contextlib.suppress(InputError):  # no history is kept here
        entries = _entries(view, [*seats, NOBODY])
        held = sum(seat.hand_size for seat in view.seats)
        table["logged"][PUBLIC] = len(entries)
        table["logs"]["room"][PUBLIC] = len(entries) + log_room(table["rules"], held)
    for dealer in entries["seat"][entries["action"] == Action.OPEN]:
        table["round"] = (dealer + 1) % view.players  # so that the deal moves on from there
    return table, entries.tobytes()


def _entries(view: View, seats: list[int]) -> Any:
    rows = [
        event._asdict()
        | {"round": 0, "seat": seats[event.seat], "other": seats[event.other]}
        | {"card": event.card.face}
        for event in view.history
    ]
    return np.array([tuple(map(row.get, EVENT.names or ())) for row in rows], EVENT)


def _require_possible(view: object) -> None:
    """A view can be made by hand, and kernels check nothing."""
    if not isinstance(view, View):
        raise InputError(f"expected a view, not {brief(view)}")
    if view.decision == Decision.OVER:
        raise InputError("this view has no decision: its game is over, or another seat is to move")
    require_range("the number of seats", len(view.seats), 2, MAX_PLAYERS)
    sizes = [seat.hand_size for seat in view.seats]
    if min(sizes) < 1 or sizes[0] != len(view.hand) or view.players != len(sizes):
        raise InputError(f"the hand sizes {sizes} do not fit this view's hand and players")
    if not view.rules.infinite_deck:
        for card in {*view.hand.distinct, *view.discards.distinct}:
            if view.hand.count(card) + view.discards.count(card) > view.deck.count(card):
                raise InputError(f"this view shows more copies of {card} than its deck has")
        if sum(sizes) + len(view.discards) > len(view.deck):
            raise InputError("this view's hands and discards hold more cards than its deck")


def _bits_of(seed: object) -> int:
    if isinstance(seed, Real) and (isinstance(seed, Integral) or math.isfinite(seed)):
        whole = int(math.floor(seed))
        packed = struct.pack("Q", whole % 2**64) if seed == whole else struct.pack("d", seed)
        return int(struct.unpack("q", packed)[0])
    raise InputError(f"seed must be a number, such as view.random, not {brief(seed)}")
