"""The cost of a turn as hands grow, and the solver's time for two players."""

import subprocess
import sys
import time

import unolab
from unolab.engine.drivers.single import play_tables
from unolab.engine.rules import Rules
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.lineup import Lineup

DEALS = 4000
PEAK_MEMORY = """
import resource, unolab
config = {{"experiment": "large-hands", "players": 2, "hand_sizes": [1000, {}], "rounds": 1}}
unolab.run(config, jobs=1)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def measure() -> list[tuple[str, str, str]]:
    small, _ = _play(7, rounds=200_000)
    turn, large_round = _play(10**6, rounds=10)
    _, huge_round = _play(10**7, rounds=2)
    memory = _peak_memory(10**7) / _peak_memory(10**4)
    return [
        ("a turn with 1 million cards / with 7", f"{turn / small:.2f} x", "at most 5 x"),
        ("a round with 10 million cards / 1 million", f"{huge_round / large_round:.1f} x", "10 x"),
        ("peak memory with 10 million cards / 10,000", f"{memory:.2f} x", "1 x"),
        *map(_solve, (3, 7)),
    ]


def _play(hand_size: int, rounds: int) -> tuple[float, float]:
    """CPU seconds for a turn and for a round, with two random players on the infinite deck."""
    catalog = Catalog()
    lineup = Lineup({"random": catalog[catalog.name("random")]})
    rules = Rules(hand_size=hand_size, infinite_deck=True)
    play_tables(rules, 1, range(0), lineup.deciders, [[0, 0]])
    started = time.process_time()
    turns = play_tables(rules, 1, range(rounds), lineup.deciders, [[0, 0]])["turns"].sum()
    seconds = time.process_time() - started
    return seconds / turns, seconds / rounds


def _peak_memory(hand_size: int) -> int:
    command = [sys.executable, "-c", PEAK_MEMORY.format(hand_size)]
    # Twice, since compiling would set the peak.
    return min(int(subprocess.check_output(command)) for _ in range(2))


def _solve(hand_size: int) -> tuple[str, str, str]:
    config = {"experiment": "shortest", "players": 2, "hand_sizes": hand_size}
    unolab.run(config, rounds=1)
    started = time.process_time()
    unsolved = unolab.run(config, rounds=DEALS, jobs=1).summary["unsolved"]
    seconds = time.process_time() - started
    what = f"`shortest` on {DEALS:,} two-player deals of {hand_size} cards"
    return what, f"{seconds:.1f} CPU s, {unsolved} unsolved", "under 60 s, 0 unsolved"
