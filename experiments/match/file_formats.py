"""How the rows of a match are written as CSV and as Parquet.

Each format has two functions. One *encodes* some rows as bytes that can be appended to a draft (see
`files.py`). The other *joins* a draft to the rows of an earlier file, to make the finished file.
"""

import csv
import io
import shutil
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from unolab.experiments.framework.storage.formats import to_csv
from unolab.experiments.framework.text import spreadsheet_safe

if TYPE_CHECKING:
    import pandas as pd

ROW_GROUP = 1 << 20  # The rows in each group of a Parquet file.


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

    schema = ipc.open_stream(draft).schema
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


FORMATS = {".csv": (_csv_rows, _join_csv), ".parquet": (_arrow_stream, _join_parquet)}
