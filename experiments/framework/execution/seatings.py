"""Playing deals with strategies that are seated by name."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.strategies.framework.lineup import Lineup


def play_seatings(
    lineup: Lineup, seatings: Iterable[Sequence[str]], rules: Rules, seed: int, deals: range
) -> NDArray[Any]:
    """Each deal, once for each seating: a name of the lineup for every seat.

    Outcomes are indexed [deal, seating]. Their fields are `winner` (the seat that went out, or
    -1 if the round reached `max_turns`), `turns`, `rounds` and `points_left` (of the losers).
    Under `teams`, the winner's partner has won too: see `Rules.sides`.
    """
    numbered = [list(map(lineup.names.index, names)) for names in seatings]
    with lineup.playing() as deciders:
        return play_tables(rules, seed, deals, deciders, numbered)
