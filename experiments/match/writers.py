"""Files that take a frame piece by piece, and appear whole or not at all.

A writer also knows a form for *drafts*, which can be cut after any piece and then continued.
"""

import contextlib
import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from unolab.engine.errors import InputError
from unolab.experiments.framework.text import needs_extra, spreadsheet_safe
from unolab.strategies.framework.files import blamed_on, durably

if TYPE_CHECKING:
    import pandas as pd

ROW_GROUP = 1 << 20
BLOCK = 1 << 22  # bytes to read at a time
TAKEN = {"results.csv", "summary.json", "config.yaml", "report.html", "store.npz", "checkpoint.npz"}


class CsvWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    @staticmethod
    def encode(frame: "pd.DataFrame") -> tuple[bytes, bytes]:
        """The header and the rows, as `to_csv` gives them, but many times as fast.

        Each column has few values. They are spelled once, padded with zeros, and looked up.
        """
        ends, columns = [*"," * (frame.shape[1] - 1), "\n"], []
        for name, end in zip(frame, ends, strict=True):
            codes, values = frame[name].factorize()
            cells = [*map(_cell, values.tolist()), ""]  # a missing value has the code -1
            spelled = np.array([(cell + end).encode() for cell in cells])
            columns.append(spelled[codes].view(np.uint8).reshape(len(frame), spelled.itemsize))
        return f"{','.join(frame.columns)}\n".encode(), np.hstack(columns).tobytes().translate(
            None, b"\0"
        )

    def write(self, piece: tuple[bytes, bytes]) -> None:
        self.file.write(self.drafted(piece, is_first=not self.file.tell()))

    def finish(self) -> None:
        pass

    close = finish

    @staticmethod
    def drafted(piece: tuple[bytes, bytes], is_first: bool) -> bytes:
        header, rows = piece
        return header + rows if is_first else rows

    @staticmethod
    def redraft(path: Path) -> Iterator[bytes]:
        """A whole file as a draft."""
        with path.open("rb") as file:
            yield from iter(lambda: file.read(BLOCK), b"")

    @staticmethod
    def finished(draft: Path) -> contextlib.AbstractContextManager[Path]:
        """A draft as a whole file, for the block to move into place."""
        return contextlib.nullcontext(draft)


class ParquetWriter:
    """Row groups have one size, however the rows arrive."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.waiting: list[Any] = []
        self.writer: Any = None

    @staticmethod
    def encode(frame: "pd.DataFrame") -> Any:
        import pyarrow

        return _with_plain_names(pyarrow.Table.from_pandas(frame, preserve_index=False, nthreads=1))

    def write(self, piece: Any) -> None:
        from pyarrow import parquet

        # Only `deal` is in order. Statistics of the others would only pile up until the end.
        self.writer = self.writer or parquet.ParquetWriter(
            self.file, piece.schema, compression="zstd", write_statistics=["deal"]
        )
        self.waiting.append(piece)
        while sum(map(len, self.waiting)) >= ROW_GROUP:
            self._write_group()

    def finish(self) -> None:
        if any(map(len, self.waiting)):
            self._write_group()
        self.writer.close()

    def close(self) -> None:
        """Left open after a failure, pyarrow would later write to a file that is closed."""
        with contextlib.suppress(OSError):
            if self.writer:
                self.writer.close()

    @staticmethod
    def drafted(piece: Any, is_first: bool = False) -> bytes:
        """Parquet is of no use without its end, so a draft is a series of Arrow streams."""
        from pyarrow import ipc

        options = ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with ipc.new_stream(stream := io.BytesIO(), piece.schema, options=options) as writer:
            writer.write_table(piece)
        return stream.getvalue()

    @classmethod
    def redraft(cls, path: Path) -> Iterator[bytes]:
        from pyarrow import parquet

        with parquet.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                yield cls.drafted(_with_plain_names(file.read_row_group(group)))

    @classmethod
    @contextlib.contextmanager
    def finished(cls, draft: Path) -> Iterator[Path]:
        from pyarrow import ipc

        try:
            with draft.open("rb") as streams, _writing(cls, draft_of(draft)) as writer:
                while streams.peek(1):
                    writer.write(ipc.open_stream(streams).read_all())
            yield draft_of(draft)
        finally:
            draft_of(draft).unlink(missing_ok=True)

    def _write_group(self) -> None:
        import pyarrow

        rows = pyarrow.concat_tables(self.waiting)
        self.writer.write_table(rows[:ROW_GROUP].combine_chunks(), ROW_GROUP)
        pyarrow.default_memory_pool().release_unused()  # it would keep several groups' worth
        self.waiting = [rows[ROW_GROUP:]]


Writer = CsvWriter | ParquetWriter


def writer_for(path: Path) -> type[Writer]:
    return ParquetWriter if path.suffix.lower() == ".parquet" else CsvWriter


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def check_targets(
    paths: Mapping[str, Path], out: Path | None, may_replace: Callable[[str, Path], bool]
) -> None:
    """Refuse, before any play, a file that cannot be written or is not ours to replace."""
    for name, path in paths.items():
        # `--records` has always been CSV under any name.
        if name != "rounds" and path.suffix.lower() not in (".csv", ".parquet"):
            raise InputError(f"cannot write {path}: the name must end in .csv or .parquet")
        if writer_for(path) is ParquetWriter and not find_spec("pyarrow"):
            raise InputError(needs_extra(str(path), "parquet", "pyarrow"))
        with blamed_on(path):
            is_inside = out is not None and path.parent.resolve() == out.resolve()
            if is_inside and path.name.casefold() in TAKEN:
                raise InputError(f"cannot write {path}: the result folder has a file of that name")
            if path.is_dir() or not (path.parent.is_dir() or is_inside):
                raise InputError(f"cannot write {path}: it must be a file in a folder that exists")
            if path.exists() and not may_replace(name, path):
                raise InputError(f"{path} exists already: use --overwrite to replace it")
        if sum(other.resolve() == path.resolve() for other in paths.values()) > 1:
            raise InputError(f"{path} is named twice: each table needs a file of its own")


def write_files(paths: Mapping[str, Path], pieces: Iterable[Mapping[str, Any]]) -> None:
    """Each piece holds the next rows of every file, as its writer has encoded them."""
    drafts = {name: draft_of(path) for name, path in paths.items()}
    try:
        with contextlib.ExitStack() as stack:
            writers = {}
            for name, path in paths.items():
                stack.enter_context(blamed_on(path))
                writers[name] = stack.enter_context(_writing(writer_for(path), drafts[name]))
            for piece in pieces:
                for name, writer in writers.items():
                    with blamed_on(paths[name]):
                        writer.write(piece[name])
        for name, path in paths.items():
            with blamed_on(path):
                drafts[name].replace(path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def _writing(kind: type[Writer], path: Path) -> Iterator[Writer]:
    with durably(path) as file, contextlib.closing(kind(file)) as writer:
        yield writer
        writer.finish()


def _with_plain_names(table: Any) -> Any:
    """Rows from pandas and from a file must agree, whatever types each version gives to names."""
    import pyarrow

    names = pyarrow.dictionary(pyarrow.int8(), pyarrow.string())
    columns = [each.with_type(names) if each.type.id == names.id else each for each in table.schema]
    return table.cast(pyarrow.schema(columns, table.schema.metadata))


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return str(value)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerow([spreadsheet_safe(value)])
    return text.getvalue().removesuffix("\n")
