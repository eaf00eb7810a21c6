"""What playing until settled costs, and how often its certificate is false."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from throughput import stick
from timing import Row, on_one_core, rate

import unolab
from unolab.experiments.framework.execution.runner import Runner

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.games import GAMES, TOLERANCE, settled

CERTIFICATES = 1000


def in_play(config: str, **options: Any) -> tuple[float, Any]:
    """The CPU seconds in which tallies are played, and the result."""
    seconds, tally = [], Runner.tally

    def timed(*arguments: Any) -> Any:
        started, counts = time.process_time(), tally(*arguments)
        seconds.append(time.process_time() - started)
        return counts

    Runner.tally = timed  # type: ignore[method-assign]
    try:
        result = unolab.run(config, jobs=1, **options)
    finally:
        Runner.tally = tally  # type: ignore[method-assign]
    return sum(seconds), result


def measure() -> Iterator[Row]:
    in_play("paper-settled", rounds=2000), stick()  # compiles
    with on_one_core():
        paper = in_play("paper")[0]
        two = [in_play("paper-settled", seed=seed) for seed in range(1, 11)]
        four = [in_play("four-player-settled", seed=seed) for seed in range(1, 4)]
        yardstick = 10**7 / rate(lambda: stick(2 * 10**6))
        seconds, sweep = in_play("house-rules-settled")
    right = sum(list(run.equilibrium) == ["hold-first-best-attack-drift"] for _, run in two)
    yield "the 48 until settled / `paper`", _ratios(two, paper, right), "at most 0.05"
    right = sum(run.stable_fields == ["hold-neutral-best-attack-steer"] for _, run in four)
    yield "four players / 10 million of the yardstick", _ratios(four, yardstick, right), "at most 1"
    rows = f"{sweep.table['settled'].sum()} of {len(sweep.table)} settled"
    yield "`house-rules-settled`", f"{seconds:.0f} CPU s, {rows}", "eight in under 60 s"

    seeds = range(CERTIFICATES // len(GAMES))
    outcomes = [settled(game, seed) for game in GAMES.values() for seed in seeds]
    false = sum(each.is_false for each in outcomes)
    beyond = sum(each.bound <= TOLERANCE < each.regret for each in outcomes)
    found = f"{false} false, {beyond} beyond the tolerance"
    yield f"{len(outcomes):,} certificates of simulated games", found, "at most 5% false"


def _ratios(runs: list[tuple[float, Any]], baseline: float, right: int) -> str:
    ratios = [seconds / baseline for seconds, _ in runs]
    spread = f"{median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"
    return f"{spread}, seed 1: {ratios[0]:.3f}; right in {right} of {len(runs)}"
