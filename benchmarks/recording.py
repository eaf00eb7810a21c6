"""A match as data: the speed of `record`, the memory of its files, and the manual's search."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from throughput import stick
from timing import Row, at_once, command

import unolab

PAGE = Path(__file__).parents[1] / "docs/how-to/study-moves-and-positions.md"


def events(rounds: int = 500_000) -> int:
    return len(unolab.record("gaur-2p", "random", rounds=rounds, jobs=1).events)


def lookahead(rounds: int = 1000) -> unolab.Interval:
    [source] = re.findall(r'title="lookahead.py"\n(.*?)```', PAGE.read_text(), re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "lookahead.py")).write_text(source)
        return unolab.match("lookahead", "random", rounds=rounds, plugins=file).win_rates[0]


def measure() -> Iterator[Row]:
    events(2)  # compiles
    speed, ratio = at_once(events, stick, runs=3)
    yield (
        "record, on one core",
        f"{speed:,.0f} events/s, {ratio:.1f} a yardstick round",
        "at least 3",
    )
    yield "the manual's search on Game against random", f"{lookahead():.1%}", "above 50%"

    line = "match gaur-2p random --events events.parquet --overwrite --rounds"
    with tempfile.TemporaryDirectory() as folder:
        small, large = (command(f"{line} {rounds}", folder) for rounds in (10**6, 10**7))
        csv = command("match gaur-2p random --events events.csv --rounds 200000 -j 1", folder)
    yield "events to CSV: 200,000 rounds on one core", f"{csv.wall:.1f} s", ""
    memory = f"{small.megabytes:.0f} MB and {large.megabytes:.0f} MB; {large.wall:.0f} s"
    yield "events to Parquet: 1 and 10 million rounds", memory, "the same memory"
