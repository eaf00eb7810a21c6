"""How fast `learned`, `expert` and `search` play, on one core."""

from collections.abc import Iterator
from functools import partial

from throughput import against_stick
from timing import Row, side_by_side

import unolab
from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.learned import Learned
from unolab.strategies.search import Search


class OneAtATime(Learned):
    """A subclass is asked for each option apart."""


def play(lineup: Lineup, player: str, rival: str, deals: int) -> int:
    """From both seats."""
    seating = [lineup.names.index(player), lineup.names.index(rival)]
    play_tables(Rules(), 1, range(deals), lineup.deciders, [seating, seating[::-1]])
    return 2 * deals


def expert(rules: str, rounds: int) -> int:
    return unolab.match("expert", "gaur-2p", rules=rules, rounds=rounds, jobs=1).rounds


def measure() -> Iterator[Row]:
    catalog = Catalog()
    entrants = {"learned": Learned(), "apart": OneAtATime(), "search": Search()}
    lineup = Lineup(entrants | {"gaur": catalog[catalog.name("gaur-2p")]})
    itself = partial(play, lineup, "learned", "learned", 5000)

    rate, ratio = side_by_side(itself, partial(play, lineup, "apart", "apart", 5000))
    yield "learned against itself", f"{rate:,.0f} rounds/s", ""
    yield "learned / a subclass, asked for each option apart", f"{ratio:.2f} x", ""
    rate, _ = side_by_side(partial(play, lineup, "learned", "gaur", 5000), itself)
    yield "learned against gaur-2p", f"{rate:,.0f} rounds/s", ""
    rate, _ = side_by_side(partial(play, lineup, "search", "learned", 250), itself, pairs=1)
    yield "search against learned", f"{rate:,.0f} rounds/s", "50 or more"
    expert("paper", 2)  # compiles
    for rules, rounds in ("paper", 100_000), ("official", 10_000):
        work = partial(expert, rules, rounds)
        yield against_stick(f"expert against gaur-2p, {rules} rules", work)
