"""A CSV row for every round of a match.

The rounds are played again, in order, and streamed to the file: keyed randomness makes them the
same rounds, and memory does not grow with their number.
"""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from unolab.engine.errors import InputError
from unolab.engine.state import NOBODY
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.text import spreadsheet_safe
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.table import Rounds, count, play_rounds

CHUNK = 2000


def check_target(path: Path, out: Path | None, overwrite: bool) -> None:
    """Refuse, before any play, a file that cannot be written or is not ours to replace."""
    if path.is_dir() or not (path.parent.is_dir() or path.parent == out):
        raise InputError(f"cannot write {path}: it must be a file in a folder that exists")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already: use --overwrite to replace it")


def write_records(path: Path, config: MatchConfig, deals: int, runner: Runner) -> None:
    lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
    runner.prepare(partial(count, config, lineup), deals)
    job = partial(play_rounds, config, lineup)
    chunks = (range(first, min(first + CHUNK, deals)) for first in range(0, deals, CHUNK))
    seats = [f"seat_{seat}" for seat in range(len(config.seating))]
    partial_file = path.with_name(f".{path.name}.partial")
    try:
        with partial_file.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(
                ["deal", "rotation", *seats, "winner_seat", "winner", "turns", "points_left"]
            )
            for rounds in runner.map(job, chunks, job, deals):
                writer.writerows(_rows(rounds, config.rotations))
                runner.advance("Writing the records", rounds.deals.stop, deals)
        partial_file.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial_file.unlink(missing_ok=True)


def _rows(rounds: Rounds, rotations: list[list[str]]) -> Iterator[list[object]]:
    seatings = [list(map(spreadsheet_safe, names)) for names in rotations]
    for deal, outcomes in zip(rounds.deals, rounds.outcomes.tolist(), strict=True):
        for rotation, (winner, turns, _, points) in enumerate(outcomes):
            names = seatings[rotation]
            won = ("", "") if winner == NOBODY else (winner, names[winner])
            yield [deal, rotation, *names, *won, turns, points]
