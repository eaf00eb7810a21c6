"""A match's rounds as data: frames in memory, or files such as that of `--events`.

The match itself keeps only sums. For the rows, its deals are played again in order. A deal's luck
depends only on the seed and its number, so they are the same rounds. Only a few *chunks*, or short
ranges of deals, are under way at a time, so writing more rounds takes no more memory.

New rows are appended to a hidden *draft* beside each file, and the run's ledger notes how far each
draft has come, with its checksum. So drafts resume from a checkpoint just as counts do. When a
draft is complete, it is joined to the rows that the file holds already, and the new file takes the
place of the old one. A match without a result folder does the same, and only saves no checkpoint.

A bot with `repeatable = False` plays each deal once. Its files are therefore written first, and the
match's counts are taken from the same rounds.
"""

import contextlib
import csv
import io
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import psutil

from unolab.engine.errors import InputError
from unolab.engine.observation.history import HISTORY_LIMIT
from unolab.experiments.framework.execution.runner import Progress, Runner
from unolab.experiments.framework.execution.workers import Workers
from unolab.experiments.framework.loading import PathLike, Plan
from unolab.experiments.framework.replay_command import pointing_to_replay
from unolab.experiments.framework.report.parts import Shown, shows, table
from unolab.experiments.framework.resuming import Attachments, Mark, beside, checksum_of, marks_of
from unolab.experiments.framework.running import execute
from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.storage.ledger import BLOCKS, Tally
from unolab.experiments.framework.storage.store import Store
from unolab.experiments.framework.text import needs_extra, spreadsheet_safe
from unolab.experiments.match.config import MatchConfig
from unolab.experiments.match.experiment import count, counts_of
from unolab.experiments.match.result import MatchResult
from unolab.strategies.framework.bot import is_repeatable
from unolab.strategies.framework.catalog.names import Catalog
from unolab.strategies.framework.files import blamed_on, replacing
from unolab.strategies.framework.lineup import Lineup

if TYPE_CHECKING:
    import pandas as pd

# For each frame that is wanted, a function by which a worker encodes a chunk's rows. With None,
# they stay the plain columns of `frames.py`.
Encoders = Mapping[str, Callable[["pd.DataFrame"], bytes] | None]

