"""How long a user waits for a whole command, by the clock.

With UNOLAB_BESIDE set to the `unolab` of another installation, its times follow in brackets.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from timing import OURS, Row, command

MATCH = "match gaur-2p random --rounds 100000"
SEARCH = "match search random --rounds 10"
PLUGIN = "match {0} random --plugin {0}.py --rounds {1}"
DICTS = """
import unolab

@unolab.register
class Dicts(unolab.Strategy):
    def score_card(self, view, card):
        colors, ranks = {}, {}
        for held in view.hand:
            colors[held.color] = colors.get(held.color, 0) + 1
            ranks[held.rank] = ranks.get(held.rank, 0) + 1
        points = {held: held.points * colors[held.color] for held in view.hand}
        return points[card] - ranks[card.rank]
"""


def waits(program: Sequence[str], folder: str) -> Iterator[tuple[str, float, str]]:
    def wall(line: str) -> float:
        return command(line, folder, program=program).wall

    def warm(line: str, runs: int = 5) -> float:
        wall(line)
        return median(wall(line) for _ in range(runs))

    def added(line: str, base: str) -> float:
        """In turns, since a machine's speed drifts by more than the difference."""
        return median(wall(line) - wall(base) for _ in range(7))

    def cold(line: str, processes: int = 1) -> float:
        with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(processes) as threads:
            start = (command, line, folder, {"UNOLAB_CACHE": cache}, program)
            runs = [threads.submit(*start) for _ in range(processes)]
            return max(run.result().wall for run in runs)

    yield "unolab --help", warm("--help"), "under 0.3 s"
    yield "a warm match of 100,000 rounds", (match := warm(MATCH)), "under 0.9 s"
    command("new hoarder", folder, program=program)
    plain = added(PLUGIN.format("hoarder", 100_000), MATCH)
    yield "what an unchanged plug-in adds to that", plain, "under 0.3 s"
    Path(folder, "dicts.py").write_text(DICTS)
    dicts = added(PLUGIN.format("dicts", 10), MATCH.replace("100000", "10"))
    yield "what one that builds dicts adds, before its play", dicts, "under 0.3 s"
    yield "what the first compilation adds to a match", cold(MATCH) - match, "under 12 s"
    yield "the same, for four that start at once", cold(MATCH, 4) - match, ""
    yield "a warm reproduce", (reproduce := warm("reproduce", 3)), "under 15 s"
    yield "what the first compilation adds to that", cold("reproduce") - reproduce, "under 12 s"
    yield "what it adds to a match of search", cold(SEARCH) - warm(SEARCH, 3), "under 25 s"


def measure() -> Iterator[Row]:
    other = os.environ.get("UNOLAB_BESIDE")
    with tempfile.TemporaryDirectory() as here, tempfile.TemporaryDirectory() as there:
        installations = [waits(OURS, here), *([waits([other], there)] if other else [])]
        for (what, seconds, target), *beside in zip(*installations, strict=True):
            yield what, f"{seconds:.2f} s" + "".join(f" ({s:.2f} s)" for _, s, _ in beside), target
