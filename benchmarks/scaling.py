"""Time and memory as jobs, rounds and strategies grow; and what checkpoints cost."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from timing import Row, command

import unolab
from unolab.experiments.framework.storage.store import Store


def playing_seconds(jobs: int) -> float:
    return unolab.run("paper", rounds=40_000, jobs=jobs).summary["simulation_seconds"]


def checkpoint_share(folder: str) -> float:
    spent, checkpoint = [], Store.checkpoint

    def timed(store: Store) -> None:
        started = time.perf_counter()
        checkpoint(store)
        spent.append(time.perf_counter() - started)

    with patch.object(Store, "checkpoint", timed):
        result = unolab.run("paper", rounds=240_000, out=Path(folder, "checkpoints"))
    return sum(spent) / result.summary["simulation_seconds"]


def measure() -> Iterator[Row]:
    playing_seconds(2)
    speedup = median(playing_seconds(1) / playing_seconds(2) for _ in range(3))
    yield "two jobs / one job", f"{speedup:.2f} x", "at least 1.7 x"

    with tempfile.TemporaryDirectory() as folder:
        runs = [command(f"run paper --rounds {n} --out {n}", folder) for n in (80_000, 800_000)]
        summaries = (Path(folder, f"{n}/summary.json").read_text() for n in (80_000, 800_000))
        short, long = (json.loads(summary)["simulation_seconds"] for summary in summaries)
        yield "ten times the rounds: time in play", f"{long / short:.1f} x", "10 x"
        memory = " and ".join(f"{run.megabytes:.0f} MB" for run in runs)
        yield "peak memory at 80,000 and 800,000 rounds a pair", memory, "equal, under 500 MB"
        yield "checkpoints / time in play", f"{checkpoint_share(folder):.2%}", "under 2%"

        grid = f"strategies: {{family: gaur, grid: {{attack_at: {list(range(20))}}}}}"
        Path(folder, "many.yaml").write_text(grid)
        many = command("run many.yaml --rounds 10000", folder)
        measured = f"{many.megabytes:.0f} MB, {many.wall:.0f} s"
        yield "480 strategies at 10,000 rounds a pair, with report", measured, "under 2,000 MB"

        values = f"attack_at: {list(range(20))}, steer: [-2, -1, 0, 1, 2], hold_wilds: [no, yes]"
        grid = f"strategies: [{{name: heuristic, grid: {{{values}, actions: [-2, -1, 0, 1, 2]}}}}]"
        Path(folder, "most.yaml").write_text(grid)
        most = command("run most.yaml --rounds 10000", folder)
        measured = f"{most.megabytes:.0f} MB, {most.wall:.0f} s"
        yield "1,000 strategies, likewise", measured, "under 2,000 MB"
