"""How fast `learned` and `search` play, on one core."""

import time

from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.strategies.framework.lineup import Lineup
from unolab.strategies.learned import Learned
from unolab.strategies.search import Search


def rounds_per_second(lineup: Lineup, player: int, deals: int) -> float:
    """Against `learned`, from both seats."""
    seatings = [[player, 0], [0, player]]
    play_tables(Rules(), 1, range(1), lineup.deciders, seatings)
    started = time.process_time()
    play_tables(Rules(), 1, range(deals), lineup.deciders, seatings)
    return 2 * deals / (time.process_time() - started)


def measure() -> list[tuple[str, str, str]]:
    lineup = Lineup({"learned": Learned(), "search": Search()})
    return [
        ("learned against itself", f"{rounds_per_second(lineup, 0, 20_000):,.0f} rounds/s", ""),
        (
            "search against learned",
            f"{rounds_per_second(lineup, 1, 250):,.0f} rounds/s",
            "50 or more",
        ),
    ]