CHUNK_ROWS = 100_000  # A chunk is sized to give about this many rows at most.
ROW_GROUP = 1 << 20  # The rows in each group of a Parquet file.
TELLING_DEALS = 30  # So many deals are enough to tell the size of the rest.
# A column gets room for this multiple of the rows to expect, but grows by at most that factor.
SPARE, MOST_GROWTH = 1.25, 64
CSV_DEALS_ON_THREADS = 100_000  # Writing CSV holds the GIL, so more deals get processes.
PLAYED_ONCE = "a bot with repeatable = False cannot play a deal again"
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
    frames, sections = records._asdict(), []
    for name, frame in frames.items():
        first = [list(map(str, row)) for row in frame.head().itertuples(index=False)]
        sections.append(table(list(frame.columns), first, f"The first rows of {name}"))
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
    _require_history(config)
    runner = Runner(plan.catalog, workers, progress=progress, interpret=config.interpret)
    match = partial(execute, plan, workers, out, overwrite, progress, files)
    if (config.until_decided or out or files.paths) and _plays_once(plan.catalog):
        raise InputError(f"{PLAYED_ONCE}: record it without until_decided, a folder or files")
    if config.until_decided:  # Only the match can tell how many deals it takes.
        return _collect(config, cast(MatchResult, match()).rounds // len(config.rotations), runner)
    records = _collect(config, config.deals, runner)  # It comes first, since it may be refused.
    if out or files.paths:
        match()
    return records


def _collect(config: MatchConfig, deals: int, runner: Runner) -> Records:
    """Return the frames of a match's first deals, unless they would not fit in memory."""
    from unolab.experiments.match.frames import as_frame

    tables: dict[str, dict[str, Any]] = {name: {} for name in Records._fields}
    size, limit = 0, _memory() / 3
    with runner.workers:
        for chunk, pieces, _ in _play_in_order(config, runner, dict.fromkeys(tables), range(deals)):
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


def record_files(
    plan: Plan[MatchConfig], out: PathLike | None, **named: PathLike | None
) -> Attachments:
    """Return the attachments that write each named frame to its file, or refuse one that cannot be.

    `out` is the match's result folder, which may not exist yet.
    """
    config = plan.config
    paths = {frame: Path(path).expanduser() for frame, path in named.items() if path is not None}
    for frame, path in paths.items():
        if path.suffix.lower() not in (".csv", ".parquet"):
            raise InputError(f"cannot write {path}: the name must end in .csv or .parquet")
        if _is_parquet(path) and not find_spec("pyarrow"):
            raise InputError(needs_extra(str(path), "parquet", "pyarrow"))
        with blamed_on(path):
            is_inside = out and path.parent.resolve() == Store(out).folder.resolve()
            if is_inside and path.name.casefold() == "results.csv":
                raise InputError(f"cannot write {path}: the result folder has a file of that name")
            if path.is_dir() or not (path.parent.is_dir() or is_inside):
                raise InputError(f"cannot write {path}: it must be a file in a folder that exists")
        if sum(other.resolve() == path.resolve() for other in paths.values()) > 1:
            raise InputError(f"{path} is named twice: each table needs a file of its own")
        if frame != "rounds":
            _require_history(config)
    before_play = bool(paths) and _plays_once(plan.catalog)
    if before_play and config.until_decided:
        raise InputError(f"{PLAYED_ONCE}: to write its files, leave out until_decided")
    return Attachments(paths, partial(_write_files, config, paths, before_play), before_play)


def _plays_once(catalog: Catalog) -> bool:
    """Return whether the match has a bot with `repeatable = False`, if only in a wrapper."""
    return not all(map(is_repeatable, catalog.named.values()))


def _require_history(config: MatchConfig) -> None:
    """Refuse rules under which the engine keeps no log of events."""
    if not config.rules.keeps_history:
        raise InputError(f"there is no history to record here: {HISTORY_LIMIT}")


def _write_files(
    config: MatchConfig,
    paths: Mapping[str, Path],
    before_play: bool,
    runner: Runner,
    store: Store | None,
) -> None:
    """Bring each file up to the deals of the match, playing only those that it lacks.

    With `before_play`, the match lacks those deals too, and they are added to its tally.
    """
    tally = runner.ledger.tallies.setdefault("match", Tally())
    deals = config.deals if before_play else int(tally.deals.sum())
    try:
        drafts = {frame: _Draft(path, frame, config, runner) for frame, path in paths.items()}
        if before_play and any(each.deals != tally.deals.sum() for each in drafts.values()):
            raise InputError(f"{PLAYED_ONCE}: the folder's earlier rounds are not in these files")
        # Drafts that have come equally far share one replay of the remaining deals.
        for first in {each.deals for each in drafts.values()} - {deals}:
            alike = {frame: each.encode for frame, each in drafts.items() if each.deals == first}
            lacking = range(first, deals)
            for chunk, pieces, outcomes in _play_in_order(config, runner, alike, lacking):
                notes = dict(drafts[frame].append(pieces[frame], chunk.stop) for frame in pieces)
                with runner.recording():
                    runner.ledger.notes |= notes
                    if before_play:  # A tally takes the deals of one block at a time.
                        for place in range(min(len(chunk), BLOCKS)):
                            block = chunk[place::BLOCKS]
                            tally.add(block, counts_of(config, outcomes[place::BLOCKS], block))
        for draft in drafts.values():
            draft.finish(store)
    finally:
        if not store:  # Nothing could resume them.
            for path in paths.values():
                beside(path, "partial").unlink(missing_ok=True)


class _Draft:
    """The rows that one file still lacks, as far as they have been played."""

    def __init__(self, path: Path, frame: str, config: MatchConfig, runner: Runner) -> None:
        self.path, self.frame, self.runner = path, frame, runner
        self.draft = beside(path, "partial")
        self.encode = _arrow_stream if _is_parquet(path) else _csv_rows
        # This is everything besides the deals that decides the file's bytes.
        self.layout = repr([frame, path.suffix.lower(), config.naming.names(config.seating)])
        alike = (mark for mark in marks_of(runner.ledger) if mark.layout == self.layout)
        # How many deals the file holds already. The draft's rows come after those.
        self.kept = next((mark.deals for mark in alike if mark.describes(path)), 0)
        self.key = f"draft of {self.layout} from {self.kept}"  # Its note in the ledger.
        empty = self.kept, 0, 0
        self.deals, self.size, self.checksum = runner.ledger.notes.get(self.key, empty)
        with blamed_on(path):
            self.draft.touch()
            os.truncate(self.draft, self.size)  # It may have grown since the last checkpoint.
            if checksum_of(self.draft) != self.checksum:
                self.deals, self.size, self.checksum = empty
                os.truncate(self.draft, 0)

    def append(self, piece: bytes, deals: int) -> tuple[str, object]:
        """Add the rows that bring it up to so many deals. Return its new note for the ledger."""
        with blamed_on(self.path), self.draft.open("ab") as file:
            file.write(piece)
        self.deals, self.size = deals, self.size + len(piece)
        self.checksum = zlib.crc32(piece, self.checksum)
        return self.key, (self.deals, self.size, self.checksum)

    def finish(self, store: Store | None) -> None:
        """Replace the file with one that has the draft's rows too.

        A checkpoint knows the new file before it appears, and still knows the old one. So wherever
        this is interrupted, the next run recognizes the file that it finds.
        """
        notes, new = self.runner.ledger.notes, beside(self.path, "new")
        if self.deals > self.kept:
            join = _join_parquet if _is_parquet(self.path) else _join_csv
            with blamed_on(self.path), replacing(self.path, new) as file:
                join(self.path if self.kept else None, self.draft, file)
                file.flush()
                if store:
                    place, folder = self.path.resolve(), store.folder.resolve()
                    name = place.relative_to(folder) if place.is_relative_to(folder) else place
                    size, checksum = file.tell(), checksum_of(new)
                    mark = Mark(str(name), self.frame, self.layout, self.deals, size, checksum)
                    with self.runner.recording():
                        notes.setdefault("files", []).append(mark)
                    store.checkpoint()
        notes.pop(self.key, None)
        self.draft.unlink()


def _play_in_order(
    config: MatchConfig, runner: Runner, encoders: Encoders, deals: range
) -> Iterator[tuple[range, dict[str, Any], Any]]:
    """Play these deals. Yield each chunk with each frame's new rows, and with its outcomes."""
    with pointing_to_replay(config):
        lineup = runner.lineup(config.strategies, config.rules, len(config.seating))
        if runner.workers.cluster:
            runner.prepare(partial(count, config, lineup), deals.stop)
        job = partial(_play, config, lineup, encoders)
        job(range(0))  # This compiles the kernel.
        holds_gil = runner.needs_processes(job, len(deals))
        if _csv_rows in map(encoders.get, ("events", "cards")):
            holds_gil |= len(deals) > CSV_DEALS_ON_THREADS
        # The last argument says how full a chunk is, from the number of rows that `_play` returns.
        for chunk, (pieces, _, outcomes) in runner.workers.play(
            job, [deals], holds_gil, lambda outcome: outcome[1] / CHUNK_ROWS
        ):
            yield chunk, pieces, outcomes
            runner.advance("Recording", chunk.stop, deals.stop)


def _play(
    config: MatchConfig, lineup: Lineup, encoders: Encoders, deals: range
) -> tuple[dict[str, Any], int, Any]:
    """Return each frame's encoded rows for these deals, the number of rows, and the outcomes."""
    from unolab.experiments.match.frames import as_frame, play_columns  # Only this needs pandas.

    pieces, outcomes = play_columns(config, lineup, encoders, deals)
    rows = sum(len(columns["deal"]) for columns in pieces.values())
    encoded = {name: how(as_frame(config, pieces[name])) for name, how in encoders.items() if how}
    return pieces | encoded, rows, outcomes


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _csv_rows(frame: "pd.DataFrame") -> bytes:
    """Encode rows as `to_csv` would. Those of the first deal come with the headings.

    pandas formats every cell, which takes thirty times as long as the play. But a column has few
    distinct values, so here each is formatted once. The columns of these texts, which NumPy pads
    with zero bytes, are then laid side by side.
    """
    columns = []
    for name, column in frame.items():
        codes, values = column.factorize()
        lines: list[str] = []
        writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n")
        writer.writerows([spreadsheet_safe(value)] for value in values)
        end = "\n" if name == frame.columns[-1] else ","
        # A missing value has the code -1, and so gets the empty text at the end.
        columns.append(np.array([(line[:-1] + end).encode() for line in [*lines, ""]])[codes])
    headings = to_csv(frame[:0]).encode() if 0 in frame["deal"].array else b""
    return headings + np.rec.fromarrays(columns).tobytes().translate(None, b"\0")


def _join_csv(earlier: Path | None, draft: Path, file: IO[bytes]) -> None:
    """Write the earlier file, if there is one, and then the draft."""
    for path in filter(None, (earlier, draft)):
        with path.open("rb") as source:
            shutil.copyfileobj(source, file)


def _arrow_stream(frame: "pd.DataFrame") -> bytes:
    """Encode rows for the draft of a Parquet file, which could not itself be cut and continued."""
    from pyarrow import Table, ipc

    rows = Table.from_pandas(frame, preserve_index=False, nthreads=1)
    options = ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with ipc.new_stream(stream := io.BytesIO(), rows.schema, options=options) as writer:
        writer.write_table(rows)
    return stream.getvalue()


def _join_parquet(earlier: Path | None, draft: Path, file: IO[bytes]) -> None:
    """Write row groups of one size, so that the bytes do not depend on how the rows arrived."""
    import pyarrow
    from pyarrow import ipc, parquet

    def pieces() -> Iterator[Any]:
        if earlier:
            with parquet.ParquetFile(earlier) as groups:
                yield from map(groups.read_row_group, range(groups.num_row_groups))
        with draft.open("rb") as streams:
            while streams.peek(1):
                yield ipc.open_stream(streams).read_all()

    with draft.open("rb") as streams:
        schema = ipc.open_stream(streams).schema
    # Only `deal` is in order. Statistics of the other columns would only pile up in memory.
    with parquet.ParquetWriter(file, schema, compression="zstd", write_statistics=["deal"]) as out:
        rows = schema.empty_table()
        for piece in pieces():
            rows = pyarrow.concat_tables([rows, piece.cast(schema)])
            while len(rows) > ROW_GROUP:
                out.write_table(rows[:ROW_GROUP].combine_chunks(), ROW_GROUP)
                rows = rows[ROW_GROUP:]
                pyarrow.default_memory_pool().release_unused()
        out.write_table(rows.combine_chunks(), ROW_GROUP)


def _memory() -> float:
    """Return the machine's memory in bytes or, if that is less, the container's."""
    limits: list[float] = [psutil.virtual_memory().total]
    for path in map(Path, CONTAINER_LIMITS):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return min(limits)
