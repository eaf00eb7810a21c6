"""A match as data, in memory or in files.

The rounds are played again, in order: keyed randomness makes them the same rounds. A few chunks
are under way at a time, so writing them takes no more memory for more rounds.
"""

import contextlib
import os
import time
from collections.abc import Callable, Generator, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from unolab.engine.errors import InputError
from unolab.experiments.framework.execution.runner import Runner
from unolab.experiments.framework.execution.workers import CHUNK_SECONDS
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.display import Shown, shows, table
from unolab.experiments.framework.storage.store import CHECKPOINT_SECONDS
from unolab.experiments.match.config import NARROW_DEALS, MatchConfig
from unolab.experiments.match.drafts import Draft, Journal, Mark
from unolab.experiments.match.table import count
from unolab.experiments.match.writers import write_files, writer_for
from unolab.strategies.framework.lineup import Lineup

if TYPE_CHECKING:
    import pandas as pd

Encoders = Mapping[str, Callable[[Any], Any] | None]  # for each frame that is wanted

CHUNK_ROWS, CHUNKS_PER_WORKER = 100_000, 4
TELLING_DEALS = 30  # enough to tell the size of the rest
USUAL_MEMORY = 8e9  # where the system does not say
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Records(NamedTuple):
    """A match as three frames, which join on `deal` and `rotation`."""

    rounds: "pd.DataFrame"
    events: "pd.DataFrame"
    cards: "pd.DataFrame"


@shows(Records)
def _records(records: Records) -> Shown:
    frames, sections = records._asdict(), []
    for name, frame in frames.items():
        first = [list(map(str, row)) for row in frame.head().itertuples(index=False)]
        sections.append(table(list(frame.columns), first, f"The first rows of {name}"))
    sizes = ", ".join(f"{len(frame):,} in {name}" for name, frame in frames.items())
    return Shown(f"Three frames, which join on deal and rotation. Their rows: {sizes}.", sections)


class Chunk(NamedTuple):
    deals: range
    pieces: dict[str, Any]
    rows: int
    seconds: float


def collect_records(config: MatchConfig, deals: int, runner: Runner) -> Records:
    import pandas as pd

    pieces: dict[str, list[pd.DataFrame]] = {name: [] for name in Records._fields}
    size, limit = 0, _memory() / 3  # joining the pieces takes as much again
    with contextlib.closing(
        _in_order(config, range(deals), runner, dict.fromkeys(pieces))
    ) as chunks:
        for chunk in chunks:
            for name, frame in chunk.pieces.items():
                pieces[name].append(frame)
                size += len(frame) * _row_bytes(frame)
            expected = size * deals / chunk.deals.stop
            if (expected if chunk.deals.stop >= TELLING_DEALS else size) > limit:
                raise InputError(
                    f"these rounds would take about {expected / 1e9:,.1f} GB, and the limit is a "
                    f"third of the memory, {limit / 1e9:,.1f} GB. Stream them to files instead: "
                    "unolab match ... --events FILE --cards FILE"
                )
    return Records(*(pd.concat(pieces.pop(name), ignore_index=True) for name in Records._fields))


def write_records(
    paths: Mapping[str, Path], config: MatchConfig, deals: int, runner: Runner
) -> None:
    """`paths` are by the name of the frame."""
    encoders = {name: writer_for(path).encode for name, path in paths.items()}
    with contextlib.closing(_in_order(config, range(deals), runner, encoders)) as chunks:
        write_files(paths, (chunk.pieces for chunk in chunks))


def resume_records(
    paths: Mapping[str, Path],
    config: MatchConfig,
    deals: int,
    runner: Runner,
    journal: Journal,
    run: str,
) -> None:
    """As `write_records`, but it plays only the deals that each file's draft lacks."""
    drafts = {}
    for name, path in paths.items():
        layout = f"{writer_for(path).__name__}, {config.deals < NARROW_DEALS}"
        drafts[name] = Draft(path, Mark(run, name, layout), deals, journal)
    due = time.monotonic() + CHECKPOINT_SECONDS
    try:
        for first, end in pairwise(sorted({deals, *(each.mark.deals for each in drafts.values())})):
            encoders = {n: d.writer.encode for n, d in drafts.items() if d.mark.deals == first}
            with contextlib.closing(_in_order(config, range(first, end), runner, encoders)) as rest:
                for chunk in rest:
                    for name, piece in chunk.pieces.items():
                        drafts[name].write(piece, chunk.deals.stop)
                    if time.monotonic() >= due:
                        for draft in drafts.values():
                            draft.save()
                        due = time.monotonic() + CHECKPOINT_SECONDS
    finally:
        for draft in drafts.values():
            draft.save()
    for draft in drafts.values():
        draft.finish()


def _in_order(
    config: MatchConfig, wanted: range, runner: Runner, encoders: Encoders
) -> Generator[Chunk, None, None]:
    """In waves, since workers would not wait for a slow disk. Each wave sizes the next."""
    deals = wanted.stop
    with runner.workers, pointing_to_replay(config):
        lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
        if runner.workers.cluster:
            runner.prepare(partial(count, config, lineup), deals)
        job = partial(_play, config, lineup, encoders)
        job(range(0))  # compiles
        rest, size, holds_gil = wanted, 1, runner.needs_processes(job, len(wanted))
        while wave := rest[: size * CHUNKS_PER_WORKER * runner.workers.count]:
            chunks = [wave[first : first + size] for first in range(0, len(wave), size)]
            rows, seconds = 0, 0.0
            with contextlib.closing(runner.workers.map(job, chunks, holds_gil)) as played:
                for chunk in played:
                    rows, seconds = rows + chunk.rows, seconds + chunk.seconds
                    yield chunk
                    runner.advance("Recording", chunk.deals.stop, deals)
            fitting = len(wave) / max(rows / CHUNK_ROWS, seconds / CHUNK_SECONDS)
            rest, size = rest[len(wave) :], max(1, int(fitting))


def _play(config: MatchConfig, lineup: Lineup, encoders: Encoders, deals: range) -> Chunk:
    from unolab.experiments.match.frames import play_frames

    started = time.perf_counter()
    frames = play_frames(config, lineup, encoders, deals)
    pieces = {n: encode(frames[n]) if encode else frames[n] for n, encode in encoders.items()}
    return Chunk(deals, pieces, sum(map(len, frames.values())), time.perf_counter() - started)


def _row_bytes(frame: "pd.DataFrame") -> int:
    """A category takes one."""
    return sum(getattr(kind, "itemsize", 1) for kind in frame.dtypes)


def _memory() -> float:
    """The machine's or, if that is less, the container's."""
    limits: list[float] = []
    with contextlib.suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in map(Path, CONTAINER_LIMITS):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return min(limits, default=USUAL_MEMORY)
