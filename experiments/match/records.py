"""A match's rounds as frames in memory, which is what `unolab.record` returns."""

import contextlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import psutil

from unolab.engine.errors import InputError
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import PathLike, Plan
from unolab.experiments.framework.report.parts import Shown, shows, table
from unolab.experiments.framework.resuming import Attachments
from unolab.experiments.framework.running import execute
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.files import PLAYED_ONCE, require_history
from unolab.experiments.match.result import MatchResult

if TYPE_CHECKING:
    import pandas as pd

TELLING_DEALS = 30  # So many deals are enough to tell the size of the rest.
# A column gets room for this multiple of the rows to expect, but grows by at most that factor.
SPARE, MOST_GROWTH = 1.25, 64
# Linux states a container's limit on memory in one of these files.
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Records(NamedTuple):
    """A match as three frames, which join on `deal` and `rotation`.

    Attributes
    ----------
    rounds
        A row for each round, with its seats and its winner.
    events
        A row for each `Event`, in order.
    cards
        A row for each card that enters a hand, in order.
    """

    rounds: "pd.DataFrame"
    events: "pd.DataFrame"
    cards: "pd.DataFrame"


@shows(Records)
def _show_records(records: Records) -> Shown:
    frames = records._asdict()
    sections = [
        table(list(frame), frame.head().to_numpy(str).tolist(), f"The first rows of {name}")
        for name, frame in frames.items()
    ]
    sizes = ", ".join(f"{len(frame):,} in {name}" for name, frame in frames.items())
    return Shown(f"Three frames, which join on deal and rotation. Their rows: {sizes}.", sections)


def record_match(
    plan: Plan[MatchConfig],
    workers: Workers,
    out: PathLike | None,
    overwrite: bool,
    progress: Progress | None,
    files: Attachments,
) -> Records:
    """Return a match's frames, and write its result folder and its files if it has any."""
    config = plan.config
    require_history(config)
    runner = Runner(plan.catalog, workers, progress=progress, interpret=config.interpret)
    match = partial(execute, plan, workers, out, overwrite, progress, files)
    needs_match = config.until_decided or out or files.paths
    if needs_match and files.before_play:
        raise InputError(f"{PLAYED_ONCE}: record it without until_decided, a folder or files")
    if config.until_decided:  # Only the match can tell how many deals it takes.
        return _collect(config, cast(MatchResult, match()).rounds // len(config.rotations), runner)
    records = _collect(config, config.deals, runner)  # It comes first, since it may be refused.
    if needs_match:
        match()
    return records


def _collect(config: MatchConfig, deals: int, runner: Runner) -> Records:
    """Return the frames of a match's first deals, unless they would not fit in memory."""
    from unolab.experiments.match.frames import as_frame, play_in_order

    tables: dict[str, dict[str, Any]] = {name: {} for name in Records._fields}
    size, limit = 0, _memory() / 3
    with runner.workers:
        for chunk, pieces, _ in play_in_order(config, runner, dict.fromkeys(tables), 0, deals):
            growth = min(SPARE * deals / chunk.stop, MOST_GROWTH)
            for name, columns in tables.items():
                for key, values in pieces[name].items():
                    columns[key] = _extended(columns.get(key, np.empty(0)[:]), values, growth)
                    size += values.nbytes
            expected = size * deals / chunk.stop
            if (expected if chunk.stop >= TELLING_DEALS else size) > limit:
                raise InputError(
                    f"these rounds would take about {expected / 1e9:,.1f} GB, and the limit is a "
                    f"third of the memory, {limit / 1e9:,.1f} GB. Stream them to files instead: "
                    "unolab match ... --events FILE --cards FILE"
                )
    return Records._make(as_frame(config, columns) for columns in tables.values())


def _extended(column: Any, values: Any, growth: float) -> Any:
    """Append values to a column that is the beginning of a longer array, its `base`.

    If that is full, the column moves to one of `growth` times its length. Most of the time of a
    record goes into touching new memory, and joining pieces at the end would touch twice as much.
    """
    room, start, stop = column.base, len(column), len(column) + len(values)
    if len(room) <= stop:
        room = np.empty(int(growth * stop), values.dtype)
        room[:start] = column
    room[start:stop] = values
    return room[:stop]


def _memory() -> int:
    """Return the machine's memory in bytes or, if that is less, the container's."""
    memory: int = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            memory = min(memory, int(Path(path).read_text()))
    return memory
